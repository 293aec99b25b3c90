"""Files for training and for prediction."""

import re
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from models.errors import InvalidInput
from models.forest.names import fold_name, listing
from models.forest.notes import Note
from models.forest.schema import Schema
from models.forest.sequences import Column, Labels
from models.forest.tables.arranging import arrange
from models.forest.tables.cells import Table, read_table
from models.forest.tables.frames import Dialect, Frames
from models.forest.tables.numbers import find_decimal_mark, has_numbers, read_numbers, share_of_numbers
from models.forest.tables.tracks import HEADINGS, holds_timed_labels, read_tracks
from models.forest.tables.writing import unguard
from models.forest.textgrid import parse_textgrid
from models.forest.timed_labels import to_frames
from models.textfiles import read_lines

MAX_TIMED_FRAMES = 10_000_000  # times in other units than seconds would fill the memory
_CLOCK = re.compile(r"(time|timestamp|seconds|index|unnamed:_0)(_?[(\[]?m?s(ec)?[)\]]?)?")  # as in `Time (s)`


def read_training(
    path: Path,
    inputs: Sequence[str],
    outputs: Sequence[str],
    categorical: Sequence[str],
    dialect: Dialect,
    notes: list[Note],
) -> tuple[Frames, list[str], list[str]]:
    """The frames, with the names of their inputs and outputs. Columns are given by name or by pattern, as `in_*`."""
    table = read_table(path, [dialect.sequence_column, dialect.frame_column, *inputs, *outputs], dialect.sheet)
    keys = {table.find(dialect.sequence_column), table.find(dialect.frame_column)}
    free = [column for column, name in enumerate(table.header) if name and column not in keys]
    given = _choose(table, inputs, free)
    if not given:
        raise InvalidInput("--inputs names no column")
    if not table.lines:
        raise InvalidInput(f"{table.name} has a header and no rows")
    others = [column for column in free if column not in given]
    wanted = _choose(table, outputs, others) if outputs else _numeric(table, others, notes)
    if both := [table.header[column] for column in wanted if column in given]:
        raise InvalidInput(f"{listing(both)} cannot be both an input and an output")
    forced = _choose(table, categorical, given)
    labelled = [column for column in given if column in forced or _holds_labels(table, column)]
    input_names, output_names = ([table.header[column] for column in columns] for columns in (given, wanted))
    frames = _read_frames(
        table, input_names + output_names, [table.header[column] for column in labelled], dialect, notes
    )
    _note_letter_case({dialect.sequence_column: frames.names, **frames.sequences.columns}, notes)
    return frames, input_names, output_names


def read_paired(path: Path, schema: Schema, dialect: Dialect, notes: list[Note]) -> Frames:
    """A model's inputs, with the true outputs."""
    names = schema.input_names + schema.output_names
    table = read_table(path, [dialect.sequence_column, dialect.frame_column, *names], dialect.sheet)
    return _read_frames(table, names, schema.label_names, dialect, notes)


def read_inputs(
    path: Path,
    schema: Schema,
    dialect: Dialect,
    notes: list[Note],
    tier: str | None = None,
    frame_rate: float | None = None,
) -> Frames:
    """A model's inputs, from a table of frames, a table of timed labels or a TextGrid."""
    if path.suffix.lower() == ".textgrid":
        tracks = {path.stem: parse_textgrid("\n".join(read_lines(path)), str(path), tier)}
    else:
        expected = {dialect.sequence_column, dialect.frame_column, *schema.input_names, *HEADINGS}
        table = read_table(path, list(expected), dialect.sheet)
        if not holds_timed_labels(table, schema, dialect):
            if tier is not None or frame_rate not in (None, schema.frame_rate):
                raise InvalidInput(
                    f"--tier and --frame-rate are for timed labels; the frames of {table.name} are never resampled"
                )
            return _read_frames(table, schema.input_names, schema.label_names, dialect, notes)
        tracks = read_tracks(table, schema, dialect, tier, path.stem)
    return Frames.numbered(to_frames(schema, list(tracks.values()), frame_rate, MAX_TIMED_FRAMES, notes), list(tracks))


def _read_frames(table: Table, names: list[str], labelled: list[str], dialect: Dialect, notes: list[Note]) -> Frames:
    found = dict(zip(names, table.require(names), strict=True))
    numeric = [column for name, column in found.items() if name not in labelled]
    frame_column = table.find(dialect.frame_column)
    mark = dialect.decimal or find_decimal_mark(table, numeric if frame_column is None else [*numeric, frame_column])
    columns: dict[str, Column] = {
        name: Labels.of([*map(unguard, table.cells(column))]) if name in labelled else read_numbers(table, column, mark)
        for name, column in found.items()
    }
    return arrange(table, columns, dialect, mark, notes)


def _choose(table: Table, patterns: Sequence[str], among: list[int]) -> list[int]:
    chosen = []
    for pattern in patterns:
        is_name = table.find(pattern) is not None
        matches = [] if is_name else [i for i in among if fnmatchcase(fold_name(table.header[i]), fold_name(pattern))]
        chosen += matches or table.require([pattern])
    return list(dict.fromkeys(chosen))


def _numeric(table: Table, columns: list[int], notes: list[Note]) -> list[int]:
    """The default outputs. A clock cannot be predicted, and its large errors would decide every split."""
    if clocks := [table.header[column] for column in columns if _CLOCK.fullmatch(fold_name(table.header[column]))]:
        notes.append(Note("unused_column", f"{listing(clocks)} is not an output, unless --outputs names it"))
        columns = [column for column in columns if table.header[column] not in clocks]
    numeric = [column for column in columns if has_numbers(table, column)]
    if skipped := [table.header[column] for column in columns if column not in numeric]:
        notes.append(Note("unused_column", f"columns without numbers are not outputs: {listing(skipped)}"))
    if not numeric:
        raise InvalidInput(f"{table.name} has no column of numbers to predict beside the inputs")
    return numeric


def _note_letter_case(columns: dict[str, Column], notes: list[Note]) -> None:
    """Case tells phonemes apart in some alphabets, and is a slip in others. Only the user knows which."""
    for name, column in columns.items():
        labels = column.names if isinstance(column, Labels) else []
        spellings = Counter(map(str.casefold, labels))
        if alike := sorted((label for label in labels if spellings[label.casefold()] > 1), key=str.casefold):
            notes.append(
                Note("letter_case", f"'{name}' has values that differ only in case, kept apart: {listing(alike)}")
            )


def _holds_labels(table: Table, column: int) -> bool:
    """A column of mostly numbers is read as numbers, so that a slip in one cell is reported and not learned."""
    share = share_of_numbers(table, column)
    return share is not None and share < 0.5
