"""Where a network looks while it writes a given translation."""

import threading

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models.neural.batch import Batch, Layout
from models.neural.layers import Memory
from models.neural.network import Network, State


def attention_weights(network: Network, start: State, previous: Batch) -> list[NDArray[np.float32]]:
    """For each sentence, [target piece, source piece], with END on both sides, and padding after the source's.

    A hook reads them off a second pass of the decoder, so the search pays nothing for what few requests use.
    """
    aligner = network.aligner
    assert aligner is not None
    seen: list[Tensor] = []
    caller = threading.get_ident()

    def look(_: object, inputs: tuple[Tensor, Layout, Memory]) -> None:
        if threading.get_ident() == caller:  # another thread may be using the same network
            seen.append(aligner.weights(*inputs))

    with aligner.register_forward_pre_hook(look):
        network.force(previous, start)
    # A network attends once for all the pieces, [N, S], or once at each step, [B, S].
    weights = previous.layout.pad(seen[0]) if len(seen) == 1 else torch.stack(seen, 1)  # [B, longest, S]
    lengths = previous.layout.lengths.tolist()
    return [each[:rows] for each, rows in zip(weights.float().cpu().numpy(), lengths, strict=True)]
