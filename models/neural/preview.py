"""Fitting a low-rank preview of an output layer, for `int8.shortcut`.

A plain SVD of the output matrix wastes its rank on directions that the decoder never visits and on pieces that are
never likely. So the decoder's vectors are whitened first, the pieces are weighted by how likely they are, and each
target language gets its own preview. Unlike a lexical shortlist, it needs no word alignment and bars no piece.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from models.neural.batch import Batch
from models.neural.network import Network

PREVIEW = "preview.safetensors"
RANK = 128
_FREQUENCY_POWER = 0.2  # 0 weighs all pieces alike, 1 by their probability


def is_worth_previewing(network: Network) -> bool:
    return network.output.width >= 2 * RANK and network.output.pieces >= 2048


@torch.no_grad()
def fit_preview(network: Network, examples: Sequence[tuple[list[int], list[int]]]) -> dict[str, Tensor]:
    """`basis(table) @ down(hidden)` approximates the logits.

    An example is a source, and a target from its tag to before END.
    """
    table: Tensor = network.output.weight  # [V, D]
    ordered = sorted(examples, key=lambda example: len(example[0]))
    batches = (zip(*ordered[first : first + 64], strict=True) for first in range(0, len(ordered), 64))
    hidden = torch.cat([network(Batch.of(s, table.device), Batch.of(t, table.device)) for s, t in batches])  # [N, D]

    likelihood = sum((network.log_probs(rows).exp().sum(0) for rows in hidden[::4].split(512)), table.new_zeros(()))
    importance = (likelihood / likelihood.sum() + 1e-7) ** _FREQUENCY_POWER  # [V]
    centre = importance @ table / importance.sum()
    table = table - centre  # a shift of all the logits changes no ranking

    mean = hidden.mean(0)
    variances, axes = torch.linalg.eigh((hidden - mean).T @ (hidden - mean) / len(hidden))
    deviations = variances.clamp(min=1e-4 * float(variances.max()) + 1e-12).sqrt()
    whitened = table @ (axes * deviations)  # [V, D]
    directions = torch.linalg.eigh(whitened.T @ (whitened * importance[:, None])).eigenvectors[:, 1 - RANK :]

    balance = (whitened @ directions).std(0).sqrt()  # int8 is most exact when neither factor has a few large columns
    down, basis = ((axes / deviations) @ directions * balance).T, ((axes * deviations) @ directions / balance).T
    constant = (table @ mean).std() / balance.median()
    basis = torch.cat([basis, mean[None] / constant])
    return {  # the last of the RANK dimensions is constant, and carries each piece's mean logit
        "down.weight": torch.cat([down, torch.zeros_like(mean)[None]]),  # [RANK, D]
        "down.bias": torch.cat([-down @ mean, constant[None]]),
        "basis.weight": basis,  # [RANK, D]
        "basis.bias": -basis @ centre,
    }
