"""The two transformers as users meet them: options, settings files, phrases, trees and dependencies."""

import subprocess
import sys

import conllu
import numpy as np
import pytest
import toy

import colligate
from colligate import DependencyTree, InputError
from colligate.parsing.neural.presets import read_config
from colligate.parsing.neural.recipe import BACKBONES

ODD_TEXT = "Yes\n... !\n“The old dog” (a gull) saw long-term ropes.\n" + "the dog saw a gull and " * 70


def learn(corpus, backbone="structformer", config=(), **options):
    options = {"grammar": "none", "preset": "small", "device": "cpu"} | options
    return colligate.learn(corpus, parser=backbone, config=toy.TINY | dict(config), **options)


@pytest.fixture(scope="module")
def folders(corpus_file, tmp_path_factory):
    folders = {backbone: tmp_path_factory.mktemp(backbone) for backbone in BACKBONES}
    for backbone, folder in folders.items():
        learn(corpus_file, backbone, grammar="mdl", effort="quick", output=folder, jobs=2)
    return folders


@pytest.mark.parametrize("backbone", BACKBONES)
def test_the_saved_model_is_the_same_whatever_the_jobs(backbone, folders, corpus_file):
    saved, again = colligate.load(folders[backbone], "cpu"), learn(corpus_file, backbone, jobs=1)
    assert saved.parse(corpus_file, jobs=2) == again.parse(corpus_file, jobs=1)
    assert len(saved.constructions())


@pytest.mark.parametrize("backbone", BACKBONES)
def test_every_sentence_gets_one_whole_tree(backbone, folders):
    trees = colligate.load(folders[backbone]).parse(ODD_TEXT, lines=True)
    assert [tree.words for tree in trees] == list(colligate.read(ODD_TEXT, lines=True).sentences())
    for tree in trees:
        spans = [node[:2] for node in tree.constituents]
        assert spans[0] == (0, len(tree.words)) and len(set(spans)) == len(spans)
        assert not any(a < c < b < d for a, b in spans for c, d in spans)
    assert len(trees[-1].constituents) > 3


def test_dependencies_are_trees_in_conllu_and_can_be_scored(folders, cli, tmp_path):
    result = cli("parse", folders["structformer"], "-", "--lines", "--format", "conllu", stdin=ODD_TEXT)
    sentences = conllu.parse(result.out)
    assert [[t["form"] for t in s] for s in sentences] == list(
        colligate.read(ODD_TEXT, lines=True).sentences()
    )

    def size(node):
        return 1 + sum(map(size, node.children))

    for sentence in sentences:
        assert [t["head"] for t in sentence].count(0) == 1 and size(sentence.to_tree()) == len(sentence)
    (tmp_path / "gold.conllu").write_text(result.out, "utf-8")
    assert not cli(
        "parse", folders["structformer"], tmp_path / "gold.conllu", "-o", tmp_path / "p.conllu"
    ).status
    scores = cli("score", tmp_path / "gold.conllu", tmp_path / "p.conllu", "--format", "csv").out
    assert "\ndirected_attachment,100.0," in scores


def test_only_structformer_has_dependencies(folders, model_folder, cli):
    for folder in (folders["tree-transformer"], model_folder):
        result = cli("parse", folder, "-", "--format", "conllu", stdin="A dog.")
        assert result.status == 2 and "--parser structformer" in result.err


def test_attachment_scores_by_position_or_by_spelling():
    words, tags = ["the", "cat", "-", "the", "cat", "sat"], ["X", "X", "PUNCT", "X", "X", "X"]
    gold = [DependencyTree(words, tags, [2, 6, 2, 5, 3, 0])]  # the second cat hangs from the dash

    def scores(heads, protocol="clean"):
        return colligate.score(gold, [DependencyTree(words, tags, heads)], protocol).set_index("measure")[
            "value"
        ]

    assert scores([2, 6, 6, 5, 2, 0])["directed_attachment"] == 100
    assert scores([6, 1, 6, 5, 2, 0]).tolist()[:6] == [60, 80, 0, 40, 60, 60]
    assert scores([5, 6, 6, 2, 2, 0])["directed_attachment"] == 60
    assert scores([5, 6, 6, 2, 2, 0], "shen")["directed_attachment"] == 100
    with pytest.raises(InputError, match="like against like"):
        colligate.score(gold, toy.trees(1))
    with pytest.raises(InputError, match="cycle"):
        scores([3, 6, 3, 5, 2, 0])


def test_a_gold_file_without_heads_is_named(tmp_path):
    (tmp_path / "g.conllu").write_text("# a\n1\tDogs\t_\t_\t_\t_\t_\t_\t_\t_\n")
    with pytest.raises(InputError, match=r"g.conllu, line 2: the head is '_'"):
        colligate.score(tmp_path / "g.conllu", tmp_path / "g.conllu")


