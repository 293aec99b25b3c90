"""Who may ask for work, and how often."""

import hashlib
import hmac
import re
import time
from collections import Counter
from collections.abc import Awaitable, Callable

from starlette.requests import HTTPConnection

from service.errors import CrossOrigin, MissingKey, RateLimited, UnknownHost, WrongKey
from service.settings import AccessSettings

SharedCounter = Callable[[str, int], Awaitable[int | None]]  # (key, seconds to keep it) -> count, if Redis answers

_WINDOW_SECONDS = 60
_PORT = re.compile(r":\d*$")
# Addresses, and names that no public DNS serves.
_PRIVATE_HOST = re.compile(r"[\d.]+|\[.*\]|[^.]*|.*\.(localhost|local|internal|home\.arpa)")


class Access:
    def __init__(self, settings: AccessSettings, shared_count: SharedCounter | None = None) -> None:
        self._digests = [_digest(key) for key in settings.api_keys]
        self._origins = {*settings.cors_origins}
        self._hosts = {_PORT.sub("", host).lower() for host in settings.allowed_hosts}
        self._answers_to_any_host = bool(self._digests or (settings.allow_anonymous and not self._hosts))
        self._per_minute = settings.requests_per_minute
        self._shared_count = shared_count
        self._window = 0
        self._counts: Counter[bytes] = Counter()  # this replica's own, which stand in while Redis is away

    @property
    def has_keys(self) -> bool:
        return bool(self._digests)

    def check_host(self, connection: HTTPConnection) -> None:
        """A site can point its own name at this machine (DNS rebinding), and its page is then of our origin."""
        if self._answers_to_any_host:
            return
        name, has_port = _PORT.subn("", connection.headers.get("host", "").lower())
        if name in self._hosts or _PRIVATE_HOST.fullmatch(name):
            return
        # A page can forge the header, but not leave out the port: only a proxy on port 80 or 443 sends both.
        if has_port or "x-forwarded-for" not in connection.headers or connection.scope["server"][1] == 80:
            raise UnknownHost(f"a server without keys does not answer to '{name}'; --allowed-hosts would allow it")

    def check_origin(self, connection: HTTPConnection) -> None:
        """Any page that a user opens can post a form or open a socket here. Without keys, only this stops it."""
        headers = connection.headers
        origin = headers.get("origin")
        if origin is None or self._digests or self._origins & {origin, "*"}:
            return
        # Browsers send Sec-Fetch-Site only to HTTPS and loopback, but it holds behind a proxy that rewrites Host.
        site = headers.get("sec-fetch-site")
        if site not in ("same-origin", "none") and (site or origin.partition("://")[2] != headers.get("host")):
            raise CrossOrigin(f"pages of {origin} may not call this server; --cors-origins would allow them")

    async def admit(self, key: str | None, connection: HTTPConnection) -> None:
        """Check `key`, or else the headers' key, and count the request. A server without keys ignores any key."""
        if self._digests:
            caller = self._identify(key or _key_in_headers(connection))
        elif self._per_minute:
            caller = _digest(connection.client.host if connection.client else "")
        else:
            return
        if self._per_minute:
            await self._count(caller, self._per_minute)

    def _identify(self, key: str | None) -> bytes:
        if not key:
            raise MissingKey("this server needs an API key, as 'Authorization: Bearer KEY' or LibreTranslate's api_key")
        digest = _digest(key)
        # Digests have one length and all are compared, so the time taken tells nothing about any key.
        if not sum(hmac.compare_digest(digest, known) for known in self._digests):
            raise WrongKey("Invalid API key")
        return digest

    async def _count(self, caller: bytes, most: int) -> None:
        window, elapsed = divmod(int(time.time()), _WINDOW_SECONDS)
        if window != self._window:
            self._window, self._counts = window, Counter()
        self._counts[caller] += 1
        count = self._counts[caller]
        if self._shared_count and count <= most:
            count = await self._shared_count(f"rate:{caller[:8].hex()}:{window}", 2 * _WINDOW_SECONDS) or count
        if count > most:
            raise RateLimited(f"Slowdown: {most} per 1 minute (requests_per_minute)", _WINDOW_SECONDS - elapsed)


def _key_in_headers(connection: HTTPConnection) -> str | None:
    scheme, _, credentials = connection.headers.get("authorization", "").partition(" ")
    return credentials.strip() if scheme.lower() == "bearer" else connection.headers.get("x-api-key")


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
