import itertools
import math
import random
from functools import partial

import pytest
import torch

from models.neural.batch import Batch, Layout
from models.neural.graphs import FixedShapeRunner, bucket
from models.neural.int8 import pruning
from models.neural.layers import top_pieces
from models.neural.network import State
from models.neural.scoring import score_candidates
from models.neural.search import beam_search, run_eagerly
from models.neural.vocabulary import END

FIRST = 0
RUNNERS = {
    "eager": lambda: run_eagerly,
    "fused top-k": lambda: partial(run_eagerly, prune=pruning.prune),
    "fixed shapes": lambda: FixedShapeRunner(record=lambda steps: steps),
}


class ToyDecoder:
    """Its state is a hash of the source and of the whole prefix, so a row that gets another's state goes wrong."""

    def __init__(self, vocabulary=4, seed=0):
        logits = 2 * torch.randn(1009, vocabulary, generator=torch.Generator().manual_seed(seed))
        self.table = logits.log_softmax(-1)
        self.rows_stepped = 0

    def start(self, source):
        count = source.layout.sentences
        return State((), (source.layout.pad(source.pieces).sum(1),), Layout(torch.arange(count), count))

    def step(self, previous, state):
        self.rows_stepped += len(previous)
        hashed = (state.recurrent[0] * 31 + previous + 1) % len(self.table)
        return hashed, state._replace(recurrent=(hashed,))

    def log_probs(self, hidden):
        return self.table[hidden]

    def best(self, hidden, count):
        return top_pieces(self.log_probs(hidden), count)

    def next_log_probs(self, source, prefix):
        hashed = sum(source)
        for piece in [FIRST, *prefix]:
            hashed = (hashed * 31 + piece + 1) % len(self.table)
        return self.table[hashed].tolist()

    def total(self, source, output):
        return sum(self.next_log_probs(source, output[:at])[piece] for at, piece in enumerate(output))


@pytest.fixture(params=RUNNERS)
def run(request):
    return RUNNERS[request.param]()


@pytest.mark.parametrize("seed", range(5))
def test_a_beam_too_wide_to_prune_ranks_outputs_as_enumeration_does(seed, run):
    toy, sources, limits = ToyDecoder(seed=seed), [[5, 9], [700], [1, 2, 3]], [4, 2, 3]
    found = beam_search(
        toy, toy.start(Batch.of(sources)), FIRST, beam_size=4**4, max_lengths=limits, n_best=99, run=run
    )
    for source, limit, paths in zip(sources, limits, found, strict=True):
        outputs = [list(output) for length in range(limit) for output in itertools.product([0, 1, 3], repeat=length)]
        expected = sorted(((toy.total(source, [*o, END]) / (len(o) + 1), o) for o in outputs), reverse=True)
        assert [path.pieces for path in paths] == [output for _, output in expected]
        assert [path.score for path in paths] == pytest.approx([score for score, _ in expected], abs=1e-5)
        assert all(path.ended for path in paths)


def test_a_beam_of_one_is_greedy_and_stops_at_the_length_bound(run):
    toy, sources = ToyDecoder(vocabulary=9), [[n] for n in range(50)]
    found = beam_search(toy, toy.start(Batch.of(sources)), FIRST, beam_size=1, max_lengths=[6] * 50, run=run)
    for source, [path] in zip(sources, found, strict=True):
        output = []
        while len(output) < 6 and END not in output:
            log_probs = toy.next_log_probs(source, output)
            output.append(log_probs.index(max(log_probs)))
        assert path.pieces + [END] * path.ended == output
    assert {path.ended for [path] in found} == {True, False}


def test_a_wider_beam_finds_what_greedy_search_misses():
    toy = ToyDecoder()
    toy.table[:] = torch.tensor([0.3, 0.2, 0.4, 0.1]).log()  # after piece 0, the end is only 40% likely
    toy.table[1] = torch.tensor([0.5, 0.4, 0.05, 0.05]).log()  # the first step
    toy.table[1 * 31 + 1 + 1] = torch.tensor([0.01, 0.01, 0.97, 0.01]).log()  # after piece 1
    [[greedy]], [[wider]] = (
        beam_search(toy, toy.start(Batch.of([[0]])), FIRST, beam_size=k, max_lengths=[5]) for k in (1, 2)
    )
    assert (greedy.pieces, wider.pieces) == ([0], [1])
    assert wider.score == pytest.approx(math.log(0.4 * 0.97) / 2)


def test_a_sentence_finds_the_same_paths_alone_as_in_a_batch(run):
    toy, sources, limits = ToyDecoder(vocabulary=12), [[n] for n in range(70)], [3 + n % 20 for n in range(70)]
    together = beam_search(toy, toy.start(Batch.of(sources)), FIRST, beam_size=3, max_lengths=limits, n_best=3, run=run)
    for source, limit, paths in zip(sources, limits, together, strict=True):
        assert [paths] == beam_search(
            toy, toy.start(Batch.of([source])), FIRST, beam_size=3, max_lengths=[limit], n_best=3
        )


def test_finished_sentences_cost_nothing_more():
    toy = ToyDecoder(vocabulary=9)
    found = beam_search(toy, toy.start(Batch.of([[n] for n in range(20)])), FIRST, beam_size=1, max_lengths=[30] * 20)
    assert toy.rows_stepped == sum(len(path.pieces) + path.ended for [path] in found)


def test_scoring_gives_each_candidate_its_total_and_steps_a_shared_prefix_once():
    toy, sources, draw = ToyDecoder(), [[4], [8, 1], [300]], random.Random(0)
    candidates = [[[*draw.choices([0, 1, 3], k=draw.randrange(6)), END] for _ in range(40)] for _ in sources]
    totals = score_candidates(toy, toy.start(Batch.of(sources)), FIRST, candidates, rows_at_once=7)
    pairs = [(source, candidate) for source, group in zip(sources, candidates, strict=True) for candidate in group]
    assert totals == pytest.approx([toy.total(*pair) for pair in pairs])
    assert toy.rows_stepped == len({(*source, None, *c[:length]) for source, c in pairs for length in range(len(c))})


@pytest.mark.parametrize(("vocabulary", "count"), [(16000, 5), (1000, 2), (997, 3), (64, 100)])
def test_top_pieces_is_topk(vocabulary, count):
    scores = torch.randn(9, vocabulary, generator=torch.Generator().manual_seed(0))
    scores[0, 64:70] += 10  # all the best in one group
    torch.testing.assert_close(top_pieces(scores, count), tuple(scores.topk(min(count, vocabulary))))


def test_buckets_are_few_and_waste_little():
    assert sorted({bucket(size) for size in range(1, 65)}) == [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64]
    assert all(size <= bucket(size) < 1.5 * size for size in range(1, 5000))
