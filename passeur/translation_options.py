"""What the commands that run translation models share: their options, and the engine that those describe."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

import click

from models.errors import InvalidInput
from models.runtime import Precision
from passeur.catalog_options import models_option

if TYPE_CHECKING:
    from models.artifact import Artifact
    from models.catalog import Catalog
    from service.text.pipeline import Pipeline

READABLE_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)

_OPTIONS = (
    models_option,
    click.option(
        "--prefer",
        multiple=True,
        envvar="PASSEUR_PREFER",
        metavar="[PAIR=]NAME",
        help="Model to choose first when several translate a pair.",
    ),
    click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", envvar="PASSEUR_DEVICE"),
    click.option(
        "--precision", type=click.Choice(get_args(Precision)), help="[default: int8 on a CPU, float16 on a GPU]"
    ),
    click.option("--workers", type=click.IntRange(min=1), help="Worker processes.  [default: as the work needs]"),
)


@dataclass
class Setup:
    """Which models there are, and where they run."""

    folders: Sequence[Path] = ()
    prefer: Sequence[str] = ()
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Precision | None = None
    workers: int | None = None

    @cached_property
    def catalog(self) -> "Catalog":
        from models.catalog import Catalog

        catalog = Catalog(self.folders, [entry for entries in self.prefer for entry in entries.split(",") if entry])
        catalog.check_preferences()
        return catalog

    def find(self, names_or_folders: Sequence[str]) -> list["Artifact"]:
        return list(map(self.catalog.named_or_at, names_or_folders))

    @asynccontextmanager
    async def open_pipeline(self) -> AsyncIterator["Pipeline"]:
        from service.pooled_engine import open_engine
        from service.settings import PoolSettings
        from service.text.pipeline import Pipeline

        catalog = self.catalog
        settings = PoolSettings(device=self.device, precision=self.precision, workers=self.workers)
        async with open_engine(settings, on_demand=True) as engine:
            yield Pipeline(engine, catalog)


def setup_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options of a `Setup`, which the command gets as `setup`."""

    @wraps(command)
    def with_setup(
        folders: Sequence[Path],
        prefer: Sequence[str],
        device: Literal["auto", "cpu", "cuda"],
        precision: Precision | None,
        workers: int | None,
        **others: object,
    ) -> None:
        command(setup=Setup(folders, prefer, device, precision, workers), **others)

    decorated: Callable[..., None] = with_setup
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def _read_weights(context: click.Context, parameter: click.Parameter, value: str | None) -> dict[str, float] | None:
    from pydantic import FiniteFloat, TypeAdapter, ValidationError

    from models.textfiles import read_lines

    if value is None:
        return None
    content = value if value.lstrip().startswith("{") else "\n".join(read_lines(Path(value)))
    try:
        return TypeAdapter(dict[str, FiniteFloat]).validate_json(content)
    except ValidationError:
        raise InvalidInput('--weights takes a JSON object of numbers, such as {"en-fr": 1, "score": 0.1}') from None


weights_option = click.option(
    "--weights",
    metavar="FILE|JSON",
    callback=_read_weights,
    help="A JSON object of weights by feature.  [default: an even average of the models' scores and 'score']",
)
