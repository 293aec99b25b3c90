"""From a trained network to an artifact's files."""

from pathlib import Path

from models.neural.network import Network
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
    """Fill a folder from `write_artifact`. A few thousand `examples` of training pairs fit the output's preview."""
    Weights.of(network.state_dict()).write(folder / WEIGHTS, precision)
    (folder / PIECES).write_bytes(target_vocabulary.model)
    if source_vocabulary.model != target_vocabulary.model:
        (folder / SOURCE_PIECES).write_bytes(source_vocabulary.model)
