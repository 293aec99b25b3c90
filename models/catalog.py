"""The installed models, by name and by language pair."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from models.artifact import MANIFEST, Artifact
from models.errors import BadArtifact, InvalidInput, UnknownModel, UnsupportedLanguagePair
from models.translator import Direction

BUNDLED = Path(__file__).parent / "bundled"
_KINDS = ("attention", "imported", "lstm", "phrase", "forest")  # in the order in which they are chosen


class Leg(NamedTuple):
    """A model, or an ensemble, and the pair that it is to translate."""

    models: tuple[Artifact, ...]
    direction: Direction


class Catalog:
    """The bundled artifacts and those in `folders`. A later folder's model replaces one of the same name.

    Of several models for a pair, it chooses the first in `prefer` (`NAME`, or `PAIR=NAME` for one pair), then a
    bundled one, then by kind, then by name. So installing a model never changes a bundled pair's translations.
    """

    def __init__(self, folders: Iterable[Path] = (), prefer: Sequence[str] = ()) -> None:
        self.prefer = list(prefer)
        self.artifacts: dict[str, Artifact] = {}
        self.refused: dict[str, BadArtifact] = {}
        for folder in (BUNDLED, *folders):
            if not folder.is_dir():
                raise InvalidInput(f"the models folder {folder} does not exist")
            for manifest in sorted(folder.glob(f"[!.]*/{MANIFEST}")):
                try:
                    self.artifacts[manifest.parent.name] = Artifact.open(manifest.parent)
                except BadArtifact as error:
                    self.artifacts.pop(manifest.parent.name, None)
                    self.refused[manifest.parent.name] = error

    def named(self, name: str) -> Artifact:
        """A name is never read as a path, so it may come from a request."""
        if name in self.artifacts:
            return self.artifacts[name]
        if name in self.refused:
            raise BadArtifact(str(self.refused[name]))
        raise UnknownModel(f"there is no model '{name}'; the models are: {', '.join(self.artifacts)}")

    def named_or_at(self, name_or_folder: str) -> Artifact:
        """For the command line, whose user may name a folder."""
        if (Path(name_or_folder) / MANIFEST).exists():
            return Artifact.open(Path(name_or_folder))
        return self.named(name_or_folder)

    def default_for(self, direction: Direction) -> Artifact:
        """The model chosen for a pair that one translates directly."""
        if direction not in self._chosen:
            pairs = ", ".join(sorted(map(str, self._chosen)))
            raise UnsupportedLanguagePair(f"no model translates {direction}; the pairs are: {pairs}")
        return self._chosen[direction]

    def legs_for(self, direction: Direction, named: Sequence[Artifact] = ()) -> list[Leg]:
        """One leg, or two through a third language: English if it will do. `named` models must need only one."""
        if named:
            check_direction(named, direction)
            return [Leg(tuple(named), direction)]
        pairs = [direction]
        if direction not in self._chosen and direction.source != direction.target:
            for pivot in ("en", *self.languages):
                halves = [Direction(direction.source, pivot), Direction(pivot, direction.target)]
                if all(half in self._chosen for half in halves):
                    pairs = halves
                    break
        return [Leg((self.default_for(pair),), pair) for pair in pairs]

    @cached_property
    def languages(self) -> list[str]:
        return sorted({language for pair in self._chosen for language in pair})

    def targets(self) -> dict[str, list[str]]:
        """For each language, the others that it can be translated into, directly or through a third."""
        direct: dict[str, set[str]] = {language: set() for language in self.languages}
        for source, target in self._chosen:
            direct[source].add(target)
        return {
            source: sorted(near.union(*(direct[pivot] for pivot in near)) - {source}) for source, near in direct.items()
        }

    @cached_property
    def _chosen(self) -> dict[Direction, Artifact]:
        def rank(artifact: Artifact, pair: Direction) -> tuple[int, bool, int, str]:
            entries = [f"{pair}={artifact.name}", artifact.name]
            asked = min(
                (self.prefer.index(entry) for entry in entries if entry in self.prefer), default=len(self.prefer)
            )
            return asked, not (BUNDLED / artifact.name).is_dir(), _KINDS.index(artifact.manifest.kind), artifact.name

        offers = [(artifact, pair) for artifact in self.artifacts.values() for pair in artifact.manifest.languages]
        return {pair: artifact for artifact, pair in sorted(offers, key=lambda offer: rank(*offer), reverse=True)}

    def check_preferences(self) -> None:
        """Refuse a misspelt preference. It is apart from loading, so that a model may leave a running server."""
        for entry in self.prefer:
            pair, _, name = entry.rpartition("=")
            pairs = [str(direction) for direction in self.named(name).manifest.languages]
            if pair and pair not in pairs:
                raise InvalidInput(f"cannot prefer {entry}: the pairs of '{name}' are: {', '.join(pairs) or 'none'}")


def check_direction(artifacts: Sequence[Artifact], direction: Direction) -> None:
    for artifact in artifacts:
        if direction not in artifact.manifest.languages:
            pairs = ", ".join(map(str, artifact.manifest.languages)) or "none"
            raise UnsupportedLanguagePair(f"model '{artifact.name}' does not translate {direction}; its pairs: {pairs}")
