"""A network being trained: one update from one batch."""

import math
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from models.neural.network import Network
from training.neural.batches import Example
from training.neural.cluster import Cluster
from training.neural.loss import Objective
from training.neural.optimisers import make_optimisers
from training.neural.recipe import Recipe


class Learner:
    def __init__(self, network: Network, recipe: Recipe, cluster: Cluster) -> None:
        self.network, self.recipe, self.cluster = network, recipe, cluster
        self._objective: nn.Module = Objective(network, recipe.label_smoothing)
        if cluster.size > 1:
            self._objective = DistributedDataParallel(self._objective)
        self._is_mixed = cluster.dtype != torch.float32
        self._optimisers = make_optimisers(network, recipe, self._is_mixed)
        self._scaler = torch.GradScaler(cluster.device.type, init_scale=4096, enabled=cluster.dtype == torch.float16)

    def update(self, examples: Sequence[Example], pieces: float, rate_factor: float) -> float | None:
        """`pieces` is a process's mean count in this step. Gives the summed loss, or None after an overflow."""
        self.network.train()
        with torch.autocast(self.cluster.device.type, self.cluster.dtype, enabled=self._is_mixed):
            loss = self._objective(examples)
        divisor = pieces if self.recipe.batch_unit == "pieces" else self.recipe.batch_size
        self._scaler.scale(loss / divisor).backward()
        for optimiser in self._optimisers:
            self._scaler.unscale_(optimiser)
        norm = nn.utils.clip_grad_norm_(self.network.parameters(), self.recipe.clip_norm)
        # The one wait for a GPU, placed so that the optimisers run while the next batch is prepared.
        summed_loss, gradient_norm = torch.stack([loss.detach(), norm]).tolist()
        is_finite = math.isfinite(gradient_norm)  # the same in every process, as they share one gradient
        if is_finite:
            for optimiser in self._optimisers:
                for group in optimiser.param_groups:
                    group["lr"] = optimiser.defaults["lr"] * rate_factor
                optimiser.step()
        self._scaler.update()
        self.network.zero_grad()
        return summed_loss if is_finite else None

    def state(self) -> dict[str, Tensor]:
        """The weights and the optimisers' memory, under flat names."""
        tensors = {f"network/{name}": tensor for name, tensor in self.network.state_dict().items()}
        for name, parameter in self.network.named_parameters():
            for optimiser in self._optimisers:
                tensors |= {f"optimiser/{name}/{key}": kept for key, kept in optimiser.state.get(parameter, {}).items()}
        return tensors

    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        self.network.load_state_dict(under("network/", tensors))
        names = {parameter: name for name, parameter in self.network.named_parameters()}
        for optimiser in self._optimisers:
            parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
            state = {place: under(f"optimiser/{names[p]}/", tensors) for place, p in enumerate(parameters)}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": {n: s for n, s in state.items() if s}})


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
