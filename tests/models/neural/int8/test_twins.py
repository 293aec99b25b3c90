"""Each int8 primitive against the plain PyTorch one, at awkward sizes, on our own product and on the library's."""

import pytest
import torch

from models.catalog import Catalog
from models.loading import load_translator
from models.neural.batch import Batch
from models.neural.int8.swap import TWINS
from models.neural.layers import AdditiveAttention, DotAttention, Memory, PieceTable, Projection, Recurrence
from models.neural.weights import Weights
from models.runtime import Runtime
from models.translator import Direction, SearchOptions


def layout_of(lengths):
    return Batch.of([[0] * length for length in lengths]).layout


@pytest.fixture(autouse=True)
def _seeded_inference():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


@pytest.fixture(params=["own", "library"])
def _either_product(request, monkeypatch):
    monkeypatch.setenv("PASSEUR_INT8", request.param)


def twin_of(plain):
    for name, parameter in plain.named_parameters():
        if name.startswith("norm."):
            parameter += 0.3 * torch.randn_like(parameter)
    return TWINS[type(plain)](plain, Weights.of(plain.state_dict()))


def assert_near(actual, expected, tolerance=0.025):
    errors = (actual - expected).norm(dim=-1) / expected.norm(dim=-1)
    assert errors.max() < tolerance


@pytest.mark.usefixtures("_either_product")
@pytest.mark.parametrize("options", [{}, {"norm": True, "activation": "relu"}, {"activation": "tanh"}])
def test_projection(options):
    plain, x, residual = Projection(100, 75, **options), torch.randn(101, 100), 0.1 * torch.randn(101, 75)
    twin = twin_of(plain)
    assert_near(twin(x), plain(x))
    assert_near(twin(x, residual), plain(x, residual))
    assert torch.equal(twin(x)[60:61], twin(x[60:61]))


@pytest.mark.usefixtures("_either_product")
@pytest.mark.parametrize("cell", ["lstm", "gru"])
def test_recurrence(cell):
    layout = layout_of([3, 1, 7, 2] * 13)
    x, encoder = torch.randn(len(layout.owner), 40), Recurrence(40, 50, cell, bidirectional=True, norm=True)
    for actual, expected in zip(twin_of(encoder).read(x, layout), encoder.read(x, layout), strict=True):
        assert_near(actual, expected)

    decoder = Recurrence(40, 50, cell)
    twin, state = twin_of(decoder), 0.5 * torch.randn(52, decoder.state_width)
    assert_near(twin(x, state, layout)[0], decoder(x, state, layout)[0])
    for actual, expected in zip(twin(x[:52], state), decoder(x[:52], state), strict=True):
        assert_near(actual, expected)


def test_skipping_zeros_changes_nothing():
    plain, x = Projection(200, 75, follows_relu=True), (torch.randn(101, 200) - 2).relu()
    x[48:96] = torch.randn(48, 200).relu()  # a block too dense to skip in
    sparse = twin_of(plain)
    plain.follows_relu = False
    assert torch.equal(sparse(x), twin_of(plain)(x))


def test_layer_norm():
    plain, x = torch.nn.LayerNorm(75), 3 + torch.randn(9, 75)
    plain.weight.normal_(), plain.bias.normal_()
    assert_near(twin_of(plain)(x), plain(x), 1e-5)


def test_remembered_products_are_the_computed_ones():
    twin, embeddings, state = twin_of(Recurrence(40, 50)), torch.randn(5000, 40), torch.randn(6, 100)
    for pieces in torch.tensor([[1, 1, 2047, 2048, 4000, 7], [7, 4001, 2048, 2047, 8, 1]]):
        assert torch.equal(twin(embeddings[pieces], state, None, pieces)[1], twin(embeddings[pieces], state)[1])


@pytest.mark.parametrize(("kind", "width"), [("dot", 128), ("dot", 48), ("dot", 160), ("additive", 45)])
def test_attention(kind, width):
    plain = DotAttention(2) if kind == "dot" else AdditiveAttention(width)
    source, rows = layout_of([5, 2, 19]), layout_of([2, 0, 3])
    queries, keys, values = torch.randn(5, width), torch.randn(26, width), torch.randn(26, width)
    twin = twin_of(plain)
    twin.load_state_dict(plain.state_dict())
    memory = Memory.of(keys, values, source)
    own_memory = twin.remember(keys, values, source) if kind == "dot" else memory
    assert_near(twin(queries, rows, own_memory), plain(queries, rows, memory), 0.01)
    assert_near(twin.weights(queries, rows, own_memory), plain.weights(queries, rows, memory), 0.01)


@pytest.mark.usefixtures("_either_product")
def test_piece_table():
    plain, pieces, hidden = PieceTable(333, 72), torch.tensor([0, 332, 7, 7]), torch.randn(9, 72)
    twin = twin_of(plain)
    assert_near(twin.embed(pieces, 3.0), plain.embed(pieces, 3.0))
    assert_near(twin.logits(hidden), plain.logits(hidden))


def test_the_library_gives_the_bundled_models_very_results(monkeypatch):
    def translate():
        sentences = ["The old bridge was closed for repairs last winter.", "Thank you."]
        options = SearchOptions(Direction("en", "fr"), n_best=3, scores=True)
        return load_translator([Catalog().named("en-fr")], Runtime()).translate(sentences, options)

    by_default = translate()
    monkeypatch.setenv("PASSEUR_INT8", "library")
    assert translate() == by_default
