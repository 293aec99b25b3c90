"""Sentence pairs from a table, with or without a header."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from models.errors import InvalidInput
from models.translator import Direction
from training.corpus.files import SAMPLE_LINES, File, Pair
from training.corpus.rows import Row, read_rows, usual_width
from training.corpus.sides import (
    SOURCE,
    TARGET,
    identify_sides,
    is_exact,
    names_third_language,
    side_of_language,
    side_of_role,
)

Places = tuple[int, int]  # the columns of the source and of the target

_HEADER_ROWS = 10  # a header may stand below a title
_ROW_NUMBER = re.compile(r"(id|no)$", re.IGNORECASE)  # seldom Indonesian or Norwegian


def read_table(
    file: File, separator: str, direction: Direction, columns: Sequence[str] | None, dropped: Counter[str]
) -> Iterator[Pair]:
    rows = (row for row in read_rows(file, separator) if any(map(str.strip, row)))
    sample = list(islice(rows, SAMPLE_LINES))
    if not sample:
        return
    header, places = _find_header(sample, direction) or (None, None)
    if columns and not (places := _find_places(columns, sample, direction)):
        raise InvalidInput(f"--columns {','.join(columns)} must name {direction.source} and {direction.target}")
    source, target = places or _guess_places(file, sample, direction)
    width, needed = usual_width(sample) if header is None else len(sample[header]), max(source, target) + 1
    for row in chain(sample if header is None else sample[header + 1 :], rows):
        if len(row) > width and any(map(str.strip, row[width:])):  # a separator inside a text
            dropped["too many columns"] += 1
        elif len(row) < needed:
            dropped["too few columns"] += 1
        else:
            yield row[source], row[target]


def _find_header(sample: list[Row], direction: Direction) -> tuple[int, Places] | None:
    for number, row in enumerate(sample[:_HEADER_ROWS]):
        body = sample[number + 1 :]
        if places := _find_places(row, body, direction):
            return number, places
        roles = list(map(side_of_role, row))
        if SOURCE in roles and TARGET in roles:
            places = roles.index(SOURCE), roles.index(TARGET)
            is_reverse = identify_sides(_column_texts(body, places), direction) == (1, 0)
            return number, (places[1], places[0]) if is_reverse else places  # one file trains either direction
    return None


def _find_places(labels: Sequence[str], body: list[Row], direction: Direction) -> Places | None:
    """Of two columns for one language, fr-CA, if asked for, beats fr-FR, and Indonesian text beats an `id`."""

    def merit(column: int) -> tuple[bool, bool]:
        return " " in "".join(row[column] for row in body if column < len(row)), is_exact(labels[column], direction)

    sides = [side_of_language(label, direction) for label in labels]
    sources, targets = ([column for column, found in enumerate(sides) if found == side] for side in (SOURCE, TARGET))
    return (max(sources, key=merit), max(targets, key=merit)) if sources and targets else None


def _guess_places(file: File, sample: list[Row], direction: Direction) -> Places:
    """By the language of the text; of two columns that do not show theirs, the source is the first."""
    width, (source, target) = usual_width(sample), direction
    advice = f"name its columns in order, as in --columns {'id,' * (width > 2)}{source},{target}"
    labels = [cell for cell in sample[0] if not _ROW_NUMBER.search(cell)]
    others = [label for label in labels if names_third_language(label, direction)]
    if others and len(others) + sum(side_of_language(label, direction) is not None for label in labels) >= 2:
        raise InvalidInput(f"the header of {file} names {others[0]}, which is not in {direction}; if it errs, {advice}")
    texts = _column_texts(sample[1:], range(width))
    worded = [column for column, text in enumerate(texts) if any(map(str.isalpha, text))]
    if len(worded) < 2:  # a side may be all numbers, but not under a header that names only the other
        if named := [cell for cell in labels if {side_of_role(cell), side_of_language(cell, direction)} != {None}]:
            raise InvalidInput(f"{file} has '{named[0]}', and no column for the other language; if it has, {advice}")
        worded = list(range(width))
    found = identify_sides(_column_texts(sample, worded), direction)
    if found is None and len(worded) != 2:
        raise InvalidInput(
            f"{file} has {width} columns, and which hold {source} and {target} is unclear: add a header, or {advice}"
        )
    first, second = found or (0, 1)
    return worded[first], worded[second]


def _column_texts(rows: list[Row], columns: Iterable[int]) -> list[str]:
    return [" ".join(row[column] for row in rows if column < len(row)) for column in columns]
