"""The GPU's way of searching. Without a GPU, the very operations that a graph would hold are replayed on the CPU."""

from functools import partial

import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx

from models.catalog import Catalog
from models.loading import load_translator
from models.neural.batch import Batch
from models.neural.decoder import Ensemble
from models.neural.forms import build_network
from models.neural.graphs import CudaGraphRecorder, FixedShapeRunner
from models.neural.search import Record, beam_search
from models.neural.settings import BahdanauShape, ResidualShape, SutskeverShape
from models.runtime import Runtime
from models.translator import Candidates, Direction, SearchOptions

SHAPES = [
    ResidualShape(vocabulary=12, width=16, inner=16, heads=2, encoder_layers=1, decoder_layers=1),
    SutskeverShape(vocabulary=12, embedding=8, width=16, layers=1),
    BahdanauShape(vocabulary=12, embedding=8, width=16, attention=8, maxout=8),
]


def record_operations(steps):
    """As a CUDA graph does: Python runs only now, the same buffers serve every replay, and a read by the host fails."""
    steps()
    graph = make_fx(lambda: tuple(steps()))()
    assert not any(name in str(node.target) for node in graph.graph.nodes for name in ("nonzero", "bincount"))
    return lambda: Record(*graph())


def random_sources(count):
    return [torch.randint(3, 12, (length,)).tolist() for length in torch.randint(1, 9, (count,))]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@torch.no_grad()
def test_replayed_steps_find_what_eager_ones_do(device):
    torch.manual_seed(0)
    decoder = Ensemble([build_network(shape).double().to(device).eval() for shape in SHAPES])
    runner = FixedShapeRunner(record_operations if device == "cpu" else CudaGraphRecorder(device))
    for count in (5, 6):
        sources = random_sources(count)
        options = {"beam_size": 2, "n_best": 2, "max_lengths": [3 + len(source) for source in sources]}
        replayed = beam_search(decoder, decoder.start(Batch.of(sources, device)), 1, run=runner, **options)
        eager = beam_search(decoder, decoder.start(Batch.of(sources, device)), 1, **options)
        assert [[path.pieces for path in paths] for paths in replayed] == [[p.pieces for p in ps] for ps in eager]
    assert len(runner.recorded) == 1


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@torch.no_grad()
def test_a_batch_shrinks_through_more_shapes_than_are_kept(device, monkeypatch):
    monkeypatch.setattr("models.neural.graphs.GRAPHS_KEPT", 2)
    torch.manual_seed(0)
    network, source = build_network(SHAPES[0]).double().to(device).eval(), Batch.of(random_sources(70), device)
    runner = FixedShapeRunner((lambda steps: steps) if device == "cpu" else CudaGraphRecorder(device))
    limits = [1 + n * n // 200 for n in range(70)]
    search = partial(beam_search, network, network.start(source), 1, beam_size=2, max_lengths=limits)
    for _ in range(2):
        assert [path.pieces for [path] in search(run=runner)] == [path.pieces for [path] in search()]
    assert len(runner.recorded) <= 2


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_bundled_model_translates_and_scores_in_float16_at_fixed_shapes(device):
    translator = load_translator([Catalog().named("en-fr")], Runtime(device, "float16"))
    if device == "cpu":
        translator.run = FixedShapeRunner(record=lambda steps: steps)
    direction = Direction("en", "fr")
    found = translator.translate(["The soup is hot.", "Hello!"], SearchOptions(direction, beam_size=2, scores=True))
    assert [best.text for [best] in found] == ["La soupe est chaude.", "Bonjour !"]
    [[good, bad]] = translator.score([Candidates("Hello!", ["Bonjour !", "Merci."])], direction)
    assert bad.normalised < good.normalised == pytest.approx(found[1][0].score, abs=0.01)
