"""The server's configuration. Each field is an option of `passeur serve` and a `PASSEUR_*` variable."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from models.errors import LimitExceeded
from models.runtime import Precision

MEGABYTE = 2**20


class Section(BaseModel, frozen=True, extra="forbid", use_attribute_docstrings=True):
    """A field's docstring is its help text."""


class Limits(Section, frozen=True):
    max_body_bytes: PositiveInt = 64 * MEGABYTE
    """Size of a request's body, or of a WebSocket message."""
    max_items: PositiveInt = 100_000
    """Texts, segments or sequences in a request."""
    max_characters: PositiveInt = 5_000_000
    """Characters to translate in a request."""
    max_beam_size: PositiveInt = 100
    """Width of the beam."""
    max_n_best: PositiveInt = 1000
    """Translations returned for one text."""
    max_n_best_characters: PositiveInt = 30_000_000
    """Characters in a request's n-best lists, to be made or to be rescored."""
    max_candidates: PositiveInt = 200_000
    """Candidates to rescore in a request."""
    max_ensemble_size: PositiveInt = 8
    """Models named in a request."""
    max_glossary_terms: PositiveInt = 10_000
    """Terms in a request's glossary."""
    max_html_depth: PositiveInt = 200
    """Nesting of HTML elements."""
    max_frames: PositiveInt = 1_000_000
    """Frames to predict in a request."""
    max_predicted_values: PositiveInt = 50_000_000
    """Frames to predict in a request, times the model's output columns."""

    def check(self, limit: str, count: int, what: str) -> None:
        """`check("max_items", len(texts), "texts")` refuses too many texts, and names the limit."""
        if count > (most := getattr(self, limit)):
            raise LimitExceeded(f"{what}: {count:,} is over the limit of {most:,} ({limit})")


class PoolSettings(Section, frozen=True):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where models run."""
    precision: Precision | None = None
    """Arithmetic of neural models.  [default: int8 on a CPU, float16 on a GPU]"""
    workers: PositiveInt | None = None
    """Worker processes.  [default: one for each GPU, or for each core that memory allows]"""
    batch_tokens: PositiveInt | None = None
    """Work in one batch of a document. A request of up to a third of it is short.  [default: by device]"""
    model_memory_mb: PositiveInt | None = None
    """Memory for each worker's models; past it, the least recently used are unloaded.  [default: by machine]"""
    stall_seconds: PositiveFloat = 5.0
    """Replace a busy worker that has used no processor time for this long."""
    batch_timeout_seconds: PositiveFloat = 300.0
    """Replace a worker that has spent this long on one batch."""


class StorageSettings(Section, frozen=True):
    redis_url: str | None = Field(None, repr=False)
    """Keep the cache, rate limits and translated files in Redis, where replicas share them."""
    cache: bool = True
    """Remember each sentence's translation."""
    cache_mb: PositiveInt = 32
    """Size of the cache when it is in process."""
    cache_seconds: PositiveInt = 7 * 24 * 3600
    """How long a translation is remembered."""
    files_mb: PositiveInt = 256
    """Room for translated files when they are kept in process."""
    file_seconds: PositiveInt = 1800
    """How long a translated file can be downloaded."""


class AccessSettings(Section, frozen=True):
    api_keys: list[Annotated[str, Field(min_length=1)]] = Field([], repr=False)
    """Require one of these keys. Prefer the variable: other users can read a command line."""
    allow_anonymous: bool = False
    """Listen beyond loopback without API keys."""
    requests_per_minute: PositiveInt | None = None
    """Rate limit for each key or, without keys, for each address."""
    cors_origins: list[str] = []
    """Let web pages at these origins (or *) call the API."""
    allowed_hosts: list[str] = []
    """Without API keys, answer to these public names too. With --allow-anonymous and none given, to any."""
    trusted_proxies: list[str] = ["127.0.0.1", "::1"]
    """Believe the X-Forwarded-* headers of these addresses or networks."""


class QueueSettings(Section, frozen=True):
    queue_requests: PositiveInt = 1024
    """Requests in progress at once."""
    queue_bytes: PositiveInt = 16 * MEGABYTE
    """Total size of the large requests in progress; one that is larger still runs alone."""
    queue_seconds: NonNegativeFloat = 2.0
    """How long a request waits for room before it is refused with 429."""


class Settings(Section, frozen=True):
    host: str = Field("127.0.0.1", min_length=1)
    """Address to listen on."""
    port: NonNegativeInt = Field(8000, le=65535)
    """Port to listen on; 0 takes a free one."""
    models: list[Path] = []
    """Folder of models to serve beside the bundled ones. It is watched for changes."""
    prefer: list[str] = []
    """Model to choose first when several translate a pair: NAME, or PAIR=NAME."""
    preload: list[str] = ["en-fr"]
    """Models to load before reporting ready. The others load on first use."""
    glossaries: Path | None = None
    """Folder of glossaries that requests can name."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """At info, each request is logged."""
    unready_seconds: NonNegativeInt = 1
    """After SIGTERM, how long to keep listening while /ready answers 503."""
    drain_seconds: PositiveInt = 120
    """After that, how long requests in progress have to finish."""
    pool: PoolSettings = PoolSettings()
    storage: StorageSettings = StorageSettings()
    access: AccessSettings = AccessSettings()
    queue: QueueSettings = QueueSettings()
    limits: Limits = Limits()
