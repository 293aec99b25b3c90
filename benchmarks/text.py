"""What the text pipeline costs and gains: newstest2013 through it, and line by line to the bare model.

    python -m benchmarks.text --data DIR [--sentences N]

Both run in this process, on one thread, in alternating blocks of lines. Times are processor times.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click
import sacrebleu
from tabulate import tabulate

from models.artifact import Artifact
from models.catalog import Catalog
from models.textfiles import read_lines
from models.translator import Hypothesis, SearchOptions
from service.text.job import Job
from service.text.pipeline import Pipeline
from tests.service.fakes import InlineEngine, load_real

BLOCK_LINES = 500


class TimedEngine(InlineEngine):
    seconds = 0.0

    async def translate(
        self, models: Sequence[Artifact], sentences: Sequence[str], options: SearchOptions
    ) -> list[list[Hypothesis]]:
        start = time.process_time()
        hypotheses = await super().translate(models, sentences, options)
        self.seconds += time.process_time() - start
        return hypotheses


async def compare(engine: TimedEngine, source: str, target: str, lines: list[str], references: list[str]) -> dict:
    pipeline = Pipeline(engine, Catalog())
    jobs = {"bare": Job(source, target, is_raw=True), "pipeline": Job(source, target)}
    await pipeline.translate(["Warm up www.example.org 🍲 1,000 times."], jobs["pipeline"])
    translations, seconds, in_model = {name: [] for name in jobs}, Counter(), Counter()
    for first in range(0, len(lines), BLOCK_LINES):
        for name, job in jobs.items():
            engine.seconds, start = 0.0, time.process_time()
            translations[name] += await pipeline.translate(lines[first : first + BLOCK_LINES], job)
            seconds[name] += time.process_time() - start
            in_model[name] += engine.seconds
    bleu = {
        name: sacrebleu.corpus_bleu([each.text for each in found], [references]).score
        for name, found in translations.items()
    }
    return {
        "Pair": f"{source}-{target}",
        "BLEU, bare": f"{bleu['bare']:.2f}",
        "BLEU, pipeline": f"{bleu['pipeline']:.2f}",
        "Lines/s, bare": f"{len(lines) / in_model['bare']:.0f}",
        "Extra time, retries included": f"{seconds['pipeline'] / in_model['bare'] - 1:+.1%}",
        "Outside the model, µs a line": f"{(seconds['pipeline'] - in_model['pipeline']) / len(lines) * 1e6:.0f}",
        "Lines with a warning": sum(bool(each.warnings) for each in translations["pipeline"]),
    }


@click.command(help=__doc__)
@click.option("--data", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--sentences", default=3000)
def main(data: Path, sentences: int) -> None:
    engine = TimedEngine(load_real)
    lines = {language: list(read_lines(data / f"wmt/newstest2013.{language}"))[:sentences] for language in ("en", "fr")}
    rows = [
        asyncio.run(compare(engine, source, target, lines[source], lines[target]))
        for source, target in (("en", "fr"), ("fr", "en"))
    ]
    click.echo(tabulate(rows, "keys", "github", disable_numparse=True))


if __name__ == "__main__":
    main()
