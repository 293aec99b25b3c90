"""`passeur phrases`."""

import click

from models.artifact import Artifact
from passeur.phrase_options import model_argument


@click.command()
@model_argument
@click.argument("words", nargs=-1, required=True)
def command(artifact: Artifact, words: tuple[str, ...]) -> None:
    """Look a phrase up in a phrase-based model: its translations, best first, with the table's scores."""
    from tabulate import tabulate

    from models.phrase.loading import load
    from models.runtime import Runtime

    found = load([artifact], Runtime()).look_up(" ".join(words))
    if not found:
        raise click.ClickException("the table has no translation of exactly this phrase")
    rows = [{"translation": text, **features} for text, features in found]
    click.echo(tabulate(rows, headers="keys", floatfmt=".3f", disable_numparse=[0]))
