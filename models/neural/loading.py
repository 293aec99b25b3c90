"""From neural artifacts to networks and translators."""

from collections.abc import Sequence
from functools import partial

import torch

from models.artifact import Artifact
from models.errors import Unsupported
from models.neural.decoder import Decoder
from models.neural.forms import build_network
from models.neural.graphs import CudaGraphRecorder, FixedShapeRunner
from models.neural.network import Network
from models.neural.preview import PREVIEW
from models.neural.search import Runner, run_eagerly
from models.neural.settings import NeuralSettings, Shape
from models.neural.translator import NeuralTranslator
from models.neural.vocabulary import PIECES, SOURCE_PIECES, Vocabulary
from models.neural.weights import WEIGHTS, Weights
from models.runtime import Runtime


def load(artifacts: Sequence[Artifact], runtime: Runtime) -> NeuralTranslator:
    first, *others = artifacts
    for other in others:
        if any(first.manifest.checksums.get(f) != other.manifest.checksums.get(f) for f in (PIECES, SOURCE_PIECES)):
            raise Unsupported(f"'{first.name}' and '{other.name}' have different vocabularies, so form no ensemble")
    networks = [load_network(artifact, runtime) for artifact in artifacts]
    has_shortcuts = runtime.precision == "int8" and not others and PREVIEW in first.manifest.checksums
    return NeuralTranslator(
        networks,
        *load_vocabularies(first),
        beam_size=first.settings(NeuralSettings).beam_size,
        device=runtime.device,
        run=_runner(runtime),
        shortcuts=_load_shortcuts(first, networks[0]) if has_shortcuts else None,
    )


def _runner(runtime: Runtime) -> Runner:
    if runtime.precision == "int8":
        from models.neural.int8.pruning import prune

        return partial(run_eagerly, prune=prune)
    if runtime.device == "cpu":
        return run_eagerly
    torch.backends.cuda.enable_cudnn_sdp(False)  # it builds a plan for every new shape
    return FixedShapeRunner(CudaGraphRecorder(runtime.device))


def _load_shortcuts(artifact: Artifact, network: Network) -> dict[str, Decoder]:
    from models.neural.int8.shortcut import Shortcut

    previews = Weights.read(artifact.path / PREVIEW)
    targets = {target for _, target in artifact.manifest.languages if f"{target}.down.bias" in previews}
    return {target: Shortcut(network, previews.under(target)) for target in targets}


def load_vocabularies(artifact: Artifact) -> tuple[Vocabulary, Vocabulary]:
    """The source's and the target's, which are usually one object."""
    target = Vocabulary.read(artifact.path / PIECES)
    has_own_source = SOURCE_PIECES in artifact.manifest.checksums
    return Vocabulary.read(artifact.path / SOURCE_PIECES) if has_own_source else target, target


def load_network(artifact: Artifact, runtime: Runtime, dropout: float = 0.0) -> Network:
    shape = artifact.settings(NeuralSettings).network
    return assemble(shape, Weights.read(artifact.path / WEIGHTS), runtime, dropout)


def assemble(shape: Shape, weights: Weights, runtime: Runtime, dropout: float = 0.0) -> Network:
    """A network in evaluation mode. At a float precision it can also be trained further."""
    with torch.device("meta"):  # no memory is spent on weights that are about to be replaced
        network = build_network(shape, dropout)
    if runtime.precision == "int8":
        if runtime.device != "cpu":
            raise Unsupported("int8 runs on a CPU only; on a GPU, choose float16 or float32")
        from models.neural.int8.swap import swap_primitives  # numba is of no use to the other precisions

        swap_primitives(network, weights)
    network.load_state_dict(
        {name: torch.from_numpy(weights.floats(name)) for name in network.state_dict()}, assign=True
    )
    return network.to(runtime.device, torch.float16 if runtime.precision == "float16" else torch.float32).eval()
