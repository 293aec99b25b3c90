import pytest

from models.errors import LimitExceeded
from service.errors import NotFound
from service.storage.files import FileStore
from service.storage.redis_link import RedisLink, RedisStore
from service.storage.store import MemoryStore

pytestmark = pytest.mark.anyio


async def test_a_file_is_found_by_its_token_alone():
    files = FileStore([MemoryStore(1000, 60)])
    assert await files.get(await files.put(b"")) == b""
    with pytest.raises(NotFound):
        await files.get("../\ud800")
    with pytest.raises(LimitExceeded, match="files_mb"):
        await files.put(bytes(1000))


async def test_replicas_share_files_through_redis_and_keep_their_own_without_it(redis_server):
    redis_server.start()
    link = RedisLink(redis_server.url)
    one, other = (FileStore([RedisStore(link, 60, 10**8), MemoryStore(1000, 60)]) for _ in range(2))
    token = await one.put(b"shared")
    assert await other.get(token) == b"shared"
    [key] = redis_server.client.keys()
    assert token.encode() not in key and 0 < redis_server.client.ttl(key) <= 60
    redis_server.stop()
    assert await one.get(await one.put(b"kept")) == b"kept"
    await link.close()
