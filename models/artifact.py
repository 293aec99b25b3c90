"""The artifact: a folder that holds one model as a JSON manifest beside plain data files (docs/artifacts.md)."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, JsonValue, ValidationError

from models.errors import BadArtifact, InvalidInput
from models.translator import Direction

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
CARD = "README.md"

Kind = Literal["lstm", "attention", "phrase", "forest", "imported"]
Settings = TypeVar("Settings", bound=BaseModel)


class Manifest(BaseModel, frozen=True, extra="forbid"):
    format_version: int = FORMAT_VERSION
    kind: Kind
    languages: list[Direction] = []
    description: str = ""
    licence: str | None = None
    settings: dict[str, JsonValue]  # each kind has its own schema
    training_data: list[str] = []
    scores: dict[str, float] = {}
    checksums: dict[str, str] = {}  # SHA-256 by relative path; `write_artifact` fills it in


@dataclass(frozen=True)
class Artifact:
    path: Path
    manifest: Manifest
    digest: str  # of the manifest, and so, through its checksums, of the whole model

    @classmethod
    def open(cls, path: Path) -> "Artifact":
        """Read the manifest alone, which is quick; `verify` reads the rest."""
        path = Path(os.path.abspath(path))  # noqa: PTH100 - a link keeps its own name
        try:
            content = (path / MANIFEST).read_bytes()
            version = json.loads(content)["format_version"]
            if version > FORMAT_VERSION:
                raise BadArtifact(
                    f"model '{path.name}' has format version {version}, and this Passeur reads up to "
                    f"{FORMAT_VERSION}: upgrade Passeur"
                )
            manifest = Manifest.model_validate_json(content)
        except OSError as error:
            raise BadArtifact(f"model '{path.name}': cannot read {MANIFEST}: {error.strerror}") from error
        except (ValueError, KeyError, TypeError) as error:
            raise BadArtifact(f"model '{path.name}' has a damaged {MANIFEST}: {error}") from error
        return cls(path, manifest, hashlib.sha256(content).hexdigest())

    @property
    def name(self) -> str:
        return self.path.name

    def settings(self, schema: type[Settings]) -> Settings:
        try:
            return schema.model_validate(self.manifest.settings)
        except ValidationError as error:
            raise BadArtifact(f"model '{self.name}' has invalid settings: {error}") from error

    def verify(self) -> None:
        for name, checksum in self.manifest.checksums.items():
            if not (self.path / name).is_file():
                raise BadArtifact(f"model '{self.name}' is incomplete: {name} is missing")
            if _checksum(self.path / name) != checksum:
                raise BadArtifact(f"model '{self.name}' is damaged: {name} does not match its checksum")


def check_destination(out: Path) -> None:
    """Refuse to write over anything but an artifact's own files. Call it before long work, too."""
    if out.is_mount() or not os.access(next(folder for folder in out.resolve().parents if folder.exists()), os.W_OK):
        raise InvalidInput(f"cannot move a model to {out}: choose a new folder inside one that you can write to")
    if not out.exists():
        return
    if not out.is_dir():
        raise InvalidInput(f"{out} is a file; a model needs a folder")
    own = {MANIFEST, CARD, *Artifact.open(out).manifest.checksums} if (out / MANIFEST).exists() else set()
    if strangers := sorted(set(_files(out)) - own):
        raise InvalidInput(f"{out} holds files that are not a model's, such as {strangers[0]}: choose another folder")


@contextmanager
def write_artifact(out: Path, manifest: Manifest) -> Iterator[Path]:
    """Yield a folder to fill. It becomes `out`, replacing any model there, only if the block ends well."""
    check_destination(out)
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{out.name}.", dir=out.parent))  # hidden, so that no server loads it
    try:
        folder = scratch / "new"
        folder.mkdir()
        yield folder
        checksums = {name: _checksum(folder / name) for name in _files(folder) if name != CARD}  # a card may be edited
        sealed = manifest.model_copy(update={"checksums": checksums})
        (folder / MANIFEST).write_text(sealed.model_dump_json(indent=2) + "\n", encoding="utf-8")
        for name in checksums:
            shutil.copymode(folder / MANIFEST, folder / name)  # safetensors writes for its owner alone
    except BaseException:
        shutil.rmtree(scratch)
        raise
    _move_into_place(folder, out, scratch / "old")
    shutil.rmtree(scratch)


def _move_into_place(folder: Path, out: Path, old: Path) -> None:
    try:
        check_destination(out)  # again, as files may have come meanwhile
        if out.exists():
            out.rename(old)
        folder.rename(out)
    except (InvalidInput, OSError) as error:
        raise InvalidInput(f"{error}. The new model is kept in {folder}") from error
    finally:
        if old.exists() and not out.exists():
            old.rename(out)


def _files(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
