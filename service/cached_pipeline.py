"""A text that has been translated before is answered without the text pipeline, which costs far more than a lookup."""

from collections.abc import Sequence
from functools import partial

import orjson

from models.catalog import Catalog
from service.engine import Engine
from service.settings import Limits
from service.storage.cache import Cache, Kind
from service.text.job import Job
from service.text.pipeline import Pipeline
from service.text.results import Alternative, Notice, Translation

_MOST_CHARACTERS = 500_000  # a book would only push its own sentences out of the cache


def _encode(found: Translation) -> bytes:
    """All that a job without details is told."""
    warnings = list(map(tuple, found.warnings))
    return orjson.dumps([found.text, warnings, found.source, found.model, found.via, found.confidence])


def _decode(stored: bytes) -> Translation:
    text, warnings, source, model, via, confidence = orjson.loads(stored)
    return Translation([Alternative(text)], warnings and [*map(Notice._make, warnings)], source, model, via, confidence)


_TEXTS = Kind("text", _encode, _decode)


class CachedPipeline(Pipeline):
    def __init__(self, engine: Engine, catalog: Catalog, limits: Limits, cache: Cache) -> None:
        super().__init__(engine, catalog, limits)
        self._cache = cache

    async def translate(self, texts: Sequence[str], job: Job) -> list[Translation]:
        translate = partial(super().translate, job=job)
        if job.is_detailed or job.glossary or not 0 < sum(map(len, texts)) <= _MOST_CHARACTERS:
            return await translate(texts)
        assert self.limits
        job.check(texts, self.limits)
        # Any model may change which one is chosen, or which languages are detected.
        installed = [(name, model.digest) for name, model in self.catalog.artifacts.items()], self.catalog.prefer
        asked = job.source, job.target, [model.name for model in job.models], job.beam_size, job.format
        return await self._cache.through(_TEXTS, repr((installed, asked)), texts, translate)
