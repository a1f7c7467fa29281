"""Trees to and from NLTK's, with their words as they are."""

from typing import Any

from colligate.base.errors import check_extra
from colligate.corpus.tree import Constituent, Tree


def to_nltk(tree: Tree) -> Any:
    """The same as an `nltk.Tree`."""
    check_extra("nltk", "to_nltk", "nltk")
    import nltk

    tops = {
        n: nltk.Tree(tag, [word]) for n, (tag, word) in enumerate(zip(tree.tags, tree.words, strict=True))
    }
    for start, end, label in reversed(tree.constituents):
        tops[start] = nltk.Tree(
            label, [tops.pop(position) for position in range(start, end) if position in tops]
        )
    return tops[0]


def from_nltk(tree: Any) -> Tree:
    """Traces go, as when a file is read. A word without a tag of its own gets an empty one."""
    words, tags, nodes = list[str](), list[str](), list[Constituent]()
    waiting: list[Any] = [tree]
    while waiting:
        match waiting.pop():
            case int(number):  # the node of this number closes
                nodes[number] = nodes[number]._replace(end=len(words))
            case str(word):
                words.append(word)
                tags.append("")
            case [str(word)] as leaf:
                tag = str(leaf.label())
                words += [word] * (tag != "-NONE-")
                tags += [tag] * (tag != "-NONE-")
            case node:
                waiting += [len(nodes), *reversed(node)]
                nodes.append(Constituent(len(words), len(words), str(node.label())))
    return Tree(words, tags, [node for node in nodes if node.end > node.start])
