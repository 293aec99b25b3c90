"""A deep encoder and a deep decoder, joined only by the encoder's last state (Sutskever, Vinyals and Le 2014)."""

import torch
from torch import Tensor, nn

from models.neural.batch import Batch, Layout
from models.neural.layers import PieceTable, Recurrence
from models.neural.network import Network, State
from models.neural.settings import SutskeverShape


def reverse_sentences(source: Batch) -> Tensor:
    """[T], each sentence backwards (section 3.3). `END` still comes last: it tells the encoder to sum up."""
    lengths = source.layout.lengths.to(source.pieces.device)
    last = (lengths.cumsum(0) - 1)[source.layout.owner]  # [T], the place of each piece's END
    first = last + 1 - lengths[source.layout.owner]
    places = torch.arange(len(last), device=last.device)
    return source.pieces[torch.where(places == last, last, first + (last - 1 - places))]


class Layer(nn.Module):
    """One layer of the encoder, and the layer of the decoder that starts from its last state."""

    def __init__(self, inputs: int, shape: SutskeverShape) -> None:
        super().__init__()
        self.encoder, self.decoder = (Recurrence(inputs, shape.width, shape.cell) for _ in range(2))


class SutskeverNetwork(Network):
    def __init__(self, shape: SutskeverShape, dropout: float = 0.0) -> None:
        super().__init__()
        inputs = [shape.embedding] + [shape.width] * (shape.layers - 1)
        self.source_table = PieceTable(shape.source_vocabulary or shape.vocabulary, shape.embedding)
        self.target_table = PieceTable(shape.vocabulary, shape.embedding)
        self.stack = [Layer(width, shape) for width in inputs]
        self.layers = nn.ModuleList(self.stack)
        self.output_table = PieceTable(shape.vocabulary, shape.width)
        self.drop = nn.Dropout(dropout)
        self.shape = shape

    @property
    def output(self) -> PieceTable:
        return self.output_table

    def start(self, source: Batch) -> State:
        pieces = reverse_sentences(source) if self.shape.reverse_source else source.pieces
        x, last_states = self.source_table.embed(pieces, self.shape.embedding_scale), []
        for layer in self.stack:
            x, last = layer.encoder.read(self.drop(x), source.layout)  # [T, H], [B, state]
            last_states.append(last)
        sentences = source.layout.sentences
        return State((), tuple(last_states), Layout(torch.arange(sentences, device=x.device), sentences))

    def step(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        hidden, recurrent = self._decode(previous, state, None)
        return hidden, state._replace(recurrent=recurrent)

    def force(self, previous: Batch, state: State) -> Tensor:
        return self._decode(previous.pieces, state, previous.layout)[0]

    def _decode(self, previous: Tensor, state: State, targets: Layout | None) -> tuple[Tensor, tuple[Tensor, ...]]:
        y, after = self.target_table.embed(previous, self.shape.embedding_scale), []
        for layer, recurrent in zip(self.stack, state.recurrent, strict=True):
            y, recurrent = layer.decoder(self.drop(y), recurrent, targets)  # [N, H]
            after.append(recurrent)
        return self.drop(y), tuple(after)
