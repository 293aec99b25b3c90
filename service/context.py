"""What a route works with."""

from dataclasses import dataclass

from starlette.requests import HTTPConnection

from models.catalog import Catalog
from service.cached_pipeline import CachedPipeline
from service.engine import Engine
from service.http.access import Access
from service.settings import Settings
from service.storage.cache import Cache
from service.storage.files import FileStore
from service.text.pipeline import Pipeline


@dataclass
class Context:
    settings: Settings
    catalog: Catalog  # replaced when the models on disk change: read it once in a request
    engine: Engine
    access: Access
    files: FileStore
    cache: Cache | None = None
    draining: bool = False

    def pipeline(self) -> Pipeline:
        parts = self.engine, self.catalog, self.settings.limits
        return CachedPipeline(*parts, self.cache) if self.cache else Pipeline(*parts)


def context_of(connection: HTTPConnection) -> Context:
    """For a `Request` or a `WebSocket`. A plain call, since `Depends` costs as much as the rest of a short request."""
    context: Context = connection.app.state.context
    return context
