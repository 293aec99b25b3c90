"""Labels with a start and an end, as forced aligners give them, turned into frames."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from models.errors import InvalidInput, LimitExceeded
from models.forest.encoding import silence_among
from models.forest.names import listing
from models.forest.notes import Note
from models.forest.schema import InputColumn, Schema
from models.forest.sequences import Labels, Sequences

PHONE_NAMES = ("phones", "phone", "phonemes", "phoneme")
TOLERANCE_SECONDS = 1e-3  # times are rounded when they are written, so neighbours may overlap by a little


class Interval(NamedTuple):
    start: float  # seconds
    end: float
    label: str


def takes_timed_labels(schema: Schema) -> bool:
    return len(schema.inputs) == 1 and schema.inputs[0].labels is not None


def choose_tier(names: Sequence[str], wanted: str | None, where: str) -> int:
    """By default, the only one or that of the phones. Montreal Forced Aligner may call it "SPEAKER - phones"."""
    if wanted is not None:
        fits = [name.casefold() == wanted.casefold() for name in names]
    else:
        fits = [len(names) == 1 or name.casefold().rpartition(" - ")[2] in PHONE_NAMES for name in names]
    if sum(fits) != 1:
        what = "one tier of phones" if wanted is None else f"one tier named {wanted[:60]!r}"
        raise InvalidInput(f"{where} does not have {what}; choose a tier among: {listing(names) or 'none'}")
    return fits.index(True)


def to_frames(
    schema: Schema, tracks: Sequence[Sequence[Interval]], frame_rate: float | None, max_frames: int, notes: list[Note]
) -> Sequences:
    """A sequence for each track, from time 0 to its last end. A frame takes the label at its middle."""
    if not takes_timed_labels(schema):
        raise InvalidInput(
            f"timed labels need a model whose one input is a label; this one reads {', '.join(schema.input_names)}"
        )
    rate = schema.frame_rate if frame_rate is None else frame_rate
    if rate is None:
        raise InvalidInput("this model was trained without a frame rate, so timed labels need one to be given")
    if not 0 < rate < math.inf:
        raise InvalidInput(f"the frame rate must be a number above 0, not {rate:g}")
    if schema.frame_rate not in (None, rate):
        notes.append(
            Note("frame_rate", f"the model learned motion at {schema.frame_rate:g} frames a second, not {rate:g}")
        )
    tracks = [_in_order(track, number) for number, track in enumerate(tracks, 1)]
    seconds = sum(max(interval.end for interval in track) for track in tracks if track)
    if seconds * rate > max_frames:
        raise LimitExceeded(
            f"labels that last {seconds:g} seconds are over the limit of {max_frames:,} frames (max_frames)"
        )
    cells = [_sample(track, rate, schema.inputs[0], notes) for track in tracks]
    labels = Labels.of([cell for track in cells for cell in track])
    return Sequences({schema.inputs[0].name: labels}, np.array([len(track) for track in cells], dtype=np.int64))


def _in_order(track: Sequence[Interval], number: int) -> list[Interval]:
    for start, end, label in track:
        if not 0 <= start <= end:
            raise InvalidInput(
                f"sequence {number}: {label[:60]!r} runs from {start:g} to {end:g}; times need 0 <= start <= end"
            )
    ordered = sorted(track)
    for first, second in pairwise(ordered):
        if second.start < first.end - TOLERANCE_SECONDS:
            raise InvalidInput(
                f"sequence {number}: {first.label[:60]!r} and {second.label[:60]!r} overlap at {second.start:g} seconds"
            )
    return ordered


def _sample(track: list[Interval], rate: float, column: InputColumn, notes: list[Note]) -> list[str]:
    """Time without a label is silence, if the model has a label for it, and otherwise a gap."""
    unlabelled = silence_among(column.labels or ()) or ""
    cells: list[str] = []
    for start, end, label in track:
        first, stop = (math.ceil(round(time * rate, 6) - 0.5) for time in (start, end))
        cells += [unlabelled] * (first - len(cells))
        if stop <= len(cells) and label.strip():
            message = (
                f"some labels are shorter than a frame ({1000 / rate:g} ms) and fall between two: they are skipped"
            )
            notes.append(Note("short_label", message))
        cells += [label.strip() or unlabelled] * (stop - len(cells))
    return cells
