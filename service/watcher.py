"""Picks up models that are added, replaced or removed while the server runs."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from models.catalog import BUNDLED, Catalog
from models.errors import BadArtifact, PasseurError

Stamp = frozenset[tuple[str, int, int, int]]  # each file's path, inode, size and time of change

_POLL_SECONDS = 1.0

logger = logging.getLogger("passeur.models")


async def watch_models(folders: Sequence[Path], prefer: Sequence[str]) -> AsyncIterator[Catalog]:
    """A verified catalog, and a new one each time the folders have changed and then stayed still for one poll."""
    verified: set[Stamp] = set()
    adopted = None
    previous = await asyncio.to_thread(_stamps, folders)
    while True:
        stamps = await asyncio.to_thread(_stamps, folders)
        if stamps == previous != adopted:
            try:
                catalog = await asyncio.to_thread(Catalog, folders, prefer)
                await asyncio.to_thread(_refuse_damaged, catalog, stamps, verified)
            except (PasseurError, OSError) as error:
                logger.warning("keeping the models as they were", extra={"fields": {"cause": str(error)}})
                adopted = stamps
            else:
                if await asyncio.to_thread(_stamps, folders) == stamps:  # or it was read in the midst of a change
                    adopted = stamps
                    _report(catalog)
                    yield catalog
        previous = stamps
        await asyncio.sleep(_POLL_SECONDS)


def _stamps(folders: Sequence[Path]) -> dict[str, Stamp]:
    return {os.path.abspath(model): _stamp(model) for folder in folders for model in folder.glob("[!.]*")}  # noqa: PTH100


def _stamp(model: Path) -> Stamp:
    try:
        files = {str(path): path.stat() for path in model.rglob("*")}
    except OSError:  # it is being moved
        return frozenset()
    return frozenset((path, file.st_ino, file.st_size, file.st_ctime_ns) for path, file in files.items())


def _refuse_damaged(catalog: Catalog, stamps: dict[str, Stamp], verified: set[Stamp]) -> None:
    """So that none of them is chosen for a pair. A model is read again only when its files have changed."""
    verified.intersection_update(stamps.values())
    for name, artifact in list(catalog.artifacts.items()):
        stamp = stamps.get(str(artifact.path), frozenset())
        if artifact.path.parent != BUNDLED and stamp not in verified:
            try:
                artifact.verify()
                verified.add(stamp)
            except (BadArtifact, OSError) as error:
                del catalog.artifacts[name]
                unreadable = BadArtifact(f"model '{name}' has a file that cannot be read")
                catalog.refused[name] = error if isinstance(error, BadArtifact) else unreadable


def _report(catalog: Catalog) -> None:
    logger.info("serving models", extra={"fields": {"models": list(catalog.artifacts)}})
    for name, error in catalog.refused.items():
        logger.warning("refusing a model", extra={"fields": {"model": name, "cause": str(error)}})
