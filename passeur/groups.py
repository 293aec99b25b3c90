"""A command group made of a package's modules."""

import importlib
import pkgutil
from typing import Any

import click

from models.errors import PasseurError


class PackageGroup(click.Group):
    """Offers the `command` of each module in `package`, under the module's name."""

    def __init__(self, package: str, help: str) -> None:
        super().__init__(help=help, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
        self.modules = {
            module.name.rstrip("_").replace("_", "-"): f"{package}.{module.name}"
            for module in pkgutil.iter_modules(importlib.import_module(package).__path__)
        }

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self.modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(self.modules[cmd_name]).command if cmd_name in self.modules else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` has had enough
        except (PasseurError, OSError) as error:
            raise click.ClickException(str(error)) from error
