"""Unlabelled bracket scores, with baselines, recall by label, and how well induced labels agree."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from colligate.base.errors import InputError
from colligate.base.progress import track
from colligate.corpus.tree import Tree
from colligate.evaluation.alignment import Pair, Placed, align
from colligate.evaluation.baselines import baselines
from colligate.evaluation.protocols import PROTOCOLS
from colligate.parsing.distances import Span

_FUNCTION_TAGS = re.compile(r"(?<=.)[-=].*")
_EVALB_CUTOFF = 40


@dataclass(slots=True)
class _Tally:
    sentences: int = 0
    f1_sum: float = 0
    exact: int = 0
    matched: int = 0
    predicted: int = 0
    gold: int = 0

    def add(self, gold: Counter[Span], predicted: Counter[Span]) -> None:
        matched, size = (gold & predicted).total(), gold.total() + predicted.total()
        self.sentences += 1
        self.f1_sum += 2 * matched / size if size else 1
        self.exact += 2 * matched == size
        self.matched += matched
        self.predicted += predicted.total()
        self.gold += gold.total()

    def f1(self, prefix: str = "") -> dict[str, float]:
        return {
            f"{prefix}sentence_f1": _percent(self.f1_sum, self.sentences),
            f"{prefix}corpus_f1": _percent(2 * self.matched, self.predicted + self.gold),
        }


def bracket_scores(
    gold: Sequence[Placed[Tree]], predicted: Sequence[Placed[Tree]], protocol: str, max_words: int | None
) -> dict[str, float]:
    rules, random = PROTOCOLS[protocol], Random(1)
    pairs = list(align(gold, predicted, rules))
    if 2 * sum(pair.n_words for pair in pairs) < sum(pair.n_tokens for pair in pairs) and protocol in (
        "shen",
        "kim",
    ):
        raise InputError(
            f"most gold tags are not the Penn Treebank's, which {protocol} needs; use --protocol clean."
        )
    short = [pair for pair in pairs if max_words is None or pair.n_words <= max_words]

    parser, up_to_cutoff, others, crossing = _Tally(), _Tally(), defaultdict[str, _Tally](_Tally), 0
    for pair in track(short, "Scoring", len(short)):
        gold_spans = [node[:2] for node in pair.gold]
        wanted = rules.brackets(gold_spans, pair.n_words, gold=True)
        if pair.n_words < rules.shortest or (rules.needs_gold_span and not wanted):
            continue
        given = rules.brackets((node[:2] for node in pair.predicted), pair.n_words)
        parser.add(wanted, given)
        if pair.n_tokens <= _EVALB_CUTOFF:
            up_to_cutoff.add(wanted, given)
        crossing += _crossing(wanted, given, pair.n_words)
        for name, spans in baselines(gold_spans, pair.n_words, random).items():
            others[name].add(wanted, rules.brackets(spans, pair.n_words))
    if not parser.sentences:
        raise InputError(
            f"no gold tree has anything that {protocol} scores; check the gold file and --max-words."
        )

    rows = parser.f1() | {
        "precision": _percent(parser.matched, parser.predicted),
        "recall": _percent(parser.matched, parser.gold),
        "exact_match": _percent(parser.exact, parser.sentences),
        "crossing_per_sentence": crossing / parser.sentences,
        "sentences": parser.sentences,
        "sentences_skipped": len(pairs) - parser.sentences,
    }
    if protocol == "evalb":
        rows |= up_to_cutoff.f1(f"up_to_{_EVALB_CUTOFF}_")
    for name, tally in others.items():
        rows |= tally.f1(f"{name}_")
    return rows | _label_agreement(short) | _recall_by_label(short)


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else float("nan")


def _crossing(gold: Counter[Span], predicted: Counter[Span], n_words: int) -> int:
    """The predicted brackets that cross a gold one."""
    last_end, first_start = [0] * (n_words + 1), [n_words] * (n_words + 1)
    for start, end in gold:
        last_end[start], first_start[end] = max(last_end[start], end), min(first_start[end], start)
    return sum(
        count
        for (i, j), count in predicted.items()
        if j - i > 1 and (max(last_end[i + 1 : j]) > j or min(first_start[i + 1 : j]) < i)
    )


def _label_agreement(pairs: list[Pair]) -> dict[str, float]:
    """Over the spans that both trees have, but for single words and sentences. The outermost label counts."""
    both = []
    for pair in pairs:
        gold, given = (
            {(i, j): label for i, j, label in reversed(nodes)} for nodes in (pair.gold, pair.predicted)
        )
        both += [
            (_FUNCTION_TAGS.sub("", gold[span]), label)
            for span, label in given.items()
            if span in gold and 1 < span[1] - span[0] < pair.n_words
        ]
    best = {label: count for (_, label), count in reversed(Counter(both).most_common())}
    if len(best) < 2:
        return {}
    from sklearn.metrics import v_measure_score

    return {
        "label_many_to_one": _percent(sum(best.values()), len(both)),
        "label_v_measure": 100 * v_measure_score(*zip(*both, strict=True)),
    }


def _recall_by_label(pairs: list[Pair]) -> dict[str, float]:
    """Over distinct gold constituents of two or more words, the whole sentence included."""
    totals, found = Counter[str](), Counter[str]()
    for pair in pairs:
        given = {(0, pair.n_words), *(node[:2] for node in pair.predicted)}
        for start, end, label in dict.fromkeys(
            (i, j, _FUNCTION_TAGS.sub("", label)) for i, j, label in pair.gold
        ):
            if end - start > 1 and label:
                totals[label] += 1
                found[label] += (start, end) in given
    return {f"recall_{label}": _percent(found[label], total) for label, total in totals.most_common()}
