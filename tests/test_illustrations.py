from collections import Counter, defaultdict

import toy

from colligate.grammar import text
from colligate.report.profiles import illustrate


def test_fillers_and_examples_agree_with_the_matches(model, monkeypatch):
    monkeypatch.setattr(text.Text.shards, "__defaults__", (300,))
    prose, fillers = toy.prose(400), defaultdict(Counter)
    rows, shown = model.match(prose), illustrate(model.study(prose), with_text=True)
    for id, cells in zip(rows["id"], rows["fillers"], strict=True):
        for place, filler in enumerate(cells.lower().split(" | ")):
            fillers[id, place][filler] += 1
    assert len(fillers) > 20
    for id, slots, examples in zip(model.constructicon.ids, *shown, strict=True):
        assert len(examples) == min(fillers[id, 0].total(), 4)
        for place, (types, *listed) in enumerate(slots):
            counts = fillers[id, place]
            shares = [round(100 * count / counts.total()) for _, count in counts.most_common(8)]
            assert (types, listed[1::2]) == (len(counts), shares)
            assert [counts[filler] for filler in listed[::2]] == [n for _, n in counts.most_common(8)]
