"""TSV and CSV files, with or without a header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from models.errors import InvalidInput
from models.translator import Direction
from training.corpus.files import SAMPLE_LINES, TABLE_FORMATS, File, Pair, format_of, lines_of
from training.corpus.languages import SOURCE, TARGET, identify_sides, side_of_language, side_of_role

Row = list[str]

_UNQUOTED_SEPARATORS = ("\t", " ||| ")
_CSV_SEPARATORS = (";", "|", ",")  # on a tie, the one that is rarer in prose
_HEADER_ROWS = 10  # a header may stand below a title
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def find_separator(file: File) -> str | None:
    """None for a file of one column."""
    sample = [line for line in islice(lines_of(file), SAMPLE_LINES) if line.strip()]
    if not sample:
        raise InvalidInput(f"{file} is empty")
    if len(sample) == 1 and sample[0].count("\r") > 1:
        raise InvalidInput(f"{file} ends its lines with CR alone; save it with Unix or Windows line ends")
    for separator in _UNQUOTED_SEPARATORS:
        if 2 * sum(separator in line for line in sample) > len(sample):
            return separator
    if format_of(file) not in TABLE_FORMATS:  # prose is full of commas
        return None

    def regular_rows(separator: str) -> int:
        rows = csv.reader((line.replace("\r", " ") for line in sample), delimiter=separator)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    best = max(_CSV_SEPARATORS, key=regular_rows)
    if format_of(file) == ".tsv" and regular_rows(best) < 0.9 * len(sample):
        return "\t" if any("\t" in line for line in sample) else None
    return best if regular_rows(best) else None


def read_table(
    file: File, separator: str, direction: Direction, columns: Sequence[str] | None, dropped: Counter[str]
) -> Iterator[Pair]:
    split = _split_lines if separator in _UNQUOTED_SEPARATORS else _split_csv
    rows = (row for row in split(file, separator) if any(map(str.strip, row)))
    sample = list(islice(rows, SAMPLE_LINES))
    if not sample:
        return
    header, (source, target) = _find_layout(file, sample, direction, columns)
    width = _usual_width(sample) if header is None else len(sample[header])
    for row in chain(sample if header is None else sample[header + 1 :], rows):
        if any(map(str.strip, row[width:])):  # a separator inside a text: its halves cannot be told apart
            dropped["too many columns"] += 1
        elif len(row) <= max(source, target):
            dropped["too few columns"] += 1
        else:
            yield row[source], row[target]


def _find_layout(
    file: File, sample: list[Row], direction: Direction, columns: Sequence[str] | None
) -> tuple[int | None, tuple[int, int]]:
    """The header's row, if there is one, and the columns of the source and the target."""
    header, sides = None, None
    for number, row in enumerate(sample[:_HEADER_ROWS]):
        sides = _places([side_of_language(cell, direction) for cell in row])
        roles = _places([side_of_role(cell) for cell in row])
        if sides or roles:
            header = number
            if roles and not sides:  # a file's "source" is the target of the reverse direction
                texts = _column_texts(sample[number + 1 :], roles)
                sides = (roles[1], roles[0]) if identify_sides(texts, direction) == (1, 0) else roles
            break
    if columns:
        sides = _places([side_of_language(name, direction) for name in columns])
        if sides is None:
            raise InvalidInput(f"--columns {','.join(columns)} must name {direction.source} and {direction.target}")
    if sides is None:
        width = _usual_width(sample)
        filled = [column for column in range(width) if any(map(str.isalpha, *_column_texts(sample[1:], [column])))]
        filled = filled if len(filled) >= 2 else list(range(width))
        found = identify_sides(_column_texts(sample, filled), direction)
        if found is None and len(filled) != 2:
            raise InvalidInput(
                f"{file} has {width} columns, and which hold {direction.source} and {direction.target} is unclear: "
                f"add a header, or name them in order, as in --columns id,{direction.source},{direction.target}"
            )
        source, target = found or (0, 1)
        sides = filled[source], filled[target]
    return header, sides


def _places(sides: list[int | None]) -> tuple[int, int] | None:
    return (sides.index(SOURCE), sides.index(TARGET)) if SOURCE in sides and TARGET in sides else None


def _usual_width(sample: list[Row]) -> int:
    widths = Counter(len(row) for row in sample if len(row) > 1)
    return min(widths, key=lambda width: (-widths[width], width), default=1)


def _column_texts(rows: list[Row], columns: Iterable[int]) -> list[str]:
    return [" ".join(row[column] for row in rows if column < len(row)) for column in columns]


def _split_lines(file: File, separator: str) -> Iterator[Row]:
    """Most TSV corpora quote nothing, so a quotation mark is text unless a spreadsheet clearly put it there."""
    sample = [line.split(separator) for line in islice(lines_of(file), SAMPLE_LINES)]
    all_quoted = all(_QUOTED.fullmatch(cell) for row in sample for cell in row if cell)
    width = _usual_width(sample)

    def unquote(cell: str) -> str:
        quoted = (all_quoted or '""' in cell or "\n" in cell) and _QUOTED.fullmatch(cell)
        return quoted[1].replace('""', '"') if quoted else cell

    row = [""]
    for line in lines_of(file):
        cells = line.split(separator)
        if len(row) + len(cells) - 1 <= width and _QUOTED.fullmatch(joined := f"{row[-1]}\n{cells[0]}"):
            row[-1:] = [joined, *cells[1:]]  # a line break inside a quoted cell
        else:
            yield [unquote(cell) for cell in row]
            row = cells
    yield [unquote(cell) for cell in row]


def _split_csv(file: File, separator: str) -> Iterator[Row]:
    lines = (line.replace("\r", " ") + "\n" for line in lines_of(file))
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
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
