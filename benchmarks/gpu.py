"""Check and time the GPU path against CTranslate2 float16 on the same-size shape. Fails if a target is missed.

    python -m benchmarks.gpu --data DIR

CTranslate2's wheel needs CUDA 12's cuBLAS; with CUDA 13, put a link named libcublas.so.12 on LD_LIBRARY_PATH.
`--device cpu` rehearses it all, with the same fixed-shape steps but no graphs, and judges nothing.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click
import ctranslate2
import sacrebleu
from tabulate import tabulate

from benchmarks import peers
from benchmarks.served import Client, served
from benchmarks.translation import BEAMS, spread
from models.catalog import Catalog
from models.neural.graphs import FixedShapeRunner
from models.neural.loading import load
from models.neural.search import run_eagerly
from models.runtime import Runtime
from models.textfiles import read_lines
from models.translator import Direction, SearchOptions

Row = tuple[str, float, float | None, str, bool]  # what, ours, theirs, the target, whether it is met


def seconds(work: Callable[[], object]) -> float:
    """The second run's: the first records graphs and fills allocators."""
    work()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(device: str, texts: list[str], references: list[str], peer: ctranslate2.Translator) -> Iterator[Row]:
    artifacts = [Catalog().named("en-fr")]
    tuned, plain = load(artifacts, Runtime.fastest_on(device)), load(artifacts, Runtime(device, "float32"))
    plain.run = run_eagerly
    if device == "cpu":
        tuned.run = FixedShapeRunner(record=lambda steps: steps)
    sources = [tuned.source_vocabulary.encode(text) for text in texts]
    tokens = [peers.tokens_of(tuned.source_vocabulary, text) for text in texts]
    for beam in BEAMS:
        options = SearchOptions(Direction("en", "fr"), beam)
        ours, theirs = (
            sacrebleu.corpus_bleu([best.text for [best] in model.translate(texts, options)], [references]).score
            for model in (tuned, plain)
        )
        yield f"sacreBLEU, beam {beam}", ours, theirs, "within 0.2 of float32", abs(ours - theirs) <= 0.2

        lengths = [len(path.pieces) + 1 for [path] in tuned.search(sources, options)]
        decode = partial(peers.decode, peer, beam_size=beam)
        ours = sum(lengths) / seconds(partial(tuned.search, sources, options))
        theirs = sum(lengths) / min(seconds(partial(decode, tokens, lengths, batch)) for batch in (256, 1024))
        yield f"Pieces/s, beam {beam}", ours, theirs, "2x", ours >= 2 * theirs

        some = range(0, len(texts), max(1, len(texts) // 40))
        ours = 1e3 * statistics.median(seconds(partial(tuned.search, [sources[i]], options)) for i in some)
        theirs = 1e3 * statistics.median(seconds(partial(decode, [tokens[i]], [lengths[i]], 1)) for i in some)
        yield f"One sentence, ms, beam {beam}", ours, theirs, "a third", ours <= theirs / 3


@click.command(help=__doc__)
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--device", default="cuda", type=click.Choice(["cuda", "cpu"]))
@click.option("--sentences", default=3003)
def main(data: Path, device: str, sentences: int) -> None:
    texts, references = (
        spread(list(read_lines(data / f"wmt/newstest2014.{side}")), sentences) for side in ("en", "fr")
    )
    with served(f"--device={device}", "--no-cache") as server:
        over_http = len(texts) / seconds(partial(Client(server).translate, texts))
    if device == "cuda":
        subprocess.run(
            [sys.executable, "-m", "pytest", "-q", "-m", "gpu", "tests/models", "tests/training"], check=True
        )
    with tempfile.TemporaryDirectory() as folder:
        peers.build(peers.SAME_SIZE, Path(folder), "float16" if device == "cuda" else "int8")
        rows = list(compare(device, texts, references, ctranslate2.Translator(folder, device, intra_threads=1)))
    rows.append(("Sentences/s over HTTP", over_http, None, "", True))
    print(tabulate(rows, ["", "Passeur", "Peer", "Target", "Met"], "github", floatfmt=".1f"))
    sys.exit(device == "cuda" and not all(row[-1] for row in rows))


if __name__ == "__main__":
    main()
