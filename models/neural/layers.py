"""The primitives that every network is built from, in plain PyTorch.

Each has a twin in `int8` that takes its place at load. A network that keeps its arithmetic inside these, apart from
sums, concatenations and the like, is fast on a CPU and gives a sentence the same result in any batch.
"""

import math
from typing import Literal, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from models.neural.batch import Layout

Cell = Literal["lstm", "gru"]


class Projection(nn.Linear):
    """`activation(W norm(x) + b) + residual`. All but the product are optional, and fuse with it on the int8 path."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        *,
        norm: bool = False,
        activation: Literal["relu", "tanh"] | None = None,
        follows_relu: bool = False,
    ) -> None:
        super().__init__(inputs, outputs)
        self.norm = nn.LayerNorm(inputs) if norm else nn.Identity()
        self.activation = activation
        self.follows_relu = follows_relu  # so its twin should look for zeros to skip

    def forward(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        y = super().forward(self.norm(x))  # [N, outputs]
        if self.activation:
            y = y.relu() if self.activation == "relu" else y.tanh()
        return y if residual is None else y + residual


class Recurrence(nn.Module):
    """One layer of LSTM or GRU cells. A state is one tensor: [N, 2H], h beside c, or [N, H] for a GRU.

    A first layer may be told the `pieces` whose embeddings `x` holds. Its twin then remembers their products.
    """

    def __init__(
        self, inputs: int, cells: int, cell: Cell = "lstm", *, bidirectional: bool = False, norm: bool = False
    ) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(inputs) if norm else nn.Identity()
        self.cells = (nn.LSTM if cell == "lstm" else nn.GRU)(inputs, cells, bidirectional=bidirectional)
        self.state_width = cells * (2 if cell == "lstm" else 1)

    def read(self, x: Tensor, layout: Layout, pieces: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Encode sentences from a zero state: [T, inputs] -> outputs [T, directions * H], and last forward state."""
        padded = layout.pad(self.norm(x)).transpose(0, 1)  # [S, B, inputs]
        if layout.is_rectangular:
            outputs, state = self.cells(padded)
        else:  # the backward pass must start, and the forward one stop, at each sentence's own end
            outputs, state = self.cells(pack_padded_sequence(padded, layout.lengths, enforce_sorted=False))
            outputs, _ = pad_packed_sequence(outputs)
        return layout.unpad(outputs.transpose(0, 1)), (torch.cat(state, -1) if isinstance(state, tuple) else state)[0]

    def forward(
        self, x: Tensor, state: Tensor, targets: Layout | None = None, pieces: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Decode: one step for each row of `state`, or whole `targets`, after which the state has no use."""
        x, is_lstm = self.norm(x), isinstance(self.cells, nn.LSTM)
        if targets is not None:
            padded = targets.pad(x).transpose(0, 1)  # [longest, B, inputs]
            start = tuple(part.contiguous() for part in state[None].chunk(2, -1)) if is_lstm else state[None]
            return targets.unpad(self.cells(padded, start)[0].transpose(0, 1)), state
        weights = self.cells.all_weights[0]
        if is_lstm:
            h, c = torch.lstm_cell(x, state.chunk(2, -1), *weights)
            return h, torch.cat([h, c], -1)
        h = torch.gru_cell(x, state, *weights)
        return h, h


class Memory(NamedTuple):
    """What attention looks at: projected once, and kept for each sentence, not for each hypothesis."""

    keys: Tensor  # [B, S, D]
    values: Tensor  # [B, S, D']
    is_real: Tensor  # [B, S], False on padding

    @classmethod
    def of(cls, keys: Tensor, values: Tensor, source: Layout) -> "Memory":
        return cls(source.pad(keys), source.pad(values), source.is_real)


class DotAttention(nn.Module):
    """Multi-head scaled dot-product attention (Vaswani et al. 2017, section 3.2), without its projections."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def remember(self, keys: Tensor, values: Tensor, source: Layout) -> Memory:
        return Memory.of(keys, values, source)

    def forward(self, queries: Tensor, rows: Layout, memory: Memory) -> Tensor:
        q, k, v = map(self._split, (rows.pad(queries), memory.keys, memory.values))
        context = F.scaled_dot_product_attention(q, k, v, memory.is_real[:, None, None])  # [B, A, K, D / A]
        return rows.unpad(context.transpose(1, 2).flatten(2))  # [N, D]

    def weights(self, queries: Tensor, rows: Layout, memory: Memory) -> Tensor:
        """[N, S], the mean over heads."""
        q, k = self._split(rows.pad(queries)), self._split(memory.keys)
        energy = (q @ k.mT / math.sqrt(q.shape[-1])).masked_fill(~memory.is_real[:, None, None], -math.inf)
        return rows.unpad(energy.softmax(-1).mean(1))

    def _split(self, x: Tensor) -> Tensor:
        return torch.unflatten(x, 2, (self.heads, -1)).transpose(1, 2)  # [B, length, D] -> [B, A, length, D / A]


class AdditiveAttention(nn.Module):
    """`v . tanh(query + key)` as the energy (Bahdanau et al. 2015, appendix A.1.2), without its projections."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.v = nn.Parameter(torch.empty(width).uniform_(-(width**-0.5), width**-0.5))

    def forward(self, queries: Tensor, rows: Layout, memory: Memory) -> Tensor:
        return rows.unpad(self._padded_weights(queries, rows, memory) @ memory.values)  # [N, D']

    def weights(self, queries: Tensor, rows: Layout, memory: Memory) -> Tensor:
        """[N, S]"""
        return rows.unpad(self._padded_weights(queries, rows, memory))

    def _padded_weights(self, queries: Tensor, rows: Layout, memory: Memory) -> Tensor:
        energy = (rows.pad(queries)[:, :, None] + memory.keys[:, None]).tanh() @ self.v  # [B, K, S]
        return energy.masked_fill(~memory.is_real[:, None], -math.inf).softmax(-1)


class PieceTable(nn.Module):
    """One vector for each piece: an embedding, an output layer, or both when they are tied."""

    def __init__(self, pieces: int, width: int) -> None:
        super().__init__()
        self.pieces, self.width = pieces, width
        self.weight = nn.Parameter(torch.empty(pieces, width))
        if not self.weight.is_meta:  # drawing normals there imports half of PyTorch's compiler
            nn.init.normal_(self.weight, std=width**-0.5)

    def embed(self, pieces: Tensor, gain: float = 1.0) -> Tensor:
        return F.embedding(pieces, self.weight) * gain  # [N] -> [N, D]

    def logits(self, hidden: Tensor) -> Tensor:
        return F.linear(hidden, self.weight)  # [N, D] -> [N, V]

    def log_probs(self, hidden: Tensor) -> Tensor:
        logits = self.logits(hidden)
        return logits.log_softmax(-1, dtype=torch.promote_types(logits.dtype, torch.float32))

    def best(self, hidden: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """The likeliest pieces of each row: log-probabilities and ids, each [N, min(count, V)]."""
        return top_pieces(self.log_probs(hidden), count)


def top_pieces(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`topk` over a vocabulary, in two stages: the best pieces can only lie in the groups with the highest peaks."""
    group = math.gcd(scores.shape[1], 64)
    if group < 8 or 4 * count * group > scores.shape[1]:
        best, pieces = scores.topk(min(count, scores.shape[1]))
        return best, pieces
    groups = scores.unflatten(1, (-1, group)).amax(2).topk(count).indices  # [N, count]
    members = (groups[:, :, None] * group + torch.arange(group, device=scores.device)).flatten(1)  # [N, count * group]
    best, chosen = scores.gather(1, members).topk(count)
    return best, members.gather(1, chosen)
