"""Where a transformer runs: its device, its precision, and its fellow processes under `torchrun`."""

import gc
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module

import torch
from torch import distributed

from colligate.base.errors import InputError
from colligate.base.processes import process_rank


def find_device(name: str) -> torch.device:
    """`auto` is a GPU if there is one. Under `torchrun`, each process takes its own."""
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", name):
        raise InputError(f"device is {name!r}; use auto, cpu, cuda or cuda:N.")
    gpus = torch.cuda.device_count()
    if name == "cpu" or (name == "auto" and not gpus):
        return torch.device("cpu")
    number = int(name.partition(":")[2] or os.environ.get("LOCAL_RANK", "0"))
    if number >= gpus:
        raise InputError(f"GPU {number} is asked for, and PyTorch finds {gpus or 'none'}; use --device cpu.")
    return torch.device("cuda", number)


@dataclass(frozen=True, slots=True)
class Machine:
    device: torch.device
    rank: int = 0
    processes: int = 1

    def uses_bfloat16(self, precision: str) -> bool:
        """`auto` uses it only where the hardware has it; emulated, it is slower than float32."""
        if precision != "auto":
            return precision == "bfloat16"
        if self.device.type == "cuda":
            return torch.cuda.is_bf16_supported(including_emulation=False)
        features = torch.cpu.get_capabilities()
        return any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))

    def share(self, content: bytes) -> bytes:
        """The first process's `content`, in every process."""
        if self.processes == 1:
            return content
        size = torch.tensor(len(content), device=self.device)
        distributed.broadcast(size, 0)
        if not size:
            return b""
        buffer = torch.frombuffer(bytearray(content or int(size)), dtype=torch.uint8).to(self.device)
        distributed.broadcast(buffer, 0)
        return buffer.cpu().numpy().tobytes()

    @contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        """Dropout and starting weights draw on PyTorch's own generators, which are put back afterwards."""
        gpus = [self.device] if self.device.type == "cuda" else []
        with torch.random.fork_rng(gpus):
            torch.default_generator.manual_seed(seed)
            for gpu in gpus:
                torch.cuda.default_generators[gpu.index].manual_seed(seed)
            yield


@contextmanager
def joined(device: torch.device) -> Iterator[Machine]:
    """This process, in touch with any others that `torchrun` started.

    Nothing may hold the process group when the block ends. Its threads would live on, and can abort the
    process as Python exits, at which `torchrun` stops the others.
    """
    if process_rank() is None:
        yield Machine(device)
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    import_module("torch.distributed.nn")  # imported later, it would keep the group as a default argument
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Machine(device, distributed.get_rank(), distributed.get_world_size())
        distributed.barrier()
    finally:
        gc.collect()
        distributed.destroy_process_group()
