import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import toy

import colligate
from colligate.lexicon.exchange import cluster, coarsen, count_pairs
from colligate.lexicon.learning import learn_lexicon
from colligate.lexicon.lexicon import RARE


def likelihood(sentences, classes):
    """Of the class-bigram model, without its constant terms, less the charge for each of four classes."""
    pairs = Counter(pair for s in sentences for pair in pairwise([-1, *(classes[w] for w in s), -1]))
    sizes = Counter(classes[w] for s in sentences for w in s)
    fit = sum(n * math.log(n) for n in pairs.values()) - 2 * sum(n * math.log(n) for n in sizes.values())
    return fit - 6 * len(sizes)


@pytest.mark.parametrize("seed", range(8))
def test_no_single_move_improves_the_classes(seed):
    sentences = toy.random_sentences(np.random.default_rng(seed), 12, 60, 6)
    classes = cluster(count_pairs(*toy.text_of(sentences)[:2], 12), np.zeros(12, np.int64), 4).tolist()
    reached = likelihood(sentences, classes)
    for word in range(12):
        for other in range(4):
            assert likelihood(sentences, [*classes[:word], other, *classes[word + 1 :]]) <= reached + 1e-5


def test_parts_of_speech_are_recovered():
    words = [word for group in toy.WORDS.values() for word in group]
    sentences = [[words.index(word) for word in tree.words[:-1]] for tree in toy.trees(400)]
    classes = cluster(
        count_pairs(*toy.text_of(sentences)[:2], len(words)), np.zeros(len(words), np.int64), 12
    )
    found = {frozenset(np.array(words)[classes == number].tolist()) for number in set(classes)}
    groups = [toy.WORDS[tag] for tag in "DAN"] + [
        toy.WORDS["V"] + toy.WORDS["P"]
    ]  # these have the same neighbours
    assert found == set(map(frozenset, groups))


def test_marks_numbers_and_rare_words_keep_to_themselves():
    lexicon = learn_lexicon(colligate.read(toy.prose(200) + " It’s 1990, it's 1990, the Zebra."), 1)
    assert "zebra" not in lexicon.ids
    assert lexicon.counts[lexicon.ids["it's"]] == 2
    assert lexicon.members[lexicon.classes[RARE, 1]] == []
    for level in range(2):
        assert lexicon.members[lexicon.classes[lexicon.ids["1990"], level]] == ["1990"]
        assert set(lexicon.members[lexicon.classes[lexicon.ids["."], level]]) <= {".", ","}


def test_coarse_classes_unite_fine_ones_that_differ_only_a_little():
    """The nouns are of two kinds, which lean to different determiners."""
    rng = np.random.default_rng(1)
    kinds = rng.integers(2, size=4000)
    determiners = np.where(rng.random(4000) < 0.7, kinds, 1 - kinds)
    sentences = np.column_stack(
        [determiners, 2 + 3 * kinds + rng.integers(3, size=4000), 8 + rng.integers(3, size=4000)]
    )
    pairs, same = count_pairs(*toy.text_of(sentences.tolist())[:2], 11), np.zeros(11, np.int64)
    fine = cluster(pairs, same, 8)
    coarse = coarsen(pairs, same, fine, 6)
    assert len(set(fine[2:8])) == 2
    assert [len(set(group)) for group in (coarse[:2], coarse[2:8], coarse[8:], coarse)] == [1, 1, 1, 3]
