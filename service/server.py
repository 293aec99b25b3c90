"""`passeur serve`: opens the socket, the workers and the stores, and serves until a signal comes."""

import ipaddress
import socket
from contextlib import AsyncExitStack, suppress

import uvloop

from models.catalog import Catalog
from models.errors import BadArtifact, InvalidInput
from service.logs import configure_logging
from service.pooled_engine import open_engine
from service.settings import MEGABYTE, Settings
from service.storage.files import FileStore
from service.storage.store import MemoryStore, Store
from service.workers.messages import Loader
from service.workers.operations import load_model


def serve(settings: Settings, load: Loader = load_model) -> None:
    configure_logging(settings.log_level)
    catalog = Catalog(settings.models, settings.prefer)
    with suppress(BadArtifact):  # which is reported, and must not keep the other models from being served
        catalog.check_preferences()
    with _bind(settings) as listener:
        uvloop.run(_serve(settings, catalog, listener, load))


def _bind(settings: Settings) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)[0]
        access = settings.access
        if not (ipaddress.ip_address(address[0]).is_loopback or access.api_keys or access.allow_anonymous):
            raise InvalidInput(
                f"{settings.host} can be reached from other machines: set PASSEUR_API_KEYS, or pass --allow-anonymous"
            )
        return socket.create_server(address, family=family)
    except OSError as error:
        raise InvalidInput(f"cannot listen on {settings.host}, port {settings.port}: {error.strerror}") from error


async def _serve(settings: Settings, catalog: Catalog, listener: socket.socket, load: Loader) -> None:
    storage = settings.storage
    preload = [catalog.named(name) for name in settings.preload if name not in catalog.refused]
    async with AsyncExitStack() as resources:
        cache: Store = MemoryStore(storage.cache_mb * MEGABYTE, storage.cache_seconds)
        files: list[Store] = [MemoryStore(storage.files_mb * MEGABYTE, storage.file_seconds)]
        shared_count = None
        if storage.redis_url:
            from service.storage.redis_link import RedisLink, RedisStore

            link = RedisLink(storage.redis_url)
            resources.push_async_callback(link.close)
            cache, shared_count = RedisStore(link, storage.cache_seconds), link.count
            files.insert(0, RedisStore(link, storage.file_seconds, settings.limits.max_body_bytes))
        engine = await resources.enter_async_context(
            open_engine(settings.pool, preload=preload, cache_store=cache if storage.cache else None, load=load)
        )

        # The web framework takes a second to import, which the workers now spend loading their models.
        from service.context import Context
        from service.http.access import Access
        from service.http.listener import listen

        context = Context(
            settings, catalog, engine, Access(settings.access, shared_count), FileStore(files), engine.cache
        )
        await listen(context, listener)
