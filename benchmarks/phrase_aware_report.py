"""The variants that `phrase_aware.py` trains, and its tables and pictures."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import sem, t


class Variant(NamedTuple):
    title: str
    changes: dict[str, Any]
    rival: str = "base"
    """What its gain is measured over."""
    published: tuple[float, ...] = ()
    """F1 on section 23, for StructFormer and for Tree Transformer."""


VARIANTS = {
    "base": Variant("Base", {"warm_up": False, "masking": "plain"}, published=(54.0, 47.9)),
    "pmlm": Variant("+ PMLM", {"warm_up": False, "masking": "guided"}, published=(54.1, 48.7)),
    "prw": Variant("+ PRW", {"warm_up": True, "masking": "plain"}, published=(55.3, 49.0)),
    "both": Variant("+ both", {"warm_up": True, "masking": "guided"}, published=(55.7, 49.3)),
    "formula": Variant("PRW, PMLM at 0.1", {"warm_up": True, "masking": "guided", "protection": 0.1}, "prw"),
    "phrase": Variant("PRW, whole phrases", {"warm_up": True, "masking": "phrase"}, "prw"),
    "span": Variant("PRW, one mask a phrase", {"warm_up": True, "masking": "span"}, "prw"),
}
MASK_RATES = (0.15, 0.3, 0.5)

_LABELS = ("NP", "VP", "ADJP", "ADVP", "SBAR", "PP")
_DRAWN = ("base", "prw", "both")

Runs = dict[str, dict[str, Any]]
"""One seed's result for each variant."""


def tables(results: dict[str, list[Runs]]) -> str:
    """Means with standard deviations over the seeds; gains are paired by seed, with 95% intervals."""
    lines = []
    for backbone, seeds in results.items():
        first = seeds[0]["base"]["scores"]
        labels = [name.removeprefix("recall_") for name in first if name.startswith("recall_")]
        labels = list(_LABELS) if set(_LABELS) <= set(labels) else labels[: len(_LABELS)]
        heading = [backbone, "F1", "Gain", "Published", *labels]
        lines += [_row(heading), _row(["---"] * len(heading))]
        for name, variant in VARIANTS.items():
            f1 = _values(seeds, name, "sentence_f1")
            gain = "" if name == variant.rival else _gain(f1 - _values(seeds, variant.rival, "sentence_f1"))
            published = f"{variant.published[backbone != 'structformer']:.1f}" if variant.published else ""
            recalls = [_spread(_values(seeds, name, f"recall_{label}"), 0) for label in labels]
            lines.append(_row([variant.title, _spread(f1, 1), gain, published, *recalls]))
        each = ", ".join(f"{f1:.1f}" for f1 in _values(seeds, "both", "sentence_f1"))
        seconds = np.median([runs["both"]["seconds"] for runs in seeds])
        baseline = first["right_branching_sentence_f1"]
        lines += [
            "",
            f"With both stages: {each}, in {seconds:.0f} s a run. Right-branching: {baseline:.1f}.",
            "",
        ]
    return "\n".join(lines)


def _values(seeds: list[Runs], variant: str, measure: str) -> np.ndarray:
    return np.array([runs[variant]["scores"][measure] for runs in seeds])


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _spread(values: np.ndarray, digits: int) -> str:
    return f"{values.mean():.{digits}f}" + (f" ± {values.std(ddof=1):.{digits}f}" if len(values) > 1 else "")


def _gain(gains: np.ndarray) -> str:
    if len(gains) < 2:
        return f"{gains.mean():+.1f}"
    margin = t.ppf(0.975, len(gains) - 1) * sem(gains)
    return f"{gains.mean():+.1f} ({gains.mean() - margin:.1f} to {gains.mean() + margin:.1f})"


def plot_curves(curves: dict[tuple[float, bool, int], list[tuple[int, float]]], path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for number, rate in enumerate(MASK_RATES):
        for warm in (True, False):
            steps, f1 = np.mean([curve for key, curve in curves.items() if key[:2] == (rate, warm)], 0).T
            label = f"{'PRW' if warm else 'base'}, {rate:.0%} masked"
            axes.plot(steps, f1, "-" if warm else "--", color=f"C{number}", label=label)
    axes.set(xlabel="Step", ylabel="Sentence F1", title="Tree Transformer through the first stage")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(ncols=len(MASK_RATES), frameon=False, fontsize="small", loc="lower right")
    figure.savefig(path, dpi=120)


def plot_trees(
    sentences: list[list[str]], gold: list[list[tuple[int, int]]], runs: Runs, number: int | None, path: Path
) -> None:
    """By default, the first sentence of 8 to 12 words on which the variants all differ."""

    def spans(name: str, n: int) -> frozenset[tuple[int, int]]:
        return frozenset(map(tuple, runs[name]["spans"][n]))

    if number is None:
        short = (n for n, words in enumerate(sentences) if 8 <= len(words) <= 12)
        number = next((n for n in short if len({spans(name, n) for name in _DRAWN}) == len(_DRAWN)), 0)
    words, wanted = sentences[number], frozenset(span for span in gold[number] if span[1] - span[0] > 1)
    figure = Figure(figsize=(max(1.4 * len(words), 9), 6), layout="constrained")
    first, *others = figure.subplots(2, 2).flat
    _draw(first, "Gold (red: missed with both stages)", words, wanted, spans("both", number))
    for axes, name in zip(others, _DRAWN, strict=True):
        _draw(axes, f"{VARIANTS[name].title} (red: not in gold)", words, spans(name, number), wanted)
    figure.savefig(path, dpi=120)


def _draw(axes: Axes, title: str, words: list[str], spans: frozenset, agreed: frozenset) -> None:
    tops = {place: (place, 0) for place in range(len(words))}  # the highest node so far at each start
    for start, end in sorted(spans, key=lambda span: span[1] - span[0]):
        children = [tops.pop(place) for place in range(start, end) if place in tops]
        tops[start] = x, y = (children[0][0] + children[-1][0]) / 2, 1 + max(height for _, height in children)
        style = {"color": "0.3"} if (start, end) in agreed else {"color": "C3", "linewidth": 2.5}
        for child_x, child_y in children:
            axes.plot([child_x, child_x, x], [child_y, y, y], **style)
    for place, word in enumerate(words):
        axes.text(place, -0.15, word, ha="center", va="top", fontsize="small", parse_math=False)
    axes.set(title=title, xlim=(-0.5, len(words) - 0.5), ylim=(-1, None))
    axes.axis("off")
