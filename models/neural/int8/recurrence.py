"""`Recurrence`, fused: one product for all the inputs, then a loop over time that never leaves compiled code."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from models.neural.batch import Layout
from models.neural.int8.arithmetic import LOWEST, f32, sigmoid, tanh
from models.neural.int8.arrays import as_array, as_tensor
from models.neural.int8.compiling import kernel, leaf
from models.neural.int8.format import Floats, Indices
from models.neural.int8.product import ROWS_AT_ONCE, Matrix, Workspace, multiply, workspace
from models.neural.int8.projection import NO_RESIDUAL, NONE, Norm, project, quantise, rescale
from models.neural.int8.sparse import NO_COLUMNS
from models.neural.layers import Recurrence
from models.neural.weights import Weights

REMEMBERED_PIECES = 2048  # ids go by frequency, so these make up three quarters of a text
ONE_STEP_EACH = np.empty(0, np.int64)


class InputProduct:
    """The part of the gates that comes from the input. In a first layer it depends on the piece alone, so that of a
    frequent piece is computed once (Devlin 2017, "Sharp models on dull hardware")."""

    def __init__(self, norm: Norm, matrix: Matrix) -> None:
        self.norm, self.matrix, self.project = norm, matrix, matrix.runnable(project)

    @cached_property
    def remembered(self) -> tuple[Floats, NDArray[np.bool_]]:
        known = np.full((REMEMBERED_PIECES, len(self.matrix.bias)), 0, np.float32)  # written, so as not to grow later
        return known, np.zeros(REMEMBERED_PIECES, np.bool_)

    def __call__(self, x: Floats, pieces: Tensor | None = None) -> Floats:
        if pieces is None:
            return self.project(x, *self.norm, *self.matrix, NO_COLUMNS, NONE, NO_RESIDUAL)
        gates, new = _recall(as_array(pieces), *self.remembered)
        if len(new):
            _learn(self(x.take(new, 0)), new, as_array(pieces), gates, *self.remembered)
        return gates


@kernel
def _recall(pieces: Indices, known: Floats, is_known: NDArray[np.bool_]) -> tuple[Floats, Indices]:
    """The gates, and which of their rows are yet to be computed."""
    gates, new, count = np.empty((len(pieces), known.shape[1]), np.float32), np.empty_like(pieces), 0
    for row, piece in enumerate(pieces):
        if piece < len(known) and is_known[piece]:
            _copy(known[piece], gates[row])
        else:
            new[count] = row
            count += 1
    return gates, new[:count]


@leaf
def _learn(
    computed: Floats, rows: Indices, pieces: Indices, gates: Floats, known: Floats, is_known: NDArray[np.bool_]
) -> None:
    for at, row in enumerate(rows):
        _copy(computed[at], gates[row])
        if pieces[row] < len(known):
            _copy(computed[at], known[pieces[row]])
            is_known[pieces[row]] = True


@leaf
def _copy(source: Floats, out: Floats) -> None:
    """Assigning to a slice is not vectorised, and takes seconds to compile."""
    for i in range(len(source)):
        out[i] = source[i]


class Int8Recurrence:
    def __init__(self, plain: Recurrence, weights: Weights) -> None:
        def matrix(name: str) -> Matrix:
            return Matrix.of(weights.quantised(f"cells.weight_{name}"), weights.floats(f"cells.bias_{name}"))

        self.cells, self.state_width = plain.cells.hidden_size, plain.state_width
        self.directions = [
            (InputProduct(Norm.of(weights), matrix(f"ih_l0{way}")), matrix(f"hh_l0{way}"))
            for way in ("", "_reverse")[: 1 + plain.cells.bidirectional]
        ]
        self.recur = self.directions[0][1].runnable(recur)

    def read(self, x: Tensor, layout: Layout, pieces: Tensor | None = None) -> tuple[Tensor, Tensor]:
        return self(x, x.new_zeros(layout.sentences, self.state_width), layout, pieces)

    def __call__(
        self, x: Tensor, state: Tensor, targets: Layout | None = None, pieces: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        inputs, before = as_array(x), as_array(state)
        lengths = ONE_STEP_EACH if targets is None else as_array(targets.lengths)
        outputs, after = np.empty((len(inputs), len(self.directions) * self.cells), np.float32), []
        for direction, (from_input, from_state) in enumerate(self.directions):
            gates = from_input(inputs, pieces)  # [T, 4H], or 3H for a GRU
            after.append(self.recur(gates, lengths, before, self.cells, *from_state, direction, outputs))
        return as_tensor(outputs), as_tensor(after[0])


@kernel
def recur(
    gates: Floats,
    lengths: Indices,
    before: Floats,
    cells: int,
    weights: object,
    scales: Floats,
    bias: Floats,
    direction: int,
    outputs: Floats,
) -> Floats:
    """Run each sentence's steps forwards (direction 0) or backwards (1). Fills `outputs`; returns the last states."""
    if not len(lengths):  # ONE_STEP_EACH
        lengths = np.ones(len(before), np.int64)
    after, all_ends = before.copy(), np.cumsum(lengths)
    room, spare = workspace(min(len(lengths), ROWS_AT_ONCE), cells, len(scales)), np.empty(len(scales), np.float32)
    for first in range(0, len(lengths), ROWS_AT_ONCE):
        block = slice(first, first + ROWS_AT_ONCE)
        steps, ends, states = lengths[block], all_ends[block], after[block]
        for step in range(_longest(steps)):
            rows = _quantise_states(states, steps, step, cells, room)
            multiply(room.activations, rows, weights, room.sums)
            _update(gates, steps, ends, step, direction, room, scales, bias, spare, states, cells, outputs)
    return after


