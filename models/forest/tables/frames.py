"""Sequences of frames that remember the rows of the table that they came from."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models.arrays import Doubles, Longs
from models.errors import InvalidInput
from models.forest.layout import frame_numbers, starts
from models.forest.names import listing
from models.forest.sequences import Column, Labels, Sequences
from models.forest.tables.writing import csv_line, csv_rows


@dataclass(frozen=True)
class Dialect:
    """What the user may have to say about a table."""

    sequence_column: str = "sequence"
    frame_column: str = "frame"
    decimal: str | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Frames:
    """Sequences, and the rows that they came from, in the file's order."""

    sequences: Sequences
    names: Labels  # [rows] the sequence of each
    numbers: Longs  # [rows] its frame number
    places: Longs  # [rows] its frame in `sequences`

    @classmethod
    def numbered(cls, sequences: Sequences, names: list[str]) -> "Frames":
        """For sequences that did not come as rows."""
        owners = Labels(names, np.repeat(np.arange(len(names), dtype=np.float64), sequences.lengths))
        return cls(sequences, owners, frame_numbers(sequences.lengths), np.arange(sequences.lengths.sum()))

    def first_rows(self) -> Longs:
        """The row that begins each sequence."""
        order = np.argsort(self.places)
        return order[np.searchsorted(self.places[order], starts(self.sequences.lengths))]

    def rows_of(self, name: str | None) -> tuple[str, Longs]:
        """A sequence's name and its rows in order of frame; by default, the file's first sequence."""
        if not len(self.numbers):
            raise InvalidInput("the file has no frames")
        if name is not None and name not in self.names.names:
            raise InvalidInput(f"there is no sequence '{name}'; the sequences are: {listing(self.names.names)}")
        code = int(self.names.codes[0]) if name is None else self.names.names.index(name)
        rows = np.flatnonzero(self.names.codes == code)
        return self.names.names[code], rows[np.argsort(self.numbers[rows])]

    def locate(self, name: str | None, number: int) -> tuple[Sequences, int]:
        """The sequence that holds a frame, alone, and the frame's index in it."""
        name, rows = self.rows_of(name)
        if number not in (numbers := self.numbers[rows]):
            raise InvalidInput(f"sequence '{name}' has no frame {number}; it runs from {numbers[0]} to {numbers[-1]}")
        place, firsts = self.places[rows[numbers == number][0]], starts(self.sequences.lengths)
        is_holder = (firsts <= place) & (place < firsts + self.sequences.lengths)
        return self.sequences.select(is_holder), int(place - firsts[is_holder][0])

    def to_csv(self, dialect: Dialect, inputs: dict[str, Column], outputs: list[str], values: Doubles) -> Iterator[str]:
        """A line for each row that was read, with its `inputs` [N] and the `values` [N, D] of its outputs."""
        yield csv_line([dialect.sequence_column, dialect.frame_column, *inputs, *outputs]) + "\n"
        given = [_cells(column[self.places]) for column in inputs.values()]
        yield from csv_rows([self.names.cells(), self.numbers.tolist(), *given], values[self.places])


def _cells(column: Column) -> list[str] | list[float | str]:
    return column.cells() if isinstance(column, Labels) else ["" if math.isnan(x) else x for x in column.tolist()]
