"""Random grammars with word classes and nesting, their text in noise, and how much of them a model finds."""

import random
from collections import defaultdict
from typing import NamedTuple

import colligate

Span = tuple[int, int, int]
"""Sentence, start and end."""

_SAME = 0.8


class Recovery(NamedTuple):
    recall: float
    """Of the planted constructions: one is found if a learned one's uses overlap with its own by 0.8."""
    precision: float
    span_recall: float
    """Of the planted constructs, nested ones included."""
    span_precision: float


class Planted:
    """A slot is a word, a list of words, or the number of a category."""

    def __init__(self, seed: int) -> None:
        rng, words = (
            random.Random(seed),
            (f"{a}{b}{c}" for a in "bdfgklmnpr" for b in "aeiou" for c in "bdfgklmnprstvxyz"),
        )
        classes = [[next(words) for _ in range(rng.randint(10, 30))] for _ in range(6)]
        self.noise = [next(words) for _ in range(300)]

        def frame(size: int, *inner: int) -> list:
            slots = [
                *inner,
                *(rng.choice(classes) if rng.random() < 0.5 else next(words) for _ in range(size)),
            ]
            slots.append(next(words))
            rng.shuffle(slots)
            return slots

        flat = [[frame(rng.randint(1, 2)) for _ in range(3)] for _ in range(2)]
        self.categories = [[*flat[0], frame(1, 1)], [*flat[1], frame(1, 1)]]
        self.outer = [[next(words) for _ in range(size)] for size in (2, 3, 4)]
        self.outer += [frame(rng.randint(2, 3)) for _ in range(3)]
        self.outer += [frame(rng.randint(1, 2), category) for category in (0, 0, 1, 1)]
        self.outer += [frame(1, 0, 1), frame(4, 0, 0), frame(6)]
        self.strays = [word for group in classes for word in group]

    def text(self, count: int, seed: int) -> tuple[list[list[str]], list[set[Span]]]:
        """Sentences, and the constructs of each construction. Two thirds of the pieces are stray words."""
        rng, sentences, spans = random.Random(seed), [], defaultdict(set)
        pieces = [*self.outer, *(slots for members in self.categories for slots in members)]

        def write(slots: list) -> None:
            start = len(words)
            for slot in slots:
                if isinstance(slot, int):
                    write(rng.choice(self.categories[slot]))
                else:
                    words.append(slot if isinstance(slot, str) else rng.choice(slot))
            spans[id(slots)].add((len(sentences), start, len(words)))

        for _ in range(count):
            words: list[str] = []
            for _ in range(rng.randint(3, 10)):
                if rng.random() < 1 / 3:
                    write(rng.choice(pieces))
                else:
                    words.append(rng.choice(self.strays if rng.random() < 0.1 else self.noise))
            sentences.append(words)
        return sentences, list(spans.values())

    def recovery(self, model: colligate.Model) -> Recovery:
        """On new text."""
        sentences, planted = self.text(2000, -1)
        best = model.match(sentences, best=True).groupby("id")[["sentence", "start", "end"]]
        learned = [set(rows.itertuples(index=False, name=None)) for _, rows in best]
        same = [[len(p & k) >= _SAME * len(p | k) for k in learned] for p in planted]
        found, wanted = set().union(*learned), set().union(*planted)
        return Recovery(
            sum(map(any, same)) / len(planted),
            sum(map(any, zip(*same, strict=True))) / len(model.constructions()),
            len(found & wanted) / len(wanted),
            len(found & wanted) / len(found),
        )
