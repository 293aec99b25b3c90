"""The installed models, by name and by language pair."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from models.artifact import MANIFEST, Artifact
from models.errors import BadArtifact, InvalidInput, UnknownModel, UnsupportedLanguagePair
from models.translator import Direction

BUNDLED = Path(__file__).parent / "bundled"


class Catalog:
    """The bundled artifacts and those in `folders`. A later folder's model replaces one of the same name."""

    def __init__(self, folders: Iterable[Path] = ()) -> None:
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
        for artifact in self.artifacts.values():
            if direction in artifact.manifest.languages:
                return artifact
        pairs = sorted({str(pair) for artifact in self.artifacts.values() for pair in artifact.manifest.languages})
        raise UnsupportedLanguagePair(f"no model translates {direction}; the pairs are: {', '.join(pairs)}")


def check_direction(artifacts: Sequence[Artifact], direction: Direction) -> None:
    for artifact in artifacts:
        if direction not in artifact.manifest.languages:
            pairs = ", ".join(map(str, artifact.manifest.languages)) or "none"
            raise UnsupportedLanguagePair(f"model '{artifact.name}' does not translate {direction}; its pairs: {pairs}")
