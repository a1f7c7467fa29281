"""The published formulas, against worked examples and slow, obvious versions."""

import itertools
import math
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
import torch
import toy
from torch.nn.functional import conv1d

import colligate
from colligate.parsing.distances import split_at_all_widest, split_at_widest, split_by_layers
from colligate.parsing.heads import choose_heads
from colligate.parsing.neural.backbone import Structure
from colligate.parsing.neural.convolution import Convolution
from colligate.parsing.neural.dependency import calibration, parents
from colligate.parsing.neural.feed import Feed
from colligate.parsing.neural.inference import new_backbone
from colligate.parsing.neural.layout import FAR, Layout
from colligate.parsing.neural.lessons import Lessons
from colligate.parsing.neural.masking import NO_TARGET, choose, collapse, hide, local_places
from colligate.parsing.neural.objective import phrase_losses
from colligate.parsing.neural.presets import PRESETS
from colligate.parsing.neural.recipe import BACKBONES, Recipe
from colligate.parsing.neural.tree_transformer import constituent_prior
from colligate.parsing.neural.vocabulary import Vocabulary, word_pieces

CPU = torch.device("cpu")
ONE = torch.tensor(1.0)


def layout(*lengths):
    return Layout(np.array(lengths), CPU)


def test_distances_give_the_worked_trees():
    for decode in (split_at_widest, lambda d: split_at_all_widest(d, 0)):
        assert set(decode([0.1, 0.9, 0.3, 0.6, 0.2])) == {(0, 6), (0, 2), (2, 6), (2, 4), (4, 6)}
    assert set(split_at_all_widest([1, 1, 0], 0)) == {(0, 4), (2, 4)}
    assert set(split_at_widest([1, 1, 0])) == {(0, 4), (1, 4), (2, 4)}
    assert set(split_at_all_widest([1, 0.75, 0], 0.25)) == {(0, 4), (2, 4)}


def test_layers_give_the_worked_tree():
    links = np.array([[0.85, 0.9, 0.3, 0.6, 0.9], [0.9, 0.95, 0.5, 0.82, 0.95]])
    assert set(split_by_layers((1 - links).tolist(), 0.8, 0.7)) == {(0, 6), (0, 3), (3, 6), (4, 6)}
    prior = constituent_prior(torch.tensor([[*links[1], 0]]))[0]
    assert prior[0, 2] == prior[2, 0] == pytest.approx(0.855)
    assert not prior.diagonal().any()


def test_the_worked_dependencies():
    distances, heights = torch.tensor([[1, 4, 2, FAR]]), torch.tensor([[0.0, 2, 3, 1]])
    assert calibration(distances, heights, torch.tensor([4])) == 2
    table = parents(distances - 2, heights, ONE, ONE)[0].numpy()
    expected = [
        [0, 0.5672, 0.0768, 0.0104],
        [0.0720, 0, 0.3225, 0.0436],
        [0.0235, 0.1740, 0, 0.0912],
        [0.0086, 0.0637, 0.5802, 0],
    ]
    np.testing.assert_allclose(table, expected, atol=5e-5)
    assert choose_heads(table, heights[0].numpy()).tolist() == [1, 2, -1, 2]


def quartic_parents(d, h, alpha, beta):
    n = len(h)

    def inside(i, k):
        if k == i or not 0 <= k < n:
            return float(k == i)
        return 1 / (1 + math.exp(-alpha * (h[i] - max(d[min(i, k) : max(i, k)]))))

    table = np.zeros((n, n))
    for i, j, left, right in itertools.product(range(n), repeat=4):
        if i != j and left <= min(i, j) and max(i, j) <= right:
            edges = (inside(i, left) - inside(i, left - 1)) * (inside(i, right) - inside(i, right + 1))
            table[i, j] += edges * math.exp(beta * h[j]) / np.exp(beta * h[left : right + 1]).sum()
    return table


