"""The `settings` of a neural artifact's manifest."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, PositiveInt


class ResidualShape(BaseModel, frozen=True, extra="forbid"):
    form: Literal["residual"] = "residual"
    vocabulary: PositiveInt = 16000
    width: PositiveInt = 512
    inner: PositiveInt = 1024
    heads: PositiveInt = 8
    encoder_layers: PositiveInt = 4
    decoder_layers: PositiveInt = 2


Shape = Annotated[ResidualShape, Field(discriminator="form")]


class NeuralSettings(BaseModel, frozen=True, extra="forbid"):
    network: Shape
    beam_size: PositiveInt = 1
