import asyncio
import math

import pytest

from models.translator import Alignment, Hypothesis, PhraseStep
from service.storage.cache import TranslationCache
from service.storage.store import MemoryStore

pytestmark = pytest.mark.anyio

WHOLE = Hypothesis(
    "Zoë\0",
    -math.inf,
    {"lm": -0.1 - 0.2},
    Alignment([(0, 3)], [(0, 4)], [[1.0]]),
    [PhraseStep((0, 3), "Zoë", -1.5)],
    cut_short=True,
    lost=("ë",),
)


async def written(store, entries):
    cache = TranslationCache(store, "cpu int8")
    cache.put(entries)
    await cache.close()
    return cache


async def test_every_field_comes_back_exactly():
    cache = await written(MemoryStore(10_000, 60), {"key": [WHOLE, Hypothesis("")]})
    assert await cache.get(["other", "key"]) == [None, [WHOLE, Hypothesis("")]]


async def test_a_changed_value_or_another_keys_is_a_miss():
    store = MemoryStore(10_000, 60)
    cache = await written(store, {"key": [Hypothesis("chat")]})
    [value] = await store.get(["key"])
    await store.put({"key": value.replace(b"chat", b"chut"), "other": value, "empty": b""})
    assert await cache.get(["key", "other", "empty"]) == [None] * 3


def test_keys_cover_the_precision_and_hold_no_text():
    int8, float32 = (TranslationCache(MemoryStore(1, 1), arithmetic) for arithmetic in ("cpu int8", "cpu float32"))
    keys = int8.keys("model", ["secret", "secret ", "\ud800"]) + float32.keys("model", ["secret"])
    assert len(set(keys)) == 4 and not any("secret" in key for key in keys)


async def test_the_store_in_process_is_bounded_and_expires():
    store = MemoryStore(3000, 0.2)
    assert await store.put({str(number): bytes(1000) for number in range(5)})
    assert not await store.put({"huge": bytes(5000)})
    assert [value is not None for value in await store.get(list("01234"))] == [False, False, False, True, True]
    await asyncio.sleep(0.25)
    assert await store.get(["4"]) == [None]
