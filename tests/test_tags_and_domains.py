import gzip
import random
from collections import defaultdict
from dataclasses import replace
from itertools import count

import numpy as np
import pycrfsuite
import pytest
import toy

import colligate
from colligate import InputError
from colligate.corpus.tokenizer import Tokenizer
from colligate.lexicon import tagger as tagging
from colligate.lexicon.domains import find_domains
from colligate.lexicon.learning import learn_lexicon
from colligate.lexicon.lexicon import Lexicon
from colligate.lexicon.tagged import retokenized
from colligate.lexicon.vectors import learn_vectors, read_vectors

QUICK = {"parser": "none", "effort": "quick"}


def write(folder, name, text):
    (folder / name).write_text(text, "utf-8")
    return folder / name


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        (
            "en",
            "I don't know John’s; CAN'T, shouldn't've.",
            "I do n't know John ’s ; CA N'T , should n't 've .",
        ),
        ("en-GB", "The 's' in o'clock, the U.S.'s, 'twas", "The ' s ' in o'clock , the U.S . 's , ' twas"),
        (
            "fr",
            "L'homme qu’il a, aujourd'hui, jusqu'à l'« eau »",
            "L' homme qu’ il a , aujourd'hui , jusqu' à l' « eau »",
        ),
        ("French", "quelqu'un dit 'l'eau' et la lettre 'd'", "quelqu'un dit ' l' eau ' et la lettre ' d '"),
        ("it", "Dell'anno un po' c'è quest’ uomo", "Dell' anno un po ' c' è quest’ uomo"),
        ("de", "Wie geht's?", "Wie geht 's ?"),
        ("es", "Dámelo, O'Donnell", "Dámelo , O'Donnell"),
        ("tr", "Ankara'da don't", "Ankara'da don't"),
        (None, "l'homme don't", "l'homme don't"),
    ],
)
def test_a_language_splits_its_clitics(language, text, tokens):
    corpus = colligate.read([text], language=language, lines=True)
    assert list(corpus.sentences()) == [tokens.split()]
    assert [text[a:b] for a, b in zip(corpus.char_starts, corpus.char_ends, strict=True)] == tokens.split()


def test_a_language_has_abbreviations_and_a_model_keeps_it(cli, tmp_path):
    assert cli("tokens", "-", "--language", "de", stdin="Frl. Weber kam. Sie ging.").out.count("\n") == 2
    assert "not a language code" in cli("tokens", "-", "--language", "Klingon").err
    colligate.learn(toy.prose(200), language="fr", grammar="none", output=tmp_path, **QUICK)
    assert colligate.load(tmp_path).tokenizer == Tokenizer().declaring("fr")


FRENCH = """1\tL'\t_\tDET\t_\t_\t_\t_\t_\tSpaceAfter=No
2\te-mail\t_\tNOUN\t_\t_\t_\t_\t_\t_
3-4\tdu\t_\t_\t_\t_\t_\t_\t_\t_
3\tde\t_\tADP\t_\t_\t_\t_\t_\t_
4\tle\t_\tDET\t_\t_\t_\t_\t_\t_
5-6\tdon't\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
5\tdo\t_\tAUX\t_\t_\t_\t_\t_\t_
6\tn't\t_\tPART\t_\t_\t_\t_\t_\t_
7\t!\t_\tPUNCT\t_\t_\t_\t_\t_\t_

"""


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("fr", "L'/DET e/NOUN -/PUNCT mail/NOUN du/ADP don't/AUX !/PUNCT"),
        ("en", "L'e/NOUN -/PUNCT mail/NOUN du/ADP do/AUX n't/PART !/PUNCT"),
    ],
)
def test_a_tagger_learns_from_tokens_as_plain_text_would_give_them(tmp_path, language, expected):
    corpus = retokenized(
        colligate.read(write(tmp_path, "a.conllu", FRENCH * 2)), Tokenizer().declaring(language)
    )
    names, ids = corpus.layers["tag"]
    assert [
        f"{word}/{names[tag]}" for word, tag in zip(corpus.words(0, 99), ids, strict=True)
    ] == expected.split() * 2


def test_tagging_agrees_with_crfsuite(tmp_path):
    rng, names = random.Random(0), ["A", "B", "C"]
    rows = [
        [(rng.choice(["ab", "Cab", "bed", "7", "a:b"]), rng.choice(names)) for _ in range(rng.randint(1, 9))]
        for _ in range(80)
    ]
    corpus = colligate.read(write(tmp_path, "noise.conllu", toy.conllu(rows)))
    lexicon = learn_lexicon(corpus, 1)
    sentences = list(tagging.attributes(corpus, lexicon, defaultdict(count().__next__)))
    trainer, oracle = pycrfsuite.Trainer(params=tagging.TRAINING, verbose=False), pycrfsuite.Tagger()
    for items, row in zip(sentences, rows, strict=True):
        trainer.append(items, [tag for _, tag in row])
    trainer.train(str(tmp_path / "crf"))
    oracle.open(str(tmp_path / "crf"))
    tagged = tagging.train_tagger(corpus, names, lexicon).tag(replace(corpus, layers={}), lexicon, 2)
    assert [names[tag] for tag in tagged.layer("tag", names)] == [
        tag for s in sentences for tag in oracle.tag(s)
    ]


