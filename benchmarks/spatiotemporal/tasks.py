"""The data sets, and what all parts do with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tabulate import tabulate

from models.arrays import Doubles
from models.forest.evaluation import measure
from models.forest.model import Forest
from models.forest.sequences import Sequences
from models.forest.tables.frames import Dialect
from models.forest.tables.reading import read_training
from training.forest.columns import describe
from training.forest.options import ForestOptions
from training.forest.train import Trained, train

INPUTS = {"grid_lips": "phoneme", "cmu_pose": "in_*", "pen_force": "in_*"}
FEW_TREES = 15  # for the parts that train dozens of forests


@dataclass(frozen=True)
class Task:
    name: str
    train: Sequences
    test: Sequences
    inputs: list[str]
    outputs: list[str]

    @property
    def targets(self) -> Doubles:
        return self.train.numbers(self.outputs)

    def with_targets(self, values: Doubles) -> "Task":
        return replace(self, train=self.train.with_numbers(self.outputs, values))

    def fit(self, threads: int, **settings: object) -> Trained:
        options = ForestOptions.model_validate(settings)
        return train(self.train, describe(self.train, self.inputs, self.outputs, options), options, threads)

    def error(self, forest: Forest) -> float:
        return measure(forest.predict(self.test, []), self.test.numbers(self.outputs)).mse


@dataclass(frozen=True)
class Setup:
    tasks: list[Task]
    plots: Path
    threads: int


def read_tasks(folder: Path) -> list[Task]:
    tasks = []
    for name, pattern in INPUTS.items():
        (learned, inputs, outputs), (tested, _, _) = (
            read_training(folder / name / f"{part}.csv.gz", [pattern], [], [], Dialect(), [])
            for part in ("train", "test")
        )
        tasks.append(Task(name, learned.sequences, tested.sequences, inputs, outputs))
    return tasks


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [[f"{cell:#.4g}" if isinstance(cell, float) else cell for cell in row] for row in rows]
    print(tabulate(cells, header, tablefmt="github", disable_numparse=True), flush=True)
