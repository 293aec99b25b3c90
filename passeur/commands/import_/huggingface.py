from pathlib import Path
from typing import get_args

import click

from models.runtime import Precision
from training.corpus.languages import code_of

PAIRS_SHOWN = 12


@click.command()
@click.argument("model", metavar="NAME|DIR")
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The model's folder, and so its name."
)
@click.option(
    "--source",
    "sources",
    multiple=True,
    metavar="LANGUAGE",
    help="A language to translate from; repeat it for several. By default, all that the model declares.",
)
@click.option("--target", "targets", multiple=True, metavar="LANGUAGE", help="A language to translate into, likewise.")
@click.option("--prefix", metavar="TEXT", help="For a fine-tuned T5, the words that go before each sentence.")
@click.option("--revision", metavar="NAME", help="A branch, tag or commit on the Hub. By default, main.")
@click.option("--precision", type=click.Choice(get_args(Precision)), default="int8", help="How weights are stored.")
def command(
    model: str,
    out: Path,
    sources: tuple[str, ...],
    targets: tuple[str, ...],
    prefix: str | None,
    revision: str | None,
    precision: Precision,
) -> None:
    """Import an OPUS-MT or T5 model, from the Hugging Face Hub or from a folder.

    \b
    passeur import huggingface Helsinki-NLP/opus-mt-en-de --out my-models/en-de
    """
    from training.huggingface.importer import import_model

    sources, targets = tuple(map(code_of, sources)), tuple(map(code_of, targets))
    manifest = import_model(
        model, out, sources=sources, targets=targets, prefix=prefix, revision=revision, precision=precision
    ).manifest
    pairs = ", ".join(map(str, manifest.languages[:PAIRS_SHOWN]))
    if len(manifest.languages) > PAIRS_SHOWN:
        pairs += f" and {len(manifest.languages) - PAIRS_SHOWN:,} more"
    click.echo(f"{out} translates {pairs}. Licence: {manifest.licence or 'not stated'}.")
