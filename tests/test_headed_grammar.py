"""The published system's fused idioms and headed constituents, against brute force."""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from toy import text_of

import colligate
from colligate.base.columns import frame
from colligate.grammar.analysis import Weights
from colligate.grammar.association import associations
from colligate.grammar.constructicon import survey
from colligate.grammar.construction import Construction, Domain, Head, Tag, Words
from colligate.grammar.constructs import find_constructs
from colligate.grammar.grammar import Grammar
from colligate.grammar.heads import learn_ranks
from colligate.grammar.tables import construct_tables, construction_table
from colligate.grammar.tabu import fillers
from colligate.grammar.tabu.folds import Fold
from colligate.grammar.tabu.objective import cover
from colligate.grammar.tabu.settings import FULL, TabuSettings
from colligate.grammar.text import Text
from colligate.lexicon.lexicon import Domains, Lexicon, Tags

WORDS, TAGS, DOMAINS = ["", "a", "b", "c", ","], ["NOUN", "VERB", "X"], [-1, 0, 0, 1, -1]


def words(*forms):
    return tuple(Words((form,)) for form in forms)


def random_grammar(rng, size=10):
    tags, domains = (
        Tags(TAGS, rng.integers(0, 5, (5, 3))),
        Domains(np.array(DOMAINS, np.int32), [["a"], ["c"]]),
    )
    lexicon = Lexicon(WORDS, rng.integers(1, 9, 5), np.tile(np.int32([0, 1]), (5, 1)), tags, domains)
    syntax = [Tag("NOUN"), Tag("VERB")]

    def some(choices):
        return tuple(choices[k] for k in rng.integers(len(choices), size=rng.choice([2, 2, 3])))

    idioms = [
        Construction(s, "idiom", head=Head(len(s) - 1, rng.choice(syntax)))
        for s in dict.fromkeys(some(words(*"abc")) for _ in range(2))
    ]
    sides = {some(syntax): rng.integers(2) for _ in range(3)}
    rules = [Construction(s, "phrase", head=Head(side * (len(s) - 1), s[-side])) for s, side in sides.items()]
    fused = Words(tuple(slot.words[0] for slot in idioms[0].slots))
    slots = [*words(*"abc"), fused, *syntax * 2, Domain(0), Domain(1)]
    full = [Construction(s, "full") for s in dict.fromkeys(some(slots) for _ in range(size))]
    # As in learning, no run of word slots spells what would be fused.
    full = [
        c
        for c in full
        if not any(isinstance(a, Words) and isinstance(b, Words) for a, b in itertools.pairwise(c.slots))
    ]
    grammar = Grammar.empty(lexicon, 20, headed=True).extended([*idioms, *rules, *full])
    uses = rng.random(grammar.counts.constructions.shape) * 30
    return replace(grammar, counts=grammar.counts._replace(constructions=uses))


def random_text(rng, count, longest=10):
    lengths = rng.integers(1, longest + 1, count)
    text = text_of([rng.choice(5, n, p=[0.1, 0.3, 0.3, 0.25, 0.05]) for n in lengths])
    return text._replace(tags=rng.choice([-1, 0, 1, 2], len(text.words), p=[0.03, 0.5, 0.44, 0.03]))


def fused(grammar, text):
    """For each start of a unit that is a word or an idiom: its end, and the slots that it fills."""
    units = {}
    for at, stop in itertools.pairwise(text.sentence_offsets.tolist()):
        forms = {i: WORDS[text.words[i]] for i in range(at, stop) if text.words[i] != 4 and text.tags[i] != 2}
        while at < stop:
            found = [c for c in grammar.constructions if c.level == "idiom"]
            found = [c for c in found if c.slots == words(*(forms.get(at + k) for k in range(len(c.slots))))]
            idiom = max(found, key=lambda c: len(c.slots), default=None)
            end = at + (len(idiom.slots) if idiom else 1)
            if at in forms:
                tag = idiom.head.syntax if idiom else Tag(TAGS[text.tags[at]]) if text.tags[at] >= 0 else None
                word = Words(tuple(forms[i] for i in range(at, end)))
                units[at] = (end, word, tag, Domain(DOMAINS[text.words[end - 1]]), idiom)
            at = end
    return units


def paths(slots, edges, start, breaks, first=True):
    """Each is a list of the ends and heads of its edges."""
    if not slots:
        return [[]]
    ways = [(end, head) for end, head, labels in edges.get(start, []) if slots[0] in labels]
    if start in breaks and not first:
        return []
    return [[way, *rest] for way in ways for rest in paths(slots[1:], edges, way[0], breaks, False)]


