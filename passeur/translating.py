"""Translates a file to standard output, with progress and warnings on standard error."""

import sys
from contextlib import aclosing
from pathlib import Path

import click
from pydantic_core import to_json
from tqdm import tqdm

from models.nbest import NBestEntry, format_entry
from models.textfiles import STANDARD_INPUT, open_bytes
from passeur.lines import Line, translate_lines
from passeur.translation_options import Setup
from service.text.documents import translate_document
from service.text.job import Job
from service.text.report import SentenceAlignment, describe


async def write_text(setup: Setup, file: Path, job: Job, as_json: bool, picture: Path | None) -> None:
    if picture:
        from passeur import heat_map

        heat_map.check_picture_name(picture)
    to_draw: list[SentenceAlignment] = []
    total = None
    if file != STANDARD_INPUT and file.is_file() and sys.stderr.isatty():
        with open_bytes(file) as content:
            total = sum(1 for _ in content)
    async with setup.open_pipeline() as pipeline:
        await pipeline.translate([], job)  # a wrong language is refused before anything is typed
        number = 0
        with tqdm(total=total, unit=" lines", disable=sys.stdout.isatty() or None, delay=1, smoothing=0) as progress:
            async with aclosing(translate_lines(pipeline, file, job)) as batches:
                async for lines in batches:
                    output = "".join(_format(line, index, job, as_json) for index, line in enumerate(lines, number))
                    click.echo(output.encode(), nl=False)
                    for line in lines:
                        number += 1
                        for warning in line.translation.warnings:
                            progress.write(f"line {number}: {warning.message}", sys.stderr)
                        if picture and len(to_draw) < heat_map.MAX_SENTENCES:
                            to_draw += describe(line.text, line.translation, job)["alignments"]
                    progress.update(len(lines))
    if picture:
        heat_map.draw_heat_maps(to_draw[: heat_map.MAX_SENTENCES], picture)


def _format(line: Line, index: int, job: Job, as_json: bool) -> str:
    if as_json:
        return to_json(describe(line.text, line.translation, job)).decode() + "\n"
    if job.n_best:
        entries = (
            NBestEntry(index, each.text, dict(each.features), each.score) for each in line.translation.alternatives
        )
        return "".join(format_entry(entry) + "\n" for entry in entries)
    return line.translation.text + line.end


async def write_document(setup: Setup, file: Path, format_: str, job: Job) -> None:
    def show(done: int, total: int) -> None:
        progress.total = total
        progress.update(done - progress.n)

    with open_bytes(file) as source:
        content = source.read()
    async with setup.open_pipeline() as pipeline:
        with tqdm(unit=" characters", unit_scale=True, disable=None, delay=1, smoothing=0) as progress:
            on_progress = None if progress.disable else show
            document = await translate_document(pipeline, str(file), content, job, on_progress, suffix=f".{format_}")
    click.echo(document.content, nl=False)
    for warning in document.warnings:
        click.echo(warning.message, err=True)
