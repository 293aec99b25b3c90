"""Putting a table's rows in order, by sequence and frame."""

import numpy as np

from models.arrays import Doubles, Longs
from models.forest.layout import frame_numbers
from models.forest.notes import Note
from models.forest.sequences import Column, Labels, Sequences
from models.forest.tables.cells import Table
from models.forest.tables.frames import Dialect, Frames
from models.forest.tables.numbers import read_numbers
from models.forest.tables.writing import unguard

LONGEST_FILLED_GAP = 10  # frames
_SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average")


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
        has_names = table.find(dialect.sequence_column) is not None
        hint = "" if has_names else "; name the column of sequences with --sequence-column"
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
        message = f"{table.name} numbers its frames in steps of {unit}; each step is taken as one frame"
        notes.append(Note("frame_numbers", message))
        steps = steps // unit
    if (steps > 1).any():
        row = int(order[1:][(steps > 1).argmax()])
        long = int((steps > LONGEST_FILLED_GAP + 1).sum())
        if long > max(int((steps > 0).sum()) // 2, 2):
            raise table.error(row, "most frame numbers are far apart, like times; number the frames 0, 1, 2...")
        found = f"{table.name} has gaps in its frame numbers, the first before line {table.lines[row]}"
        done = f"{(steps > 1).sum() - long} filled with empty frames, {long} long enough to cut the sequence in two"
        notes.append(Note("frame_numbers", f"{found}: {done}"))
    return steps


def _spread(column: Column, places: Longs) -> Column:
    values: Doubles = np.full(places.max() + 1, np.nan)
    values[places] = column.codes if isinstance(column, Labels) else column
    return Labels(column.names, values) if isinstance(column, Labels) else values
