"""From a request's columns, labels or TextGrids to sequences."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from models.errors import InvalidInput
from models.forest.names import fold_name, listing, require_columns
from models.forest.notes import Note
from models.forest.schema import InputColumn, Schema
from models.forest.sequences import LARGEST_NUMBER, Column, Labels, Sequences
from models.forest.textgrid import parse_textgrid
from models.forest.timed_labels import Interval, to_frames
from service.settings import Limits
from service.spatiotemporal.messages import Cell, Columns, PredictRequest


def read_request(body: PredictRequest, schema: Schema, limits: Limits, notes: list[Note]) -> Sequences:
    limits.check("max_items", len(body.sequences or body.timed_labels or body.textgrids or ()), "sequences")
    if body.sequences is not None:
        return read_columns(body.sequences, schema, limits, notes)
    tracks = [[Interval(item.start, item.end, item.label) for item in track] for track in body.timed_labels or ()]
    tracks += [parse_textgrid(text, f"textgrids.{index}", body.tier) for index, text in enumerate(body.textgrids or ())]
    sequences = to_frames(schema, tracks, body.frame_rate, limits.max_frames, notes)
    _check_size(int(sequences.lengths.sum()), schema, limits)
    return sequences


def read_columns(given: Sequence[Columns], schema: Schema, limits: Limits, notes: list[Note]) -> Sequences:
    chosen = [_choose(columns, schema, f"sequence {number}", notes) for number, columns in enumerate(given, 1)]
    lengths = np.array([len(columns[0]) for columns in chosen], dtype=np.int64)
    _check_size(int(lengths.sum()), schema, limits)
    columns = {
        column.name: _convert(column, list(chain.from_iterable(sequence[index] for sequence in chosen)))
        for index, column in enumerate(schema.inputs)
    }
    return Sequences(columns, lengths)


def _check_size(frames: int, schema: Schema, limits: Limits) -> None:
    limits.check("max_frames", frames, "frames")
    limits.check("max_predicted_values", frames * len(schema.outputs), "frames times output columns")


def _choose(columns: Columns, schema: Schema, where: str, notes: list[Note]) -> list[list[Cell]]:
    """The model's inputs, in its order."""
    names = list(columns)
    chosen = [names[index] for index in require_columns(schema.input_names, names, where)]
    if len({len(columns[name]) for name in chosen}) > 1:
        lengths = ", ".join(f"'{name}' has {len(columns[name])}" for name in chosen)
        raise InvalidInput(f"{where} needs a value in every column for each frame, but {lengths}")
    unused = [name for name in names if name not in chosen]
    if any(fold_name(name) == "frame" and not _counts_up(columns[name]) for name in unused):
        raise InvalidInput(
            f"{where} must give its frames in order and without gaps; an absent frame is a null in each column"
        )
    if unused:
        notes.append(Note("unused_column", f"columns that the model does not read: {listing(unused)}"))
    return [columns[name] for name in chosen]


def _counts_up(cells: list[Cell]) -> bool:
    return all(isinstance(number, float) and following == number + 1 for number, following in pairwise(cells))


def _convert(column: InputColumn, cells: list[Cell]) -> Column:
    if column.labels is not None:
        return Labels.of(["" if cell is None else str(cell).strip() for cell in cells])
    if str in set(map(type, cells)):
        text = next(cell for cell in cells if isinstance(cell, str))
        raise InvalidInput(f"'{column.name}' takes numbers, or null for a gap, but has {text[:60]!r}")
    values = np.array(cells, dtype=np.float64)
    if (np.abs(values) > LARGEST_NUMBER).any():
        raise InvalidInput(f"'{column.name}' has a number past the limit of ±{LARGEST_NUMBER:g}")
    return values