def test_the_default_learner_takes_tags_and_domains(tmp_path, corpus_file):
    treebank = write(tmp_path, "tags.conllu", toy.tagged(60, seed=1))
    colligate.learn(corpus_file, tagger=treebank, domains=3, output=tmp_path / "m", **QUICK)
    model = colligate.load(tmp_path / "m")
    assert model.constructions()["construction"].str.contains("VERB|ADP").any()
    assert len(model.domains()) == 3
    saving = model.evaluate(toy.prose(100, seed=7))["saving"]
    assert saving[1] > 0.25 and saving[2] < 0
    assert model.associations("The dog saw a gull.", "det noun")["count"].tolist() == [2]


def test_the_tags_of_a_file_stand_and_the_tagger_fills_their_gaps(tmp_path):
    model = colligate.learn(write(tmp_path, "tags.conllu", toy.tagged(200)), **QUICK)
    odd = write(tmp_path, "odd.conllu", toy.conllu([[("the", "_"), ("dog", "PROPN"), ("saw", "NOUN")]]))
    assert model.tag(odd)["tags"].tolist() == [["DET", "PROPN", "NOUN"]]
    assert colligate.learn(tmp_path / "tags.conllu", tagger="none", **QUICK).tagger is None
    assert colligate.learn([odd, write(tmp_path, "plain.txt", toy.prose(200))], **QUICK).tagger is None


def test_spacy_teaches_the_tagger(tmp_path, corpus_file):
    import spacy

    pipeline = spacy.blank("en")
    pipeline.to_disk(tmp_path / "blank")
    ruler = pipeline.add_pipe("attribute_ruler")
    for tag, words in (toy.WORDS | {".": ["."]}).items():
        ruler.add([[{"LOWER": {"IN": words}}]], {"POS": toy.UNIVERSAL[tag]})
    pipeline.to_disk(tmp_path / "rules")
    model = colligate.learn(corpus_file, tagger=f"spacy:{tmp_path / 'rules'}", **QUICK)
    assert model.tag("A gull liked it.")["tags"][0][:3] == ["DET", "NOUN", "VERB"]
    for name, fault in (("blank", "no parts of speech"), ("absent", "cannot load")):
        with pytest.raises(InputError, match=fault):
            colligate.learn(corpus_file, tagger=f"spacy:{tmp_path / name}", **QUICK)


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        (["--tagger", "missing.conllu"], "no such file"),
        (["--tagger", "plain.txt"], "no tagged sentence"),
        (["--vectors", "missing.vec"], "no such file"),
        (["--vectors", "old.model"], "pickle"),
        (["--vectors", "plain.txt"], "no word of the corpus"),
        (["--vectors", "plain.txt", "--domains", 0], "domains is 0"),
        (["--domains", -1], "domains is -1"),
        (["--domains", 5, "--grammar", "none"], "no use"),
    ],
)
def test_faulty_choices_are_refused(cli, tmp_path, monkeypatch, corpus_file, options, fault):
    monkeypatch.chdir(tmp_path)
    for name in ("plain.txt", "old.model"):
        write(tmp_path, name, "The dog saw it.")
    result = cli("learn", corpus_file, "-o", "m", "--parser", "none", *options)
    assert result.status == 2 and fault in result.err


def test_a_missing_extra_is_named(monkeypatch, corpus_file):
    monkeypatch.setattr("colligate.base.errors.find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"colligate\[vectors\]"):
        colligate.learn(corpus_file, grammar="tabu")


def test_words_that_keep_company_share_a_domain():
    rng, topics = random.Random(0), [[f"{topic}{n}" for n in range(30)] for topic in "abc"]
    corpus = colligate.read([rng.choices(rng.choice(topics), k=8) for _ in range(6000)])
    lexicon = learn_lexicon(corpus, 1)
    domains = find_domains(learn_vectors(corpus, lexicon, 20, 1), lexicon, 3, 1)
    assert sorted(map(sorted, replace(lexicon, domains=domains).domain_members)) == list(map(sorted, topics))
    assert [len({word[0] for word in words}) for words in domains.central] == [1, 1, 1]


VECTORS = "Dog 1 2\nother 0 0\nnew york 9 9\ndog 5 6\n, 7 7\ndon’t -3 4e0\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", VECTORS.encode()),
        ("fast.vec", ("6 2\n" + VECTORS.replace("\n", " \n")).encode()),
        ("windows.tsv", ("\ufeff" + VECTORS.replace(" ", "\t").replace("\n", "\r\n")).encode()),
        ("packed.vec.gz", gzip.compress(VECTORS.encode())),
        (
            "w2v.bin",
            b"2 2\nDog " + np.float32([1, 2]).tobytes() + b"\ndon't " + np.float32([-3, 4]).tobytes(),
        ),
    ],
)
def test_vectors_are_read_as_people_have_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    words, values = read_vectors(tmp_path / name, Lexicon.blank().with_words(["dog", "new", "don't", ","]))
    assert (words.tolist(), values.tolist()) == ([1, 3], [[1, 2], [-3, 4]])


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("a.vec", "a 1 2 3\ndog 1 2", "line 2"),
        ("a.vec", "dog 1 nan", "not finite"),
        ("a.bin", "ºº", "binary format"),
    ],
)
def test_damaged_vectors_are_refused(tmp_path, name, text, fault):
    with pytest.raises(InputError, match=fault):
        read_vectors(write(tmp_path, name, text), Lexicon.blank().with_words(["dog"]))
