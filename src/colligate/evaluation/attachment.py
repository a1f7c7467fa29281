"""Unlabelled attachment scores of dependency trees, with baselines."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from colligate.base.arrays import Bools, cut, offsets_of
from colligate.base.errors import InputError
from colligate.corpus.forest import Forest
from colligate.evaluation.alignment import scored_tokens
from colligate.evaluation.protocols import PROTOCOLS


class _Tree(NamedTuple):
    place: str
    heads: list[int]
    scored: list[bool]


def attachment_scores(
    gold: Forest, predicted: Forest, protocol: str, max_words: int | None
) -> dict[str, float]:
    """`clean` compares positions. `shen` compares lower-cased words, which over-credits repeated ones."""
    if protocol not in ("clean", "shen"):
        raise InputError(f"{protocol} scores brackets, and these are dependencies; use clean or shen.")
    counts, words, sentences = Counter[str](), 0, 0
    scored, given_scored = scored_tokens(gold, predicted, PROTOCOLS["clean"])
    for tokens, wanted, given in zip(
        gold.sentences(), _trees(gold, scored), _trees(predicted, given_scored), strict=True
    ):
        n = sum(wanted.scored)
        if not n or (max_words is not None and n > max_words):
            continue
        forms = ["", *(word.lower() for word, kept in zip(tokens, wanted.scored, strict=True) if kept)]
        name: Callable[[int], object] = forms.__getitem__ if protocol == "shen" else int
        arcs = {(name(word), name(head)) for word, head in enumerate(_heads(*wanted), 1)}
        rivals = {
            "": _heads(*given),
            "previous_word_": list(range(n)),
            "next_word_": [*range(2, n + 1), 0],
        }
        for prefix, heads in rivals.items():
            guesses = {(name(word), name(head)) for word, head in enumerate(heads, 1)}
            counts[f"{prefix}directed_attachment"] += len(arcs & guesses)
            counts[f"{prefix}undirected_attachment"] += sum(
                arc in guesses or arc[::-1] in guesses for arc in arcs
            )
        words, sentences = words + len(arcs), sentences + 1
    if not words:
        raise InputError("no gold tree has a word to score; check the gold file and --max-words.")
    sizes = {"sentences": sentences, "sentences_skipped": len(gold.sizes) - sentences}
    return {measure: 100 * count / words for measure, count in counts.items()} | sizes


def _trees(forest: Forest, scored: Bools) -> Iterator[_Tree]:
    assert forest.heads is not None
    offsets = offsets_of(forest.sizes)
    return map(_Tree, forest.places, cut(forest.heads, offsets), cut(scored, offsets))


def _heads(place: str, heads: Sequence[int], scored: Sequence[bool]) -> list[int]:
    """Counting only the scored words. One that hangs from punctuation goes to its nearest scored ancestor."""
    numbers, found = [0, *accumulate(scored)], []
    for head, kept in zip(heads, scored, strict=True):
        for _ in heads:
            if not head or scored[head - 1]:
                break
            head = heads[head - 1]
        else:
            raise InputError(f"{place}: the heads of its punctuation make a cycle; mend them.")
        found += [numbers[head]] * kept
    return found
