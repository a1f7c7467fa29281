import random
import re
from collections import Counter
from itertools import pairwise
from statistics import mean

import pytest
from toy import binary_trees, spans_of

import colligate
from colligate import InputError
from colligate.corpus.formats.treebank import read_trees
from colligate.corpus.tree import Constituent, Tree
from colligate.parsing.distances import split_at_widest


def trees(*lines):
    """Words written without a tag are tagged NN."""
    tagged = (
        re.sub(r"(?<= )([a-z]+)(?:/([^ ()]+))?", lambda m: f"({m[2] or 'NN'} {m[1]})", line) for line in lines
    )
    return [tree for line in tagged for _, tree in read_trees(line, "test")]


def score(gold, predicted, protocol="clean", **options):
    return colligate.score(gold, predicted, protocol, **options).set_index("measure")["value"].to_dict()


GOLD = trees("(S (NP the cat) (VP sat (PP on (NP the mat))))", "(S (VP buy (NP the red car)))", "(INTJ yes)")
PREDICTED = trees("(X (X the cat) (X (X sat on) (X the mat)))", "(X buy (X the (X red car)))", "(X yes)")


@pytest.mark.parametrize(
    ("protocol", "sentence_f1", "corpus_f1", "sentences"),
    [
        ("shen", 80.56, 72.73, 3),
        ("kim", 62.5, 66.67, 2),
        ("clean", 70.83, 72.73, 2),
        ("evalb", 82.22, 77.78, 3),
    ],
)
def test_worked_examples(protocol, sentence_f1, corpus_f1, sentences):
    found = score(GOLD, PREDICTED, protocol)
    assert (found["sentence_f1"], found["corpus_f1"]) == pytest.approx((sentence_f1, corpus_f1), abs=0.01)
    assert (found["sentences"], found["sentences_skipped"]) == (sentences, 3 - sentences)
    labels = {name: value for name, value in found.items() if name.startswith("recall_")}
    assert labels == {"recall_NP": 100, "recall_VP": 100, "recall_PP": 0, "recall_S": 100}


@pytest.mark.parametrize("protocol", ["shen", "evalb"])
def test_scores_agree_with_counting_sentence_by_sentence(protocol):
    rng, f1s, crossings, pairs = random.Random(1), [], [], []

    def spans(start, end):
        cuts = sorted({start, end, *(rng.randint(start, end) for _ in range(2))})
        inner = [span for a, b in pairwise(cuts) if b - a < end - start for span in spans(a, b)]
        return [(start, end)] * rng.randint(0, 2) + inner

    for n in rng.choices(range(1, 10), k=100):
        both = spans(0, n), spans(0, n)
        pairs.append([Tree(["a"] * n, ["NN"] * n, [Constituent(*s, "X") for s in side]) for side in both])
        gold, given = (
            Counter(s if protocol == "evalb" else {(i, j) for i, j in s if 1 < j - i < n}) for s in both
        )
        f1s.append(200 * (gold & given).total() / (gold + given).total() if gold or given else 100)
        crossings.append(
            sum(any(a < i < b < j or i < a < j < b for a, b in gold) for i, j in given.elements())
        )
    found = score(*zip(*pairs, strict=True), protocol)
    assert (found["sentence_f1"], found["crossing_per_sentence"]) == pytest.approx(
        (mean(f1s), mean(crossings))
    )


def test_a_mean_over_sentences_is_not_the_pooled_score():
    gold = trees("(S (X a b) c)", "(S (X a b) (X c d) (X e f) g (X h i) j)")
    predicted = trees("(S (X a b) c)", "(S (X (X a b) (X (X (X c d) e) (X f (X g h)))) (X i j))")
    found = score(gold, predicted)
    assert (found["sentence_f1"], found["corpus_f1"]) == pytest.approx((66.7, 42.9), abs=0.05)


def test_baselines_and_crossings():
    found = score(GOLD[:1], PREDICTED[:1])
    assert (found["left_branching_sentence_f1"], found["right_branching_sentence_f1"]) == (25, 75)
    assert (found["crossing_per_sentence"], found["exact_match"]) == (1, 0)
    assert score(GOLD[1:2], PREDICTED[1:2])["oracle_sentence_f1"] == pytest.approx(200 / 3)


@pytest.mark.parametrize("n", range(2, 7))
def test_a_baseline_splits_at_the_widest_gap(n):
    distances = random.Random(n).sample(range(20), n - 1)

    def fits(tree):
        if isinstance(tree, int):
            return True
        start, end = spans_of(tree)[0]
        cut = start + len(spans_of(tree[0])) + 1
        return distances[cut - 1] == max(distances[start : end - 1]) and all(map(fits, tree))

    (expected,) = filter(fits, binary_trees(0, n))
    assert sorted(split_at_widest(distances)) == sorted(spans_of(expected))


def test_punctuation_goes_by_the_gold_tag_whether_or_not_the_parser_kept_it():
    gold = trees("(TOP (S (NP-SBJ a b) comma/, (VP c (NP dollar/$ d e)) stop/.))")
    kept, dropped = trees("(X (X a b comma) (X c (X dollar (X d e)) stop))", "(X (X a b) (X c (X d e)))")
    assert score(gold, [kept]) == score(gold, [dropped])
    assert score(gold, [kept])["sentence_f1"] == score(gold, [kept], "kim")["sentence_f1"] == 100
    assert score(gold, [kept], "evalb")["precision"] == 80


def test_long_sentences_can_be_left_out():
    assert score(GOLD, PREDICTED, max_words=4)["sentence_f1"] == pytest.approx(200 / 3)


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (PREDICTED[:2], "3 gold trees and 2 predicted"),
        ([PREDICTED[0], *trees("(X buy a red car)"), PREDICTED[2]], "tree 2 differ at word 2.*'the'.*'a'"),
        ([*PREDICTED[:2], *trees("(X yes sir)")], "no more words"),
        ([], "no trees"),
    ],
)
def test_trees_that_do_not_pair_are_refused(predicted, message):
    with pytest.raises(InputError, match=message):
        score(GOLD, predicted)


def test_penn_protocols_refuse_other_tag_sets():
    gold = trees("(S (NP le/DET chat/NC) dort/V)")
    with pytest.raises(InputError, match="--protocol clean"):
        score(gold, gold, "shen")
