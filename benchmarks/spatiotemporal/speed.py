"""Side by side with scikit-learn's RandomForestRegressor, at equal settings.

Passeur is timed from columns to blended frames. scikit-learn is timed on `fit` and `predict` alone: its one-hot
codes and window matrices are built, and its predictions blended, off the clock.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from benchmarks.spatiotemporal import peer
from benchmarks.spatiotemporal.tasks import Setup, Task, print_table
from models.forest.layout import starts
from models.forest.sequences import Labels, Sequences

PAPER_WINDOWS, PAPER_OUTPUTS = 200_000, 30
HEADER = ["Set", "Windows", "Trees", "MSE", "Theirs", "Fit, s", "Theirs", "Ratio", "Predict, ms", "Theirs", "Ratio"]

Result = TypeVar("Result")


def on_real_sets(setup: Setup) -> None:
    print_table(HEADER, [_compare(task, task.test, 20, setup.threads) for task in setup.tasks])


def at_paper_size(setup: Setup) -> None:
    """Only two trees, as scikit-learn is slow here. Both sides also predict all 200,000 windows."""
    tasks = [_enlarged(task) for task in setup.tasks if len(task.outputs) >= PAPER_OUTPUTS]
    print_table(HEADER, [_compare(task, task.train, 2, setup.threads) for task in tasks])


def _compare(task: Task, timed: Sequences, trees: int, threads: int) -> list[object]:
    settings = {"trees": trees, "min_leaf": peer.MIN_LEAF, "feature_share": peer.FEATURE_SHARE}
    task.fit(1, trees=1, max_depth=1).forest.predict(task.test, [])  # load the compiled kernels
    our_fit, ours = _best_time(lambda: task.fit(threads, **settings).forest, 1)
    our_prediction, _ = _best_time(lambda: ours.predict(timed, [], threads), 5)

    (inputs, targets), timed_inputs = peer.examples(task), peer.input_windows(task, timed)
    their_fit, theirs = _best_time(lambda: peer.forest(trees, threads).fit(inputs, targets), 1)
    their_prediction, _ = _best_time(lambda: theirs.predict(timed_inputs), 5)
    return [
        *(task.name, f"{len(targets):,}", trees, task.error(ours), peer.error(task, theirs)),
        *(our_fit, their_fit, f"{their_fit / our_fit:.1f}x"),
        *(1000 * our_prediction, 1000 * their_prediction, f"{their_prediction / our_prediction:.1f}x"),
    ]


def _best_time(work: Callable[[], Result], runs: int) -> tuple[float, Result]:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def _enlarged(task: Task) -> Task:
    """The training sequences again and again, each time at another pace and with a little noise on its numbers."""
    random, lengths = np.random.default_rng(0), task.train.lengths
    copies, remaining = [], PAPER_WINDOWS
    while remaining:
        chosen = random.integers(len(lengths))
        frames = np.arange(0, lengths[chosen], random.uniform(0.8, 1.25)).astype(np.int64)[:remaining]
        copies.append(starts(lengths)[chosen] + np.minimum(frames, lengths[chosen] - 1))
        remaining -= len(frames)
    columns = {name: column[np.concatenate(copies)] for name, column in task.train.columns.items()}
    for column in columns.values():
        if not isinstance(column, Labels):
            column += random.normal(0, 0.05 * column.std(), len(column))
    return replace(
        task, train=Sequences(columns, np.array([len(copy) for copy in copies])), outputs=task.outputs[:PAPER_OUTPUTS]
    )
