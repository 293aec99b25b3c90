"""`passeur translate`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from passeur.translation_options import READABLE_FILE, Setup, setup_options, weights_option

if TYPE_CHECKING:
    from passeur.lines import Line
    from service.text.job import Job

_DOCUMENTS = {".html": "html", ".htm": "html", ".srt": "srt", ".po": "po", ".pot": "po", ".md": "md"}


@click.command()
@click.argument("file", type=READABLE_FILE, default="-")
@click.option("--source", default="auto", help="Language to translate from.")
@click.option("--target", required=True, help="Language to translate into.")
@click.option("--model", "names", multiple=True, metavar="NAME|DIR", help="Repeat it for an ensemble.")
@click.option("--beam-size", type=click.IntRange(1, 10_000), help="[default: the model's own]")
@click.option(
    "--n-best",
    type=click.IntRange(1, 10_000),
    help="Write this many translations of each line, as a Moses n-best list.",
)
@click.option(
    "--format",
    "format_",
    type=click.Choice(["text", "html", "srt", "po", "md"]),
    help="[default: by FILE's suffix, or text]",
)
@click.option("--glossary", type=READABLE_FILE, help="Terms and their translations, as a table or as JSON.")
@click.option("--rescore-with", multiple=True, metavar="NAME|DIR", help="Rerank the best translations with this model.")
@click.option("--rescore-depth", type=click.IntRange(1, 10_000), default=100, help="How many translations to rerank.")
@weights_option
@click.option("--json", "as_json", is_flag=True, help="Write a JSON object for each line, as /v1/translate does.")
@click.option("--alignments", is_flag=True, help="Write JSON, with word alignments.")
@click.option("--derivation", is_flag=True, help="Write JSON, with a phrase-based model's derivation.")
@click.option(
    "--heat-map",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the first sentences' alignments in this PNG, SVG or PDF file.",
)
@click.option("--raw", is_flag=True, help="Give each line to the model as it is: no splitting, protection or checks.")
@setup_options
def command(
    file: Path,
    source: str,
    target: str,
    names: tuple[str, ...],
    beam_size: int | None,
    n_best: int | None,
    format_: str | None,
    glossary: Path | None,
    rescore_with: tuple[str, ...],
    rescore_depth: int,
    weights: dict[str, float] | None,
    as_json: bool,
    alignments: bool,
    derivation: bool,
    heat_map: Path | None,
    raw: bool,
    setup: Setup,
) -> None:
    """Translate FILE, or standard input, to standard output.

    Text gives one line for each line. HTML, subtitles, gettext catalogues and Markdown keep their structure.
    Warnings go to standard error.
    """
    import asyncio

    from service.text.glossary_files import read_glossary
    from service.text.job import Job

    language = None if source == "auto" else source
    job = Job(
        language,
        target,
        models=setup.find(names),
        beam_size=beam_size,
        n_best=n_best,
        glossary=read_glossary(glossary, language, target) if glossary else None,
        alignments=alignments or heat_map is not None,
        derivation=derivation,
        rescore_with=setup.find(rescore_with),
        rescore_depth=rescore_depth,
        weights=weights,
        is_raw=raw,
    )
    format_ = format_ or _DOCUMENTS.get(file.suffix.lower(), "text")
    if format_ == "text":
        asyncio.run(_translate_text(setup, file, job, as_json or alignments or derivation, heat_map))
    elif as_json or raw:
        raise click.UsageError(f"--json and --raw are for text, not for {format_}")
    else:
        asyncio.run(_translate_document(setup, file, format_, job))


async def _translate_text(setup: Setup, file: Path, job: "Job", as_json: bool, picture: Path | None) -> None:
    from contextlib import aclosing

    from tqdm import tqdm

    from models.textfiles import STANDARD_INPUT, open_bytes
    from passeur.lines import translate_lines
    from service.text.report import SentenceAlignment, describe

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


def _format(line: "Line", index: int, job: "Job", as_json: bool) -> str:
    if as_json:
        from pydantic_core import to_json

        from service.text.report import describe

        return to_json(describe(line.text, line.translation, job)).decode() + "\n"
    if job.n_best:
        from models.nbest import NBestEntry, format_entry

        entries = (
            NBestEntry(index, each.text, dict(each.features), each.score) for each in line.translation.alternatives
        )
        return "".join(format_entry(entry) + "\n" for entry in entries)
    return line.translation.text + line.end


async def _translate_document(setup: Setup, file: Path, format_: str, job: "Job") -> None:
    from tqdm import tqdm

    from models.textfiles import open_bytes
    from service.text.documents import translate_document

    def show(done: int, total: int) -> None:
        progress.total = total
        progress.update(done - progress.n)

    with open_bytes(file) as source:
        content = source.read()
    async with setup.open_pipeline() as pipeline:
        with tqdm(unit=" characters", unit_scale=True, disable=None, delay=1, smoothing=0) as progress:
            document = await translate_document(pipeline, str(file), content, job, show, suffix=f".{format_}")
    click.echo(document.content, nl=False)
    for warning in document.warnings:
        click.echo(warning.message, err=True)
