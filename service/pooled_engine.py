"""The engine: cache, then scheduler, then worker processes."""

import itertools
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, TypeVar

from models.artifact import Artifact
from models.errors import BadArtifact
from models.neural import devices
from models.runtime import Runtime
from models.translator import Candidates, Direction, Hypothesis, Score, SearchOptions
from service import metrics
from service.batching import in_order
from service.engine import Result
from service.settings import MEGABYTE, PoolSettings
from service.storage.cache import SENTENCES, Cache
from service.storage.store import Store
from service.workers import operations
from service.workers.messages import Loader, Operation, Setup, refer_to
from service.workers.pool import Pool
from service.workers.sizing import model_memory_bytes, usable_workers

Item = TypeVar("Item")

_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 2048, 65536
_CHARACTERS_PER_TOKEN = 4
_SLICE_ITEMS = 2048  # a book is queued a few slices at a time, so that no step of it holds up the event loop


class PooledEngine:
    def __init__(self, pool: Pool, cache: Cache | None) -> None:
        self.pool = pool
        self.cache = cache

    @property
    def ready(self) -> bool:
        return self.pool.ready

    async def translate(
        self, models: Sequence[Artifact], sentences: Sequence[str], options: SearchOptions
    ) -> list[list[Hypothesis]]:
        # A beam's rows share the encoder, so each costs about half of a sentence.
        weight = len(models) * (1 + max(options.beam_size or 1, options.n_best)) / 2

        async def run(operation: Operation, some: Sequence[str]) -> list[list[Hypothesis]]:
            return await self.pool.run(operation, some, [max(1, round(_tokens(each) * weight)) for each in some])

        async def run_unless_cached(operation: Operation, some: Sequence[str]) -> list[list[Hypothesis]]:
            async def compute(missing: list[str]) -> list[list[Hypothesis]]:
                metrics.CACHE_MISSES.inc(len(missing))
                return await run(operation, missing)

            if self.cache is None:
                return await run(operation, some)
            return await self.cache.through(SENTENCES, operation.key, some, compute)

        return await self._perform(models, operations.translate, options, sentences, run_unless_cached)

    async def score(
        self, models: Sequence[Artifact], segments: Sequence[Candidates], direction: Direction
    ) -> list[list[Score]]:
        async def run(operation: Operation, some: Sequence[Candidates]) -> list[list[Score]]:
            costs = [(_tokens(source) + sum(map(_tokens, texts))) * len(models) for source, texts in some]
            return await self.pool.run(operation, some, costs)

        return await self._perform(models, operations.score, direction, segments, run)

    async def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        return await self._call([], function, arguments)

    async def call_with_model(self, model: Artifact, function: Callable[..., Result], *arguments: object) -> Result:
        return await self._call([model], function, arguments)

    async def _call(
        self, models: Sequence[Artifact], function: Callable[..., Result], arguments: tuple[object, ...]
    ) -> Result:
        async def run(operation: Operation, calls: Sequence[object]) -> list[Result]:
            return await self.pool.run(operation, calls, [self.pool.scheduler.short_cost])  # a batch to itself

        return (await self._perform(models, operations.call, function, [arguments], run))[0]

    async def _perform(
        self,
        models: Sequence[Artifact],
        function: Callable[[Any, list[Any], Any], list[Any]],
        argument: object,
        items: Sequence[Item],
        run: Callable[[Operation, Sequence[Item]], Coroutine[object, object, list[Result]]],
    ) -> list[Result]:
        key = " ".join([*(model.digest for model in models), function.__name__, repr(argument)])
        operation = Operation(key, refer_to(models), function, argument)
        try:
            if len(items) <= _SLICE_ITEMS:
                return await run(operation, items) if items else []
            slices = (items[start : start + _SLICE_ITEMS] for start in range(0, len(items), _SLICE_ITEMS))
            return [each async for _, results in in_order(slices, partial(run, operation)) for each in results]
        except BadArtifact:
            # The folder may have been replaced since the request chose it, and before this worker loaded it.
            current = [Artifact.open(model.path) for model in models]
            if current == list(models):
                raise
            if self.cache:
                self.cache.doubt()
            return await self._perform(current, function, argument, items, run)


def _tokens(text: str) -> int:
    """An estimate: only workers have the vocabularies."""
    return len(text) // _CHARACTERS_PER_TOKEN + 2


@asynccontextmanager
async def open_engine(
    settings: PoolSettings,
    *,
    preload: Sequence[Artifact] = (),
    cache_store: Store | None = None,
    load: Loader = operations.load_model,
    on_demand: bool = False,
) -> AsyncIterator[PooledEngine]:
    """The workers start at once, and work that comes before they are warm waits for them.

    With `on_demand`, as for a command, those after the first start only when work piles up.
    """
    places = devices.resolve(settings.device)
    on_cpu = places == ["cpu"]
    count = settings.workers or (usable_workers() if on_cpu else len(places))
    precision = settings.precision or Runtime.fastest_on(places[0]).precision
    memory = settings.model_memory_mb * MEGABYTE if settings.model_memory_mb else model_memory_bytes(count)
    setups = [
        Setup(Runtime(place, precision), load, memory, preload)
        for place in itertools.islice(itertools.cycle(places), count)
    ]
    batch_tokens = settings.batch_tokens or (_CPU_BATCH_TOKENS if on_cpu else _GPU_BATCH_TOKENS)
    pool = Pool(setups, batch_tokens, settings, on_demand)
    cache = Cache(cache_store, f"{'cpu' if on_cpu else 'cuda'} {precision}") if cache_store else None
    try:
        yield PooledEngine(pool, cache)
    finally:
        await pool.close()
        if cache:
            await cache.close()
