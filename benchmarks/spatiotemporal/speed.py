"""Side by side with scikit-learn's RandomForestRegressor, at equal settings.

Passeur is timed from columns to blended frames. scikit-learn is timed on `fit` and `predict` alone: its one-hot
codes and window matrices are built, and its predictions blended, off the clock.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from benchmarks.spatiotemporal.tasks import Setup, Task, print_table
from models.arrays import Doubles, Longs
from models.forest.evaluation import measure
from models.forest.layout import Layout, starts
from models.forest.schema import Windows
from models.forest.sequences import Labels, Sequences

MIN_LEAF, FEATURE_SHARE, WINDOWS = 10, 0.33, Windows()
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
    settings = {"trees": trees, "min_leaf": MIN_LEAF, "feature_share": FEATURE_SHARE}
    task.fit(1, trees=1, max_depth=1).forest.predict(task.test, [])  # load the compiled kernels
    our_fit, ours = _best_time(lambda: task.fit(threads, **settings).forest, 1)
    our_prediction, _ = _best_time(lambda: ours.predict(timed, [], threads), 5)

    theirs = RandomForestRegressor(
        trees, min_samples_leaf=MIN_LEAF, max_features=FEATURE_SHARE, n_jobs=threads, random_state=0
    )
    inputs, targets = (
        _input_windows(task, task.train),
        _windows(task.targets, task.train.lengths, WINDOWS.output_offsets),
    )
    their_fit, _ = _best_time(lambda: theirs.fit(inputs, targets), 1)
    inputs = _input_windows(task, timed)
    their_prediction, _ = _best_time(lambda: theirs.predict(inputs), 5)
    blended = _blend(theirs.predict(_input_windows(task, task.test)), task.test.lengths)
    return [
        *(
            task.name,
            f"{len(targets):,}",
            trees,
            task.error(ours),
            measure(blended, task.test.numbers(task.outputs)).mse,
        ),
        *(f"{our_fit:.2f}", f"{their_fit:.2f}", f"{their_fit / our_fit:.1f}x"),
        *(
            f"{1000 * our_prediction:.1f}",
            f"{1000 * their_prediction:.1f}",
            f"{their_prediction / our_prediction:.1f}x",
        ),
    ]


def _best_time(work: Callable[[], Result], runs: int) -> tuple[float, Result]:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def _input_windows(task: Task, sequences: Sequences) -> Doubles:
    columns = []
    for name in task.inputs:
        column, trained = sequences.columns[name], task.train.columns[name]
        is_label = isinstance(column, Labels) and isinstance(trained, Labels)
        columns.append(np.array(column.cells())[:, None] == np.array(trained.names) if is_label else column[:, None])
    return _windows(np.hstack(columns).astype(np.float32), sequences.lengths, WINDOWS.input_offsets)


def _windows(frames: Doubles, lengths: Longs, offsets: range) -> Doubles:
    layout = Layout.of(lengths, WINDOWS.margin)
    return frames[layout.sources[layout.centres[:, None] + np.array(offsets)]].reshape(len(frames), -1)


def _blend(windows: Doubles, lengths: Longs) -> Doubles:
    layout, windows = Layout.of(lengths, WINDOWS.margin), windows.reshape(len(windows), WINDOWS.output, -1)
    sums, counts = np.zeros((len(layout.sources), windows.shape[2])), np.zeros((len(layout.sources), 1))
    for index, offset in enumerate(WINDOWS.output_offsets):
        places = layout.centres.astype(np.int64) + offset
        sums[places] += windows[:, index]
        counts[places] += 1
    return sums[layout.centres] / counts[layout.centres]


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
