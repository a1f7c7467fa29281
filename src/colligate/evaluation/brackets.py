"""Unlabelled bracket scores, with baselines, recall by label, and how well induced labels agree.

A span is one number, `start << 32 | end`, which counts the scored words of all the sentences.
"""

import re
from typing import NamedTuple

import numpy as np
from pandas import factorize
from scipy.special import entr

from colligate.base.arrays import Bools, Ints, offsets_of, rows_of
from colligate.base.errors import InputError
from colligate.corpus.forest import Forest
from colligate.evaluation.alignment import Nodes, scored_tokens
from colligate.evaluation.baselines import baselines
from colligate.evaluation.protocols import PROTOCOLS, Protocol

_FUNCTION_TAGS = re.compile(r"(?<=.)[-=].*")
_EVALB_CUTOFF = 40
_END = 0xFFFFFFFF


class _Brackets(NamedTuple):
    """The distinct spans that count, in order, and how often each does."""

    keys: Ints
    counts: Ints

    def look_up(self, keys: Ints) -> Ints:
        at = np.searchsorted(self.keys, keys)
        return np.append(self.counts, 0)[at] * (np.append(self.keys, 0)[at] == keys)


class _Sentences:
    def __init__(self, offsets: Ints, rules: Protocol) -> None:
        self.offsets, self.sizes, self._of_words, self._rules = (
            offsets,
            np.diff(offsets),
            rows_of(offsets),
            rules,
        )

    def of(self, keys: Ints) -> Ints:
        return self._of_words[keys >> 32]

    def is_whole(self, keys: Ints) -> Bools:
        return _widths(keys) == self.sizes[self.of(keys)]

    def brackets(self, keys: Ints, gold: bool = False) -> _Brackets:
        keys, counts = np.unique(keys, return_counts=True)
        if self._rules.counts_every_node:
            return _Brackets(keys, counts)
        unary = (counts > 1) & (gold and self._rules.keeps_unary_root)
        keys = keys[(_widths(keys) > 1) & (~self.is_whole(keys) | unary)]
        return _Brackets(keys, np.ones(len(keys), np.int64))

    def sums(self, keys: Ints, counts: Ints) -> Ints:
        return np.bincount(self.of(keys), counts, len(self.sizes)).astype(np.int64)


def bracket_scores(gold: Forest, predicted: Forest, protocol: str, max_words: int | None) -> dict[str, float]:
    rules = PROTOCOLS[protocol]
    scored, given_scored = scored_tokens(gold, predicted, rules)
    if 2 * scored.sum() < len(scored) and protocol in ("shen", "kim"):
        raise InputError(
            f"most gold tags are not the Penn Treebank's, which {protocol} needs; use --protocol clean."
        )
    sentences = _Sentences(offsets_of(scored)[offsets_of(gold.sizes)], rules)
    short = sentences.sizes <= (np.inf if max_words is None else max_words)
    true, found = (
        Nodes(*(column[short[sentences.of(nodes.keys)]] for column in nodes))
        for nodes in (Nodes.over(gold, scored), Nodes.over(predicted, given_scored))
    )
    wanted, given = sentences.brackets(true.keys, gold=True), sentences.brackets(found.keys)
    n_wanted = sentences.sums(*wanted)
    kept = short & (sentences.sizes >= rules.shortest) & (n_wanted >= rules.needs_gold_span)
    if not kept.any():
        raise InputError(
            f"no gold tree has anything that {protocol} scores; check the gold file and --max-words."
        )

    def tally(guess: _Brackets) -> Ints:
        """The matched, the predicted and the gold brackets of each sentence that is kept."""
        matched = sentences.sums(guess.keys, np.minimum(guess.counts, wanted.look_up(guess.keys)))
        return np.stack([matched, sentences.sums(*guess), n_wanted])[:, kept]

    matched, n_given, n_gold = own = tally(given)
    crossing = sentences.sums(given.keys, given.counts * _crosses(wanted.keys, given.keys, len(scored)))
    rows = _f1(own) | {
        "precision": _percent(matched.sum(), n_given.sum()),
        "recall": _percent(matched.sum(), n_gold.sum()),
        "exact_match": 100 * np.mean(2 * matched == n_given + n_gold),
        "crossing_per_sentence": crossing[kept].mean(),
        "sentences": kept.sum(),
        "sentences_skipped": (~kept).sum(),
    }
    if protocol == "evalb":
        rows |= _f1(own[:, gold.sizes[kept] <= _EVALB_CUTOFF], f"up_to_{_EVALB_CUTOFF}_")
    for name, keys in baselines(true, sentences.offsets, kept):
        rows |= _f1(tally(sentences.brackets(keys)), f"{name}_")
    plain, names = factorize(np.array([_FUNCTION_TAGS.sub("", name) for name in gold.names], object))
    return rows | _label_scores(true._replace(labels=plain[true.labels]), names.tolist(), found, sentences)


