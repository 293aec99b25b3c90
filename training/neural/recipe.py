"""How a network is trained: the optimiser, its schedule, the batches and the regularisers."""

import math
from typing import Annotated, Literal

from pydantic import BaseModel, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

Share = Annotated[float, Field(ge=0, lt=1)]


class Recipe(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    optimiser: Literal["muon", "adam", "sgd", "adadelta"] = "muon"
    rate: PositiveFloat
    schedule: Literal["linear", "halving", "constant"] = "linear"
    warmup_steps: NonNegativeInt = 30
    weight_decay: NonNegativeFloat = 0.03
    clip_norm: PositiveFloat = 1.0
    batch_size: PositiveInt  # for each process
    batch_unit: Literal["pieces", "sentences"] = "pieces"  # pieces of the source; also what the loss is a mean over
    epochs: PositiveFloat | None = None  # by default, chosen from the size of the corpus
    dropout: Share = 0.1
    label_smoothing: Share = 0.1
    initial_range: PositiveFloat | None = None  # draw every weight uniformly within this of zero
    augment: bool = True
    reverse_share: Share = 0.5  # of the pairs, when training both directions
    distilled_reverse_share: Share = 0.32  # fewer, as a model's output makes an unnatural source
    evaluations: PositiveInt = 10
    dev_pairs: PositiveInt = 3003  # a WMT test set; a larger dev set is thinned
    patience: NonNegativeInt = 5  # evaluations without a better dev BLEU or loss; 0 never stops early

    def rate_factor(self, step: int, done: float) -> float:
        """The share of `rate` at `step`, counted from 1, when `done` of the budget is used."""
        warmup = min(1.0, max(step / max(self.warmup_steps, 1), done / 0.1))  # never past a tenth of a short run
        if self.schedule == "linear":
            return warmup * min(1.0, (1 - done) / 0.8)
        if self.schedule == "halving":  # Sutskever et al., section 3.4: of 7.5 epochs, every half epoch after the fifth
            return warmup * 0.5 ** max(0, math.floor(15 * done) - 9)
        return warmup
