"""A decoder that searches the source's annotations for each word (Bahdanau, Cho and Bengio 2015, appendix A.2)."""

import torch
from torch import Tensor, nn

from models.neural.batch import Batch, Layout
from models.neural.layers import AdditiveAttention, Memory, PieceTable, Projection, Recurrence
from models.neural.network import Network, State
from models.neural.settings import BahdanauShape


class BahdanauNetwork(Network):
    def __init__(self, shape: BahdanauShape, dropout: float = 0.0) -> None:
        super().__init__()
        annotation = 2 * shape.width
        self.source_table = PieceTable(shape.source_vocabulary or shape.vocabulary, shape.embedding)
        self.target_table = PieceTable(shape.vocabulary, shape.embedding)
        self.encoder = Recurrence(shape.embedding, shape.width, "gru", bidirectional=True)
        self.initial = Projection(shape.width, shape.width, activation="tanh")
        self.query, self.key = Projection(shape.width, shape.attention), Projection(annotation, shape.attention)
        self.attention = AdditiveAttention(shape.attention)
        self.decoder = Recurrence(shape.embedding + annotation, shape.width, "gru")
        self.readout = Projection(shape.width + shape.embedding + annotation, 2 * shape.maxout)
        self.output_table = PieceTable(shape.vocabulary, shape.maxout)
        self.drop = nn.Dropout(dropout)
        self.shape = shape

    @property
    def output(self) -> PieceTable:
        return self.output_table

    @property
    def aligner(self) -> AdditiveAttention:
        return self.attention

    def start(self, source: Batch) -> State:
        annotations, _ = self.encoder.read(self._embed(self.source_table, source.pieces), source.layout)  # [T, 2H]
        memory, sentences = Memory.of(self.key(annotations), annotations, source.layout), source.layout.sentences
        whole_sentence = memory.values[:, 0, self.shape.width :].contiguous()  # [B, H], where the backward GRU ends
        rows = Layout(torch.arange(sentences, device=annotations.device), sentences)
        return State((memory,), (self.initial(whole_sentence),), rows)

    def step(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        features, state = self._advance(self._embed(self.target_table, previous), state)
        return self._read_out(features), state

    def force(self, previous: Batch, state: State) -> Tensor:
        steps = []
        embedded = previous.layout.pad(self._embed(self.target_table, previous.pieces))  # [B, longest, E]
        for y in embedded.unbind(1):  # each context depends on the state before it, so the steps cannot be batched
            features, state = self._advance(y, state)
            steps.append(features)
        return self._read_out(previous.layout.unpad(torch.stack(steps, 1)))

    def _embed(self, table: PieceTable, pieces: Tensor) -> Tensor:
        embedded: Tensor = self.drop(table.embed(pieces, self.shape.embedding_scale))
        return embedded

    def _advance(self, y: Tensor, state: State) -> tuple[Tensor, State]:
        """Equations 5 and 6, then the next state. Gives all that equation 4 predicts from."""
        (memory,), (s,) = state.memories, state.recurrent
        context = self.attention(self.query(s), state.rows, memory)  # [N, 2H]
        inputs = torch.cat([y, context], -1)
        _, s = self.decoder(inputs, s)  # [N, H]
        return torch.cat([s, inputs], -1), state._replace(recurrent=(s,))

    def _read_out(self, features: Tensor) -> Tensor:
        hidden: Tensor = self.drop(torch.maximum(*self.readout(features).chunk(2, -1)))  # [N, maxout]
        return hidden