@leaf
def _longest(lengths: Indices) -> int:
    longest = 0
    for length in lengths:
        longest = max(longest, length)
    return longest


@leaf
def _quantise_states(states: Floats, lengths: Indices, step: int, cells: int, room: Workspace) -> int:
    """Gather the sentences that have not ended, and count them."""
    row = 0
    for sentence in range(len(lengths)):
        if step < lengths[sentence]:
            quantise(states[sentence, :cells], room, row)
            row += 1
    return row


@leaf
def _update(
    gates: Floats,
    lengths: Indices,
    ends: Indices,
    step: int,
    direction: int,
    room: Workspace,
    scales: Floats,
    bias: Floats,
    from_state: Floats,
    states: Floats,
    cells: int,
    outputs: Floats,
) -> None:
    row = 0
    for sentence in range(len(lengths)):
        if step < lengths[sentence]:
            at = ends[sentence] - 1 - step if direction else ends[sentence] - lengths[sentence] + step
            rescale(room, row, scales, bias, LOWEST, from_state)
            h, out = states[sentence, :cells], outputs[at, direction * cells :]
            if len(scales) == 4 * cells:
                _lstm_cell(gates[at], from_state, h, states[sentence, cells:])
            else:
                _gru_cell(gates[at], from_state, h)
            _copy(h, out)
            row += 1


@leaf
def _lstm_cell(from_input: Floats, gates: Floats, h: Floats, c: Floats) -> None:
    """Hochreiter and Schmidhuber's cell, with a forget gate. The gates lie in PyTorch's order."""
    n = len(h)
    for j in range(len(gates)):
        gates[j] += from_input[j]
    write, forget, content, read = gates[:n], gates[n:], gates[2 * n :], gates[3 * n :]
    for j in range(n):
        c[j] = sigmoid(forget[j]) * c[j] + sigmoid(write[j]) * tanh(content[j])
    for j in range(n):
        h[j] = sigmoid(read[j]) * tanh(c[j])


@leaf
def _gru_cell(from_input: Floats, gates: Floats, h: Floats) -> None:
    """Cho et al.'s cell, with the reset gate applied after the product, as PyTorch has it."""
    n = len(h)
    for j in range(2 * n):
        gates[j] = sigmoid(gates[j] + from_input[j])
    reset, keep, recalled, content = gates[:n], gates[n:], gates[2 * n :], from_input[2 * n :]
    for j in range(n):
        h[j] = keep[j] * h[j] + (f32(1) - keep[j]) * tanh(content[j] + reset[j] * recalled[j])
