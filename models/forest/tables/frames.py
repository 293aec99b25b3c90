"""A table's rows, put in order as sequences of frames."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models.arrays import Doubles, Longs
from models.errors import InvalidInput
from models.forest.layout import frame_numbers, starts
from models.forest.names import listing
from models.forest.notes import Note
from models.forest.sequences import Column, Labels, Sequences
from models.forest.tables.cells import Table
from models.forest.tables.numbers import read_numbers
from models.forest.tables.writing import csv_line, csv_rows, unguard

LONGEST_FILLED_GAP = 10  # frames
_SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average")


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


def arrange(table: Table, columns: dict[str, Column], dialect: Dialect, mark: str, notes: list[Note]) -> Frames:
    """Sort rows by sequence and frame. A short run of absent frames becomes gaps; a longer one cuts the sequence."""
    names = read_sequence_names(table, dialect, notes)
    numbers = _read_frame_numbers(table, names, dialect, mark, notes)
    if not len(numbers):
        return Frames(Sequences(columns, numbers), names, numbers, numbers)
    order = np.lexsort((numbers, names.codes))
    is_same_sequence = np.diff(names.codes[order]) == 0
    steps = np.where(is_same_sequence, np.diff(numbers[order]), 0)  # from each sorted row to the next
    if (is_repeat := is_same_sequence & (steps == 0)).any():
        first, second = order[is_repeat.argmax() :][:2]
        where = f"frame {numbers[first]} of sequence {names.cells()[first]!r}"
        hint = (
            "; name the column of sequences with --sequence-column"
            if table.find(dialect.sequence_column) is None
            else ""
        )
        raise table.error(second, f"{where} is already on line {table.lines[first]}{hint}")
    steps = _in_frames(table, steps, order, notes)

    is_cut = ~is_same_sequence | (steps > LONGEST_FILLED_GAP + 1)
    sorted_places = np.concatenate([[0], np.cumsum(np.where(is_cut, 1, steps))])
    lengths = np.diff(np.concatenate([[0], sorted_places[1:][is_cut], sorted_places[-1:] + 1]))
    places = np.empty_like(sorted_places)
    places[order] = sorted_places
    spread = {name: _spread(column, places) for name, column in columns.items()}
    return Frames(Sequences(spread, lengths), names, numbers, places)


def read_sequence_names(table: Table, dialect: Dialect, notes: list[Note]) -> Labels:
    column = _key_column(table, dialect.sequence_column, Dialect.sequence_column)
    if column is None:
        notes.append(Note("absent_column", f"{table.name} has no 'sequence' column, so it is read as one sequence"))
        return Labels(["1"], np.zeros(len(table.lines)))
    cells = table.cells(column)
    if "" in cells:
        raise table.error(cells.index(""), f"'{table.header[column]}' is empty; every row needs its sequence")
    if cells and cells[-1].casefold().rstrip(":") in _SUMMARIES and cells.count(cells[-1]) == 1:
        raise table.error(-1, f"{cells[-1]!r} looks like a summary of the rows above, not a frame; remove it")
    return Labels.of(list(map(unguard, cells)))


def _key_column(table: Table, name: str, default: str) -> int | None:
    """A column that the user has named must be there."""
    return table.find(name) if name == default else table.require([name])[0]


def _read_frame_numbers(table: Table, names: Labels, dialect: Dialect, mark: str, notes: list[Note]) -> Longs:
    column = _key_column(table, dialect.frame_column, Dialect.frame_column)
    if column is None:
        notes.append(Note("absent_column", f"{table.name} has no 'frame' column, so its rows are taken in order"))
        numbers = np.empty(len(table.lines), dtype=np.int64)
        numbers[np.argsort(names.codes, kind="stable")] = frame_numbers(np.bincount(names.codes.astype(np.int64)))
        return numbers
    values = read_numbers(table, column, mark)
    if (is_bad := ~((values == np.rint(values)) & (np.abs(values) < 2**53))).any():
        row = int(is_bad.argmax())
        raise table.error(row, f"'{table.header[column]}' is {table.columns[column][row]!r}, not a whole number")
    return values.astype(np.int64)


def _in_frames(table: Table, steps: Longs, order: Longs, notes: list[Note]) -> Longs:
    """Steps between frame numbers, counted in frames."""
    if (unit := int(np.gcd.reduce(steps))) > 1:
        notes.append(
            Note(
                "frame_numbers", f"{table.name} numbers its frames in steps of {unit}; each step is taken as one frame"
            )
        )
        steps = steps // unit
    if (steps > 1).any():
        row = int(order[1:][(steps > 1).argmax()])
        long = int((steps > LONGEST_FILLED_GAP + 1).sum())
        if long > max(int((steps > 0).sum()) // 2, 2):
            raise table.error(row, "most frame numbers are far apart, like times; number the frames 0, 1, 2...")
        notes.append(
            Note(
                "frame_numbers",
                f"{table.name} has gaps in its frame numbers, the first before line {table.lines[row]}: "
                f"{(steps > 1).sum() - long} filled with empty frames, {long} long enough to cut the sequence in two",
            )
        )
    return steps


def _spread(column: Column, places: Longs) -> Column:
    values: Doubles = np.full(places.max() + 1, np.nan)
    values[places] = column.codes if isinstance(column, Labels) else column
    return Labels(column.names, values) if isinstance(column, Labels) else values
