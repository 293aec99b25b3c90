"""The bundled model's form: pre-norm residual blocks of LSTMs, attention and feed-forward layers, tied embeddings.

The encoder is deep and the decoder shallow, because an encoder's products are batched over a whole sentence, while a
decoder's are paid for at every step and for every hypothesis.
"""

import torch
from torch import Tensor, nn

from models.neural.batch import Batch, Layout
from models.neural.layers import DotAttention, Memory, PieceTable, Projection, Recurrence
from models.neural.network import Network, State
from models.neural.settings import ResidualShape


class Block(nn.Module):
    """What encoder and decoder blocks share: dropout, and the feed-forward layer that ends them."""

    def __init__(self, shape: ResidualShape, dropout: float) -> None:
        super().__init__()
        self.up = Projection(shape.width, shape.inner, norm=True, activation="relu")
        self.down = Projection(shape.inner, shape.width, follows_relu=True)
        self.dropout = dropout

    def add(self, x: Tensor, branch: Tensor) -> Tensor:
        return x + (torch.dropout(branch, self.dropout, True) if self.training else branch)

    def add_projected(self, x: Tensor, projection: Projection, branch: Tensor) -> Tensor:
        return self.add(x, projection(branch)) if self.training else projection(branch, x)

    def feed_forward(self, x: Tensor) -> Tensor:
        return self.add_projected(x, self.down, self.up(x))


class EncoderBlock(Block):
    def __init__(self, shape: ResidualShape, dropout: float) -> None:
        super().__init__(shape, dropout)
        self.recurrence = Recurrence(shape.width, shape.width // 2, bidirectional=True, norm=True)

    def forward(self, x: Tensor, source: Layout, pieces: Tensor | None) -> Tensor:
        return self.feed_forward(self.add(x, self.recurrence.read(x, source, pieces)[0]))  # [T, D]


class DecoderBlock(Block):
    def __init__(self, shape: ResidualShape, dropout: float) -> None:
        super().__init__(shape, dropout)
        self.recurrence = Recurrence(shape.width, shape.width, norm=True)
        self.query = Projection(shape.width, shape.width, norm=True)
        self.key, self.value, self.out = (Projection(shape.width, shape.width) for _ in range(3))
        self.attention = DotAttention(shape.heads)

    def remember(self, encoded: Tensor, source: Layout) -> Memory:
        return self.attention.remember(self.key(encoded), self.value(encoded), source)

    def forward(
        self, y: Tensor, recurrent: Tensor, memory: Memory, rows: Layout, targets: Layout | None, pieces: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        h, recurrent = self.recurrence(y, recurrent, targets, pieces)
        y = self.add(y, h)  # [N, D]
        y = self.add_projected(y, self.out, self.attention(self.query(y), rows, memory))
        return self.feed_forward(y), recurrent


class ResidualNetwork(Network):
    def __init__(self, shape: ResidualShape, dropout: float = 0.0) -> None:
        super().__init__()
        self.table = PieceTable(shape.vocabulary, shape.width)  # source, target and output
        self.encoder = nn.ModuleList(EncoderBlock(shape, dropout) for _ in range(shape.encoder_layers))
        self.blocks = [DecoderBlock(shape, dropout) for _ in range(shape.decoder_layers)]
        self.decoder = nn.ModuleList(self.blocks)  # registers them; the list is quicker to walk
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(shape.width), nn.LayerNorm(shape.width)
        self.width, self.dropout = shape.width, dropout

    @property
    def output(self) -> PieceTable:
        return self.table

    @property
    def aligner(self) -> DotAttention:
        return self.blocks[-1].attention

    def start(self, source: Batch) -> State:
        x = self._embed(source.pieces)  # [T, D]
        for depth, block in enumerate(self.encoder):
            x = block(x, source.layout, None if depth else source.pieces)
        x, sentences = self.encoder_norm(x), source.layout.sentences
        return State(
            memories=tuple(block.remember(x, source.layout) for block in self.blocks),
            recurrent=tuple(x.new_zeros(sentences, block.recurrence.state_width) for block in self.blocks),
            rows=Layout(torch.arange(sentences, device=x.device), sentences),
        )

    def step(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        hidden, recurrent = self._decode(previous, state, None)
        return hidden, State(state.memories, recurrent, state.rows)

    def force(self, previous: Batch, state: State) -> Tensor:
        return self._decode(previous.pieces, state, previous.layout)[0]

    def _embed(self, pieces: Tensor) -> Tensor:
        x = self.table.embed(pieces, self.width**0.5)
        return torch.dropout(x, self.dropout, True) if self.training else x

    def _decode(self, previous: Tensor, state: State, targets: Layout | None) -> tuple[Tensor, tuple[Tensor, ...]]:
        y = self._embed(previous)
        after: list[Tensor] = []
        for block, recurrent, memory in zip(self.blocks, state.recurrent, state.memories, strict=True):
            y, recurrent = block.forward(
                y, recurrent, memory, targets or state.rows, targets, None if after else previous
            )
            after.append(recurrent)
        return self.decoder_norm(y), tuple(after)
