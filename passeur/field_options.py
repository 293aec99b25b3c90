"""Command-line options made from a pydantic model, so that each default and limit is stated once."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

Command = Callable[..., None]


def field_options(model: type[BaseModel], variable_prefix: str = "") -> Callable[[Command], Command]:
    """An option for each field, those of nested models included. The command gets them together, as `options`.

    With a `variable_prefix`, each is also a variable of the environment.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_options(**given: Any) -> None:
            try:
                options = model.model_validate(_take(model, given))
            except ValidationError as error:
                problem = error.errors()[0]
                name = [part for part in problem["loc"] if isinstance(part, str)][-1]
                raise click.BadParameter(problem["msg"], param_hint=_flag(name)) from None
            command(options=options, **given)

        for name, field in reversed(list(_fields(model))):
            _option(name, field, variable_prefix)(with_options)
        return with_options

    return decorate


class _ListOption(click.Option):
    """Repeated on the command line, and separated by commas in its variable. Folders are separated as in PATH."""

    def value_from_envvar(self, ctx: click.Context) -> list[str] | None:
        value = self.resolve_envvar_value(ctx)
        return None if value is None else [item.strip() for item in value.split(",") if item.strip()]


def _fields(model: type[BaseModel]) -> Iterator[tuple[str, FieldInfo]]:
    for name, field in model.model_fields.items():
        yield from _fields(type(field.default)) if isinstance(field.default, BaseModel) else [(name, field)]


def _take(model: type[BaseModel], given: dict[str, Any]) -> dict[str, object]:
    return {
        name: _take(type(field.default), given) if isinstance(field.default, BaseModel) else given.pop(name)
        for name, field in model.model_fields.items()
    }


def _option(name: str, field: FieldInfo, variable_prefix: str) -> Callable[[Command], Command]:
    is_list = get_origin(field.annotation) is list
    return click.option(
        f"{_flag(name)}/{_flag('no_' + name)}" if field.default is True else _flag(name),
        cls=_ListOption if is_list and field.annotation != list[Path] else click.Option,
        type=_click_type(field.annotation),
        is_flag=field.annotation is bool,
        multiple=is_list,
        default=field.default,
        help=field.description,
        envvar=variable_prefix + name.upper() if variable_prefix else None,
        show_envvar=True,
    )


def _click_type(annotation: Any) -> Any:
    if get_origin(annotation) is Literal:
        return click.Choice(get_args(annotation))
    if arguments := get_args(annotation):  # a list, an optional value or a constrained number
        return _click_type(arguments[0])
    return click.Path(exists=True, file_okay=False, path_type=Path) if annotation is Path else annotation


def _flag(field: str) -> str:
    return f"--{field}".replace("_", "-")
