"""What a route works with."""

from dataclasses import dataclass

from starlette.requests import HTTPConnection

from models.catalog import Catalog
from service.engine import Engine
from service.http.access import Access
from service.settings import Settings
from service.storage.files import FileStore


@dataclass
class Context:
    settings: Settings
    catalog: Catalog  # replaced when the models on disk change: read it once in a request
    engine: Engine
    access: Access
    files: FileStore
    draining: bool = False


def context_of(connection: HTTPConnection) -> Context:
    """For a `Request` or a `WebSocket`. A plain call, since `Depends` costs as much as the rest of a short request."""
    context: Context = connection.app.state.context
    return context