@pytest.mark.parametrize("seed", range(5))
def test_the_cubic_distribution_and_calibration_equal_their_definitions(seed):
    rng = np.random.default_rng(seed)
    batch = layout(1, 2, 8, *rng.integers(1, 8, 3))
    flat_d, flat_h = torch.tensor(3 * rng.standard_normal((2, len(batch.rows))))
    distances, heights = batch.pad(flat_d.masked_fill(batch.is_last, FAR), FAR), batch.pad(flat_h, -FAR)
    alpha, beta = torch.tensor(rng.uniform(0.3, 3, 2))
    tables, falls = parents(distances, heights, alpha, beta), calibration(distances, heights, batch.lengths)
    for row, n in enumerate(batch.lengths.tolist()):
        d, h = distances[row, : n - 1].numpy(), heights[row, :n].numpy()
        expected = np.zeros((8, 8))
        expected[:n, :n] = quartic_parents(d, h, float(alpha), float(beta))
        np.testing.assert_allclose(tables[row], expected, atol=1e-12)
        edges = [math.inf, *d, math.inf]
        parts = [(i, j) for i, j in itertools.combinations(range(n + 1), 2) if j - i < n]
        assert falls[row] == pytest.approx(
            max([0, *(min(edges[i], edges[j]) - max(h[i:j]) for i, j in parts)])
        )


def test_widely_spread_heights_keep_the_gradient_finite():
    heights = torch.tensor([[-500.0, -400, 300, -90, 0]], requires_grad=True)
    table = parents(torch.tensor([[-450, 0, 1, -50, FAR]]), heights, ONE, ONE)
    (gradient,) = torch.autograd.grad(table.square().sum(), heights)
    assert table.isfinite().all() and gradient.isfinite().all()


@pytest.mark.parametrize("seed", range(30))
def test_heads_make_a_tree_and_change_only_on_cycles(seed):
    rng = np.random.default_rng(seed)
    table, heights = rng.random((9, 9)) * (1 - np.eye(9)), rng.random(9)
    likeliest = np.where(heights == heights.max(), -1, table.argmax(1))

    def is_rooted(heads, word):
        for _ in heads:
            word = word if word < 0 else heads[word]
        return word < 0

    heads = choose_heads(table, heights)
    assert all(is_rooted(heads, word) for word in range(9))
    assert np.flatnonzero(heads < 0).tolist() == [heights.argmax()]
    assert all(heads[word] == likeliest[word] for word in range(9) if is_rooted(likeliest, word))


@pytest.mark.parametrize(("width", "kernel"), [(4, 1), (4, 9), (256, 5), (256, 9)])
def test_the_convolution_is_exact_by_either_route(width, kernel):
    torch.manual_seed(0)
    batch, convolution = layout(1, 2, 600, 23, 24, 25, 400), Convolution(width, kernel).double()
    x = torch.randn(len(batch.rows), width, dtype=torch.float64)
    taps = convolution.weight.view(width, kernel, width).mT
    expected = [
        conv1d(s.T, taps, convolution.bias, padding="same").T for s in x.split(batch.lengths.tolist())
    ]
    torch.testing.assert_close(convolution(x, batch), torch.cat(expected))


def tiny(backbone, **changes):
    sizes = {"width": 8, "heads": 2, "feed_forward": 8, "layers": 3, "lowest_layer": 0}
    return replace(PRESETS["paper"][backbone], **sizes, **changes)


@pytest.mark.parametrize("backbone", BACKBONES)
def test_a_sentence_is_read_alike_in_any_batch(backbone):
    torch.manual_seed(0)
    network, lengths = new_backbone(tiny(backbone, siblings=True), 20).double().eval(), [2, 7, 3]
    ids = torch.randint(20, (sum(lengths),))
    states, structure = network(ids, layout(*lengths), torch.arange(len(ids)))
    alone = [network(s, layout(len(s)), torch.arange(len(s))) for s in ids.split(lengths)]
    torch.testing.assert_close(states, torch.cat([part for part, _ in alone]))
    torch.testing.assert_close(structure.distances, torch.cat([part.distances for _, part in alone], 1))
    torch.testing.assert_close(network(ids, layout(*lengths), torch.tensor([1, 8]))[0], states[[1, 8]])


