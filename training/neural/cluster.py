"""Where a run computes: its device and arithmetic, and under `torchrun` the other processes."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar, cast

import torch
import torch.distributed as distributed

from models.errors import PasseurError
from models.neural.devices import resolve
from training.neural.job import Job

Result = TypeVar("Result")

_PATIENCE = timedelta(hours=3)  # the others wait while the first learns the pieces


@dataclass(frozen=True)
class Cluster:
    device: torch.device
    dtype: torch.dtype  # of the products; weights stay in float32
    rank: int = 0
    size: int = 1

    @property
    def is_first(self) -> bool:
        return self.rank == 0

    def from_first(self, compute: Callable[[], Result]) -> Result:
        """Only the first process computes; all get its result, or its error."""
        if self.size == 1:
            return compute()
        box: list[object] = [None]
        if self.is_first:
            try:
                box[0] = compute()
            except PasseurError as error:
                box[0] = error
        distributed.broadcast_object_list(box, device=torch.device("cpu"))
        if isinstance(box[0], PasseurError):
            raise box[0]
        return cast(Result, box[0])

    def total(self, *values: float) -> list[float]:
        """Each value summed over the processes."""
        totals = torch.tensor(values, dtype=torch.float64)
        if self.size > 1:
            distributed.all_reduce(totals)
        return totals.tolist()

    def __str__(self) -> str:
        threads = torch.get_num_threads()
        on_gpu = self.device.type == "cuda"
        device = torch.cuda.get_device_name(self.device) if on_gpu else f"CPU, {threads} thread{'s' * (threads > 1)}"
        return f"{f'{self.size} x ' * (self.size > 1)}{device}, {str(self.dtype).removeprefix('torch.')}"


@contextmanager
def join_cluster(job: Job) -> Iterator[Cluster]:
    devices = resolve(job.device)
    device = torch.device(devices[int(os.environ.get("LOCAL_RANK", 0)) % len(devices)])
    if device.type == "cuda":
        torch.cuda.set_device(device)
        torch.backends.cuda.enable_cudnn_sdp(False)  # it builds a plan for every new shape
    dtype = getattr(torch, _fastest_arithmetic(device) if job.arithmetic == "auto" else job.arithmetic)
    with ExitStack() as stack:
        if device.type == "cpu" and job.arithmetic not in ("auto", "float32", _fastest_arithmetic(device)):
            stack.enter_context(torch.backends.mkldnn.flags(enabled=False, allow_tf32=None))  # it cannot emulate them
        if int(os.environ.get("WORLD_SIZE", 1)) == 1:
            yield Cluster(device, dtype)
        else:
            backend = "cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo"
            distributed.init_process_group(backend, timeout=_PATIENCE)
            stack.callback(distributed.destroy_process_group)
            yield Cluster(device, dtype, distributed.get_rank(), distributed.get_world_size())
            # A process that exits while the group's threads still run may abort, and `torchrun` then kills the rest.
            distributed.barrier()  # so none leaves before the model is written
            gc.collect()  # and nothing keeps the group alive


def _fastest_arithmetic(device: torch.device) -> str:
    if device.type == "cuda":
        return "float16"  # cuDNN's recurrent layers have it on every GPU
    return "bfloat16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32"
