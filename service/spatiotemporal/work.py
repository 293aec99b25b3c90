"""What runs on a worker. Each call is short, and any worker can take it: a stream's state travels with it."""

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import orjson

from models.arrays import Doubles
from models.forest import streaming
from models.forest.notes import Note
from models.forest.sequences import Sequences

if TYPE_CHECKING:
    from models.forest.model import Forest


class Step(NamedTuple):
    predictions: Doubles  # [N, D]
    notes: list[Note]
    stream: streaming.Stream | None


def predict(forest: "Forest", sequences: Sequences) -> tuple[bytes, list[Note]]:
    """The sequences' JSON objects, with commas between. Writing numbers takes as long as predicting them."""
    notes: list[Note] = []
    by_column = forest.predict(sequences, notes).T.copy()  # [D, N]
    names, edges = forest.schema.output_names, [0, *np.cumsum(sequences.lengths).tolist()]
    objects = [dict(zip(names, by_column[:, start:end], strict=True)) for start, end in pairwise(edges)]
    return orjson.dumps(objects, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1], notes


def advance(forest: "Forest", stream: streaming.Stream | None, piece: Sequences, ends: bool) -> Step:
    notes: list[Note] = []
    stream, predictions = streaming.advance(forest, stream, piece, ends, notes)
    return Step(predictions, notes, stream)
