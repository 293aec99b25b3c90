"""A pretrained model's files. This is the only part of Passeur that downloads anything."""

import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import JsonValue

from models.errors import InvalidInput, PasseurError

_DESCRIPTION_FILES = ["*.json", "*.spm", "spiece.model", "README.md"]
_WEIGHT_FILES = ["model*.safetensors", "pytorch_model*.bin"]  # by preference: a repository often holds both


class DownloadFailed(PasseurError):
    """The Hub cannot be reached, or does not give this model."""


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    commit: str | None = None  # for a model of the Hub

    @classmethod
    def open(cls, name_or_folder: str, revision: str | None = None) -> "Checkpoint":
        """Fetch the small files alone, so that a model is refused before its weights are downloaded."""
        path = Path(name_or_folder)
        if path.is_dir():
            return cls(path.resolve().name, path)
        if path.exists() or path.is_absolute() or name_or_folder.startswith("."):
            raise InvalidInput(f"{name_or_folder} is not a folder; name the folder that holds the model's config.json")
        folder = _download(name_or_folder, revision, _DESCRIPTION_FILES)
        return cls(name_or_folder, folder, commit=folder.name)

    def fetch_weights(self) -> None:
        for pattern in _WEIGHT_FILES:
            if self.commit:
                _download(self.name, self.commit, [pattern])
            if any(self.folder.glob(pattern)):
                return
        raise InvalidInput(f"{self.name} has no PyTorch weights: neither model.safetensors nor pytorch_model.bin")

    def file(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            raise InvalidInput(f"{self.name} is not a whole Hugging Face model: it has no {name}")
        return self.folder / name

    def read_json(self, name: str) -> dict[str, JsonValue]:
        try:
            return dict(json.loads(self.file(name).read_bytes()))
        except (ValueError, TypeError) as error:
            raise InvalidInput(f"{self.name} has a damaged {name}: {error}") from error

    @property
    def card(self) -> str:
        path = self.folder / "README.md"
        return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""


def _download(name: str, revision: str | None, patterns: list[str]) -> Path:
    from huggingface_hub import errors, snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns, ignore_patterns="*/*"))
    except errors.GatedRepoError as error:
        raise DownloadFailed(f"{name} is gated: accept its terms on its page, and set HF_TOKEN") from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise DownloadFailed(
            f"'{name}' is neither a folder nor a model on the Hugging Face Hub, where names look like "
            "Helsinki-NLP/opus-mt-en-de; a private model needs HF_TOKEN"
        ) from error
    except Exception as error:  # the Hub's HTTP clients share no base class
        cause = " ".join(str(error.__cause__ or error).split())
        raise DownloadFailed(
            f"cannot download {name}: {cause.rstrip('.')}. Try again, or name a folder that holds its files"
        ) from error
