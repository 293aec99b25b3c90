"""Between PyTorch's tensors and the kernels' arrays, which share their memory.

For one sentence, converting would cost a tenth of a step, so each tensor keeps its array once it has one.
"""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor


def as_tensor(array: NDArray[Any]) -> Tensor:
    tensor = torch.from_numpy(array)
    tensor.__dict__["array"] = array
    return tensor


def as_array(tensor: Tensor) -> NDArray[Any]:
    """Contiguous, and not to be written to. NumPy has no bfloat16, so that comes as uint16."""
    array: NDArray[Any] | None = tensor.__dict__.get("array")
    if array is None:
        if not tensor.is_contiguous():
            return as_array(tensor.contiguous())
        array = tensor.__dict__["array"] = (
            tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor
        ).numpy()
    return array
