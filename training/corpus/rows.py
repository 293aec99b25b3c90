"""From the lines of a TSV or CSV file to rows of cells."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from models.errors import InvalidInput
from training.corpus.files import SAMPLE_LINES, TABLE_FORMATS, File, format_of, lines_of

Row = list[str]

_TAB, _BARS = "\t", " ||| "
_CSV_SEPARATORS = (";", "|", ",")  # on a tie, the one that is rarer in prose
_MAX_ROW_LINES = 50
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def find_separator(file: File) -> str | None:
    """None for a file of one column."""
    sample = [line for line in islice(lines_of(file), SAMPLE_LINES) if line.strip()]
    if not sample:
        raise InvalidInput(f"{file} is empty")
    if sum(line.count("\r") for line in sample) >= 2 * len(sample):  # too many to be strays
        raise InvalidInput(f"{file} ends its lines with CR alone; save it with Unix or Windows line ends")
    for separator in (_TAB, _BARS):
        if 2 * sum(separator in line for line in sample) > len(sample):
            return separator
    if format_of(file) not in TABLE_FORMATS:  # prose is full of commas
        return None

    def regular_rows(separator: str) -> int:
        widths = Counter[int]()
        with suppress(csv.Error):  # a cell that never ends, which reading the file will report
            widths.update(len(row) for row in csv.reader(_for_csv(sample), delimiter=separator) if len(row) > 1)
        return max(widths.values(), default=0)

    best = max(_CSV_SEPARATORS, key=regular_rows)
    if format_of(file) == ".tsv" and regular_rows(best) < 0.9 * len(sample):
        return _TAB if any(_TAB in line for line in sample) else None
    return best if regular_rows(best) else None


def read_rows(file: File, separator: str) -> Iterator[Row]:
    if separator == _BARS:
        return (line.split(_BARS) for line in lines_of(file))
    return _read_tsv(file) if separator == _TAB else _read_csv(file, separator)


def usual_width(sample: Iterable[Row]) -> int:
    widths = Counter(len(row) for row in sample if len(row) > 1)
    return min(widths, key=lambda width: (-widths[width], width), default=1)


def _read_tsv(file: File) -> Iterator[Row]:
    """Most TSV corpora quote nothing, so a quotation mark is text unless a spreadsheet clearly put it there."""
    sample = [line.split(_TAB) for line in islice(lines_of(file), SAMPLE_LINES)]
    width, is_quoting = usual_width(sample), _is_quoting([cell for row in sample if len(row) > 1 for cell in row])

    def unquote(cell: str) -> str:
        quoted = (is_quoting or '""' in cell) and _QUOTED.fullmatch(cell)
        return quoted[1].replace('""', '"') if quoted else cell

    lines = lines_of(file)
    ahead = deque(islice(lines, _MAX_ROW_LINES))
    while ahead:
        row, used = ahead[0].split(_TAB), 1
        if ahead[0].startswith('"') or '\t"' in ahead[0]:
            row, used = _mend_row(ahead, width) or (list(map(unquote, row)), 1)
        yield row
        for _ in range(used):
            ahead.popleft()
        ahead.extend(islice(lines, used))


def _is_quoting(cells: Row) -> bool:
    """Some programs quote every text, and Excel those that hold a comma."""

    def are_quoted(texts: Row, fewest: int) -> bool:
        return sum(text.startswith('"') or text.endswith('"') for text in texts) >= max(fewest, 0.95 * len(texts))

    texts = [cell for cell in cells if any(map(str.isalpha, cell))]
    return are_quoted(texts, 2) or are_quoted([text for text in texts if "," in text], 5)


def _mend_row(lines: deque[str], width: int) -> tuple[Row, int] | None:
    """The first row and its number of lines, if tabs or line breaks in quoted cells explain lines of a wrong width."""
    reader = csv.reader(_for_csv(lines), delimiter=_TAB, strict=True)
    try:
        row = next(reader)
    except csv.Error:
        return None
    is_ragged = any(line.count(_TAB) + 1 != width for line in islice(lines, reader.line_num))
    return (row, reader.line_num) if is_ragged and len(row) == width else None


def _read_csv(file: File, separator: str) -> Iterator[Row]:
    reader = csv.reader(_for_csv(lines_of(file)), delimiter=separator, strict=True, skipinitialspace=True)
    last_good = 0
    try:
        for row in reader:
            last_good = reader.line_num
            yield row
    except csv.Error as error:
        raise InvalidInput(
            f"{file}, line {last_good + 1}: {error}; in CSV, a text that holds quotation marks is quoted and its own "
            "marks are doubled"
        ) from error


def _for_csv(lines: Iterable[str]) -> Iterator[str]:
    return (line.replace("\r", " ") + "\n" for line in lines)
