"""Translated files, kept with their names until a client comes for them."""

import re
from pathlib import PurePosixPath
from urllib.parse import quote

from fastapi import Response

from service.storage.files import FileStore

BYTES = "application/octet-stream"
_LONGEST_STEM = 100


def translated_name(uploaded: str, target: str) -> str:
    """`C:\\notes\\menu.txt` gives `menu_fr.txt`."""
    path = PurePosixPath(uploaded.replace("\\", "/"))
    printable = "".join(character if character.isprintable() else " " for character in path.stem[:_LONGEST_STEM])
    return f"{printable}_{target}{path.suffix}"


async def keep(files: FileStore, name: str, content: bytes) -> str:
    """Return the last part of the file's URL. The name is stored too, so that a link cannot choose another."""
    escaped = quote(name, safe="")
    token = await files.put(escaped.encode() + b"\n" + content)
    return f"{token}.{escaped}"


async def attachment(files: FileStore, link: str) -> Response:
    """Always bytes to save: a translated page must not run as one of this server's."""
    stored_name, _, content = (await files.get(link.partition(".")[0])).partition(b"\n")
    escaped = stored_name.decode()
    disposition = 'attachment; filename="{}"'.format(re.sub("(%..)+", "_", escaped))
    if "%" in escaped:
        disposition += f"; filename*=UTF-8''{escaped}"  # RFC 6266
    headers = {"Content-Disposition": disposition, "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
    return Response(content, headers=headers, media_type=BYTES)
