import asyncio

import pytest

from service.errors import Overloaded
from service.http.admission import Admission
from service.settings import QueueSettings

pytestmark = pytest.mark.anyio

BOOK = 1_000_000


async def body(size):
    yield bytes(size)


async def test_documents_fill_the_queue_without_locking_short_requests_out():
    admission = Admission(QueueSettings(queue_bytes=BOOK // 2, queue_requests=2, queue_seconds=0), BOOK)
    await admission.enter(body(BOOK))  # over the budget, but alone
    with pytest.raises(Overloaded, match=r"500,000 \(queue_bytes"):
        await admission.enter(body(BOOK // 10))
    await admission.enter(body(100))
    with pytest.raises(Overloaded, match="queue_requests"):
        await admission.enter(body(100))


async def test_those_who_wait_get_the_room_in_order_and_one_who_leaves_gives_it_back():
    admission = Admission(QueueSettings(queue_bytes=BOOK, queue_seconds=60), BOOK)
    await admission.enter(body(BOOK))
    first, second, third = (asyncio.create_task(admission.enter(body(BOOK))) for _ in range(3))
    await asyncio.sleep(0)
    admission.leave(BOOK)
    first.cancel()  # just as its turn has come
    await asyncio.wait_for(second, 5)
    assert not third.done()
    admission.leave(BOOK)
    await asyncio.wait_for(third, 5)


async def test_bodies_that_wait_take_bounded_memory():
    admission = Admission(QueueSettings(queue_bytes=BOOK, queue_seconds=60), BOOK)
    await admission.enter(body(BOOK))
    waiting = [asyncio.create_task(admission.enter(body(BOOK))) for _ in range(4)]
    await asyncio.sleep(0)
    with pytest.raises(Overloaded, match="arriving"):
        await admission.enter(body(BOOK))
    await admission.enter(body(100))
    for each in waiting:
        admission.leave(BOOK)
        await each
