"""From artifacts to a translator, whatever their kind."""

import importlib
from collections.abc import Sequence

from models.artifact import Artifact
from models.errors import Unsupported
from models.runtime import Runtime
from models.translator import Translator

# Each module has `load(artifacts, runtime)`. They are imported on use: PyTorch alone takes seconds.
_LOADERS = {
    "lstm": "models.neural.loading",
    "attention": "models.neural.loading",
    "phrase": "models.phrase.loading",
    "imported": "models.imported.loading",
}


def load_translator(artifacts: Sequence[Artifact], runtime: Runtime) -> Translator:
    """One model, or an ensemble of several."""
    for artifact in artifacts:
        loader = _LOADERS.get(artifact.manifest.kind)
        if loader is None:
            raise Unsupported(f"model '{artifact.name}' is a {artifact.manifest.kind} model, which does not translate")
        if len(artifacts) > 1 and loader != _LOADERS["lstm"]:
            raise Unsupported(f"only lstm and attention models form ensembles, and '{artifact.name}' is neither")
        artifact.verify()
    translator: Translator = importlib.import_module(_LOADERS[artifacts[0].manifest.kind]).load(artifacts, runtime)
    return translator
