"""Training through the command line, and scoring what comes out on the path that the service runs."""

import hashlib
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import click
from sacrebleu.metrics.bleu import BLEU
from sacremoses import MosesPunctNormalizer, MosesTokenizer
from tabulate import tabulate

from models.artifact import Artifact
from models.loading import load_translator
from models.runtime import Runtime
from models.translator import Direction, SearchOptions
from training.corpus import read_pairs
from training.neural.card import HISTORY
from training.neural.progress import Progress

EN_FR = Direction("en", "fr")
_FOLDER = click.Path(file_okay=False, path_type=Path)


def benchmark(function: Callable[..., None]) -> click.Command:
    """A command with the options that all these benchmarks take: `data` and `work`."""
    function = click.option("--data", required=True, type=_FOLDER, help="Holds multi30k/ and wmt/.")(function)
    function = click.option("--work", default="runs", type=_FOLDER, help="For the models and pictures.")(function)
    return click.command(context_settings={"show_default": True})(function)


def train(work: Path, label: str, *arguments: object) -> Artifact:
    """`passeur train ARGUMENTS`, in a folder named after them, unless it is there already."""
    words = [*map(str, arguments), "--source=en", "--target=fr"]
    out = work / f"{label}-{hashlib.sha256(repr(words).encode()).hexdigest()[:6]}"
    if not out.exists():
        subprocess.run(
            [sys.executable, "-m", "passeur", "train", *words, f"--out={out}"], check=True, stdout=sys.stderr
        )
    return Artifact.open(out)


def train_on_multi30k(data: Path, work: Path, label: str, kind: str, *options: object) -> Artifact:
    return train(work, label, kind, data / "multi30k/train", f"--dev={data / 'multi30k/val'}", *options)


def progress_of(model: Artifact) -> Progress:
    return Progress.model_validate_json((model.path / HISTORY).read_bytes())


@dataclass(frozen=True)
class Exam:
    sources: Sequence[str]
    references: Sequence[str]

    @classmethod
    def read(cls, prefix: Path) -> "Exam":
        return cls(*zip(*read_pairs([prefix], EN_FR), strict=True))

    def translate(self, models: Sequence[Artifact], beam_size: int) -> list[str]:
        translator = load_translator(models, Runtime.fastest_on("cpu"))
        return [best.text for (best,) in translator.translate(self.sources, SearchOptions(EN_FR, beam_size))]

    def sacrebleu(self, outputs: Sequence[str]) -> float:
        return BLEU().corpus_score(outputs, [self.references]).score

    def tokenised_bleu(self, outputs: Sequence[str], subset: Sequence[int] | None = None) -> float:
        """As Multi30k's results are published: lower-cased, with Moses' punctuation and tokens."""
        places = range(len(outputs)) if subset is None else subset
        hypotheses, references = ([_tokenise(texts[place]) for place in places] for texts in (outputs, self.references))
        return BLEU(tokenize="none", force=True).corpus_score(hypotheses, [references]).score


@cache
def _moses() -> tuple[MosesPunctNormalizer, MosesTokenizer]:
    return MosesPunctNormalizer("fr"), MosesTokenizer("fr")


def _tokenise(text: str) -> str:
    normaliser, tokeniser = _moses()
    return str(tokeniser.tokenize(normaliser.normalize(text.lower()), return_str=True))


def print_table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(tabulate(rows, headers, "pipe", floatfmt=".1f"), end="\n\n", flush=True)
