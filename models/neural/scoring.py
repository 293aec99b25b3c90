"""Exact log-probabilities of given translations. A source is encoded once, and a shared prefix is scored once.

The candidates of each source form a prefix tree. The decoder walks all the trees together, one depth at a step, with
one row for each node. In a 1,000-best list most pieces lie on a shared prefix.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models.neural.decoder import Decoder
from models.neural.network import State

Indices = NDArray[np.int64]


class Level(NamedTuple):
    """The nodes at one depth of the trees, and the candidates that pass through them."""

    hidden: Tensor  # [nodes, D]
    nodes: Indices  # [candidates], the node of each
    positions: Indices  # [candidates], where each one's next piece lies among all the pieces


def score_candidates(
    decoder: Decoder, start: State, first_piece: int, candidates: Sequence[Sequence[Sequence[int]]], rows_at_once: int
) -> list[float]:
    """The summed log-probability of each candidate (its pieces, END included) of each source, end to end."""
    flat = list(chain.from_iterable(candidates))
    lengths = np.array([len(candidate) for candidate in flat])
    starts, pieces = lengths.cumsum() - lengths, np.fromiter(chain.from_iterable(flat), np.int64)
    owners = np.arange(len(candidates)).repeat([len(group) for group in candidates])

    log_probs = np.empty(len(pieces))
    levels = _walk(decoder, start, first_piece, pieces, starts, lengths, owners)
    for hidden, nodes, positions in _merge(levels, rows_at_once):
        for first in range(0, len(hidden), rows_at_once):
            here = (nodes >= first) & (nodes < first + rows_at_once)
            table = decoder.log_probs(hidden[first : first + rows_at_once])  # [rows, V]
            picked = table[torch.from_numpy(nodes[here] - first), torch.from_numpy(pieces[positions[here]])]
            log_probs[positions[here]] = picked.cpu().numpy()
    totals: list[float] = np.add.reduceat(log_probs, starts).tolist()
    return totals


def _walk(
    decoder: Decoder,
    state: State,
    first_piece: int,
    pieces: Indices,
    starts: Indices,
    lengths: Indices,
    nodes: Indices,
) -> Iterator[Level]:
    device = state.rows.owner.device
    previous, positions, ends = np.full(len(starts), first_piece), starts, starts + lengths  # each [candidates]
    while len(positions):
        edges, nodes = np.unique(nodes << 32 | previous, return_inverse=True)  # sorted by parent, so by sentence
        state = state.select(torch.from_numpy(edges >> 32).to(device))
        hidden, state = decoder.step(torch.from_numpy(edges & 0xFFFFFFFF).to(device), state)
        yield Level(hidden, nodes, positions)
        goes_on = positions + 1 < ends
        nodes, ends, previous, positions = (
            nodes[goes_on],
            ends[goes_on],
            pieces[positions[goes_on]],
            positions[goes_on] + 1,
        )


def _merge(levels: Iterable[Level], rows: int) -> Iterator[Level]:
    """Join narrow levels, because the output layer's weights cost as much to read for one row as for many."""
    pending: list[Level] = []
    count = 0
    for level in chain(levels, [None]):
        if level is not None:
            pending.append(level._replace(nodes=level.nodes + count))
            count += len(level.hidden)
        if pending and (level is None or count >= rows):
            hidden, nodes, positions = zip(*pending, strict=True)
            yield Level(torch.cat(hidden), np.concatenate(nodes), np.concatenate(positions))
            pending, count = [], 0
