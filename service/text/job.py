"""What a caller asks of the pipeline, apart from the texts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from models.artifact import Artifact
from models.errors import InvalidInput, LimitExceeded
from service.settings import Limits
from service.text.glossary import Glossary

Format = Literal["text", "html"]  # that a request may name
Syntax = Format | Literal["markdown"]
DEFAULT_RESCORE_DEPTH = 100
MAX_ALIGNED_DEPTH = 10  # each hypothesis has its own matrix, of some 30 kB


@dataclass(frozen=True, slots=True)
class Job:
    source: str | None  # None is detected for each text
    target: str
    models: Sequence[Artifact] = ()  # an ensemble; if empty, the catalog chooses
    beam_size: int | None = None
    n_best: int | None = None  # with any number, translations are scored
    format: Syntax = "text"
    glossary: Glossary | None = None
    alignments: bool = False
    derivation: bool = False
    rescore_with: Sequence[Artifact] = ()  # models that rerank the `rescore_depth` best translations
    rescore_depth: int = DEFAULT_RESCORE_DEPTH
    weights: Mapping[str, float] | None = None  # of that reranking
    is_raw: bool = False  # each text goes to the model as it is, and its translation comes back unchecked

    def __post_init__(self) -> None:
        if self.format == "html" and self.is_detailed:
            raise InvalidInput("n-best lists, rescoring, alignments and derivations are for plain text, not for HTML")
        if self.alignments and self.depth > MAX_ALIGNED_DEPTH:
            raise LimitExceeded(f"with alignments, n_best and rescore_depth have a limit of {MAX_ALIGNED_DEPTH}")
        if self.weights is not None and not self.rescore_with:
            raise InvalidInput("weights are for reranking: also name the models to rescore with")

    @property
    def is_scored(self) -> bool:
        return self.n_best is not None or bool(self.rescore_with)

    @property
    def is_detailed(self) -> bool:
        """Whether it asks for more than a text."""
        return self.is_scored or self.alignments or self.derivation

    @property
    def depth(self) -> int:
        """How many translations of a text to search for."""
        return max(self.n_best or 1, self.rescore_depth if self.rescore_with else 1)

    def check(self, texts: Sequence[str], limits: Limits) -> None:
        characters = sum(map(len, texts))
        limits.check("max_items", len(texts), "texts")
        limits.check("max_characters", characters, "characters to translate")
        limits.check("max_ensemble_size", max(len(self.models), len(self.rescore_with)), "models")
        limits.check("max_beam_size", self.beam_size or 1, "beam_size")
        limits.check("max_n_best", self.depth, "n_best")
        if self.alignments:
            limits.check("max_characters", characters * self.depth, "characters to align, times n_best")
        width = max(self.depth, self.beam_size or 1)
        limits.check("max_n_best_characters", characters * width, "characters times n_best or beam_size")
