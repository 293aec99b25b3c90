"""The trainer's parts, each against a plain definition."""

from collections import Counter
from contextlib import closing
from itertools import islice
from random import Random

import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from models.neural.batch import Batch
from models.neural.forms import build_network
from models.neural.sutskever import reverse_sentences
from models.neural.vocabulary import END, UNKNOWN
from models.translator import Direction
from tests.training.neural.toy import EN_FR, toy_job, toy_pairs
from training.neural import batches, loss
from training.neural.augment import PLACEHOLDERS, augment
from training.neural.batches import Example, Pools, Position, cut_into_batches
from training.neural.cluster import Cluster
from training.neural.job import Limits
from training.neural.learner import Learner
from training.neural.optimisers import Muon
from training.neural.pieces import Vocabularies, learn_pieces
from training.neural.presets import PRESETS, choose_plan
from training.neural.recipe import Recipe
from training.neural.store import PairStore

PAPER = PRESETS["sutskever"]["paper"]


@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_the_fused_loss_equals_cross_entropy(monkeypatch, smoothing):
    monkeypatch.setitem(loss._LOGITS_AT_ONCE, "cpu", 1)  # three chunks
    torch.manual_seed(0)
    inputs = [torch.randn(rows, 8, dtype=torch.float64, requires_grad=True) for rows in (600, 50)]
    gold = torch.randint(50, (600,))
    fused = loss.cross_entropy(*inputs, gold, smoothing)
    plain = F.cross_entropy(F.linear(*inputs), gold, label_smoothing=smoothing, reduction="sum")
    assert_close(fused, plain)
    assert_close(torch.autograd.grad(fused / 3, inputs), torch.autograd.grad(plain / 3, inputs))


def test_muon_agrees_with_pytorchs():
    torch.manual_seed(0)
    ours = [torch.nn.Parameter(torch.randn(shape)) for shape in ((32, 8), (32, 8), (8, 16))]
    theirs = [torch.nn.Parameter(matrix.detach().clone()) for matrix in ours]
    optimisers = Muon(ours, 0.5, 0.1, torch.float32), torch.optim.Muon(theirs, 0.5, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        for one, other in zip(ours, theirs, strict=True):
            one.grad = other.grad = torch.randn_like(one)
        for optimiser in optimisers:
            optimiser.step()
    assert_close(ours, theirs, atol=0.03, rtol=0)  # theirs is in bfloat16; a step moves a weight by 0.1


def test_the_source_is_reversed_but_still_ends_with_end():
    assert reverse_sentences(Batch.of([[5, 6, 7, END], [END], [8, 9, END]])).tolist() == [7, 6, 5, END, END, 9, 8, END]


def test_the_paper_preset_has_the_papers_size_and_schedule():
    with torch.device("meta"):
        assert round(sum(weight.numel() for weight in build_network(PAPER.shape).parameters()) / 1e6) == 384
    rates = [PAPER.recipe.rate * PAPER.recipe.rate_factor(1, epoch / 7.5) for epoch in (0, 4.9, 5.1, 5.6, 7.4)]
    assert rates == pytest.approx([0.7, 0.7, 0.35, 0.175, 0.7 / 32])


@pytest.mark.parametrize(("copies", "is_clipped"), [(4, False), (4000, True)])
def test_the_paper_preset_steps_down_the_summed_loss_over_128(copies, is_clipped):
    torch.manual_seed(0)
    small = {"vocabulary": 9, "source_vocabulary": 9, "width": 4, "embedding": 4, "layers": 1}
    network = build_network(PAPER.shape.model_copy(update=small))
    logits = network.output.logits(network(Batch.of([[5, 6, END]]), Batch.of([[3, 7]])))
    total = copies * F.cross_entropy(logits, torch.tensor([7, END]), reduction="sum")
    gradient = torch.cat([part.flatten() for part in torch.autograd.grad(total / 128, list(network.parameters()))])
    assert (gradient.norm() > 5) == is_clipped
    before = torch.nn.utils.parameters_to_vector(network.parameters())
    learner = Learner(network, PAPER.recipe, Cluster(torch.device("cpu"), torch.float32))
    learner.update([Example([5, 6, END], [3, 7, END])] * copies, pieces=2 * copies, rate_factor=1)
    expected = before - 0.7 * gradient * min(1, 5 / gradient.norm())
    assert_close(torch.nn.utils.parameters_to_vector(network.parameters()), expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    ("pairs", "on_gpu", "minutes", "preset"),
    [(500, True, None, "tiny"), (29_000, False, 30, "small"), (10**6, False, 1, "tiny"), (4 * 10**6, True, 27, "base")],
)
def test_the_default_size_suits_the_corpus_and_the_machine(tmp_path, pairs, on_gpu, minutes, preset):
    job = toy_job(tmp_path / "m", overrides={}, limits=Limits(minutes))
    assert choose_plan(job, pairs, on_gpu).shape == PRESETS["residual"][preset].shape


def test_spare_time_adds_epochs_only_where_the_recipe_names_none():
    assert PRESETS["residual"]["small"].limits(Limits(minutes=30), pairs=40_000) == Limits(30, 30)
    assert PAPER.limits(Limits(minutes=30), pairs=40_000) == Limits(30, 7.5)


def test_a_short_budget_thins_the_dev_set_on_a_cpu(tmp_path):
    job = toy_job(tmp_path / "m", limits=Limits(minutes=1))
    assert [choose_plan(job, 1000, on_gpu).recipe.dev_pairs for on_gpu in (False, True)] == [250, 3003]


def test_an_epoch_visits_each_pair_once_but_those_held_out(tmp_path):
    pairs = [(f"{number} é", str(number)) for number in range(360)]
    with closing(PairStore(pairs, tmp_path)) as store:
        held_out, _ = store.hold_out(20)
        epochs = [[list(map(store.read, store.part(seed, number, 7))) for number in range(7)] for seed in "ab"]
    for parts in epochs:
        assert Counter(held_out + [pair for part in parts for pair in part]) == Counter(pairs)
    assert set(epochs[0][0]) != set(epochs[1][0])
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("copies", "is_learnt"), [(2, False), (30, True)])
def test_a_held_out_pair_takes_its_copies_along_unless_it_is_frequent(tmp_path, copies, is_learnt):
    with closing(PairStore([(str(number), "x") for number in range(50)] * copies, tmp_path)) as store:
        held_out, still_in = store.hold_out(5)
        assert still_in == sum(pair in store.sample(2000) for pair in held_out) == 5 * is_learnt


