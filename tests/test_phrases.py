import random
from collections import Counter

import pytest

import colligate
from colligate import CorePhrases

SENTENCES = """the federal reserve board raised interest rates
interest rates worry the federal reserve board
the federal reserve cut the discount rate
the discount window closed"""


def tagged(texts, **settings):
    corpus = colligate.read(texts, tokenized=True)
    starts, ends = CorePhrases(**settings).tag(corpus)
    sentences = corpus.sentence_of(starts)
    firsts = corpus.sentence_offsets[sentences]
    return sorted(zip(sentences.tolist(), (starts - firsts).tolist(), (ends - firsts).tolist(), strict=True))


@pytest.mark.parametrize(
    ("stop_words", "min_count", "expected"),
    [
        (["the"], 2, [(0, 1, 4), (0, 5, 7), (1, 0, 2), (1, 4, 7)]),
        (["the"], 3, [(0, 1, 3), (1, 4, 6), (2, 1, 3)]),
        ([], 2, [(0, 0, 4), (0, 5, 7), (1, 0, 2), (1, 3, 7), (2, 4, 6), (3, 0, 2)]),
    ],
)
def test_worked_example(stop_words, min_count, expected):
    assert tagged(SENTENCES, stop_words=stop_words, min_count=min_count) == expected


@pytest.mark.parametrize("seed", range(15))
def test_the_miner_matches_its_definition(seed):
    rng = random.Random(seed)
    vocabulary = ["a", "A", "b", "b", "c", "c", "-", "the", "7", ",", "N", "<unk>", "it's"]
    weights = [4] * 7 + [1] * 6
    documents = [
        [rng.choices(vocabulary, weights, k=rng.randint(1, 14)) for _ in range(25)] for _ in range(3)
    ]
    expected = []
    for number, sentences in enumerate(documents):
        grams = {
            (25 * number + s, i, i + n): " ".join(words[i : i + n]).lower()
            for s, words in enumerate(sentences)
            for n in range(2, 6)
            for i in range(len(words) - n + 1)
            if set(words[i : i + n]) <= set("aAbc-") and "-" not in (words[i], words[i + n - 1])
        }
        frequent = {gram for gram, count in Counter(grams.values()).items() if count >= 2}
        core = {gram for gram in frequent if not any(gram != other and gram in other for other in frequent)}
        expected += [place for place, gram in grams.items() if gram in core]
    texts = ["\n".join(map(" ".join, sentences)) for sentences in documents]
    assert tagged(texts, stop_words=["The"]) == sorted(expected)


def test_a_stop_word_may_be_let_in_at_one_edge():
    text, settings = "of the longest river of the\nof the longest river of the", {"stop_words": ["of", "the"]}
    found = {side: tagged(text, stop_word_at=side, **settings)[0] for side in ("none", "start", "end")}
    assert found == {"none": (0, 2, 4), "start": (0, 1, 4), "end": (0, 2, 5)}


def test_counts_do_not_pool_across_documents_or_blocks():
    assert tagged(["red tape", "red tape"], stop_words=[]) == []
    assert tagged("red tape\nx\nred tape", stop_words=[], block=2) == []
    assert tagged("red tape\nx\nred tape", stop_words=[], block=3) == [(0, 0, 2), (2, 0, 2)]


def test_the_stop_list_takes_words_that_are_spread_evenly():
    texts = [f"the topic{n} of topic{n} topic{n} and one{n}" for n in range(15)]
    assert CorePhrases().stop_list(colligate.read(texts)) == ["and", "of", "the"]


def test_the_table_counts_occurrences_and_documents():
    texts = [
        "Red tape grew. Red  tape won.",
        "More red tape, and RED TAPE. A long-term plan, a long-term aim.",
    ]
    rows = colligate.find_phrases(texts, CorePhrases(stop_words=["a"])).to_numpy().tolist()
    assert rows == [["red tape", 4, 2], ["long-term", 2, 1]]
