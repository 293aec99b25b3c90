"""Which devices there are, found without importing PyTorch where the answer is plainly none."""

import ctypes
import sys
from typing import Literal

from models.errors import Unsupported


def resolve(device: Literal["auto", "cpu", "cuda"]) -> list[str]:
    """`["cpu"]`, or every GPU, as in `["cuda:0", "cuda:1"]`."""
    gpus = [] if device == "cpu" else [f"cuda:{index}" for index in range(_count_gpus())]
    if device == "cuda" and not gpus:
        raise Unsupported(
            "the device is 'cuda', but no GPU can be used: that takes an NVIDIA driver and a CUDA build of PyTorch. "
            "Choose 'cpu' or 'auto'"
        )
    return gpus or ["cpu"]


def _count_gpus() -> int:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return 0
    import torch

    return torch.cuda.device_count()
