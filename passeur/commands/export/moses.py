from pathlib import Path

import click

from models.artifact import Artifact
from models.textfiles import read_lines
from passeur.phrase_options import model_argument


@click.command()
@model_argument
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="A new or empty folder.")
@click.option(
    "--text",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Text to translate with Moses. It is written to input.txt, tokenised and cased as the tables are.",
)
def command(artifact: Artifact, out: Path, text: Path | None) -> None:
    """Write a phrase-based model as moses.ini, a phrase table, a reordering table and an ARPA file."""
    from models.phrase.decoder import Decoder
    from models.phrase.system import PhraseSystem
    from training.phrase.moses.exporting import export_moses

    system = PhraseSystem.open(artifact)
    surface = Decoder(system, artifact.manifest.languages[0]).surface
    sentences = [[token.form for token in surface.read(line).tokens] for line in read_lines(text)] if text else None
    export_moses(system, out, sentences)
    click.echo(f"Wrote {out / 'moses.ini'} and its files")
