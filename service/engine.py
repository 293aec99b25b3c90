"""What the text pipeline and the routes ask of the workers."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from models.artifact import Artifact
from models.translator import Candidates, Direction, Hypothesis, Score, SearchOptions

Result = TypeVar("Result")


class Engine(Protocol):
    """`Translator`, made asynchronous. Several `models` are an ensemble. Cancelling a call drops its work."""

    @property
    def ready(self) -> bool:
        """Whether the workers are warm. Calls made before that wait."""

    async def translate(
        self, models: Sequence[Artifact], sentences: Sequence[str], options: SearchOptions
    ) -> list[list[Hypothesis]]: ...

    async def score(
        self, models: Sequence[Artifact], segments: Sequence[Candidates], direction: Direction
    ) -> list[list[Score]]: ...

    async def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        """Run a module-level function on a worker, for work too heavy for the event loop."""

    async def call_with_model(self, model: Artifact, function: Callable[..., Result], *arguments: object) -> Result:
        """The same, with the worker's loaded `model` (a translator or a forest) as the first argument."""
