"""`passeur serve`, whose options are the fields of `Settings`."""

import click

from passeur.field_options import field_options
from service.settings import Settings


@click.command()
@field_options(Settings, variable_prefix="PASSEUR_")
def command(options: Settings) -> None:
    """Serve the HTTP API and the web page."""
    from service.server import serve

    serve(options)
