"""`passeur models`."""

from pathlib import Path

import click

from passeur.catalog_options import models_option


@click.command()
@models_option
def command(folders: tuple[Path, ...]) -> None:
    """List the installed models."""
    from tabulate import tabulate

    from models.catalog import Catalog

    catalog = Catalog(folders)
    rows = [
        (name, model.manifest.kind, " ".join(map(str, model.manifest.languages)), model.manifest.description)
        for name, model in catalog.artifacts.items()
    ]
    click.echo(tabulate(rows, ["name", "kind", "languages", "description"], "plain", disable_numparse=True))
    for error in catalog.refused.values():
        click.echo(f"refused: {error}", err=True)
