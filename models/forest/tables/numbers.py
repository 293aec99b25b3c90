"""Cells as numbers, with a decimal point or a decimal comma."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from models.arrays import Doubles
from models.forest.sequences import LARGEST_NUMBER
from models.forest.tables.cells import Table

GAPS = {"", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "-", "?"}
_SPACES = " \u00a0\u202f'’"  # between thousands, with either decimal mark


def _number_pattern(mark: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{thousands}{_SPACES}]\d{{3}})+|\d+)"
    return re.compile(rf"[-+−]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("−", "-", "," + _SPACES), ",": str.maketrans("−,", "-.", "." + _SPACES)}


def share_of_numbers(table: Table, column: int) -> float | None:
    """Among the first cells that are not gaps; None if there are none."""
    verdicts = list(_are_numbers(table, column))
    return sum(verdicts) / len(verdicts) if verdicts else None


def has_numbers(table: Table, column: int) -> bool:
    return any(_are_numbers(table, column))


def find_decimal_mark(table: Table, columns: Sequence[int]) -> str:
    """The first cell that can be read only one way settles it for the table."""
    doubtful = None
    for column in columns:
        for row, cell in enumerate(table.columns[column]):
            if "." in cell or "," in cell:
                marks = _marks_that_fit(cell.strip())
                if len(marks) == 1:
                    return marks[0]
                if marks and ("," in cell) != (table.separator == ";"):  # not the mark that goes with the separator
                    doubtful = doubtful or (row, cell)
    if doubtful:
        row, cell = doubtful
        raise table.error(row, f"{cell!r} may have a decimal mark or a thousands separator; say which with --decimal")
    return "," if table.separator == ";" else "."


def read_numbers(table: Table, column: int, mark: str) -> Doubles:
    """NaN in a gap."""
    values = _read_plain(table.columns[column], mark)
    if values is None:
        values = np.array([_read_cell(table, column, row, mark) for row in range(len(table.lines))], dtype=np.float64)
    if (is_huge := np.abs(values) > LARGEST_NUMBER).any():
        row = int(is_huge.argmax())
        raise table.error(row, f"'{table.header[column]}' is {values[row]:g}; the limit is ±{LARGEST_NUMBER:g}")
    return values


def _are_numbers(table: Table, column: int) -> Iterator[bool]:
    filled = (cell for cell in map(str.strip, table.columns[column]) if cell.casefold() not in GAPS)
    return (bool(_marks_that_fit(cell)) for cell in islice(filled, 1000))


def _marks_that_fit(cell: str) -> list[str]:
    return [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]


def _read_plain(cells: Sequence[str], mark: str) -> Doubles | None:
    """The usual column, several times faster than cell by cell."""
    text = "\0".join(cells)
    if "_" not in text and (mark == "." or "." not in text):  # Python reads 1_000
        with suppress(ValueError):
            plain = cells if mark == "." else [cell.replace(",", ".") for cell in cells]
            if "" in plain:
                plain = [cell or "nan" for cell in plain]
            return np.fromiter(map(float, plain), np.float64, len(plain))
    return None


def _read_cell(table: Table, column: int, row: int, mark: str) -> float:
    cell = table.columns[column][row].strip()
    if _NUMBER[mark].fullmatch(cell):
        return float(cell.translate(_TO_PYTHON[mark]))
    if cell.casefold() in GAPS:
        return np.nan
    problem = f"but the table's decimal mark is '{mark}'" if _marks_that_fit(cell) else "which is not a number"
    raise table.error(row, f"'{table.header[column]}' is {cell[:60]!r}, {problem}")
