from contextlib import ExitStack

import pytest
from starlette.testclient import TestClient

from models.catalog import Catalog
from service.app import create_app
from service.context import Context
from service.http.access import Access
from service.settings import MEGABYTE, Settings
from service.storage.files import FileStore
from service.storage.store import MemoryStore
from tests.service.fakes import InlineEngine
from tests.service.support import RedisServer, Server


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def make_client():
    """The real app, in process: `make_client(engine, models=[folder], limits={"max_items": 2})`."""
    with ExitStack() as clients:

        def make(engine=None, **fields):
            settings = Settings(**fields)
            files = FileStore([MemoryStore(settings.storage.files_mb * MEGABYTE, settings.storage.file_seconds)])
            engine = engine or InlineEngine()
            catalog = Catalog(settings.models, settings.prefer)
            context = Context(settings, catalog, engine, Access(settings.access), files)
            return clients.enter_context(TestClient(create_app(context)))

        yield make


@pytest.fixture
def client(make_client):
    return make_client()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One real server with the bundled models, for every test that leaves it as it found it."""
    server = Server(tmp_path_factory.mktemp("server"))
    yield server
    server.stop()


@pytest.fixture
def start_server(tmp_path_factory):
    """A server of the test's own: `start_server("--workers=2", fake=True)`."""
    with ExitStack() as servers:

        def start(*options, **keywords):
            server = Server(tmp_path_factory.mktemp("server"), *options, **keywords)
            servers.callback(server.stop)
            return server

        yield start


@pytest.fixture
def redis_server(program):
    """Not yet started."""
    server = RedisServer(program("redis-server"))
    yield server
    server.stop()
