"""Tables of timed labels, with the headers that aligners and annotation tools give them."""

import re
from collections import defaultdict

import numpy as np

from models.arrays import Doubles
from models.errors import InvalidInput
from models.forest.names import fold_name, listing
from models.forest.schema import Schema
from models.forest.tables.arranging import read_sequence_names
from models.forest.tables.cells import Table
from models.forest.tables.frames import Dialect
from models.forest.tables.numbers import find_decimal_mark, read_numbers
from models.forest.timed_labels import PHONE_NAMES, Interval, choose_tier, takes_timed_labels

_STARTS, _ENDS = ("start", "begin", "onset", "tmin", "xmin"), ("end", "stop", "offset", "tmax", "xmax")
_LABELS = ("label", "text", *PHONE_NAMES)
HEADINGS = (*_STARTS, *_ENDS, *_LABELS)
_TIME = re.compile(r"([a-z]+?)_?(?:time)?_?[(\[]?(?:s|secs?|seconds|(ms|msec|milliseconds))?[)\]]?")  # Start time (ms)


def holds_timed_labels(table: Table, schema: Schema, dialect: Dialect) -> bool:
    """A table with times and without frame numbers has a row for each label, not for each frame."""
    if table.find(dialect.frame_column) is not None:
        return False
    if takes_timed_labels(schema):
        return bool(set(_time_columns(table, (*_STARTS, *_ENDS, "duration"))) - {table.find(schema.inputs[0].name)})
    return all(_time_columns(table, names) for names in (_STARTS, _ENDS)) and table.find(schema.inputs[0].name) is None


def read_tracks(
    table: Table, schema: Schema, dialect: Dialect, tier: str | None, name: str
) -> dict[str, list[Interval]]:
    """By sequence. Without a column of sequences, there is one of this `name`."""
    starts, ends = _read_times(table, dialect)
    heading = next((each for each in (schema.inputs[0].name, *_LABELS) if table.find(each) is not None), "label")
    labels = table.cells(table.require([heading])[0])
    names = [name] * len(labels)
    if table.find(dialect.sequence_column) is not None or dialect.sequence_column != Dialect.sequence_column:
        names = read_sequence_names(table, dialect, []).cells()
    tracks = defaultdict(list)
    for row in _rows_of_tier(table, tier, by_speaker=len(set(names)) == 1):
        tracks[names[row]].append(Interval(float(starts[row]), float(ends[row]), labels[row]))
    return tracks


def _time_columns(table: Table, names: tuple[str, ...]) -> dict[int, int]:
    """The columns that have one of these names, each with its units to the second."""
    headings = (_TIME.fullmatch(fold_name(heading[:60])) for heading in table.header)
    return {column: 1000 if found[2] else 1 for column, found in enumerate(headings) if found and found[1] in names}


def _read_times(table: Table, dialect: Dialect) -> tuple[Doubles, Doubles]:
    """In seconds."""
    first, last = _time_columns(table, _STARTS), _time_columns(table, _ENDS)
    if len(first) != 1 or len(last) != 1:
        raise InvalidInput(
            f"{table.name} has no column '{dialect.frame_column}', so it is read as timed labels, which need one "
            f"'start' and one 'end'; its columns are: {listing(table.header, 60)}"
        )
    units = first | last
    mark = dialect.decimal or find_decimal_mark(table, list(units))
    starts, ends = (read_numbers(table, column, mark) / unit for column, unit in units.items())
    if (is_untimed := np.isnan(starts + ends)).any():
        raise table.error(int(is_untimed.argmax()), "a label needs both a start and an end")
    return starts, ends


def _rows_of_tier(table: Table, tier: str | None, by_speaker: bool) -> list[int]:
    """Praat's tables and Montreal Forced Aligner's hold the words and the phones together."""
    column, speaker = table.find("tier"), table.find("speaker")
    if column is None and (kind := table.find("type")) is not None:
        column = kind if tier is not None or set(PHONE_NAMES) & set(map(str.casefold, table.cells(kind))) else None
    if column is None or not table.lines:
        if tier is not None:
            raise InvalidInput(f"{table.name} has no tiers to choose from")
        return list(range(len(table.lines)))
    tiers = table.cells(column)
    if speaker is not None and by_speaker and len(set(speakers := table.cells(speaker))) > 1:
        tiers = [f"{who} - {kind}" for who, kind in zip(speakers, tiers, strict=True)]
    names = sorted(set(tiers))
    chosen = names[choose_tier(names, tier, table.name)]
    return [row for row, found in enumerate(tiers) if found == chosen]
