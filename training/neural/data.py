"""The pairs of a run: to train on, to choose the best weights by, and to report on."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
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

    def thinned_dev(self, most: int) -> list[Pair]:
        count = min(most, len(self.dev))
        return [self.dev[number * len(self.dev) // count] for number in range(count)]


@contextmanager
def open_data(job: Job, show_progress: bool) -> Iterator[Data]:
    def read(paths: Sequence[Path], dropped: Counter[str]) -> Iterator[Pair]:
        return _usable(read_pairs(paths, job.direction, dropped, columns=job.columns), dropped)

    def read_to_score(name: str, paths: Sequence[Path]) -> tuple[list[Pair], str]:
        dropped = Counter[str]()
        pairs = list(read(paths, dropped))
        if paths and not pairs:
            raise InvalidInput(f"the {name} set has no usable pair; {describe_dropped(dropped)}")
        return pairs, f"{len(pairs):,} pairs, {describe_dropped(dropped)}"

    def read_to_train(paths: Sequence[Path]) -> Iterator[Pair]:
        hidden = None if show_progress and paths else True
        for pair in tqdm(read(paths, dropped), "reading", unit=" pairs", leave=False, disable=hidden):
            unseen.discard(pair)
            yield pair

    (dev, about_dev), (test, about_test) = read_to_score("dev", job.dev), read_to_score("test", job.test)
    unseen, dropped = {*dev, *test}, Counter[str]()
    with closing(PairStore(read_to_train(job.corpus), job.out.resolve().parent, read_to_train(job.distilled))) as train:
        if train.first_distilled < 2:
            raise InvalidInput(
                f"training needs at least 2 usable pairs, not {train.first_distilled}; {describe_dropped(dropped)}"
            )
        leaked = sum(pair not in unseen for pair in (*dev, *test))
        if not job.dev:
            dev, still_in = train.hold_out(min(MAX_HELD_OUT, max(1, train.first_distilled // 20)))
            about_dev, leaked = f"{len(dev):,} pairs held out of the corpus", leaked + still_in
        lines = [f"Training: {len(train):,} pairs, {describe_dropped(dropped)}.", f"Dev: {about_dev}."]
        if test:
            lines.append(f"Test: {about_test}.")
        if leaked:
            lines.append(f"Dev or test pairs that are also trained on, and so flatter the scores: {leaked:,}.")
        yield Data(train, dev, test, " ".join(lines))


def _usable(pairs: Iterable[Pair], dropped: Counter[str]) -> Iterator[Pair]:
    for pair in pairs:
        shorter, longer = sorted(map(len, pair))
        if longer > MAX_CHARACTERS:
            dropped[f"over {MAX_CHARACTERS:,} characters"] += 1
        elif longer > MAX_LENGTH_RATIO * max(shorter, 5):
            dropped["lengths too unlike"] += 1
        else:
            yield pair
