"""`passeur distill`."""

from collections.abc import AsyncGenerator, Iterable, Iterator, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from passeur.translation_options import READABLE_FILE, Setup, setup_options

if TYPE_CHECKING:
    from service.text.job import Job
    from training.distillation.corpus import Tally

PARAGRAPH_CHARACTERS = 300
NEW_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True, type=READABLE_FILE)
@click.option(
    "--teacher", "names", required=True, multiple=True, metavar="NAME|DIR", help="Any model; repeat it for an ensemble."
)
@click.option("--source", required=True, metavar="LANGUAGE", help="The language of the text.")
@click.option("--target", required=True, metavar="LANGUAGE", help="The language to translate into.")
@click.option("--out", required=True, type=NEW_FILE, metavar="CORPUS", help="A TSV file; .gz, .bz2 and .xz compress.")
@click.option("--rejects", type=NEW_FILE, help="Write the dropped pairs here, each with its reason.")
@click.option("--beam-size", type=click.IntRange(1, 100), help="[default: the teacher's own]")
@setup_options
def command(
    texts: tuple[Path, ...],
    names: tuple[str, ...],
    source: str,
    target: str,
    out: Path,
    rejects: Path | None,
    beam_size: int | None,
    setup: Setup,
) -> None:
    """Have a teacher translate TEXT into a corpus for `passeur train`.

    TEXT has a sentence or a paragraph on each line. Run the same command again to resume it.
    """
    import asyncio

    from models.catalog import check_direction
    from models.textfiles import read_lines
    from models.translator import Direction
    from service.text.job import Job
    from training.corpus import describe_dropped

    job = Job(source, target, models=setup.find(names), beam_size=beam_size)
    check_direction(job.models, Direction(source, target))
    lines = (part for path in texts for line in read_lines(path) for part in line.splitlines())  # a lone CR, too
    tally = asyncio.run(_distil(setup, job, _split_paragraphs(lines, source), out, rejects))
    if tally.resumed:
        click.echo(f"Resumed after {tally.resumed:,} sentences.")
    click.echo(f"Wrote {tally.kept:,} pairs to {out}; {describe_dropped(tally.dropped)}.")


def _split_paragraphs(lines: Iterable[str], code: str) -> Iterator[str]:
    """A student learns from sentences, cut as the service will cut them for it."""
    from service.text.languages import language
    from service.text.layout import find_sentences

    for line in lines:
        if len(line) > PARAGRAPH_CHARACTERS:
            yield from (sentence.text for sentence in find_sentences(line, language(code)))
        else:
            yield line


async def _distil(setup: Setup, job: "Job", sentences: Iterable[str], out: Path, rejects: Path | None) -> "Tally":
    from service.batching import in_order
    from service.text.streaming import in_growing_batches
    from training.distillation.corpus import Teacher, distil
    from training.distillation.filters import Lesson

    async def translate(sources: Sequence[str]) -> AsyncGenerator[dict[str, Lesson]]:
        results = in_order(in_growing_batches(sources, len), lambda batch: pipeline.translate(batch, job))
        async with aclosing(results):
            async for batch, translations in results:
                yield {
                    source: Lesson(each.text, each.warnings[0].code if each.warnings else None)
                    for source, each in zip(batch, translations, strict=True)
                }

    identity = f"{'+'.join(model.digest for model in job.models)} {job.source}-{job.target} beam {job.beam_size}"
    async with setup.open_pipeline() as pipeline:
        return await distil(sentences, Teacher(identity, translate), out, rejects)
