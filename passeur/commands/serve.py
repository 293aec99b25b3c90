"""`passeur serve`, whose options are the fields of `Settings`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from service.settings import Section, Settings


class _ListOption(click.Option):
    """Repeated on the command line, and separated by commas in its variable. Folders are separated as in PATH."""

    def value_from_envvar(self, ctx: click.Context) -> list[str] | None:
        value = self.resolve_envvar_value(ctx)
        return None if value is None else [item.strip() for item in value.split(",") if item.strip()]


def _options(section: type[Section]) -> Iterator[click.Option]:
    for name, field in section.model_fields.items():
        if isinstance(field.default, Section):
            yield from _options(type(field.default))
        else:
            yield _option(name, field)


def _option(name: str, field: FieldInfo) -> click.Option:
    flag = "--" + name.replace("_", "-")
    is_list = get_origin(field.annotation) is list
    return (_ListOption if is_list and field.annotation != list[Path] else click.Option)(
        [f"{flag}/--no-{flag[2:]}" if field.annotation is bool else flag],
        type=_click_type(field.annotation),
        multiple=is_list,
        default=field.default,
        help=field.description,
        envvar=f"PASSEUR_{name.upper()}",
        show_envvar=True,
    )


def _click_type(annotation: Any) -> Any:
    if get_origin(annotation) is Literal:
        return click.Choice(get_args(annotation))
    if arguments := get_args(annotation):  # a list, an optional value or a constrained number
        return _click_type(arguments[0])
    return click.Path(exists=True, file_okay=False, path_type=Path) if annotation is Path else annotation


def _nested(section: type[Section], values: dict[str, object]) -> dict[str, object]:
    return {
        name: _nested(type(field.default), values) if isinstance(field.default, Section) else values[name]
        for name, field in section.model_fields.items()
    }


@click.command(params=list(_options(Settings)))
def command(**values: object) -> None:
    """Serve the HTTP API and the web page."""
    from service.server import serve

    try:
        settings = Settings.model_validate(_nested(Settings, values))
    except ValidationError as error:
        problem = error.errors()[0]
        name = [part for part in problem["loc"] if isinstance(part, str)][-1]
        raise click.BadParameter(problem["msg"], param_hint="--" + name.replace("_", "-")) from None
    serve(settings)
