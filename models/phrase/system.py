"""All that makes one phrase-based system, and its files in an artifact."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.artifact import Artifact
from models.errors import BadArtifact, Unsupported
from models.phrase.features import TABLE
from models.phrase.language_model import LanguageModel
from models.phrase.sequences import Sequences
from models.phrase.settings import PhraseSettings
from models.phrase.table import PhraseTable


@dataclass(frozen=True)
class PhraseSystem:
    settings: PhraseSettings
    source_words: list[str]
    target_words: list[str]  # those of the language model come first
    table: PhraseTable
    language_model: LanguageModel

    def __post_init__(self) -> None:
        for array in self._arrays().values():
            array.flags.writeable = False  # like mapped files, so that the decoder is compiled for one type alone

    @classmethod
    def open(cls, artifact: Artifact) -> "PhraseSystem":
        """Map the tables into memory: nothing is read until it is used, and every process shares one copy."""
        if artifact.manifest.kind != "phrase":
            raise Unsupported(f"model '{artifact.name}' is not phrase-based: its kind is {artifact.manifest.kind}")

        def array(name: str) -> NDArray[Any]:
            return np.asarray(np.load(artifact.path / f"{name}.npy", mmap_mode="r"))

        def table_field(name: str) -> Any:
            if name in ("sources", "targets"):
                return Sequences(array(f"table.{name}.words"), array(f"table.{name}.offsets"))
            return array(f"table.{name}")

        def words(side: str) -> list[str]:
            return (artifact.path / f"{side}.words.txt").read_bytes().decode().split("\n")

        settings = artifact.settings(PhraseSettings)
        table = PhraseTable(*map(table_field, PhraseTable._fields))
        if len(settings.weights) != TABLE + table.scores.shape[1]:
            raise BadArtifact(f"model '{artifact.name}' needs one tm_ weight for each of its table's scores")
        language_model = LanguageModel(*(array(f"lm.{name}") for name in LanguageModel._fields))
        return cls(settings, words("source"), words("target"), table, language_model)

    def save(self, folder: Path) -> None:
        """Write all but the settings, which belong in the manifest."""
        for side, words in ("source", self.source_words), ("target", self.target_words):
            (folder / f"{side}.words.txt").write_bytes("\n".join(words).encode())
        for name, array in self._arrays().items():
            np.save(folder / f"{name}.npy", array)

    def _arrays(self) -> dict[str, NDArray[Any]]:
        return _flatten("table", self.table) | _flatten("lm", self.language_model)


def _flatten(name: str, value: Any) -> dict[str, NDArray[Any]]:
    if isinstance(value, np.ndarray):
        return {name: value}
    fields = (_flatten(f"{name}.{field}", part) for field, part in value._asdict().items())
    return {path: array for field in fields for path, array in field.items()}