def test_options_overrule_the_file_and_info_shows_the_result(corpus_file, cli, tmp_path):
    config = tmp_path / "c.toml"
    lines = [
        f"{name} = {value!r}" for name, value in (toy.TINY | {"masking": "span", "preset": "paper"}).items()
    ]
    config.write_bytes("\r\n".join(lines).encode("utf-8-sig"))  # as Notepad saves it
    options = ["--parser", "structformer", "--grammar", "none", "--config", config, "--no-warm-up"]
    assert not cli("learn", corpus_file, "-o", tmp_path / "m", *options, "--masking", "plain").status
    facts = colligate.load(tmp_path / "m").info().set_index("property")["value"]
    names = ["preset", "phrases", "config.masking", "config.warm_up", "config.width", "config.kernel"]
    assert facts[names].tolist() == ["paper", "none", "plain", "False", "16", "9"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"config": {"widht": 8}}, "did you mean width"),
        ({"config": {"width": "8"}}, "width is '8'; use a whole number"),
        ({"config": {"steps": True}}, "a whole number"),
        ({"config": {"heads": 0}}, "1 or more"),
        ({"config": {"heads": 3}}, "multiple of heads"),
        ({"config": {"mask_rate": 30}}, "from 0 to 1"),
        ({"config": {"rate": float("nan")}}, "rate is nan"),
        ({"config": {"decoder": "layers"}}, "no decoder"),
        ({"config": {"training": {"steps": 1}}}, r"remove the heading \[training\]"),
        ({"config": {"word_pieces": "missing/vocab.txt"}}, "no such file"),
        ({"preset": "large"}, "paper, small"),
        ({"device": "gpu"}, "auto, cpu, cuda"),
        ({"device": "cuda:99"}, "--device cpu"),
        ({"phrases": "idiom"}, "core, idioms"),
        ({"backbone": "pcfg"}, "--preset has no use with --parser pcfg"),
    ],
)
def test_bad_settings_are_refused_before_the_text_is_read(options, message):
    with pytest.raises(InputError, match=message):
        learn("no/such/corpus.txt", **options)


def test_broken_toml_is_placed(tmp_path):
    (tmp_path / "c.toml").write_text("steps = 5\nmasking = plain\n")
    with pytest.raises(InputError, match=r"c.toml: .*line 2"):
        read_config(tmp_path / "c.toml")


def test_a_run_that_diverges_says_so_and_saves_nothing(corpus_file, tmp_path):
    with pytest.raises(InputError, match="diverged"):
        learn(corpus_file, config={"rate": 1e30, "checkpoint_seconds": 0}, output=tmp_path)
    assert not (tmp_path / "model.json").exists()


def test_phrases_come_from_a_list_a_file_a_tagger_or_the_idioms(corpus_file, tmp_path):
    def weights(**options):
        return learn(corpus_file, **options).parser.weights["embedding.weight"].tobytes()

    (tmp_path / "p.txt").write_text("The  old\r\n\r\na gull \r\n")
    (tmp_path / "p.csv").write_text("count,Phrase\n3,the old\n2,a gull\n")
    listed = ["the old", "a gull"]
    sources = [listed, tmp_path / "p.txt", str(tmp_path / "p.csv"), colligate.PhraseList(listed)]
    (supplied,) = {weights(phrases=source) for source in sources}
    assert weights(phrases="none") == weights(warm_up=False) != supplied
    with pytest.raises(InputError, match="none of the phrases"):
        weights(phrases=["purple cow"])

    class Straddler:
        def tag(self, corpus):
            return colligate.Spans([0], [100])

    with pytest.raises(InputError, match="inside one sentence"):
        weights(phrases=Straddler())

    idiomatic = toy.prose(400) + " By and large the dog saw a gull." * 60
    by_idioms, by_none = (learn(idiomatic, phrases=source).parser.weights for source in ("idioms", "none"))
    assert not np.array_equal(by_idioms["embedding.weight"], by_none["embedding.weight"])


@pytest.mark.parametrize("seed", range(5))
def test_a_phrase_list_finds_what_a_plain_search_does(seed):
    rng = np.random.default_rng(seed)
    sentences = [rng.choice(list("abc"), rng.integers(1, 9)).tolist() for _ in range(30)]
    phrases = {" ".join(rng.choice(list("abcd"), rng.integers(2, 5))) for _ in range(15)}
    corpus = colligate.read(sentences)
    expected = [
        (first + i, first + j)
        for first, words in zip(corpus.sentence_offsets, sentences, strict=False)
        for i in range(len(words))
        for j in range(i + 1, len(words) + 1)
        if " ".join(words[i:j]) in phrases
    ]
    assert sorted(zip(*colligate.PhraseList(phrases).tag(corpus), strict=True)) == expected


def test_a_listed_phrase_is_found_however_the_text_was_tokenised():
    for tokenized in (False, True):
        corpus = colligate.read("a long-term debt", tokenized=tokenized)
        assert np.ravel(colligate.PhraseList(["Long-term debt"]).tag(corpus)).tolist() == [
            1,
            len(corpus.tokens),
        ]


def test_matching_with_a_transformer_model_needs_no_torch(folders):
    script = (
        "import sys, colligate; colligate.load(sys.argv[1]).match('A dog.'); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, folders["structformer"]]).returncode == 0
