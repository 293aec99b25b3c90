"""How a phrase-based system reads and searches: the `settings` of its manifest."""

from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, PositiveInt, model_validator

from models.arrays import Doubles
from models.phrase.features import TABLE, feature_names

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
