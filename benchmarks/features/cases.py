"""A feature, as the ways of asking for it and the bare job that all of them come down to."""

import json
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import httpx


class Post(NamedTuple):
    path: str
    body: bytes
    media_type: str = "application/json"

    @classmethod
    def json(cls, path: str, **fields: object) -> "Post":
        return cls(path, json.dumps(fields).encode())

    @classmethod
    def upload(cls, path: str, name: str, content: str, **fields: str) -> "Post":
        request = httpx.Request("POST", path, data=fields, files={"file": (name, content.encode())})
        return cls(path, request.read(), request.headers["Content-Type"])


class Conversation(NamedTuple):
    """Over a WebSocket, which greets and then answers each message."""

    path: str
    messages: list[str]


class Command(NamedTuple):
    """`passeur ARGUMENTS`, in a folder that holds `files`."""

    arguments: list[str]
    files: dict[str, str]


class Start(NamedTuple):
    """`passeur serve`, until it has answered this."""

    first: Post


Way = Post | Conversation | Command | Start


class Case(NamedTuple):
    bare: partial
    ways: list[Way]


class Feature(NamedTuple):
    name: str
    sizes: tuple[int, ...]  # small, usual and large
    unit: str
    case: Callable[[int], Case]
    cache: str | None = None  # "memory" or "redis"; a request is then timed only once it has been answered before


def label(way: Way) -> str:
    match way:
        case Command(arguments):
            return " ".join(["passeur", *arguments[: 2 if arguments[0] == "train" else 1]])
        case Start():
            return "passeur serve"
    return way.path.partition("?")[0]
