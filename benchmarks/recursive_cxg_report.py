"""The tables and plots of `recursive_cxg.py`."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

import colligate

NAMES = {"en": "English", "es": "Spanish", "fr": "French", "it": "Italian", "de": "German"}
PASSES = ("LEX", "SYN", "FULL")
# Compression and then stability of each pass, read from the figures of Dunn (2018) to about 0.005.
PUBLISHED = {
    "en": ((0.01, 0.133, 0.124), (1.00, 0.75, 0.56)),
    "es": ((0.01, 0.094, 0.135), (1.00, 0.73, 0.53)),
    "fr": ((0.01, 0.099, 0.152), (1.00, 0.79, 0.53)),
    "it": ((0.01, 0.103, 0.218), (1.00, 0.84, 0.57)),
    "de": ((0.01, 0.110, 0.187), (0.99, 0.82, 0.53)),
}


def show(header: str, rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {header} |\n" + "|---" * (header.count("|") + 1) + "|")
    for row in rows:
        cells = (f"{c:.3f}" if isinstance(c, float) else f"{c:,}" if isinstance(c, int) else c for c in row)
        print(f"| {' | '.join(map(str, cells))} |")


def report(folder: Path, languages: Sequence[str]) -> None:
    models = {language: colligate.load(folder / language) for language in languages}
    results = {language: json.loads((folder / f"{language}.json").read_text()) for language in languages}
    passes = pd.concat(model.passes().assign(language=language) for language, model in models.items())
    restarts = pd.concat(model.passes(restarts=True).assign(language=name) for name, model in models.items())
    restarts["indirect_discards"] = 1 - restarts["sampled"] / restarts["matched"]
    restarts["direct_discards"] = 1 - restarts["kept"] / restarts["sampled"]

    show(
        "Language | Pass | Size | Compression | Published | Shuffled | Random | "
        "True saving | Stability | Published | Agreement",
        (
            [
                *(NAMES[row["language"]], row["pass"], row["constructions"], row["compression"]),
                *(
                    PUBLISHED[row["language"]][0][number % 3],
                    row["shuffled"],
                    row["random"],
                    row["true_saving"],
                ),
                *(
                    f"{value:.2f}"
                    for value in (
                        row["stability"],
                        PUBLISHED[row["language"]][1][number % 3],
                        row["agreement"],
                    )
                ),
            ]
            for number, row in enumerate(passes.to_dict("records"))
        ),
    )
    rates = pd.DataFrame([run for found in results.values() for run in found["direct_searches"]])
    rates = rates.groupby(restarts["pass"].to_numpy()).sum()  # a pass's searches all end before the next's
    show(
        "Pass | Candidates | Indirect: best turn | discards | Direct: best turn | discards | grammars/s",
        (
            [
                *(name, round(rows["candidates"].mean()), f"{rows['indirect_best_turn'].median():.0f}"),
                *(f"{rows['indirect_discards'].mean():.2%}", f"{rows['direct_best_turn'].median():.0f}"),
                *(
                    f"{rows['direct_discards'].mean():.0%}",
                    round(rates[0][name] / rates[1][name] / 1000) * 1000,
                ),
            ]
            for name, rows in restarts.groupby("pass", sort=False)
        ),
    )
    slowest = min(
        scored / seconds for found in results.values() for scored, seconds in found["direct_searches"]
    )
    print(f"\nThe slowest direct search scored {slowest:,.0f} grammars a second.")
    show(
        "Language | Words | Seconds | MB | Tagger | "
        "Idioms | Their compression | Best of the published size | On 10 subsets",
        (
            [
                *(NAMES[language], found["words"], round(found["seconds"]), round(found["megabytes"])),
                *(f"{found['accuracy']:.1%}", len(models[language].constructions("idiom"))),
                *(found["idioms_alone"], found["published_size"]),
                " to ".join(f"{end(row['published'] for row in found['subsets']):.3f}" for end in (min, max)),
            ]
            for language, found in results.items()
        ),
    )
    show(
        "Language | Level | Construction | Constructs",
        (
            [
                NAMES[language],
                level,
                f"`{row['construction']}`",
                f"{row['example']}; {row['more_examples'].replace(' |', ';')}",
            ]
            for language, model in models.items()
            for level, count in (("idiom", 1), ("phrase", 1), ("full", 2))
            for row in model.constructions(level).head(count).to_dict("records")
        ),
    )
    plot(passes, restarts, results).savefig(folder / "recursive-cxg.png", dpi=80)


def plot(passes: pd.DataFrame, restarts: pd.DataFrame, results: dict[str, dict]) -> Figure:
    figure = Figure((13, 7), layout="constrained")
    axes = figure.subplots(2, 3).ravel()
    full = passes[passes["pass"] == "FULL"].set_index("language")
    controls = full[["compression", "shuffled", "random", "true_saving"]]
    controls.plot.bar(
        ax=axes[0], rot=0, xlabel="", ylim=(-0.05, 0.9), title="FULL: compression and its controls"
    )
    by_pass = passes.pivot(index="language", columns="pass", values="stability").loc[full.index, list(PASSES)]
    by_pass.plot.bar(ax=axes[1], rot=0, xlabel="", ylim=(0, 1.3), title="Stability")
    for language, found in results.items():
        axes[2].plot(
            range(1, len(found["subsets"]) + 1),
            [row["published"] for row in found["subsets"]],
            "o-",
            label=language,
        )
    axes[2].set(title="FULL: compression on disjoint subsets", ylim=(0, 0.9), xlabel="subset")
    for ax, search in zip(axes[3:5], ("indirect", "direct"), strict=True):
        ax.boxplot(
            [restarts[restarts["pass"] == name][f"{search}_best_turn"] for name in PASSES], tick_labels=PASSES
        )
        ax.set(title=f"Turns to the best state, {search} search")
    shares = restarts.groupby("pass", sort=False)[["indirect_discards", "direct_discards"]].mean()
    shares.plot.bar(
        ax=axes[5], rot=0, xlabel="", ylim=(0, 1.2), title="Share of its candidates that a search discards"
    )
    for ax in (*axes[:3], axes[5]):
        names = [name.replace("_", " ") for name in ax.get_legend_handles_labels()[1]]
        ax.legend(ax.get_legend_handles_labels()[0], names, ncols=2, loc="upper center", frameon=False)
    return figure
