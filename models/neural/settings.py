"""The `settings` of a neural artifact's manifest."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, model_validator


class ResidualShape(BaseModel, frozen=True, extra="forbid"):
    form: Literal["residual"] = "residual"
    vocabulary: PositiveInt = 16000
    width: PositiveInt = 512
    inner: PositiveInt = 1024
    heads: PositiveInt = 8
    encoder_layers: PositiveInt = 4
    decoder_layers: PositiveInt = 2

    @model_validator(mode="after")
    def _check_width(self) -> Self:
        if self.width % self.heads or self.width % 2:
            raise ValueError(f"width must be even and a multiple of heads ({self.heads}), not {self.width}")
        return self


class PaperShape(BaseModel, frozen=True, extra="forbid"):
    """What the papers' networks have in common: the source, the target and the output each have their own table."""

    vocabulary: PositiveInt
    source_vocabulary: PositiveInt | None = None  # None when the source is written in the target's pieces
    embedding: PositiveInt
    embedding_scale: PositiveFloat = 1.0
    width: PositiveInt  # cells in a recurrent layer


class SutskeverShape(PaperShape, frozen=True):
    form: Literal["sutskever"] = "sutskever"
    layers: PositiveInt
    cell: Literal["lstm", "gru"] = "lstm"
    reverse_source: bool = True


class BahdanauShape(PaperShape, frozen=True):
    form: Literal["bahdanau"] = "bahdanau"
    attention: PositiveInt  # hidden units of the alignment model
    maxout: PositiveInt


Shape = Annotated[ResidualShape | SutskeverShape | BahdanauShape, Field(discriminator="form")]


class NeuralSettings(BaseModel, frozen=True, extra="forbid"):
    network: Shape
    beam_size: PositiveInt = 1
