"""Where a network looks while it writes a given translation."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models.neural.batch import Batch
from models.neural.network import Network


def attention_weights(network: Network, source: Batch, previous: Batch) -> list[NDArray[np.float32]]:
    """For each sentence, [target piece, source piece], with END on both sides.

    A hook reads them off a second pass, so that the search pays nothing for a feature that few requests use.
    """
    aligner = network.aligner
    assert aligner is not None
    seen: list[Tensor] = []  # one [N, S] for each step
    targets, lengths = previous.layout.pad(previous.pieces), previous.layout.lengths.tolist()  # [B, L]
    with aligner.register_forward_pre_hook(lambda _, inputs: seen.append(aligner.weights(*inputs))):
        state = network.start(source)
        for pieces in targets.T.contiguous():
            _, state = network.step(pieces, state)
    weights = torch.stack(seen, 1).float().cpu().numpy()  # [B, L, S]
    return [
        w[:rows, :columns] for w, rows, columns in zip(weights, lengths, source.layout.lengths.tolist(), strict=True)
    ]
