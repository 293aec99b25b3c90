"""Turn a network into its int8 form by replacing its primitives."""

from collections.abc import Callable
from typing import Any

from torch import nn

from models.neural.int8.attention import FusedAdditiveAttention, FusedDotAttention
from models.neural.int8.projection import FusedLayerNorm, Int8Projection
from models.neural.int8.recurrence import Int8Recurrence
from models.neural.int8.table import Int8PieceTable
from models.neural.layers import AdditiveAttention, DotAttention, PieceTable, Projection, Recurrence
from models.neural.weights import Weights

TWINS: dict[type[nn.Module], Callable[[Any, Weights], object]] = {
    Projection: Int8Projection,
    nn.LayerNorm: FusedLayerNorm,
    Recurrence: Int8Recurrence,
    DotAttention: FusedDotAttention,
    AdditiveAttention: FusedAdditiveAttention,
    PieceTable: Int8PieceTable,
}


def swap_primitives(module: nn.Module, weights: Weights) -> None:
    for name, child in list(module.named_children()):
        if twin := TWINS.get(type(child)):
            assert not isinstance(module, nn.ModuleList | nn.Sequential), "a primitive must be held by name"
            delattr(module, name)  # a twin need not be a module, and is quicker to call if it is not
            setattr(module, name, twin(child, weights.under(name)))
        else:
            swap_primitives(child, weights.under(name))