def test_distilled_pairs_have_their_own_reverse_share_and_are_never_held_out(tmp_path):
    pieces = learn_pieces(["a b c d"], 300, EN_FR)
    recipe = Recipe(rate=1, batch_size=30, augment=False, reverse_share=0.6, distilled_reverse_share=0.3)
    with closing(PairStore([("a", "b")] * 110, tmp_path, distilled=[("c", "d")] * 200)) as store:
        assert set(store.hold_out(10)[0]) == {("a", "b")}
        pool = Pools(store, Vocabularies(pieces, pieces), [EN_FR, Direction("fr", "en")], recipe, seed=1)[0]
    sources = Counter(pieces.decode(example.source) for batch in pool for example in batch)
    assert sources == {"a": 40, "b": 60, "c": 140, "d": 60}


def test_batches_hold_every_example_and_little_padding():
    rng = Random(0)
    examples = [Example([n] * (2 + int(rng.gammavariate(4, 4))), [n]) for n in range(5000)]
    cut = cut_into_batches(examples, Recipe(rate=1, batch_size=1000))
    assert sorted(example for batch in cut for example in batch) == sorted(examples)
    padded = [len(batch) * max(len(source) for source, _ in batch) for batch in cut]
    assert max(padded) <= 1550
    assert sum(padded) < 1.03 * sum(len(source) for source, _ in examples)


def test_the_stream_resumes_anywhere_and_workers_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "POOL_PAIRS", 50)
    pairs = toy_pairs(200, 0)
    pieces = learn_pieces([text for pair in pairs for text in pair], 300, EN_FR)
    with closing(PairStore(pairs, tmp_path)) as store:
        pools = Pools(store, Vocabularies(pieces, pieces), [EN_FR], Recipe(rate=1, batch_size=30), seed=1)
        whole = list(islice(pools.stream(Position(), 1, workers=0), 60))
        assert whole[-1][1].pool > 2
        assert list(islice(pools.stream(whole[24][1], 1, workers=1), 35)) == whole[25:]


def test_pieces_spell_anything_and_grow_to_hold_the_alphabet():
    chinese = ["".join(chr(0x4E00 + (7 * n + k) % 900) for k in range(9)) for n in range(400)]
    pieces = learn_pieces(chinese, 300, ["zh", "en"])
    text = "一丁 Łódź 🙂 <en> ⟦3⟧"
    assert pieces.decode(pieces.encode(text)) == text
    assert not {UNKNOWN, pieces.tag("en")} & set(pieces.encode(text))
    assert len(pieces.encode("⟦3⟧⟦4⟧")) == len(pieces.encode("⟦3⟧")) + 1


@pytest.mark.parametrize("text", ["你好，世界！（是吗？）", "น้ำทำงาน", "می\u200cروم", "el 1.º, 20 m² y más…"])
def test_pieces_keep_the_characters_that_a_language_spells_with(text):
    pieces = learn_pieces([text, "a\u00a0b"], 300, EN_FR)
    assert pieces.decode(pieces.encode(text)) == text
    assert pieces.encode("a\u00a0b") == pieces.encode("a b")


def test_augmentation_suits_a_script_without_spaces_or_capitals():
    augmented = list(augment([("他有12个朋友", "He has 12 friends")] * 1000, Random(0)))
    assert sum("有⟦" in source for source, _ in augmented) > 60
    assert not any(target.isupper() for _, target in augmented)


def test_augmentation_keeps_the_sides_in_step():
    pair = "Yesterday Marie Curie's 12 friends left Paris.", "Hier, les 12 amis de Marie Curie ont quitté Paris."
    augmented = list(augment([pair] * 2000, Random(0)))
    for source, target in augmented:
        assert [source.count(mark) for mark in PLACEHOLDERS] == [target.count(mark) for mark in PLACEHOLDERS]
        assert source.isupper() == target.isupper()
    assert 150 < sum("⟦" in source for source, _ in augmented) < 330
    assert any(source.isupper() for source, _ in augmented)
    assert 1000 < augmented.count(pair) < 1500
