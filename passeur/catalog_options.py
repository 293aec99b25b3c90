"""Where every command looks for models."""

from pathlib import Path

import click

models_option = click.option(
    "--models",
    "folders",
    multiple=True,
    envvar="PASSEUR_MODELS",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Folder of models to use beside the bundled ones.",
)
