"""Between users' columns and the numbers that trees see."""

from collections.abc import Iterable

import numpy as np

from models.forest.arrays import Doubles, Floats, Integers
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
    codes = _spellings(column.labels or [])
    recoded = np.array([*(_look_up(name, codes) for name in given.names), np.nan])
    if unseen := [name for name, code in zip(given.names, recoded, strict=False) if np.isnan(code)]:
        found = f"'{column.name}' has labels unseen in training ({listing(unseen)})"
        notes.append(Note("unseen_label", f"{found}, read as gaps: {_gap_treatment(column)}"))
    return recoded[np.nan_to_num(given.codes, nan=-1).astype(np.int64)]


def _spellings(labels: list[str]) -> dict[str, float]:
    """Each label's code, under its own spelling and, unless case tells labels apart (as in SAMPA), in lower case."""
    exact = {label: float(code) for code, label in enumerate(labels)}
    folded = {label.casefold(): code for label, code in exact.items()}
    silence = silence_among(labels)
    silences = dict.fromkeys(SILENCES, exact[silence]) if silence else {}
    return silences | (folded if len(folded) == len(exact) else {}) | exact


def _look_up(label: str, codes: dict[str, float]) -> float:
    is_stressed_vowel = len(label) == 3 and label[0] in "AEIOUaeiou" and label[1].isalpha() and label[2] in "012"
    plain = label[:2] if is_stressed_vowel else label.removesuffix(".0")  # ARPAbet's AH0; a class number saved as 3.0
    spellings = (label, label.casefold(), plain, plain.casefold())
    return next((codes[spelling] for spelling in spellings if spelling in codes), np.nan)


def _hold_last_value(values: Floats, lengths: Integers) -> None:
    is_gap = np.isnan(values)
    if is_gap.any():
        is_kept = ~is_gap | (frame_numbers(lengths) == 0)
        values[:] = values[np.maximum.accumulate(np.where(is_kept, np.arange(len(values)), 0))]


def _gap_treatment(column: InputColumn) -> str:
    return "the trees treat gaps as they learned to" if column.learned_gaps else "a gap repeats the last known value"
