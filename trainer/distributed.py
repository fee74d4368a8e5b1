"""The processes of `accelerate launch`. The first runs the search; the rest share the gradients."""

from datetime import timedelta
from typing import Any

import torch
import torch.distributed as distributed
from accelerate import PartialState
from torch import Tensor


class ProcessGroup:
    def __init__(self) -> None:
        state = PartialState(cpu=not (torch.cuda.is_available() or torch.mps.is_available()))
        self.device: torch.device = state.device
        self.place: int = state.process_index
        self.size: int = state.num_processes
        # The others wait through whole rollouts, which NCCL would take for a hang.
        self._patient = (
            distributed.new_group(backend="gloo", timeout=timedelta(days=30))
            if self.size > 1
            else None
        )

    @property
    def leads(self) -> bool:
        return self.place == 0

    def share(self, order: Any = None) -> Any:
        """Every process gets what the first one passed."""
        box = [order]
        if self.size > 1:
            distributed.broadcast_object_list(box, src=0, group=self._patient)
        return box[0]

    def wait(self) -> None:
        if self.size > 1:
            distributed.barrier(group=self._patient)

    def add_up(self, tensors: list[Tensor]) -> None:
        self.wait()
        for tensor in tensors if self.size > 1 else ():
            distributed.all_reduce(tensor)
