"""The training loop: update, evaluate, keep the best, checkpoint, stop."""

import os
import time
from collections.abc import Callable, Sequence

import torch
from tqdm import tqdm

from models.errors import InvalidInput
from training.neural.batches import Example, Pools, Position
from training.neural.checkpoint import Checkpoint, checkpoint_path
from training.neural.data import Data
from training.neural.evaluation import Examiner
from training.neural.job import Job, Limits
from training.neural.learner import Learner
from training.neural.loss import count_pieces
from training.neural.progress import Evaluation

_GPU_DATA_WORKERS = min(8, os.cpu_count() or 1)
_MAX_OVERFLOWS = 30  # in a row; float16 needs a few to find its loss scale
_FIRST_CHECKPOINT_SECONDS = 3
_MAX_CHECKPOINT_SHARE = 0.05  # of the time, where a large model meets a slow disk
_PUBLISHING_SECONDS = 3
_BAR = "{percentage:3.0f}%|{bar}| {remaining} left{postfix}"


class Loop:
    """Every process runs one. Whatever decides when to evaluate or stop is summed over them, so they stay in step."""

    def __init__(self, job: Job, data: Data, run: Checkpoint, learner: Learner, report: Callable[[str], None]) -> None:
        self.job, self.data, self.run, self.learner, self.report = job, data, run, learner, report
        self.progress, self.recipe, self.cluster = run.progress, run.plan.recipe, learner.cluster
        self.dev = data.thinned_dev(self.recipe.dev_pairs)
        self._limits = run.plan.limits(job.limits, len(data.train))
        self._wall, self._cpu = time.monotonic(), 0.0
        self._next_checkpoint = self._wall + min(job.checkpoint_seconds, _FIRST_CHECKPOINT_SECONDS)
        self._overflows = 0

    @property
    def limits(self) -> Limits:
        return self._limits.less(self.progress.other_seconds)

    @property
    def epochs(self) -> float:
        return self.progress.pairs / len(self.data.train)

    @property
    def done(self) -> float:
        return self.limits.share_used(self.progress.seconds, self.epochs, self.progress.step)

    def train(self) -> None:
        progress, cluster = self.progress, self.cluster
        if not progress.step:
            self._prepare()
        pools = Pools(self.data.train, self.run.vocabularies, self.job.directions, self.recipe, self.job.seed)
        start = Position(progress.position.pool + cluster.rank, progress.position.batch)
        batches = pools.stream(start, cluster.size, _GPU_DATA_WORKERS if cluster.device.type == "cuda" else 0)
        hidden = None if cluster.is_first else True
        with tqdm(total=1.0, initial=self.done, bar_format=_BAR, smoothing=0, leave=False, disable=hidden) as bar:
            while self.done < 1 and not self._has_stalled():
                examples, progress.position = next(batches)
                self._step(examples)
                if self._is_evaluation_due():
                    self._evaluate()
                if cluster.is_first and time.monotonic() >= self._next_checkpoint:
                    self._checkpoint()
                bar.set_postfix_str(self._pace(), refresh=False)
                bar.update(self.done - bar.n)
        if not progress.history or progress.history[-1].step < progress.step:  # resumed with a smaller budget
            self._evaluate()
        if self.done < 1:
            self.report(f"Stopped early: {self.recipe.patience} evaluations brought no gain.")
        if cluster.is_first:
            self._checkpoint()

    def _prepare(self) -> None:
        if self.job.base:
            self._evaluate()  # so that fine-tuning never ends worse on the dev set than it began
        self._wall = time.monotonic()
        self.progress.other_seconds += self.cluster.from_first(
            lambda: self._wall - self.job.began + _PUBLISHING_SECONDS
        )

    def _step(self, examples: Sequence[Example]) -> None:
        progress, cluster, own_pieces = self.progress, self.cluster, count_pieces(examples)
        pairs, pieces = cluster.total(len(examples), own_pieces)
        # Dropout depends on the step alone, so a resumed run repeats an unbroken one.
        torch.manual_seed(hash((self.job.seed, progress.step, cluster.rank)))
        loss = self.learner.update(
            examples, pieces / cluster.size, self.recipe.rate_factor(progress.step + 1, self.done)
        )
        seconds, cpu_seconds = cluster.total(*self._lap())
        progress.step += 1
        progress.pairs += int(pairs)
        progress.pieces += int(pieces)
        progress.seconds += seconds / cluster.size
        progress.cpu_seconds += cpu_seconds
        if loss is not None:
            progress.recent_loss += loss
            progress.recent_pieces += own_pieces
        self._overflows = self._overflows + 1 if loss is None else 0
        if self._overflows > _MAX_OVERFLOWS:
            raise InvalidInput(f"training diverged at step {progress.step:,}: --restart with a lower --set rate=")

    def _lap(self) -> tuple[float, float]:
        """Wall and CPU seconds since the last lap."""
        wall, cpu = self._wall, self._cpu
        self._wall, self._cpu = time.monotonic(), time.process_time()
        return self._wall - wall, self._cpu - cpu

    def _pace(self) -> str:
        speed = f", {self.progress.pieces / self.progress.seconds:,.0f} pieces/s" if self.progress.step else ""
        return f"epoch {self.epochs:.2f}{speed}"

    def _is_evaluation_due(self) -> bool:
        """At each even part of the budget, its end included, and sooner where a budget is far too generous."""
        history, parts = self.progress.history, self.recipe.evaluations
        seconds, epochs, step = (history[-1].seconds, history[-1].epochs, history[-1].step) if history else (0, 0, 0)
        is_overdue = self.epochs - epochs >= 10 and self.progress.step - step >= 200
        return is_overdue or int(self.done * parts) > int(self.limits.share_used(seconds, epochs, step) * parts)

    def _has_stalled(self) -> bool:
        return bool(self.progress.history) and 0 < self.recipe.patience <= self.progress.evaluations_without_gain

    def _evaluate(self) -> None:
        progress, network, began = self.progress, self.learner.network, time.monotonic()

        def measure() -> Evaluation:
            examiner = Examiner(network, self.run.vocabularies, self.job.directions, self.cluster.device)
            return Evaluation(
                step=progress.step,
                epochs=self.epochs,
                seconds=progress.seconds,
                train_loss=progress.recent_loss / progress.recent_pieces if progress.recent_pieces else None,
                dev_loss=examiner.loss(self.dev, self.recipe),
                dev_bleu=examiner.bleu(self.dev),
                cpu_seconds=progress.cpu_seconds + time.process_time() - self._cpu,
            )

        evaluation = self.cluster.from_first(measure)
        if not progress.history:  # the last evaluation will take about as long
            progress.other_seconds += self.cluster.from_first(lambda: time.monotonic() - began)
        progress.history.append(evaluation)
        progress.recent_loss, progress.recent_pieces = 0, 0
        if progress.best is evaluation:
            self.run.best = {name: tensor.to("cpu", copy=True) for name, tensor in network.state_dict().items()}
        bleu = ", ".join(f"{score:.1f} {direction}" for direction, score in evaluation.dev_bleu.items())
        self.report(
            f"step {progress.step:,} ({self.done:.0%}), {progress.seconds / 60:.1f} min, {self._pace()}: "
            f"dev loss {evaluation.dev_loss:.3f}, BLEU {bleu}{' (best)' * (progress.best is evaluation)}"
        )

    def _checkpoint(self) -> None:
        began = time.monotonic()
        self.run.learner = self.learner.state()
        self.run.write(checkpoint_path(self.job.out))
        now = time.monotonic()
        wait = min(self.job.checkpoint_seconds, max(_FIRST_CHECKPOINT_SECONDS, self.progress.seconds / 10))
        self._next_checkpoint = now + max(wait, (now - began) / _MAX_CHECKPOINT_SHARE)
