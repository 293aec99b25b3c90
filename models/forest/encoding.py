"""Between users' columns and the numbers that trees see."""

import re
import unicodedata
from collections.abc import Callable, Iterable

import numpy as np

from models.arrays import Doubles, Floats, Longs
from models.forest.layout import frame_numbers
from models.forest.names import listing
from models.forest.notes import Note
from models.forest.schema import InputColumn, Schema
from models.forest.sequences import Labels, Sequences

SILENCES = ("sil", "sp", "pau", "silence", "<sil>", "<eps>")  # as forced aligners spell it


def encode_inputs(schema: Schema, sequences: Sequences, notes: list[Note], before: Floats | None = None) -> Floats:
    """[N, C], a label as its index and a gap as NaN. `before` is the frame before the first, in a stream."""
    frames = np.full((sequences.lengths.sum(), schema.frame_width), np.nan, dtype=np.float32)
    for index, column in enumerate(schema.inputs):
        given = sequences.columns[column.name]
        if np.isnan(given.codes if isinstance(given, Labels) else given).any():
            notes.append(Note("gap", f"'{column.name}' has frames without a value: {_gap_treatment(column)}"))
        frames[:, index] = _encode_labels(column, given, notes) if isinstance(given, Labels) else given
        if not column.learned_gaps:
            if before is not None and len(frames) and np.isnan(frames[0, index]):
                frames[0, index] = before[index]
            _hold_last_value(frames[:, index], sequences.lengths)
    return frames


def encode_outputs(schema: Schema, values: Doubles) -> Floats:
    means, scales = np.array([(column.mean, column.scale) for column in schema.outputs]).T
    return np.asarray((values - means) / scales, dtype=np.float32)


def decode_outputs(schema: Schema, values: Floats) -> Doubles:
    """[..., D] in the users' units, without the digits that float32 cannot vouch for."""
    means, scales, shifts = np.array([(out.mean, out.scale, 10.0**out.decimals) for out in schema.outputs]).T
    decoded: Doubles = values * (scales * shifts)
    decoded += means * shifts
    np.rint(decoded, out=decoded)
    decoded /= shifts
    return decoded


def silence_among(labels: Iterable[str]) -> str | None:
    return next((label for label in labels if label.casefold() in SILENCES), None)


def _encode_labels(column: InputColumn, given: Labels, notes: list[Note]) -> Doubles:
    code_of = _label_finder(column.labels or [])
    recoded = np.array([*map(code_of, given.names), np.nan])
    if unseen := [name for name, code in zip(given.names, recoded, strict=False) if np.isnan(code)]:
        found = f"'{column.name}' has labels unseen in training ({listing(unseen)})"
        notes.append(Note("unseen_label", f"{found}, read as gaps: {_gap_treatment(column)}"))
    return recoded[np.nan_to_num(given.codes, nan=-1).astype(np.int64)]


def _label_finder(labels: list[str]) -> Callable[[str], float]:
    """Gives a label's index, or NaN. Letter case is ignored unless it tells labels apart, as in SAMPA."""
    case_counts = len(set(map(str.casefold, labels))) < len(labels)

    def fold(label: str) -> str:
        return unicodedata.normalize("NFC", label if case_counts else label.casefold())  # IPA's ẽ has two encodings

    codes = {fold(label): float(code) for code, label in enumerate(labels)}
    silence = silence_among(labels)

    def code_of(label: str) -> float:
        spellings = [label, label.removesuffix(".0")]  # a class number may be saved as 3.0
        if re.fullmatch(r"(?i)[aeiou][a-z][012]", label):  # ARPAbet with a stress mark
            spellings.append(label[:2])
        if silence and label.casefold() in SILENCES:
            spellings.append(silence)
        return next((codes[fold(spelling)] for spelling in spellings if fold(spelling) in codes), np.nan)

    return code_of


def _hold_last_value(values: Floats, lengths: Longs) -> None:
    is_gap = np.isnan(values)
    if is_gap.any():
        is_kept = ~is_gap | (frame_numbers(lengths) == 0)
        values[:] = values[np.maximum.accumulate(np.where(is_kept, np.arange(len(values)), 0))]


def _gap_treatment(column: InputColumn) -> str:
    return "the trees treat gaps as they learned to" if column.learned_gaps else "a gap repeats the last known value"
