"""From an imported artifact to its translator."""

import json
from collections.abc import Sequence

from models.artifact import Artifact
from models.errors import BadArtifact, Unsupported
from models.imported.pieces import Pieces
from models.imported.settings import SOURCE_PIECES, TARGET_PIECES, VOCABULARY, ImportedSettings, require_extra
from models.imported.translator import ImportedTranslator
from models.runtime import Runtime


def load(artifacts: Sequence[Artifact], runtime: Runtime) -> ImportedTranslator:
    (artifact,) = artifacts
    require_extra(f"the imported model '{artifact.name}'", "ctranslate2")
    import ctranslate2

    settings = artifact.settings(ImportedSettings)
    device, _, index = runtime.device.partition(":")
    overflows = settings.family == "t5" and runtime.precision == "float16"  # T5 was trained in bfloat16's range
    try:
        network = ctranslate2.Translator(
            str(artifact.path),
            device=device,
            device_index=int(index or 0),
            compute_type="float32" if overflows else runtime.precision,
            intra_threads=1,  # a worker has one core
            inter_threads=2 if device == "cpu" else 1,  # so that a short call need not wait for a long one
        )
    except ValueError as error:
        raise Unsupported(f"CTranslate2 cannot run model '{artifact.name}' on {runtime.device}: {error}") from error
    except RuntimeError as error:
        raise BadArtifact(f"CTranslate2 cannot load model '{artifact.name}': {error}") from error
    vocabulary = frozenset(json.loads((artifact.path / VOCABULARY).read_bytes()))
    source, target = (Pieces(artifact.path / name, vocabulary) for name in (SOURCE_PIECES, TARGET_PIECES))
    return ImportedTranslator(network, source, target, settings)
