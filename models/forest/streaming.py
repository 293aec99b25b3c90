"""Predicting a sequence as its frames arrive. The sums are made in the same order as for a whole sequence."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from models.arrays import Doubles, Floats
from models.forest.canvas import Canvas
from models.forest.encoding import decode_outputs, encode_inputs
from models.forest.notes import Note
from models.forest.sequences import Sequences

if TYPE_CHECKING:  # the serving process holds streams, and must not import numba
    from models.forest.model import Forest


class Stream(NamedTuple):
    """All that a sequence in progress must remember, which is a few frames."""

    canvas: Canvas  # a margin, the frames whose window is still to be predicted, and a provisional margin
    painted: int  # frames whose window has been predicted
    last: Floats  # [C] the latest frame


def advance(
    forest: "Forest", stream: Stream | None, piece: Sequences, ends: bool, notes: list[Note]
) -> tuple[Stream | None, Doubles]:
    """Take the next frames of a sequence, and give the predictions [n, D] that no later frame can change."""
    schema, margin = forest.schema, forest.schema.windows.margin
    inputs = encode_inputs(schema, piece, notes, before=stream.last if stream else None)
    if stream is None:
        if not len(inputs):
            return None, np.empty((0, len(schema.outputs)))
        stream = Stream(Canvas.over(np.tile(inputs[0], (2 * margin, 1)), len(schema.outputs)), 0, inputs[0])
    last = inputs[-1].copy() if len(inputs) else stream.last
    canvas = _extend(stream.canvas, inputs, last, margin)

    waiting = len(canvas.frames) - 2 * margin
    ready = waiting if ends else max(0, waiting - schema.windows.input_offsets[-1])
    forest.paint(canvas, np.arange(margin, margin + ready, dtype=np.uint32))

    reach = -schema.windows.output_offsets[0]  # a window still changes so many frames before its centre
    final = np.arange(margin - min(reach, stream.painted), margin + ready - (0 if ends else reach), dtype=np.uint32)
    rest = Stream(Canvas(*(array[ready:].copy() for array in canvas)), stream.painted + ready, last)
    return None if ends else rest, decode_outputs(schema, canvas.averages(final))


def _extend(old: Canvas, inputs: Floats, last: Floats, margin: int) -> Canvas:
    frames = np.concatenate([old.frames[: len(old.frames) - margin], inputs, np.tile(last, (margin, 1))])
    new = Canvas.over(frames, old.sums.shape[1])
    new.sums[: len(old.sums)], new.counts[: len(old.counts)] = old.sums, old.counts
    return new
