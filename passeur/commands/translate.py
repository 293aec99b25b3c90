"""`passeur translate`."""

from pathlib import Path

import click

from passeur.translation_options import READABLE_FILE, Setup, setup_options, weights_option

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

    from passeur.translating import write_document, write_text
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
        asyncio.run(write_text(setup, file, job, as_json or alignments or derivation, heat_map))
    elif as_json or raw:
        raise click.UsageError(f"--json and --raw are for text, not for {format_}")
    else:
        asyncio.run(write_document(setup, file, format_, job))
