"""Unlabelled attachment scores of dependency trees, with baselines."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate

from colligate.base.errors import InputError
from colligate.corpus.dependencies import DependencyTree
from colligate.evaluation.alignment import Placed, paired
from colligate.evaluation.protocols import PROTOCOLS


def attachment_scores(
    gold: Sequence[Placed[DependencyTree]],
    predicted: Sequence[Placed[DependencyTree]],
    protocol: str,
    max_words: int | None,
) -> dict[str, float]:
    """`clean` compares positions. `shen` compares lower-cased words, which over-credits repeated ones."""
    if protocol not in ("clean", "shen"):
        raise InputError(f"{protocol} scores brackets, and these are dependencies; use clean or shen.")
    counts, words, sentences = Counter[str](), 0, 0
    for wanted, given, scored, given_scored in paired(gold, predicted, PROTOCOLS["clean"]):
        n = sum(scored)
        if not n or (max_words is not None and n > max_words):
            continue
        forms = ["", *(word.lower() for word, kept in zip(wanted.tree.words, scored, strict=True) if kept)]
        name: Callable[[int], object] = forms.__getitem__ if protocol == "shen" else int
        arcs = {(name(word), name(head)) for word, head in enumerate(_heads(wanted, scored), 1)}
        rivals = {
            "": _heads(given, given_scored),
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
    sizes = {"sentences": sentences, "sentences_skipped": len(gold) - sentences}
    return {measure: 100 * count / words for measure, count in counts.items()} | sizes


def _heads(placed: Placed[DependencyTree], scored: Sequence[bool]) -> list[int]:
    """Counting only the scored words. One that hangs from punctuation goes to its nearest scored ancestor."""
    numbers, heads, found = [0, *accumulate(scored)], placed.tree.heads, []
    for head, kept in zip(heads, scored, strict=True):
        for _ in heads:
            if not head or scored[head - 1]:
                break
            head = heads[head - 1]
        else:
            raise InputError(f"{placed.place}: the heads of its punctuation make a cycle; mend them.")
        found += [numbers[head]] * kept
    return found