def constructs(grammar, text):
    units, breaks = fused(grammar, text), set(text.sentence_offsets.tolist())
    bare = {start: [(unit[0], start, unit[1:4])] for start, unit in units.items()}
    edges, found = {start: list(row) for start, row in bare.items()}, {}
    for (number, c), start in itertools.product(enumerate(grammar.constructions), units):
        if c.level == "idiom" and units[start][4] == c:
            found[number, start] = [(start, units[start][0])]
        for path in (
            paths(c.slots, edges if c.level == "full" else bare, start, breaks) if c.level != "idiom" else []
        ):
            found.setdefault((number, path[0][1]), []).append((start, path[-1][0]))
            if c.head:
                head = path[c.head.slot][1]
                edges[start].append((path[-1][0], head, units[head][2:4]))
    widest = {key: min(spans, key=lambda span: (span[0] - span[1], span[0])) for key, spans in found.items()}
    return sorted((start, end, number) for (number, _), (start, end) in widest.items())


@pytest.mark.parametrize("seed", range(25))
def test_the_matcher_finds_the_widest_construct_of_each_head(seed):
    rng = np.random.default_rng(seed)
    grammar, text = random_grammar(rng), random_text(rng, 30)
    (found,) = find_constructs(grammar, text, False, 1)
    keys = list(zip(found.starts.tolist(), found.ends.tolist(), found.constructions.tolist(), strict=True))
    assert keys == constructs(grammar, text) != []


@pytest.mark.parametrize("seed", range(8))
def test_coverage_counts_units_without_punctuation(seed):
    rng = np.random.default_rng(seed)
    grammar, text = random_grammar(rng), random_text(rng, 400)  # several shards
    full = [c for c in grammar.constructions if c.level == "full"]
    found, units = cover(grammar, grammar.sequences(full), [1, 2, 3], text, 2), fused(grammar, text)
    spans = [
        range(start, end)
        for start, end, number in constructs(grammar, text)
        if not grammar.constructions[number].head
    ]
    left = len(set(units).difference(*spans))
    cost = sum({Words: 1, Tag: 2, Domain: 3}[type(slot)] for c in full for slot in c.slots)
    assert found.n_units == len(units)
    assert found.mdl() == pytest.approx(cost + len(spans) * np.log(2 * len(full)) + left * np.log(2 * left))


@pytest.mark.parametrize("seed", range(4))
def test_growth_finds_every_frequent_sequence_with_the_matchers_measures(seed):
    rng = np.random.default_rng(seed)
    grammar, text = random_grammar(rng, size=0), random_text(rng, 60)
    fold = Fold.of(grammar, FULL, text, TabuSettings(), 2)
    found = [grammar.construction(sequence, "full") for sequence in fold.sequences]
    counts, _, values = associations(grammar.labels, grammar.constructions, found, text, 1)
    assert counts.min() == 6
    np.testing.assert_allclose(fold.values, values)

    seen = Counter(slot for unit in fused(grammar, text).values() for slot in unit[1:4])
    slots = [slot for slot, n in seen.items() if n > 5 and slot not in (None, Domain(-1), Words(("",)))]
    fronts = [(slot,) for slot in slots] + [c.slots for c in found if len(c.slots) < 5]
    longer = [Construction((*front, slot), "full") for front in fronts for slot in slots]
    longer = [
        c
        for c in longer
        if not any(isinstance(a, Words) and isinstance(b, Words) for a, b in itertools.pairwise(c.slots))
    ]
    counts = associations(grammar.labels, grammar.constructions, longer, text, 1)[0]
    assert {c for c, count in zip(longer, counts, strict=True) if count > 5} == set(longer) & set(found)


@pytest.mark.parametrize("seed", range(6))
def test_the_true_code_obeys_krafts_inequality_and_pays_for_its_choices(seed):
    rng = np.random.default_rng(seed)
    grammar = random_grammar(rng)
    grammar = replace(grammar, counts=grammar.counts._replace(sentences=1500))
    sentences = [row for n in range(1, 6) for row in itertools.product(range(5), repeat=n)]
    texts = [text._replace(tags=text.words % 2) for text in (text_of([sentence]) for sentence in sentences)]
    total = 2**-grammar.code.end + sum(
        2 ** -grammar.bits(text, 1, Weights.of(grammar.code, 1)) for text in texts
    )
    assert 0.75 < total <= 1

    text, code = random_text(rng, 50), grammar.code
    found = grammar.expect(text, 1)
    paid = (found.counts.words * code.words).sum() + (found.counts.constructions * code.constructions).sum()
    assert paid + 50 * code.end == pytest.approx(grammar.bits(text, 1))


