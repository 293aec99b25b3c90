"""The trainer's options."""

import math

from pydantic import BaseModel, Field

from models.forest.schema import MAX_WINDOW, Method, Windows


class ForestOptions(BaseModel, frozen=True, extra="forbid"):
    method: Method = Field("windows", description="Windows, imitation learning a frame at a time, or both.")
    input_window: int = Field(11, ge=1, le=MAX_WINDOW, description="Frames of input that a tree sees.")
    output_window: int = Field(
        5, ge=1, le=MAX_WINDOW, description="Frames that it predicts; 1 in plain dagger and searn."
    )
    frame_rate: float | None = Field(
        None, gt=0, le=1e6, description="Frames a second; lets the model take timed labels."
    )
    trees: int = Field(50, ge=1, le=10_000, description="With 1, a single tree that sees every window and feature.")
    min_leaf: int = Field(5, ge=1, le=10**9, description="Fewest training windows in a leaf.")
    max_depth: int = Field(100, ge=1, le=200, description="Most questions between a root and a leaf.")
    feature_share: float | None = Field(
        None, gt=0, le=1, description="Share of the features that each split chooses from.  [default: 2√n of n]"
    )
    standardize: bool = Field(False, description="Give outputs of different units the same say in the splits.")
    missing_rounds: int = Field(2, ge=0, le=100, description="Times that missing outputs are inferred and refitted.")
    inferred_weight: float = Field(0.1, gt=0, le=1, description="Weight of an inferred value; a known one has 1.")
    max_shift: int = Field(0, ge=0, le=MAX_WINDOW, description="Realign outputs that are off by up to so many frames.")
    shift_rounds: int = Field(5, ge=1, le=100, description="Most times that shifts are chosen and trees refitted.")
    history: int = Field(5, ge=1, le=MAX_WINDOW, description="Past predictions that DAgger and SEARN take as inputs.")
    imitation_rounds: int = Field(5, ge=1, le=100, description="Rounds of DAgger or SEARN.")
    searn_step: float = Field(0.5, gt=0, le=1, description="Share of SEARN's policy that each round replaces.")
    seed: int = Field(0, ge=0, description="The same seed and data give the same model.")

    def features_per_split(self, features: int) -> int:
        if self.trees == 1:
            return features
        return max(1, round(self.feature_share * features if self.feature_share else 2 * math.sqrt(features)))

    @property
    def windows(self) -> Windows:
        return Windows(
            input=self.input_window,
            output=self.output_window if self.method.endswith("windows") else 1,
            history=0 if self.method == "windows" else self.history,
        )
