"""What runs on a worker. Each call is short, and any worker can take it: a stream's state travels with it."""

from typing import TYPE_CHECKING, NamedTuple

from models.arrays import Doubles
from models.forest import streaming
from models.forest.notes import Note
from models.forest.sequences import Sequences

if TYPE_CHECKING:
    from models.forest.model import Forest


class Outcome(NamedTuple):
    predictions: Doubles  # [N, D]
    notes: list[Note]
    stream: streaming.Stream | None = None


def predict(forest: "Forest", sequences: Sequences) -> Outcome:
    notes: list[Note] = []
    return Outcome(forest.predict(sequences, notes), notes)


def advance(forest: "Forest", stream: streaming.Stream | None, piece: Sequences, ends: bool) -> Outcome:
    notes: list[Note] = []
    stream, predictions = streaming.advance(forest, stream, piece, ends, notes)
    return Outcome(predictions, notes, stream)