def _widths(keys: Ints) -> Ints:
    return (keys & _END) - (keys >> 32)


def _f1(tally: Ints, prefix: str = "") -> dict[str, float]:
    twice, sizes = 2 * tally[0], tally[1] + tally[2]
    each = np.where(sizes, twice / np.maximum(sizes, 1), 1)
    return {
        f"{prefix}sentence_f1": _percent(each.sum(), len(each)),
        f"{prefix}corpus_f1": _percent(twice.sum(), sizes.sum()),
    }


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else float("nan")


def _crosses(gold: Ints, predicted: Ints, n: int) -> Bools:
    """For each predicted span, whether a gold one starts inside it and ends beyond, or the reverse."""
    last_ends, first_starts = np.zeros(n + 1, np.int64), np.full(n + 1, n)
    np.maximum.at(last_ends, gold >> 32, gold & _END)
    np.minimum.at(first_starts, gold & _END, gold >> 32)
    starts, ends = predicted >> 32, predicted & _END
    insides = np.column_stack([starts + 1, ends]).ravel()
    beyond = np.maximum.reduceat(last_ends, insides)[::2] > ends
    return (ends - starts > 1) & (beyond | (np.minimum.reduceat(first_starts, insides)[::2] < starts))


def _label_scores(gold: Nodes, names: list[str], predicted: Nodes, sentences: _Sentences) -> dict[str, float]:
    """Recall is over distinct gold constituents of two or more words, the whole sentence included.

    Agreement is over the spans that both trees have, but for words and sentences. The outermost label counts.
    """
    keys, outermost, spans = np.unique(gold.keys, return_index=True, return_inverse=True)
    others, firsts = np.unique(predicted.keys, return_index=True)
    partners, wide, whole = (
        _Brackets(others, firsts + 1).look_up(keys),
        _widths(keys) > 1,
        sentences.is_whole(keys),
    )
    both = (partners > 0) & wide & ~whole
    rows = _agreement(gold.labels[outermost[both]], predicted.labels[partners[both] - 1])

    distinct = np.sort(np.unique(spans << 32 | gold.labels, return_index=True)[1])
    distinct = distinct[wide[spans[distinct]]]
    labels, met = factorize(gold.labels[distinct])
    totals, found = np.bincount(labels), np.bincount(labels, ((partners > 0) | whole)[spans[distinct]])
    order = [n for n in np.argsort(-totals, kind="stable") if names[met[n]]]
    return rows | {f"recall_{names[met[n]]}": _percent(found[n], totals[n]) for n in order}


def _agreement(gold: Ints, induced: Ints) -> dict[str, float]:
    pairs, counts = np.unique(gold << 32 | induced, return_counts=True)
    best = np.zeros(induced.max(initial=0) + 1, np.int64)
    np.maximum.at(best, pairs & _END, counts)
    if np.count_nonzero(best) < 2:
        return {}
    joint, one, other = (entr(n / len(gold)).sum() for n in (counts, np.bincount(gold), np.bincount(induced)))
    return {
        "label_many_to_one": _percent(best.sum(), len(gold)),
        "label_v_measure": 200 * max(1 - joint / (one + other), 0),
    }