@pytest.mark.parametrize("seed", range(6))
def test_the_fillers_of_a_slot_share_all_its_probability(seed):
    """By a bare word, an idiom or a phrase rule. A construction of two slots pays for the choice twice."""
    base = random_grammar(np.random.default_rng(seed), size=0)
    for slot, role in ((Tag("NOUN"), 1), (Domain(0), 2)):
        grammar = base.extended(
            [Construction((slot, slot), "full"), Construction(words("c", "c", "c", "c"), "full")], 40
        )
        code, labels, (label,) = grammar.code, grammar.labels, grammar.labels.of_slot(slot)
        bare = 2 ** ((code.constructions[-1, 0] - code.constructions[-2, 0]) / 2)
        shares = Counter()
        for c, bits in zip(base.constructions, code.constructions[:, role], strict=False):
            by_domain = c.level == "phrase" or c.slots[-1].words[0] in "ab"
            shares[c.level] += 2**-bits * (c.head.syntax == slot if role == 1 else by_domain)
        assert (2 ** -code.words[labels.of_cells == label]).sum() + shares["idiom"] == pytest.approx(1)
        assert bare * (1 + shares["phrase"]) == pytest.approx(1)


@pytest.fixture
def giving():
    corpus = colligate.read(["Bill gave Peter a hand", "Bill sent Peter a package"])
    corpus = corpus.annotated("tag", ["NOUN", "VERB", "DET"], np.array([0, 1, 0, 2, 0] * 2))
    lexicon = Lexicon.blank().with_words(corpus.folded[0]).with_tags(corpus, ["DET", "NOUN", "VERB"])
    domains = np.array(
        [{"bill": 0, "peter": 0, "gave": 1, "sent": 1}.get(w, -1) for w in lexicon.words], np.int32
    )
    return corpus, replace(lexicon, domains=Domains(domains, [["animate"], ["transfer"]]))


def test_the_published_pair_of_constructions(giving):
    corpus, lexicon = giving
    noun, animate, transfer = Tag("NOUN"), Domain(0), Domain(1)
    grammar = Grammar.empty(lexicon, 2, headed=True)
    rules = fillers.phrase_rules(grammar.labels, [Construction((Tag("DET"), noun), "full")], None)
    idiomatic = Construction((noun, Words(("gave",)), animate, Words(("a", "hand"))), "full")
    ditransitive = Construction((noun, transfer, animate, noun), "full")
    constructicon = survey(grammar.extended([*rules, idiomatic, ditransitive]), corpus, None, 1)

    rows = construction_table(constructicon).set_index("construction")
    child = rows.loc["[NOUN — 'gave' — (d0: animate) — 'a hand']"]
    parent = rows.loc["[NOUN — (d1: transfer) — (d0: animate) — NOUN]"]
    assert (child["parents"], child["children"]) == (parent["id"], "")
    assert (parent["parents"], parent["children"]) == ("", child["id"])
    (matches,) = construct_tables(constructicon, corpus, False, 1, frame)
    fillings = matches.groupby("id")["fillers"].agg(list)
    assert fillings[child["id"]] == ["Bill | gave | Peter | a hand"]
    assert fillings[parent["id"]] == ["Bill | gave | Peter | a hand", "Bill | sent | Peter | a package"]


@pytest.mark.parametrize(
    ("rule", "head"),
    [
        ("ADV ADJ", None),
        ("DET NOUN", 1),
        ("VERB NOUN", 0),
        ("ADP DET NOUN", 0),
        ("NOUN NOUN", 1),
        ("PRON AUX", 0),
    ],
)
def test_the_published_head_table(rule, head):
    names = ["ADJ", "ADP", "ADV", "AUX", "DET", "NOUN", "PRON", "VERB"]
    grammar = Grammar.empty(replace(Lexicon.blank(), tags=Tags(names, np.ones((1, 8), int))), 1, headed=True)
    slots = tuple(map(Tag, rule.split()))
    rules = fillers.phrase_rules(grammar.labels, [Construction(slots, "full")], None)
    assert [rule.head for rule in rules] == ([] if head is None else [Head(head, slots[head])])


def test_an_idiom_needs_the_same_tag_at_both_ends(giving):
    corpus, lexicon = giving
    found = [Construction(words(*run.split()), "full") for run in ("a hand", "peter a hand", "hand bill")]
    text = Text.of(corpus, lexicon)
    (idiom,) = fillers.idioms(Grammar.empty(lexicon, 2, headed=True), found, text, 1)
    assert idiom == Construction(found[1].slots, "idiom", head=Head(2, Tag("NOUN")))


def test_without_a_table_the_most_varied_classes_are_heads():
    labels, members = np.repeat([7, 8, 9], 12), np.concatenate([np.arange(12) % n for n in (4, 1, 12)])
    assert learn_ranks(labels, members)[9] == 0
    assert list(learn_ranks(labels, members)) == [9, 7]
