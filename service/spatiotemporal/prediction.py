"""Handing sequences to the workers in turns short enough to let other requests through."""

import asyncio
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import orjson

from models.arrays import Doubles
from models.artifact import Artifact
from models.forest.layout import batches
from models.forest.notes import Note
from models.forest.schema import Schema
from models.forest.sequences import Sequences
from models.forest.streaming import Stream
from service.engine import Engine
from service.spatiotemporal import work

FRAMES_PER_CALL = 8192
MOST_WARNINGS = 100


@dataclass
class Predictor:
    engine: Engine
    artifact: Artifact
    schema: Schema
    notes: list[Note] = field(default_factory=list)

    async def predict(self, sequences: Sequences) -> list[orjson.Fragment]:
        """Each sequence's predictions, as JSON."""
        results = []
        for batch in batches(sequences.lengths, FRAMES_PER_CALL):
            part = sequences.span(batch.frames.start, batch.lengths)
            if part.lengths[0] > FRAMES_PER_CALL:
                _, predictions = await self.advance(None, part, ends=True)
            else:
                outcome = await self.engine.call_with_model(self.artifact, work.predict, part)
                predictions = outcome.predictions
                self.notes += outcome.notes
            for one in np.split(predictions, np.cumsum(part.lengths)[:-1]):
                results.append(await self.to_json(one))
                if len(results) % 64 == 0:
                    await asyncio.sleep(0)
        return results

    async def advance(self, stream: Stream | None, frames: Sequences, ends: bool) -> tuple[Stream | None, Doubles]:
        """Continue one sequence."""
        total, parts = int(frames.lengths[0]), []
        for start in range(0, max(total, 1), FRAMES_PER_CALL):
            stop = min(start + FRAMES_PER_CALL, total)
            piece = frames.span(start, np.array([stop - start]))
            predictions, notes, stream = await self.engine.call_with_model(
                self.artifact, work.advance, stream, piece, ends and stop == total
            )
            parts.append(predictions)
            self.notes += notes
        return stream, parts[0] if len(parts) == 1 else await asyncio.to_thread(np.concatenate, parts)

    async def to_json(self, predictions: Doubles) -> orjson.Fragment:
        """By column. The event loop gets its turn between the columns of a long sequence."""
        columns = {}
        for name, values in zip(self.schema.output_names, predictions.T, strict=True):
            columns[name] = orjson.Fragment(orjson.dumps(values.copy(), option=orjson.OPT_SERIALIZE_NUMPY))
            if len(values) > FRAMES_PER_CALL:
                await asyncio.sleep(0)
        return orjson.Fragment(orjson.dumps(columns))

    def take_warnings(self) -> list[dict[str, str]]:
        warnings, self.notes = dict.fromkeys(self.notes), []
        return [note._asdict() for note in islice(warnings, MOST_WARNINGS)]
