"""The trainers as features, and the small models that other features translate with."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.features import bare
from benchmarks.features.cases import Case, Command, Feature
from benchmarks.features.inputs import TestSet, as_lines
from benchmarks.features.text import PAIR
from models.forest.tables.frames import Dialect
from models.forest.tables.reading import read_training
from models.textfiles import read_lines

TREES = 10
_DEV_SHARE = 30  # training pairs for each dev pair, as in Multi30k


def train_small_models(data: Path, folder: Path) -> None:
    """Those that `folder` lacks."""
    corpus, dev = _files(data, "train"), _files(data, "val")
    tiny = ["--preset=tiny", "--epochs=2", "--set=evaluations=1"]
    for name, (kind, *options) in {
        "lstm": ["lstm", *tiny],
        "bahdanau": ["attention", *tiny, "--form=bahdanau", f"--vocabulary-from={folder / 'lstm'}"],
        "phrase": ["phrase", "--tuning-rounds=1"],
    }.items():
        if not (folder / name).exists():
            arguments = ["train", kind, *corpus, *PAIR, "--dev", *dev, *options, f"--out={folder / name}"]
            subprocess.run([sys.executable, "-m", "passeur", *arguments], stdout=sys.stderr, check=True)


def training_features(data: Path) -> Iterator[Feature]:
    sets = [TestSet(*_files(data, part)) for part in ("train", "val")]
    for kind, form in (("lstm", "sutskever"), ("attention", "residual")):
        arguments = [kind, "--preset=tiny", "--epochs=1", "--precision=float32"]
        case = partial(_on_pairs, *sets, arguments, partial(bare.train_network, form))
        yield Feature(f"train-{kind}", (60, 600, 6000), "pairs", case)
    case = partial(_on_pairs, *sets, ["phrase", "--tuning-rounds=0"], bare.train_phrases)
    yield Feature("train-phrase", (290, 2900, 29_000), "pairs", case)
    table = list(read_lines(data / "motion/grid_lips/train.csv.gz"))
    yield Feature("train-forest", (290, 2900, 29_000), "frames", lambda size: _forest(as_lines(table[: size + 1])))


def _files(data: Path, part: str) -> list[Path]:
    return [data / f"multi30k/{part}.{language}.gz" for language in bare.EN_FR]


def _on_pairs(corpus: TestSet, dev: TestSet, arguments: list[str], job: Callable, size: int) -> Case:
    parts = {"train": corpus.pairs[:size], "dev": dev.pairs[: size // _DEV_SHARE]}
    files = {
        f"{part}.{language}": as_lines([pair[side] for pair in pairs])
        for part, pairs in parts.items()
        for side, language in enumerate(bare.EN_FR)
    }
    arguments = ["train", *arguments, "train.en", "train.fr", *PAIR, "--dev", "dev.en", "dev.fr", "--out=model"]
    return Case(partial(job, parts["train"], parts["dev"]), [Command(arguments, files)])


def _forest(table: str) -> Case:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "in.csv")).write_text(table)
        frames, inputs, outputs = read_training(path, ["phoneme"], [], [], Dialect(), [])
    arguments = ["train", "forest", "in.csv", "--inputs=phoneme", f"--trees={TREES}", "--out=model"]
    return Case(
        partial(bare.train_forest, frames.sequences, inputs, outputs, TREES), [Command(arguments, {"in.csv": table})]
    )
