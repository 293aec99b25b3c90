"""The cheap output layer: preview every logit at low rank, then score only the preview's best exactly.

The whole output layer would cost more than the rest of the decoder. `models.neural.preview` fits the preview.
"""

from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models.neural.int8.arithmetic import LOWEST, exp, f32
from models.neural.int8.arrays import as_array, as_tensor
from models.neural.int8.compiling import kernel, leaf
from models.neural.int8.format import Floats, Indices, Quantised
from models.neural.int8.product import Matrix, Sums, multiply, workspace
from models.neural.int8.projection import apply, quantise
from models.neural.int8.table import Int8PieceTable
from models.neural.int8.tiles import MAX_ROWS
from models.neural.int8.vectors import prefetch
from models.neural.network import Network
from models.neural.weights import Weights

CANDIDATES = 64  # scored exactly for a beam of one; the best piece is missing at 2 steps in 1,000
CANDIDATES_PER_BEAM = 8
GROUPS = 1008  # not a power of two, or all of a group's pieces would fall in one cache set
ROWS_AT_ONCE = 2 * MAX_ROWS  # few, because each has a sum for every piece


class Shortcut:
    """A `Decoder` that is `network` in all but `best`."""

    def __init__(self, network: Network, preview: Weights) -> None:
        assert isinstance(network.output, Int8PieceTable)
        self.start, self.step, self.log_probs = network.start, network.step, network.log_probs
        self.table = network.output
        self.down = Matrix.of(preview.quantised("down.weight"), preview.floats("down.bias"))
        self._preview, self._best = preview, self.down.runnable(_best)

    @cached_property
    def up(self) -> Matrix:
        """[V, rank], with one scale, so that the bare sums rank the pieces.

        It is made here from the table, as it would add a tenth to an artifact for each language.
        """
        basis = Matrix.of(self._preview.quantised("basis.weight"), self._preview.floats("basis.bias"))
        blocks = (self.table.embed(pieces).numpy() for pieces in torch.arange(self.table.pieces).split(1024))
        return Matrix.of(Quantised.of(np.concatenate([apply(basis, rows) for rows in blocks]), one_scale=True))

    def best(self, hidden: Tensor, count: int) -> tuple[Tensor, Tensor]:
        candidates = CANDIDATES + CANDIDATES_PER_BEAM * (count - 2)
        if candidates > min(GROUPS, self.table.pieces) // 2:
            return self.table.best(hidden, count)
        vectors = as_array(hidden)
        log_probs, pieces = self._best(
            vectors, apply(self.down, vectors), self.up.weights, *self.table.rows, candidates, count
        )
        return as_tensor(log_probs), as_tensor(pieces)


@kernel
def _best(
    hidden: Floats,
    sketch: Floats,
    weights: object,
    table: NDArray[np.int8],
    table_scales: Floats,
    candidates: int,
    count: int,
) -> tuple[Floats, Indices]:
    """`hidden` [N, D] and its `sketch` [N, rank] -> log-probabilities among the candidates, and ids [N, count]."""
    log_probs, pieces = np.empty((len(hidden), count), np.float32), np.empty((len(hidden), count), np.int64)
    room = workspace(min(len(hidden), ROWS_AT_ONCE), sketch.shape[1], len(table))
    for first in range(0, len(hidden), ROWS_AT_ONCE):
        rows = min(ROWS_AT_ONCE, len(hidden) - first)
        for row in range(rows):
            quantise(sketch[first + row], room, row)
        multiply(room.activations, rows, weights, room.sums)
        for row in range(rows):
            chosen = _choose(room.sums[row, : len(table)], candidates)
            logits = _exact_logits(hidden[first + row], chosen, table, table_scales)
            _take_best(logits, chosen, log_probs[first + row], pieces[first + row])
    return log_probs, pieces


@kernel
def _choose(previews: Sums, candidates: int) -> Indices:
    """At least `candidates` pieces, those with the highest previews, found without sorting.

    Piece p is in group p % GROUPS. The groups' peaks give a threshold, and only groups that reach it are searched.
    """
    peaks = previews[:GROUPS].copy()
    for start in range(GROUPS, len(previews), GROUPS):
        members = previews[start : start + GROUPS]
        for group in range(len(members)):
            peaks[group] = max(peaks[group], members[group])

    threshold = _threshold(peaks, candidates)
    groups, found = np.empty(GROUPS + 1, np.uint64), 0
    for group in range(len(peaks)):  # write always and advance sometimes: a branch here would be mispredicted
        groups[np.uint64(found)] = group
        found += peaks[group] >= threshold
    chosen, count = np.empty(found * (len(previews) // GROUPS + 1) + 1, np.int64), 0
    for piece in groups[:found]:
        while piece < np.uint64(len(previews)):
            chosen[np.uint64(count)] = piece
            count += previews[piece] >= threshold
            piece += np.uint64(GROUPS)
    return chosen[:count]


@leaf
def _threshold(peaks: Sums, wanted: int) -> np.int32:
    """A value that `wanted` peaks, or a few more, reach."""
    low = high = peaks[0]
    for i in range(len(peaks)):
        low, high = min(low, peaks[i]), max(high, peaks[i])
    for _ in range(9):
        middle, reached = np.int32((low + high) // 2), np.int32(0)
        for i in range(len(peaks)):
            reached = np.int32(reached + (peaks[i] >= middle))
        low, high = (middle, high) if reached >= wanted else (low, middle)
    return np.int32(low)


@kernel
def _exact_logits(hidden: Floats, chosen: Indices, table: NDArray[np.int8], table_scales: Floats) -> Floats:
    logits = np.empty(len(chosen), np.float32)
    for at, piece in enumerate(chosen):
        for i in range(0, len(hidden), 128):
            prefetch(table, chosen[min(at + 3, len(chosen) - 1)] * len(hidden) + i)
        total = f32(0)
        for i in range(len(hidden)):
            total += hidden[i] * f32(table[piece, i])
        logits[at] = total * table_scales[piece]
    return logits


@leaf
def _take_best(logits: Floats, chosen: Indices, log_probs: Floats, pieces: Indices) -> None:
    normaliser = f32(0)
    for rank in range(len(pieces)):
        at = logits.argmax()
        if rank == 0:
            total = f32(0)
            for i in range(len(logits)):
                total += exp(logits[i] - logits[at])
            normaliser = logits[at] + np.log(total)
        log_probs[rank], pieces[rank] = logits[at] - normaliser, chosen[at]
        logits[at] = LOWEST
