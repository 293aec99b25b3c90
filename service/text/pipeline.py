"""The way in: texts of any length and format, from any interface, to translations.

read the markup -> detect the language -> choose models -> find sentences -> hide spans -> translate -> check
-> restore spans -> put layout and markup back -> score
"""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import NamedTuple

from models.catalog import Catalog, check_direction
from models.errors import UnsupportedLanguagePair
from models.translator import Direction
from service.batching import in_order
from service.engine import Engine
from service.settings import Limits
from service.text import detection
from service.text.assembly import Outcome
from service.text.chain import Chain
from service.text.detection import Detection
from service.text.job import Job
from service.text.markup.html import read_html
from service.text.markup.html_tokens import MAX_DEPTH
from service.text.markup.inline import read_markdown, read_text
from service.text.markup.marked import Marked
from service.text.offload import compute
from service.text.passages import translate_passages
from service.text.ranking import rerank
from service.text.results import Alternative, Notice, Part, Translation
from service.text.streaming import cut_passages, in_growing_batches


class _Source(NamedTuple):
    """A text, or a passage of one, that is ready to be translated."""

    marked: Marked
    language: str
    confidence: float | None = None
    warnings: Sequence[Notice] = ()


class Pipeline:
    def __init__(self, engine: Engine, catalog: Catalog, limits: Limits | None = None) -> None:
        self.engine = engine
        self.catalog = catalog
        self.limits = limits

    async def translate(self, texts: Sequence[str], job: Job) -> list[Translation]:
        """One translation for each text, in order."""
        return await self._translate(await self._read(texts, job), job)

    async def stream(self, texts: Sequence[str], job: Job, is_watched: bool = True) -> AsyncGenerator[Part]:
        """The same translations, part by part as they are made. Bad input raises before the first part."""
        sources = await self._read(texts, job)
        total = sum(len(source.marked.text) for source in sources)

        def cut() -> list[tuple[int, _Source]]:
            return [
                (item, source._replace(marked=passage, warnings=() if number else source.warnings))
                for item, source in enumerate(sources)
                for number, passage in enumerate(cut_passages(source.marked, source.language, job))
            ]

        passages = await compute(total, cut)
        batches = in_growing_batches(passages, lambda entry: len(entry[1].marked.text), is_watched)
        done = 0
        async with aclosing(
            in_order(batches, lambda batch: self._translate([each for _, each in batch], job))
        ) as results:
            async for batch, translations in results:
                for (item, source), translation in zip(batch, translations, strict=True):
                    done += len(source.marked.text)
                    yield Part(item, translation, done, total)

    async def detect(self, text: str) -> list[tuple[str, float]]:
        """The installed languages, likeliest first, with confidences from 0 to 1."""
        job = Job(None, "")
        if self.limits:
            job.check([text], self.limits)
        parsed = await self._parse([text[: detection.SAMPLE_CHARACTERS]], job)
        if len(parsed[0].text.strip()) < detection.SAMPLE_CHARACTERS // 2 < len(text):  # markup or code fills it
            parsed = await self._parse([text], job)
        return (await _detect(parsed, self.catalog.languages))[0].ranking

    async def with_source(self, texts: Sequence[str], job: Job) -> tuple[Job, list[Notice]]:
        """The job with one source language for all the texts, detected if it names none, and any doubt about it."""
        if job.source is not None:
            return job, []
        [source] = await self._read([" ".join(texts[:500])], job)
        return replace(job, source=source.language), list(source.warnings)

    async def _parse(self, texts: Sequence[str], job: Job) -> list[Marked]:
        if self.limits:
            job.check(texts, self.limits)
        size = sum(map(len, texts)) + len(texts)
        if job.is_raw:
            return list(map(Marked, texts))
        if job.format == "html":
            depth = min(self.limits.max_html_depth, MAX_DEPTH) if self.limits else MAX_DEPTH
            return await compute(size, lambda: [read_html(text, depth) for text in texts])
        read = read_markdown if job.format == "markdown" else read_text
        return await compute(size, lambda: list(map(read, texts)))

    async def _read(self, texts: Sequence[str], job: Job) -> list[_Source]:
        if job.source is not None:
            self._check_pair(Direction(job.source, job.target), job)
            return [_Source(marked, job.source) for marked in await self._parse(texts, job)]
        languages = self._sources_for(job)
        parsed = await self._parse(texts, job)
        return [
            _Source(marked, *found.ranking[0], found.warnings())
            for marked, found in zip(parsed, await _detect(parsed, languages), strict=True)
        ]

    def _sources_for(self, job: Job) -> list[str]:
        """The languages that a text may be detected in: those that lead to the target, and last the target."""
        if job.models:
            pairs = set.intersection(*(set(model.manifest.languages) for model in job.models))
            sources = sorted(source for source, target in pairs if target == job.target)
        else:
            sources = [source for source, targets in self.catalog.targets().items() if job.target in targets]
        if not sources:
            who = "the models named do not translate" if job.models else "no model translates"
            raise UnsupportedLanguagePair(
                f"{who} into '{job.target}'; the languages are: {', '.join(self.catalog.languages)}"
            )
        return [*sources, job.target]

    def _check_pair(self, direction: Direction, job: Job) -> None:
        if direction.source != direction.target or direction.source not in self.catalog.languages:
            self.catalog.legs_for(direction, job.models)
            check_direction(job.rescore_with, direction)

    async def _translate(self, sources: Sequence[_Source], job: Job) -> list[Translation]:
        places: dict[str, list[int]] = {}
        for place, source in enumerate(sources):
            places.setdefault(source.language, []).append(place)
        translations: dict[int, Translation] = {}
        for language, group in places.items():
            direction = Direction(language, job.target)
            passages = [sources[place].marked for place in group]
            chain = Chain(self.engine, self.catalog.legs_for(direction, job.models)) if language != job.target else None
            for place, (alternatives, warnings) in zip(group, await self._outcomes(chain, passages, job), strict=True):
                source = sources[place]
                name, via = (chain.name, chain.via) if chain else ("", None)
                translations[place] = Translation(
                    alternatives, [*source.warnings, *warnings], language, name, via, source.confidence
                )
        return [translations[place] for place in range(len(sources))]

    async def _outcomes(self, chain: Chain | None, passages: Sequence[Marked], job: Job) -> list[Outcome]:
        if chain is None:
            return [Outcome([Alternative(passage.render(), score=0.0)], []) for passage in passages]
        outcomes = await translate_passages(chain, passages, job)
        if job.rescore_with:
            judges = Chain(self.engine, self.catalog.legs_for(chain.direction, job.rescore_with))
            return await rerank([passage.render() for passage in passages], outcomes, chain, judges, job)
        return outcomes


async def _detect(texts: Sequence[Marked], languages: Sequence[str]) -> list[Detection]:
    def detect_all() -> list[Detection]:
        return [detection.detect(marked.text, languages) for marked in texts]

    if not detection.is_ready():
        return await asyncio.to_thread(detect_all)
    return await compute(sum(len(marked.text) + 500 for marked in texts), detect_all)
