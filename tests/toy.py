"""A small language with a known grammar, and tiny hand-made lexicons."""

import random

import numpy as np

from colligate.corpus.tree import Constituent, Tree
from colligate.grammar.code import Counts
from colligate.grammar.construction import Category, Construction, WordClass, Words
from colligate.grammar.grammar import Grammar
from colligate.grammar.labels import Labels
from colligate.grammar.preferences import Preferences
from colligate.grammar.text import Text
from colligate.lexicon.lexicon import Lexicon

WORDS = {
    "D": ["the", "a", "every"],
    "A": ["old", "red", "tiny", "brave", "quiet", "wet"],
    "N": ["dog", "cook", "ferry", "child", "basket", "quay", "sailor", "gull", "lamp", "rope"],
    "V": ["saw", "found", "pushed", "liked", "heard", "lost"],
    "P": ["near", "under", "behind"],
}

# Settings under which a transformer trains in a moment.
TINY = {
    "width": 16,
    "heads": 2,
    "feed_forward": 16,
    "layers": 3,
    "steps": 10,
    "batch_tokens": 128,
    "word_pieces": "",
}


def tree(rng):
    words, tags, nodes = [], [], []

    def word(tag, form=None):
        words.append(form or rng.choice(WORDS[tag]))
        tags.append(tag)

    def noun_phrase():
        start = len(words)
        for tag in "DAN" if rng.random() < 0.4 else "DN":
            word(tag)
        nodes.append(Constituent(start, len(words), "NP"))

    noun_phrase()
    verb = len(words)
    word("V")
    noun_phrase()
    if rng.random() < 0.5:
        start = len(words)
        word("P")
        noun_phrase()
        nodes.append(Constituent(start, len(words), "PP"))
    nodes.append(Constituent(verb, len(words), "VP"))
    word(".", ".")
    nodes.append(Constituent(0, len(words), "S"))
    return Tree(words, tags, sorted(nodes, key=lambda node: (node.start, -node.end)))


def trees(count, seed=0):
    rng = random.Random(seed)
    return [tree(rng) for _ in range(count)]


def prose(count, seed=0):
    return " ".join(" ".join(t.words[:-1]).capitalize() + "." for t in trees(count, seed))


UNIVERSAL = {"D": "DET", "A": "ADJ", "N": "NOUN", "V": "VERB", "P": "ADP", ".": "PUNCT"}


def conllu(sentences):
    """Each sentence is a list of words with their tags."""
    rows = ([f"{n}\t{word}\t_\t{tag}" + "\t_" * 6 for n, (word, tag) in enumerate(s, 1)] for s in sentences)
    return "".join("\n".join(row) + "\n\n" for row in rows)


def tagged(count, seed=0):
    return conllu(zip(t.words, map(UNIVERSAL.get, t.tags), strict=True) for t in trees(count, seed))


def random_grammar(rng, n_words=4, size=14, nested=False):
    """Slots of every kind over a few words, with arbitrary counts. If `nested`, categories hold each other
    and slots have preferences."""
    words = ["", *"abcdefgh"[: n_words - 1]]
    classes = np.column_stack([np.arange(n_words) % 2, 2 + np.arange(n_words) // 2]).astype(np.int32)
    lexicon = Lexicon(words, rng.integers(1, 9, n_words), classes)
    labels = Labels(lexicon)

    def slot(kinds):
        match rng.integers(kinds):
            case 0:
                return Words(tuple(rng.choice(words[1:], rng.choice([1, 1, 2])).tolist()))
            case 1 | 2:
                return WordClass(int(rng.integers(lexicon.n_classes)))
        return Category(int(rng.integers(2)))

    by_path = {}
    for number in range(size):
        is_rule = number < size // 3
        slots = tuple(
            slot(3 if is_rule and not (nested and number > 1) else 5) for _ in range(rng.choice([2, 2, 3]))
        )
        construction = Construction(slots, "phrase" if is_rule else "full", number % 2 if is_rule else None)
        by_path.setdefault(labels.path(construction), construction)
    counts = Counts(rng.random((n_words, 3)) * 9, rng.random((len(by_path), 2)) * 30, 20)
    constructions, rows = list(by_path.values()), []
    for host, path in enumerate(by_path if nested else ()):
        for place, label in enumerate(path):
            fitting = np.flatnonzero((labels.of_words[:, 1:] == label).any(axis=1))
            fillers = [*fitting, *set(labels.of_words[fitting, 2])]
            fillers += [len(labels) + n for n, c in enumerate(constructions) if labels.fed(c) == label]
            rows += [(host, place, filler) for filler in fillers if rng.random() < 0.5]
    if rows:
        counts = counts._replace(
            preferences=Preferences(*np.array(rows, np.int64).T, rng.random(len(rows)) * 5)
        )
    return Grammar(labels, constructions, counts)


def text_of(sentences):
    offsets = np.cumsum([0, *map(len, sentences)])
    return Text(np.array([word for sentence in sentences for word in sentence], np.int32), offsets)


def random_sentences(rng, n_words, count, longest):
    return [rng.integers(n_words, size=rng.integers(1, longest + 1)).tolist() for _ in range(count)]


def binary_trees(start, end):
    """Every binary tree over a span, as nested pairs of positions."""
    if end - start == 1:
        return [start]
    return [
        (left, right)
        for cut in range(start + 1, end)
        for left in binary_trees(start, cut)
        for right in binary_trees(cut, end)
    ]


def leaves(nested):
    return [nested] if isinstance(nested, int) else leaves(nested[0]) + leaves(nested[1])


def spans_of(nested):
    if isinstance(nested, int):
        return []
    return [(leaves(nested)[0], leaves(nested)[-1] + 1), *spans_of(nested[0]), *spans_of(nested[1])]
