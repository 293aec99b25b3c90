"""A CSV file or a workbook as a header and rows of text."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from models.errors import InvalidInput
from models.forest.names import find_column, fold_name, listing, require_columns
from models.forest.tables.writing import unguard
from models.textfiles import STANDARD_INPUT, read_lines

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
SEPARATORS = "\t;,| "  # of those that fit equally well, the first
HEADER_WITHIN_ROWS = 100

Row = tuple[int, list[str]]  # with its line number


@dataclass(frozen=True)
class Table:
    name: str
    separator: str  # empty for a workbook
    header: list[str]
    columns: list[tuple[str, ...]]
    lines: list[int]

    def find(self, name: str) -> int | None:
        return find_column(name, self.header, self.name)

    def require(self, names: Sequence[str]) -> list[int]:
        return require_columns(names, self.header, self.name)

    def cells(self, column: int) -> list[str]:
        return list(map(str.strip, self.columns[column]))

    def error(self, row: int, problem: str) -> InvalidInput:
        return InvalidInput(f"{self.name}, {'line' if self.separator else 'row'} {self.lines[row]}: {problem}")


def read_table(path: Path, expected: Sequence[str], sheet: str | None = None) -> Table:
    """The header is the row with most of the `expected` names or patterns. That also settles the separator."""
    name = "standard input" if path == STANDARD_INPUT else str(path)
    patterns = [fold_name(pattern) for pattern in expected]
    if path.suffix.lower() in WORKBOOKS:
        separator, rows = "", _read_sheet(path, patterns, sheet)
    else:
        lines = [part + "\n" for line in read_lines(path) for part in line.split("\r")]
        separator = max(SEPARATORS, key=lambda mark: _find_header(_try_split(lines, mark), patterns)[0])
        rows = list(_filled(_split(lines, separator, name)))
    if not rows:
        raise InvalidInput(f"{name} is empty")
    if _is_label_track(rows[0][1]):
        return _tabulate(name, separator, ["start", "end", "label"], rows)
    _, start = _find_header(rows, patterns)
    header = rows[start][1]
    return _tabulate(name, separator, header, [row for row in rows[start + 1 :] if row[1] != header])


def _find_header(rows: Iterable[Row], patterns: list[str]) -> tuple[tuple[int, bool], int]:
    """How good the best row is, and its index."""

    def merit(cells: list[str]) -> tuple[int, bool]:
        names = {fold_name(cell) for cell in cells} - {""}
        matches = sum(pattern in names or any(fnmatchcase(name, pattern) for name in names) for pattern in patterns)
        return matches, len(cells) > 1

    merits = [merit(cells) for _, cells in islice(rows, HEADER_WITHIN_ROWS)] or [(0, False)]
    return max(merits), merits.index(max(merits))


def _is_label_track(cells: list[str]) -> bool:
    """Audacity and most aligners write start, end and label without a header."""
    return len(cells) == 3 and all(cell.strip().replace(",", ".").replace(".", "", 1).isdigit() for cell in cells[:2])


def _split(lines: list[str], separator: str, name: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and reader.line_num == len(lines) and cells[-1].endswith("\n"):
                raise csv.Error("a quotation mark is never closed")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InvalidInput(f"{name}, line {line}: {error}") from error


def _try_split(lines: list[str], separator: str) -> Iterator[Row]:
    """A trial of one separator, which gives up where that makes no sense of the file."""
    try:
        yield from _filled(_split(lines, separator, ""))
    except InvalidInput:
        return


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def _read_sheet(path: Path, patterns: list[str], sheet: str | None) -> list[Row]:
    try:
        with CalamineWorkbook.from_path(path) as book:
            names = [name for name in book.sheet_names if sheet is None or name.casefold() == sheet.casefold()]
            if not names:
                raise InvalidInput(f"{path} has no sheet '{sheet}'; its sheets are: {listing(book.sheet_names)}")
            sheets = {name: _sheet_rows(book, name) for name in names}
    except CalamineError as error:
        raise InvalidInput(f"{path} cannot be read as a workbook: {error}") from error
    matches = {name: _find_header(rows, patterns)[0][0] for name, rows in sheets.items()}
    best = [name for name in names if matches[name] == max(matches.values())]
    if len(best) > 1 and matches[best[0]]:
        raise InvalidInput(f"{path} has frames on several sheets; choose one with --sheet: {listing(best)}")
    return sheets[best[0]]


def _sheet_rows(book: CalamineWorkbook, name: str) -> list[Row]:
    grid = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    return list(_filled(enumerate(([*map(_text, row)] for row in grid), 1)))


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _tabulate(name: str, separator: str, header: list[str], rows: list[Row]) -> Table:
    header = [unguard(cell.strip()) for cell in header]
    width = max((index + 1 for index, cell in enumerate(header) if cell), default=0)
    for line, cells in rows:
        if len(cells) != width and (len(cells) < width or any(map(str.strip, cells[len(header) :]))):
            hint = (
                "; with decimal commas, separate the columns by semicolons"
                if separator == "," and len(cells) > width
                else ""
            )
            raise InvalidInput(f"{name}, line {line} has {len(cells)} cells, and the header has {width}{hint}")
    columns: list[tuple[str, ...]] = (
        list(islice(zip(*(cells for _, cells in rows), strict=False), width)) or [()] * width
    )
    return Table(name, separator, header[:width], columns, [line for line, _ in rows])
