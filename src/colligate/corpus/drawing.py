"""Drawing trees. In text, a tree has its root at the top and the sentence on the last line."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len

from colligate.base.errors import check_choice
from colligate.base.progress import printable
from colligate.corpus.pictures import latex, svg
from colligate.corpus.tree import Tree


@dataclass(frozen=True, slots=True)
class _Drawn:
    column: int
    height: int


def draw(trees: Tree | Sequence[Tree], format: str = "text") -> str:
    """As `text` for a terminal, as one `svg` picture, or as `latex` for the package forest."""
    check_choice("format", format, ("text", "svg", "latex"))
    trees = [trees] if isinstance(trees, Tree) else trees
    return svg(trees) if format == "svg" else "\n\n".join(map(latex if format == "latex" else _text, trees))


def _text(tree: Tree) -> str:
    """The shape of a tree above its words, without labels."""
    leaves, width, words = [], 0, list(map(printable, tree.words))
    for word in words:
        leaves.append(_Drawn(width + max(cell_len(word) - 1, 0) // 2, 0))
        width += cell_len(word) + 1

    rows: list[list[str]] = []  # from the bottom up
    tops = dict(enumerate(leaves))  # the highest node so far that starts at each word
    spans = {(start, end) for start, end, _ in tree.constituents if end - start > 1}
    for start, end in sorted(spans, key=lambda span: span[1] - span[0]):
        children = [tops.pop(position) for position in range(start, end) if position in tops]
        height = 1 + max(child.height for child in children)
        rows += [[" "] * width for _ in range(height - len(rows))]
        row, left, right = rows[height - 1], children[0].column, children[-1].column
        row[left : right + 1] = "┌" + "─" * (right - left - 1) + "┐"
        for child in children:
            for below in rows[child.height : height - 1]:
                below[child.column] = "│"
        for child in children[1:-1]:
            row[child.column] = "┬"
        middle = (left + right) // 2
        if end - start < len(leaves):
            row[middle] = "┼" if row[middle] == "┬" else "┴"
        tops[start] = _Drawn(middle, height)
    return "\n".join([*("".join(row).rstrip() for row in reversed(rows)), " ".join(words)])
