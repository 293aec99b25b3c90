"""Label-smoothed cross-entropy, fused with the output layer.

The logits, [N, V], are by far the largest tensor of a step, and plain autograd keeps several copies of them. Here
they exist for a few rows at a time, and are turned into gradients while they are still in the cache.
"""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.neural.batch import Batch
from models.neural.network import Network
from training.neural.batches import Example

_LOGITS_AT_ONCE = {"cpu": 2**20, "cuda": 2**27}


class _LogPartition(torch.autograd.Function):
    """The sum over rows of `logsumexp(hidden @ weight.T)`, whose gradient with respect to the logits is the softmax."""

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, weight: Tensor, wants_gradients: bool) -> Tensor:
        rows = max(256, _LOGITS_AT_ONCE[hidden.device.type] // len(weight))
        total, hidden_grads, weight_grad = weight.new_zeros(()), [], torch.zeros_like(weight)
        for part in hidden.split(rows):
            logits = part @ weight.T  # [rows, V]
            probabilities = logits.softmax(-1, dtype=weight.dtype)
            total += (logits.amax(-1) - probabilities.amax(-1).log()).sum()  # as log p = logit - logsumexp
            if wants_gradients:
                probabilities = probabilities.to(logits.dtype)
                hidden_grads.append(probabilities @ weight)  # [rows, D]
                weight_grad += probabilities.T @ part  # [V, D]
        if wants_gradients:
            ctx.save_for_backward(torch.cat(hidden_grads).to(hidden.dtype), weight_grad)
        return total

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor, Tensor, None]:
        hidden_grad, weight_grad = ctx.saved_tensors
        return hidden_grad * scale, weight_grad * scale, None


def cross_entropy(hidden: Tensor, weight: Tensor, gold: Tensor, smoothing: float) -> Tensor:
    """Summed over the rows of `hidden` [N, D], for an output layer `weight` [V, D] and the right pieces `gold` [N]."""
    hidden = hidden.to(weight.dtype)
    wanted = (1 - smoothing) * F.embedding(gold, weight) + smoothing * weight.mean(0)  # [N, D]; logits are linear in it
    total: Tensor = _LogPartition.apply(hidden, weight, torch.is_grad_enabled())  # type: ignore[no-untyped-call]
    return total - (hidden * wanted).sum()


class Objective(nn.Module):
    """A network with its loss, as one module: distributed training must see every use of a weight."""

    def __init__(self, network: Network, smoothing: float) -> None:
        super().__init__()
        self.network, self.smoothing = network, smoothing

    def forward(self, examples: Sequence[Example]) -> Tensor:
        weight = self.network.output.weight
        source = Batch.of([source for source, _ in examples], weight.device)
        previous = Batch.of([target[:-1] for _, target in examples], weight.device)
        gold = Batch.of([target[1:] for _, target in examples], weight.device).pieces
        return cross_entropy(self.network(source, previous), weight, gold, self.smoothing)


def count_pieces(examples: Sequence[Example]) -> int:
    """The target pieces that a loss is summed over."""
    return sum(len(example.target) - 1 for example in examples)
