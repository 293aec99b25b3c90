import asyncio
import math

import pytest

from models.translator import Alignment, Hypothesis, PhraseStep
from service.storage.cache import SENTENCES, Cache
from service.storage.redis_link import RedisLink, RedisStore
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


class Store(dict):
    async def get(self, keys):
        return [dict.get(self, key) for key in keys]

    async def put(self, entries):
        self.update(entries)


async def recall(store, sentences, operation="model", arithmetic="cpu int8", doubts=False):
    """The values, and the sentences that had to be computed."""

    async def compute(missing):
        computed.extend(missing)
        if doubts:
            cache.doubt()
        return [[WHOLE, Hypothesis(str(len(sentence)))] for sentence in missing]

    computed, cache = [], Cache(store, arithmetic)
    values = await cache.through(SENTENCES, operation, sentences, compute)
    await cache.close()
    return values, computed


async def test_every_field_comes_back_exactly_and_in_order():
    store, sentences = Store(), [str(number % 2999) for number in range(3000)]
    await recall(store, sentences[1:2999])
    assert await recall(store, sentences) == ([[WHOLE, Hypothesis(str(len(each)))] for each in sentences], ["0"])


async def test_a_changed_value_in_redis_or_another_keys_is_not_found(redis_server):
    redis_server.start()
    link, redis = RedisLink(redis_server.url), redis_server.client
    store = RedisStore(link, 60, largest_value=10**8)  # which makes it patient
    assert await store.put({"a": b"lm", "b": b"b", "c": b"c", "d": b"d", "e": b""})
    changed = redis.get("passeur:a").replace(b"lm", b"ml")
    redis.mset({"passeur:a": changed, "passeur:b": redis.get("passeur:d"), "passeur:c": b""})
    assert await store.get(list("abcdef")) == [None, None, None, b"d", b"", None]
    await link.close()


async def test_keys_cover_the_operation_and_the_precision_and_hold_no_text():
    store = Store()
    await recall(store, ["secret", "secret ", "\ud800"])
    await recall(store, ["secret"], arithmetic="cpu float32")
    await recall(store, ["secret"], operation="other")
    assert len(store) == 5 and not any("secret" in key for key in store)


async def test_what_was_computed_in_doubt_is_not_kept():
    await recall(store := Store(), ["a"], doubts=True)
    assert not store


async def test_the_store_in_process_is_bounded_and_expires():
    store = MemoryStore(3000, 0.2)
    assert await store.put({str(number): bytes(1000) for number in range(5)})
    assert not await store.put({"huge": bytes(5000)})
    assert [value is not None for value in await store.get(list("01234"))] == [False, False, False, True, True]
    await asyncio.sleep(0.25)
    assert await store.get(["4"]) == [None]