@pytest.mark.parametrize("backbone", BACKBONES)
def test_a_backbone_makes_its_tensors_on_its_own_device(backbone, monkeypatch):
    """PyTorch's meta device refuses tensors from the CPU, as a GPU would."""
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # which knows no meta device
    batch = Layout(np.array([2, 7, 3]), torch.device("meta"))
    network, places = new_backbone(tiny(backbone, siblings=True), 20).to("meta"), batch.tensor(np.arange(12))
    assert network.logits(network(places, batch, places)[0]).shape == (12, 20)


def test_links_are_the_geometric_mean_of_attention_between_neighbours():
    torch.manual_seed(0)
    links = new_backbone(tiny("tree-transformer"), 5).double().links[0]
    x = torch.randn(5, 8, dtype=torch.float64)
    normal = (x - x.mean(1, keepdim=True)) / x.std(1, keepdim=True)
    scores = links.query(normal) @ (links.key(normal) + torch.randn(8)).T / 4
    neighbours = (torch.arange(5)[:, None] - torch.arange(5)).abs() == 1
    attention = scores.masked_fill(~neighbours, -math.inf).softmax(1)
    torch.testing.assert_close(links(x, layout(5))[:4], ((attention * attention.T).diagonal(1) + 1e-9).sqrt())


def test_the_worked_warm_up_losses():
    distances, phrases = torch.tensor([[0.2, 0.5, 0.7, 0.4, 0.6, 0.1, FAR]]), torch.tensor([[2, 5], [0, 4]])
    losses = phrase_losses(Structure(distances), phrases, "all")
    assert [*losses.tolist(), float(losses.mean())] == pytest.approx([0.075, 0.0667, 0.0708], abs=5e-5)
    tall = Structure(distances, torch.tensor([9, 9, 0.3, 0.9, 0.8, 9, 9]))
    found = [float(phrase_losses(tall, phrases, reading)[0]) for reading in ("all", "child", "literal")]
    assert found == pytest.approx([0.2, 0.125, 0.175])


LOCAL = local_places(np.array([(0, 8), (0, 3), (0, 2), (3, 8), (4, 8), (5, 8), (6, 8)]), 8, 3)


def choices(**changes):
    ids, local, rng = np.ones(400_000, int), np.tile(LOCAL, 50_000), np.random.default_rng(0)
    return choose(ids, local, Recipe(**changes), 0, rng).reshape(-1, 8)


def test_guided_masking_has_the_worked_rates():
    assert LOCAL.tolist() == [1, 2, 3, 0, 0, 1, 2, 3]
    chosen = choices()
    np.testing.assert_allclose(chosen.mean(0), np.where(LOCAL, 0.03, 0.3), rtol=0.08)
    assert np.mean(chosen[:, 0] & chosen[:, 1]) == pytest.approx(0.1 * 0.3**2, rel=0.15)  # one draw a phrase
    np.testing.assert_allclose(choices(protection=0.1).mean(0), np.where(LOCAL, 0.27, 0.3), rtol=0.03)


def test_whole_phrases_are_masked_together_or_collapsed():
    chosen = choices(masking="phrase")
    assert (chosen[:, :3] == chosen[:, :1]).all()
    np.testing.assert_allclose(chosen.mean(0), 0.3, rtol=0.03)

    vocabulary = Vocabulary([*"abcdefgh", "<unk>"], [], 0)
    masked = collapse(np.arange(8), np.array([1, 1, 1, 0, 1, 0, 0, 0], bool), LOCAL, Recipe(), vocabulary)
    assert masked.ids.tolist() == [vocabulary.mask, 3, vocabulary.mask, 5, 6, 7]
    assert masked.targets.tolist() == [
        [0, 1, 2, vocabulary.start],
        [4, vocabulary.start, NO_TARGET, NO_TARGET],
    ]


