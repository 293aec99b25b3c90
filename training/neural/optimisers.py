"""The optimisers of a recipe. Muon takes the hidden matrices, and Adam the rest."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from models.neural.layers import PieceTable
from training.neural.recipe import Recipe

_ADAM_SHARE = 0.6  # of Muon's rate


def orthogonalise(matrices: Tensor) -> Tensor:
    """[count, rows, columns]: push every singular value towards 1, by five Newton-Schulz steps."""
    is_tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if is_tall else matrices
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.mT if is_tall else x


class Muon(Optimizer):
    """Nesterov momentum, orthogonalised (Jordan et al. 2024), and scaled to the size of an Adam update.

    PyTorch's own always computes in bfloat16, which most CPUs only emulate, and takes one matrix at a time.
    """

    def __init__(self, matrices: list[nn.Parameter], rate: float, weight_decay: float, dtype: torch.dtype) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        super().__init__([{"params": group} for group in by_shape.values()], {"lr": rate, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            matrices, rate = group["params"], group["lr"]
            gradients = torch.stack([matrix.grad for matrix in matrices])  # [count, rows, columns]
            state = self.state[matrices[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            lookahead = gradients.lerp_(state["momentum"].lerp_(gradients, 0.05), 0.95)
            updates = orthogonalise(lookahead.to(self.dtype)).to(gradients.dtype).contiguous()
            torch._foreach_mul_(matrices, 1 - rate * group["weight_decay"])
            torch._foreach_add_(matrices, updates.unbind(), alpha=-rate * 0.2 * max(matrices[0].shape) ** 0.5)


def make_optimisers(network: nn.Module, recipe: Recipe, is_mixed: bool) -> list[Optimizer]:
    def adam(parameters: list[nn.Parameter], rate: float, weight_decay: float) -> Optimizer:
        return torch.optim.AdamW(parameters, rate, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True)

    everything = list(network.parameters())
    match recipe.optimiser:
        case "sgd":
            return [torch.optim.SGD(everything, recipe.rate, weight_decay=recipe.weight_decay)]
        case "adadelta":
            return [torch.optim.Adadelta(everything, recipe.rate, rho=0.95, eps=1e-6, weight_decay=recipe.weight_decay)]
        case "adam":
            return [adam(everything, recipe.rate, recipe.weight_decay)]
        case "muon":
            tables = {module.weight for module in network.modules() if isinstance(module, PieceTable)}
            matrices = [parameter for parameter in everything if parameter.ndim == 2 and parameter not in tables]
            rest = [parameter for parameter in everything if parameter.ndim != 2 or parameter in tables]
            return [
                Muon(matrices, recipe.rate, recipe.weight_decay, torch.bfloat16 if is_mixed else torch.float32),
                adam(rest, _ADAM_SHARE * recipe.rate, recipe.weight_decay / 3),
            ]
