"""A tree as SVG, and as LaTeX."""

import re
from collections.abc import Sequence
from html import escape

from rich.cells import cell_len

from colligate.base.progress import printable
from colligate.corpus.tree import Tree

_CELL, _GAP, _LEVEL, _MARGIN = 8.4, 14, 26, 8  # pixels, for 14-pixel type
_LATEX = {c: f"\\{c}" for c in "#$%&_{}"} | {
    c: f"\\text{name}{{}}"
    for c, name in zip(
        "\\~^<>|", ("backslash", "asciitilde", "asciicircum", "less", "greater", "bar"), strict=True
    )
}
_NOT_XML = re.compile("[\ufffe\uffff]")


def svg(trees: Sequence[Tree]) -> str:
    """One under another. Words stand on one line, with their tags above them."""
    parts, width, top = [], 0.0, _MARGIN
    for tree in trees:
        body, right, height = _picture(tree)
        parts.append(f'<g transform="translate({_MARGIN} {top + height})">{body}</g>')
        width, top = max(width, right + 2 * _MARGIN), top + height + _LEVEL
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{top}" '
        f'viewBox="0 0 {width:.0f} {top}" font-family="serif" font-size="14" text-anchor="middle" '
        f'fill="currentColor">{"".join(parts)}</svg>'
    )


def _picture(tree: Tree) -> tuple[str, float, int]:
    """With the words' line at height 0, and its width and height."""
    texts, lines, left, tops = [], [], 0.0, dict[int, tuple[float, int]]()

    def write(text: str, x: float, y: int, small: bool = False) -> None:
        style = ' font-size="10" font-family="sans-serif" opacity=".7"' * small
        texts.append(f'<text x="{x:.1f}" y="{-y}"{style}>{escape(_NOT_XML.sub("", printable(text)))}</text>')

    for position, (word, tag) in enumerate(zip(tree.words, tree.tags, strict=True)):
        width = max(cell_len(word), 0.8 * cell_len(tag)) * _CELL
        write(word, x := left + width / 2, 0)
        write(tag, x, 17, small=True)
        tops[position], left = (x, 17), left + width + _GAP
    for start, end, label in reversed(tree.constituents):  # children come before their parents
        children = [tops.pop(position) for position in range(start, end) if position in tops]
        x, y = (children[0][0] + children[-1][0]) / 2, max(height for _, height in children) + _LEVEL
        for child_x, child_y in children:
            lines.append(f"M{child_x:.1f} {-child_y - 11}V{-y + 9}H{x:.1f}v-6")
        write(label, x, y, small=True)
        tops[start] = (x, y)
    path = f'<path d="{"".join(lines)}" fill="none" stroke="currentColor" opacity=".55"/>'
    return path + "".join(texts), left - _GAP, max((y for _, y in tops.values()), default=0) + 10


def latex(tree: Tree) -> str:
    """For the package `forest`."""

    def node(text: str) -> str:
        return "[{" + "".join(_LATEX.get(character, character) for character in printable(text)) + "}"

    leaves = [
        f"{node(tag)} {node(word)}, tier=word]]" for tag, word in zip(tree.tags, tree.words, strict=True)
    ]
    for start, end, label in reversed(tree.constituents):
        leaves[start] = f"{node(label)} {leaves[start]}"
        leaves[end - 1] += "]"
    return f"\\begin{{forest}}\n{' '.join(leaves)}\n\\end{{forest}}"