def test_each_backbone_masks_by_its_own_rules():
    vocabulary, rng = Vocabulary(["<unk>", *map(str, range(999))], [], 0), np.random.default_rng(0)
    ids, shares = np.tile([0, 5], 100_000), {}
    for backbone, recipe in PRESETS["paper"].items():
        chosen = choose(ids, np.zeros_like(ids), recipe, 0, rng)
        shown = hide(ids, chosen, recipe, vocabulary, rng).ids
        assert (shown[~chosen] == ids[~chosen]).all()
        fates = [np.mean(shown[chosen] == vocabulary.mask), np.mean(shown[chosen] == ids[chosen])]
        shares[backbone] = [chosen[::2].mean(), chosen[1::2].mean(), *fates]
    assert shares["structformer"] == pytest.approx([0, 0.3, 1, 0], abs=0.01)
    assert shares["tree-transformer"] == pytest.approx([1 / 7, 1 / 7, 0.8, 0.1], abs=0.01)


def test_the_vocabulary_spells_words_as_published(tmp_path):
    corpus = colligate.read([["The", "the", "1,000", "N", "1980s", "<unk>", "Cafés", "n't", ",", "犬"]])

    def spelled(recipe, pieces=()):
        vocabulary = Vocabulary.learn(corpus, recipe, pieces)
        return [vocabulary.names[key] for key in vocabulary.words(corpus).keys]

    assert spelled(Recipe()) == ["the", "the", "N", "N", "Ns", "<unk>", "cafés", "n't", "犬"]
    assert spelled(Recipe(least_count=2)) == ["the", "the", "N", "N", *["<unk>"] * 5]
    (tmp_path / "vocab.txt").write_text("the\nca\ncafe\n##s\nn\n<\n")
    pieces = word_pieces(str(tmp_path / "vocab.txt"))
    assert spelled(Recipe(), pieces) == ["the", "the", "N", "N", "N", "<", "cafe", "n", "<unk>"]


def lessons_of(corpus, recipe):
    phrases = colligate.PhraseList(["the old", "a gull", "saw the dog"]).tag(corpus)
    return Lessons.of(corpus, phrases, Vocabulary.learn(corpus, recipe, []), recipe)


@pytest.mark.parametrize("backbone", BACKBONES)
def test_a_batch_knows_its_phrases_and_is_shared_out_whole(backbone):
    recipe = replace(PRESETS["paper"][backbone], random_share=0.0, kept_share=1.0)
    lessons = lessons_of(colligate.read(toy.prose(300)), recipe)
    whole, *shares = (Feed(lessons, recipe, 1).batch(0, *place) for place in [(0, 1), (0, 3), (1, 3), (2, 3)])
    for batch in (whole, *shares):
        found = {" ".join(lessons.vocabulary.names[k] for k in batch.ids[i:j]) for i, j in batch.phrases}
        assert found and found <= {"the old", "a gull", "saw the dog"}
        assert (batch.ids[batch.wanted] == batch.targets).all()
    for field in ("ids", "lengths", "targets", "phrase_weights"):
        assert np.array_equal(np.concatenate([getattr(s, field) for s in shares]), getattr(whole, field))
    sentences = np.searchsorted(np.cumsum(whole.lengths), whole.phrases[:, 0], side="right")
    assert whole.phrase_weights.sum() == pytest.approx(len(set(sentences)) / len(whole.lengths))
    if recipe.batch_sentences:
        assert (
            len(whole.lengths)
            == len(set(np.searchsorted(np.cumsum(whole.lengths), whole.wanted, "right")))
            == 64
        )


def test_long_sentences_are_split_or_as_published_cut_and_dropped():
    corpus = colligate.read([["w"] * n for n in (59, 69, 70)])
    published, split = PRESETS["paper"]["tree-transformer"], Recipe(longest=59)
    assert np.diff(lessons_of(corpus, published).offsets).tolist() == [60, 60]
    lengths = np.diff(lessons_of(corpus, split).offsets)
    assert lengths.max() == 59 and lengths.sum() == len(corpus.tokens)
