"""Distances between documents, as a tree."""

from pathlib import Path

from colligate.base.errors import check_choice
from colligate.base.files import replacing
from colligate.base.progress import printable
from colligate.base.tables import Table
from colligate.corpus.joining import short_names


def check_picture(path: Path) -> None:
    check_choice(f"the format of {path}", path.suffix.lower(), (".svg", ".png", ".pdf"))


def draw_dendrogram(distances: Table, path: Path) -> None:
    """By average linkage, with each name in the colour of its group."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    check_picture(path)
    names, groups = short_names(distances["doc"].tolist()), distances["group"].tolist()
    labels = [
        printable(f"{name[-60:]}  [{group[:40] or '?'}]") for name, group in zip(names, groups, strict=True)
    ]
    links = hierarchy.linkage(squareform(distances.iloc[:, 2:].to_numpy()), "average")
    colours = {group: f"C{number % 10}" for number, group in enumerate(sorted(set(groups) - {""}))}
    with rc_context({"text.parse_math": False, "svg.fonttype": "none"}):
        figure = Figure((10, min(1 + 0.2 * len(names), 300)), layout="constrained")
        axes = figure.subplots()
        drawn = hierarchy.dendrogram(
            links,
            orientation="left",
            labels=labels,
            ax=axes,
            link_color_func=lambda _: "0.4",
            leaf_font_size=9,
        )
        for label, leaf in zip(axes.get_yticklabels(), drawn["leaves"], strict=True):
            label.set_color(colours.get(groups[leaf], "black"))
        axes.set_xlabel("Delta")
        axes.spines[["top", "left", "right"]].set_visible(False)
        with replacing(path) as stream:
            figure.savefig(stream, format=path.suffix.lower()[1:])
