"""All that makes one phrase-based system, and its files in an artifact."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat, PositiveInt, model_validator

from models.artifact import Artifact
from models.errors import BadArtifact, Unsupported
from models.phrase.compiled import Doubles
from models.phrase.features import TABLE, feature_names
from models.phrase.language_model import LanguageModel
from models.phrase.sequences import Sequences
from models.phrase.table import PhraseTable

MAX_WINDOW = 60  # words; the part of a hypothesis's coverage that is still changing must fit one integer


class PhraseSettings(BaseModel, frozen=True, extra="forbid"):
    text: Literal["plain", "moses", "tokenised"] = "plain"  # through our tokeniser, through Moses', or as it comes
    weights: dict[str, FiniteFloat]
    distortion_limit: int = Field(6, ge=0, le=MAX_WINDOW)
    max_phrase_length: int = Field(6, ge=1, le=MAX_WINDOW)
    table_limit: PositiveInt = 20  # translations tried for each source phrase
    beam_size: PositiveInt = 40  # hypotheses kept in each stack

    @model_validator(mode="after")
    def _weigh_every_feature(self) -> Self:
        if set(self.weights) != set(self.feature_names):
            raise ValueError(f"the weights must be those of {', '.join(self.feature_names)}")
        return self

    @property
    def feature_names(self) -> list[str]:
        return feature_names(len(self.weights) - TABLE)

    @property
    def weight_vector(self) -> Doubles:
        return np.array([self.weights[name] for name in self.feature_names])

    def with_weights(self, vector: Doubles) -> Self:
        return self.model_copy(update={"weights": dict(zip(self.feature_names, vector.tolist(), strict=True))})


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
