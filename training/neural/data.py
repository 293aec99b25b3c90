"""The pairs of a run: to train on, to choose the best weights by, and to report on."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from models.errors import InvalidInput
from training.corpus import describe_dropped, read_pairs
from training.corpus.files import Pair
from training.neural.job import Job
from training.neural.store import PairStore

MAX_CHARACTERS = 1000
MAX_LENGTH_RATIO = 8  # wide enough for Chinese beside French
MAX_DEV_PAIRS = 3003  # a WMT test set
MAX_HELD_OUT = 500


@dataclass(frozen=True)
class Data:
    train: PairStore
    dev: list[Pair]
    test: list[Pair]
    summary: str

    @property
    def dev_digest(self) -> str:
        return hashlib.sha256(json.dumps(self.dev).encode()).hexdigest()


def read_data(job: Job, show_progress: bool) -> Data:
    def read(paths: Sequence[Path], dropped: Counter[str]) -> Iterator[Pair]:
        return _usable(read_pairs(paths, job.direction, dropped, columns=job.columns), dropped)

    dropped, dropped_dev, dropped_test = Counter[str](), Counter[str](), Counter[str]()
    dev, test = list(read(job.dev, dropped_dev)), list(read(job.test, dropped_test))
    unseen = {*dev, *test}

    def note_leaks(pairs: Iterable[Pair]) -> Iterator[Pair]:
        for pair in pairs:
            unseen.discard(pair)
            yield pair

    pairs = tqdm(
        read(job.corpus, dropped), "reading", unit=" pairs", leave=False, disable=None if show_progress else True
    )
    train = PairStore(note_leaks(pairs), job.out.resolve().parent)
    if len(train) < 2:
        raise InvalidInput(f"training needs at least 2 usable pairs, not {len(train)}; {describe_dropped(dropped)}")
    leaked = sum(pair not in unseen for pair in (*dev, *test))

    if not job.dev:
        dev = train.hold_out(min(MAX_HELD_OUT, max(1, len(train) // 20)))
        about_dev = f"{len(dev):,} pairs held out of the corpus"
    elif not dev:
        raise InvalidInput(f"the dev set has no usable pair; {describe_dropped(dropped_dev)}")
    else:
        given, dev = len(dev), dev[:: -(-len(dev) // MAX_DEV_PAIRS)]
        about_dev = f"{len(dev):,}{f' of {given:,}' * (len(dev) < given)} pairs, {describe_dropped(dropped_dev)}"
    lines = [f"Training: {len(train):,} pairs, {describe_dropped(dropped)}.", f"Dev: {about_dev}."]
    if job.test:
        lines.append(f"Test: {len(test):,} pairs, {describe_dropped(dropped_test)}.")
    if leaked:
        lines.append(f"Dev or test pairs that are also in the training corpus, and so flatter: {leaked:,}.")
    return Data(train, dev, test, " ".join(lines))


def _usable(pairs: Iterable[Pair], dropped: Counter[str]) -> Iterator[Pair]:
    for pair in pairs:
        shorter, longer = sorted(map(len, pair))
        if longer > MAX_CHARACTERS:
            dropped[f"over {MAX_CHARACTERS:,} characters"] += 1
        elif longer > MAX_LENGTH_RATIO * max(shorter, 5):
            dropped["lengths too unlike"] += 1
        else:
            yield pair
