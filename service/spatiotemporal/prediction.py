"""Handing sequences to the workers in turns short enough to let other requests through."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass, field, replace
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
from service.batching import in_order
from service.engine import Engine
from service.spatiotemporal import work

FRAMES_PER_CALL = 8192
MOST_WARNINGS = 100
_LIVE_FRAMES = 100


@dataclass
class Predictor:
    engine: Engine
    artifact: Artifact
    schema: Schema
    notes: list[Note] = field(default_factory=list)

    async def predict(self, sequences: Sequences) -> list[orjson.Fragment]:
        """The sequences' predictions as JSON objects, one or more in each fragment."""
        parts = (
            sequences.span(each.frames.start, each.lengths) for each in batches(sequences.lengths, FRAMES_PER_CALL)
        )
        fragments = []
        async with aclosing(in_order(parts, self._predict_part)) as results:
            async for _, (fragment, notes) in results:
                fragments.append(fragment)
                self.notes += notes
        return fragments

    async def _predict_part(self, part: Sequences) -> tuple[orjson.Fragment, list[Note]]:
        if part.lengths[0] > FRAMES_PER_CALL:
            alone = replace(self, notes=[])  # so that notes keep the order of their sequences
            _, predictions = await alone.advance(None, part, ends=True)
            return await self.to_json(predictions), alone.notes
        objects, notes = await self.engine.call_with_model(self.artifact, work.predict, part)
        return orjson.Fragment(objects), notes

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
        if len(predictions) <= _LIVE_FRAMES:
            return _fragment(dict(zip(self.schema.output_names, predictions.T.tolist(), strict=True)))
        columns = {}
        for name, values in zip(self.schema.output_names, predictions.T, strict=True):
            columns[name] = _fragment(values.copy())
            await asyncio.sleep(0)
        return _fragment(columns)

    def take_warnings(self) -> list[dict[str, str]]:
        warnings, self.notes = dict.fromkeys(self.notes), []
        return [note._asdict() for note in islice(warnings, MOST_WARNINGS)]


def _fragment(content: object) -> orjson.Fragment:
    return orjson.Fragment(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY))
