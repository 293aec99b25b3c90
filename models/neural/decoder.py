"""What the search and the scorer ask of a model, and the networks' answer to it, alone or as an ensemble."""

from collections.abc import Sequence
from itertools import islice
from typing import Protocol

import torch
from torch import Tensor

from models.neural.batch import Batch
from models.neural.layers import top_pieces
from models.neural.network import Network, State


class Decoder(Protocol):
    def start(self, source: Batch) -> State:
        """One row for each sentence; `State.select` then says which rows go on."""

    def step(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        """Read one piece for each row, [N], and give a vector [N, D] for the two methods below."""

    def log_probs(self, hidden: Tensor) -> Tensor:
        """[N, V], exactly."""

    def best(self, hidden: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """Log-probabilities and ids [N, count] of the likeliest pieces, best first. They may be approximate."""


class Ensemble:
    """The mean of its members' probabilities (Sutskever et al. 2014, section 3.6). They share their vocabularies."""

    def __init__(self, members: Sequence[Network]) -> None:
        self.members = members
        self.widths = [member.output.width for member in members]
        self._sizes: list[tuple[int, int]] = []  # each member's number of memories and of recurrent tensors

    def start(self, source: Batch) -> State:
        states = [member.start(source) for member in self.members]
        self._sizes = [(len(state.memories), len(state.recurrent)) for state in states]  # the same at every call
        return _join(states)

    def step(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        steps = [member.step(previous, own) for member, own in zip(self.members, self._split(state), strict=True)]
        return torch.cat([hidden for hidden, _ in steps], -1), _join([after for _, after in steps])

    def log_probs(self, hidden: Tensor) -> Tensor:
        parts = zip(self.members, hidden.split(self.widths, -1), strict=True)
        each = torch.stack([member.log_probs(part.contiguous()) for member, part in parts])  # [members, N, V]
        peak = each.amax(0)
        return (sum((each - peak).exp_().unbind(), torch.zeros_like(peak)) / len(each)).log_() + peak

    def best(self, hidden: Tensor, count: int) -> tuple[Tensor, Tensor]:
        return top_pieces(self.log_probs(hidden), count)

    def _split(self, state: State) -> list[State]:
        memories, recurrent = iter(state.memories), iter(state.recurrent)
        return [
            State(tuple(islice(memories, seen)), tuple(islice(recurrent, kept)), state.rows)
            for seen, kept in self._sizes
        ]


def _join(states: Sequence[State]) -> State:
    return State(
        tuple(memory for state in states for memory in state.memories),
        tuple(part for state in states for part in state.recurrent),
        states[0].rows,
    )
