"""From a phrase-table artifact to a translator."""

from collections.abc import Sequence

from models.artifact import Artifact
from models.phrase.decoder import Decoder
from models.phrase.system import PhraseSystem
from models.phrase.translator import PhraseTranslator
from models.runtime import Runtime
from models.translator import SearchOptions


def load(artifacts: Sequence[Artifact], runtime: Runtime) -> PhraseTranslator:
    """The search runs on the CPU, whatever the runtime."""
    (artifact,) = artifacts
    system = PhraseSystem.open(artifact)
    direction = artifact.manifest.languages[0]
    translator = PhraseTranslator(Decoder(system, direction))
    translator.translate(["."], SearchOptions(direction))  # loads the compiled code, so that no request waits for it
    return translator
