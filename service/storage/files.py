"""Translated files, kept until they are downloaded."""

import hashlib
import secrets
from collections.abc import Sequence

from models.errors import LimitExceeded
from service.errors import NotFound
from service.storage.store import Store


class FileStore:
    """A file goes to the first of `stores` that takes it: Redis, or this process while Redis is away."""

    def __init__(self, stores: Sequence[Store]) -> None:
        self._stores = stores

    async def put(self, content: bytes) -> str:
        """Return a token that cannot be guessed, and is all that `get` asks for."""
        token = secrets.token_hex(16)
        for store in self._stores:
            if await store.put({_key(token): content}):
                return token
        raise LimitExceeded(f"the translated file has {len(content):,} bytes, more than the server keeps (files_mb)")

    async def get(self, token: str) -> bytes:
        for store in self._stores:
            [content] = await store.get([_key(token)])
            if content is not None:
                return content
        raise NotFound("there is no such file, or it has expired")


def _key(token: str) -> str:
    return "file:" + hashlib.sha256(token.encode(errors="replace")).hexdigest()
