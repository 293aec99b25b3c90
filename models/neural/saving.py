"""From a trained network to an artifact's files."""

from pathlib import Path

from torch import Tensor

from models.neural.network import Network
from models.neural.preview import PREVIEW, fit_preview, is_worth_previewing
from models.neural.vocabulary import PIECES, SOURCE_PIECES, Vocabulary
from models.neural.weights import WEIGHTS, Weights
from models.runtime import Precision
from models.translator import Direction


def save_network(
    folder: Path,
    network: Network,
    source_vocabulary: Vocabulary,
    target_vocabulary: Vocabulary,
    examples: list[tuple[Direction, str, str]],
    precision: Precision = "float16",
) -> None:
    """Fill a folder from `write_artifact`. `network` is in evaluation mode.

    The `examples`, a thousand or so training pairs for each target language, fit the output layer's preview.
    """
    Weights.of(network.state_dict()).write(folder / WEIGHTS, precision)
    if examples and is_worth_previewing(network):
        previews: dict[str, Tensor] = {}
        for language in sorted({direction.target for direction, _, _ in examples}):
            tag = target_vocabulary.tag(language)
            pairs = [
                (source_vocabulary.encode(source), [tag, *target_vocabulary.encode(target)[:-1]])
                for direction, source, target in examples
                if direction.target == language
            ]
            previews |= {f"{language}.{name}": tensor for name, tensor in fit_preview(network, pairs).items()}
        Weights.of(previews).write(folder / PREVIEW, "float16")
    (folder / PIECES).write_bytes(target_vocabulary.model)
    if source_vocabulary.model != target_vocabulary.model:
        (folder / SOURCE_PIECES).write_bytes(source_vocabulary.model)
