"""Lists of idioms and phrases against STREUSLE's multiword expressions, beside gensim's `Phrases`."""

import lzma
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

import colligate
from colligate.grammar.construction import Words

Expression = tuple[str, ...]
_LONGEST = 8
_STRONG, _WEAK = 10, 15  # columns of CoNLL-U-Lex


def blocks(path: Path) -> list[list[list[str]]]:
    """The cells of each word of each sentence, in a packed file of CoNLL-U or its like."""
    sentences = lzma.decompress(path.read_bytes()).decode().strip().split("\n\n")
    return [
        [cells for line in s.split("\n") if (cells := line.split("\t"))[0].isdecimal()] for s in sentences
    ]


class Expressions:
    """The strong and weak expressions that have no gap."""

    def __init__(self, files: Iterable[Path]) -> None:
        sentences = [rows for file in files for rows in blocks(file)]
        self.sentences = [[cells[1].lower() for cells in rows] for rows in sentences]
        groups = defaultdict(list)
        for number, rows in enumerate(sentences):
            for at, cells in enumerate(rows):
                for column in (_STRONG, _WEAK):
                    if cells[column] != "_":
                        groups[number, column, cells[column].partition(":")[0]].append(at)
        self.spans = {(key[0], at[0], at[-1] + 1) for key, at in groups.items() if at[-1] - at[0] < len(at)}

    def scores(self, listed: Collection[Expression]) -> tuple[float, float, float]:
        """Precision, recall and F1 of marking the longest listed expression, from left to right."""
        found, listed = set(), set(listed)
        for number, words in enumerate(self.sentences):
            start = 0
            while start < len(words):
                ends = range(min(start + _LONGEST, len(words)), start + 1, -1)
                end = next((end for end in ends if tuple(words[start:end]) in listed), start + 1)
                found |= {(number, start, end)} if end > start + 1 else set()
                start = end
        right = 100 * len(found & self.spans)
        return right / max(len(found), 1), right / len(self.spans), 2 * right / (len(found) + len(self.spans))


def idioms(model: colligate.Model) -> list[Expression]:
    """The constructions of the level `idiom`, and the idioms that are slots of others."""
    assert model.constructicon
    found = []
    for c in model.constructicon.grammar.constructions:
        runs = [slot.words for slot in c.slots if isinstance(slot, Words)]
        found += [sum(runs, ())] if c.level == "idiom" else [run for run in runs if run[1:]]
    return list(dict.fromkeys(found))


def core_phrases(corpus: colligate.Corpus) -> list[Expression]:
    return [tuple(phrase.split()) for phrase in colligate.find_phrases(corpus)["phrase"]]


def gensims(sentences: Sequence[Sequence[str]], scoring: str, connectors: bool) -> list[Expression]:
    """The best first. A second pass joins the phrases of the first, as gensim's manual advises."""
    options = {
        "scoring": scoring,
        "delimiter": " ",
        "connector_words": ENGLISH_CONNECTOR_WORDS if connectors else (),
    }
    usual, least = (10, 1e-3) if scoring == "default" else (0.5, 0)
    first = Phrases(sentences, threshold=usual, **options)
    scores = Phrases(first[sentences], threshold=least, **options).export_phrases()
    first.threshold = least
    scores |= first.export_phrases()
    runs = (tuple(phrase.split()) for phrase in sorted(scores, key=scores.get, reverse=True))
    return [run for run in runs if all(any(map(str.isalnum, word)) for word in run)]
