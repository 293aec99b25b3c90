"""How far a run has come, and how good it was along the way."""

from typing import Literal

from pydantic import BaseModel

from training.neural.batches import Position

Criterion = Literal["bleu", "loss", "step"]  # what makes one evaluation better than another


class Evaluation(BaseModel, frozen=True, extra="forbid"):
    step: int
    epochs: float
    seconds: float
    cpu_seconds: float
    train_loss: float | None  # for each piece since the last evaluation, with dropout and smoothing
    dev_loss: float  # for each piece, in nats
    dev_bleu: dict[str, float]  # by direction

    @property
    def bleu(self) -> float:
        return sum(self.dev_bleu.values()) / len(self.dev_bleu)


class Progress(BaseModel, extra="forbid"):
    step: int = 0
    pairs: int = 0
    pieces: int = 0
    seconds: float = 0  # training and evaluating
    other_seconds: float = 0  # what else `--minutes` must cover: the preparation, and the end of the run
    cpu_seconds: float = 0  # of all the processes, start-up and preparation included
    position: Position = Position()
    recent_loss: float = 0  # summed since the last evaluation, as is `recent_pieces`
    recent_pieces: int = 0
    history: list[Evaluation] = []
    judged_by: Criterion = "bleu"

    @property
    def best(self) -> Evaluation:
        def merit(evaluation: Evaluation) -> tuple[float, float]:
            first = {"bleu": evaluation.bleu, "loss": 0, "step": evaluation.step}[self.judged_by]
            return first, -evaluation.dev_loss

        return max(self.history, key=merit)

    @property
    def evaluations_without_gain(self) -> int:
        lowest = min(self.history, key=lambda evaluation: evaluation.dev_loss)
        return sum(evaluation.step > max(lowest.step, self.best.step) for evaluation in self.history)
