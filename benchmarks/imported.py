"""An imported t5-small beside bare CTranslate2, and a student distilled from it.

    python -m benchmarks.imported --data DIR --work DIR [quality] [speed] [student]

What is already in the work folder (the import, the corpus, the student) is not made again.
"""

import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from unittest import mock

import click
import sacrebleu
from sentencepiece import SentencePieceProcessor
from tabulate import tabulate

from benchmarks.peers import tuned_environment
from benchmarks.served import served
from models.textfiles import read_lines
from tests.service.support import Server

CORES = len(os.sched_getaffinity(0))
BARE_BATCH_SIZES = (64, 128)
STUDENT_OPTIONS = ("--preset", "tiny", "--epochs", "8", "--set", "evaluations=2")


def passeur(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "passeur", *map(str, arguments)], check=True, stdout=sys.stderr)


def translate(server: Server, lines: Sequence[str], target: str, model: str) -> tuple[list[dict[str, str]], float]:
    """One request, and the sentences a second that it went at."""
    start = time.perf_counter()
    body = {"text": lines, "source": "en", "target": target, "model": model}
    translations = server.http.post("/v1/translate", json=body, timeout=None).raise_for_status().json()["translations"]
    return translations, len(lines) / (time.perf_counter() - start)


def scores(translations: Sequence[dict[str, str]], references: Path) -> list[float]:
    texts, truth = [each["text"] for each in translations], [list(read_lines(references))]
    return [sacrebleu.corpus_bleu(texts, truth).score, sacrebleu.corpus_chrf(texts, truth).score]


def bare_rate(folder: Path, lines: Sequence[str], batch_size: int) -> float:
    """CTranslate2 alone, from text to text, with a replica on each core."""
    import ctranslate2

    pieces = SentencePieceProcessor(model_file=str(folder / "source.spm"))
    network = ctranslate2.Translator(str(folder), compute_type="int8", inter_threads=CORES, intra_threads=1)

    def run(texts: Sequence[str], size: int) -> None:
        sources = pieces.encode([f"translate English to French: {text}" for text in texts], out_type=str)
        results = network.translate_batch([[*source, "</s>"] for source in sources], beam_size=1, max_batch_size=size)
        pieces.decode([result.hypotheses[0] for result in results])

    run(lines[:CORES], 1)
    start = time.perf_counter()
    run(lines, batch_size)
    return len(lines) / (time.perf_counter() - start)


def warm(server: Server, lines: Sequence[str], target: str, model: str) -> None:
    """A worker loads a model on its first use, and it takes more than one batch to reach them all."""
    translate(server, lines[: 32 * CORES], target, model)


def quality(server: Server, data: Path) -> str:
    translations, _ = translate(server, list(read_lines(data / "wmt/newstest2014.en")), "fr", "t5-small")
    warned = sum(bool(each.get("warnings")) for each in translations)
    row = ["t5-small, greedy", *scores(translations, data / "wmt/newstest2014.fr"), f"{warned} of {len(translations)}"]
    return table([row], "newstest2014 en-fr", "sacreBLEU", "chrF", "Lines with a warning")


def speed(server: Server, data: Path, models: Path, every: int) -> str:
    lines = list(read_lines(data / "wmt/newstest2014.en"))[::every]
    warm(server, lines, "fr", "t5-small")
    bare, ours = {}, []
    for batch_size in BARE_BATCH_SIZES:  # in turns, so that a drift in the machine's speed falls on both
        spawn = multiprocessing.get_context("spawn")
        with mock.patch.dict(os.environ, tuned_environment()), ProcessPoolExecutor(1, spawn) as process:
            bare[batch_size] = process.submit(bare_rate, models / "t5-small", lines, batch_size).result()
        ours.append(translate(server, lines, "fr", "t5-small")[1])
    rates = {f"Bare CTranslate2, batches of {size}": rate for size, rate in bare.items()}
    rates[f"Passeur over HTTP, mean of {len(ours)} runs"] = sum(ours) / len(ours)
    rows = [[name, rate, f"{rate / max(bare.values()):.0%}"] for name, rate in rates.items()]
    return table(rows, f"{len(lines)} lines of newstest2014 en-fr, {CORES} cores", "Sentences/s", "Of the best bare")


def make_student(data: Path, work: Path, captions: int | None) -> None:
    pair, corpus, multi30k = ("--source", "en", "--target", "de"), work / "distilled.tsv", data / "multi30k"
    if not corpus.exists():
        lines = islice(read_lines(multi30k / "train.en.gz"), captions)
        (work / "captions.en").write_text("\n".join(lines), encoding="utf-8")
        passeur("distill", work / "captions.en", "--teacher", work / "models/t5-small", *pair, "--out", corpus)
    if not (work / "models/student").exists():
        dev = ("--dev", multi30k / "val.en.gz", multi30k / "val.de.gz")
        passeur("train", "attention", corpus, *pair, *dev, *STUDENT_OPTIONS, "--out", work / "models/student")


def student(server: Server, data: Path, models: Path) -> str:
    lines, rows = list(read_lines(data / "multi30k/test_2016_flickr.en.gz")), []
    for model in ("t5-small", "student"):
        warm(server, lines, "de", model)
        translations, rate = translate(server, lines, "de", model)
        one = sorted(1000 / translate(server, [line], "de", model)[1] for line in lines[:21])[10]
        size = sum(path.stat().st_size for path in (models / model).iterdir()) / 1e6
        rows.append([model, *scores(translations, data / "multi30k/test_2016_flickr.de.gz"), rate, one, size])
    return table(rows, "Multi30k test 2016 en-de", "sacreBLEU", "chrF", "Sentences/s", "One sentence, ms", "MB")


def table(rows: Sequence[Sequence[object]], *headers: str) -> str:
    return tabulate(rows, headers, tablefmt="github", floatfmt=",.1f") + "\n"


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(["quality", "speed", "student"]))
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--work", required=True, type=click.Path(path_type=Path))
@click.option("--every", default=1, help="Time only every Nth line of newstest2014.")
@click.option("--captions", type=int, help="Distil only this many lines of Multi30k.")
def main(parts: Sequence[str], data: Path, work: Path, every: int, captions: int | None) -> None:
    parts, models = parts or ("quality", "speed", "student"), work.resolve() / "models"
    if not (models / "t5-small").exists():
        passeur("import", "huggingface", "google-t5/t5-small", "--out", models / "t5-small")
    if "student" in parts:
        make_student(data, work, captions)
    with served(f"--models={models}", f"--workers={CORES}", "--no-cache") as server:
        if "quality" in parts:
            print(quality(server, data))
        if "speed" in parts:
            print(speed(server, data, models, every))
        if "student" in parts:
            print(student(server, data, models))


if __name__ == "__main__":
    main()
