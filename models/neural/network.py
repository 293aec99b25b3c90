"""What every translation network provides, whether to the trainer or to the search."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from torch import Tensor, nn

from models.neural.batch import Batch, Layout
from models.neural.layers import AdditiveAttention, DotAttention, Memory, PieceTable


class State(NamedTuple):
    """All that a decoder knows between two steps. Nothing is kept on the network, so calls may overlap."""

    memories: tuple[Memory, ...]  # for each sentence; never changed, so never copied
    recurrent: tuple[Tensor, ...]  # each [N, ...]
    rows: Layout  # the sentence of each of the N hypotheses

    def select(self, rows: Tensor) -> "State":
        """Keep these hypotheses, which may repeat or vanish but stay in the order of their sentences."""
        return self.reorder(rows)._replace(rows=Layout(self.rows.owner.index_select(0, rows), self.rows.sentences))

    def reorder(self, rows: Tensor) -> "State":
        """`select`, where each row is replaced by one of the same sentence: no shape changes."""
        return State(self.memories, tuple([part.index_select(0, rows) for part in self.recurrent]), self.rows)


class Network(nn.Module, ABC):
    @abstractmethod
    def start(self, source: Batch) -> State:
        """Encode the sources. The state has one row for each."""

    @abstractmethod
    def step(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        """Read one piece for each row, [N], and give the vectors [N, D] that `output` scores."""

    @abstractmethod
    def force(self, previous: Batch, state: State) -> Tensor:
        """Teacher forcing from `start`: what `step` would give at each piece of `previous`, end to end."""

    def forward(self, source: Batch, previous: Batch) -> Tensor:
        return self.force(previous, self.start(source))

    @property
    @abstractmethod
    def output(self) -> PieceTable: ...

    @property
    def aligner(self) -> DotAttention | AdditiveAttention | None:
        """The attention whose weights best show what is being translated, if there is any."""
        return None

    def log_probs(self, hidden: Tensor) -> Tensor:
        return self.output.log_probs(hidden)

    def best(self, hidden: Tensor, count: int) -> tuple[Tensor, Tensor]:
        return self.output.best(hidden, count)
