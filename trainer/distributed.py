"""The processes of `accelerate launch`. Rank 0 runs the search, and all share the gradients."""

from datetime import timedelta
from typing import Any

import torch
import torch.distributed as distributed
from accelerate import PartialState
from torch import Tensor


class ProcessGroup:
    """This process among the others. With only one, every collective does nothing."""

    def __init__(self) -> None:
        state = PartialState(cpu=not (torch.cuda.is_available() or torch.mps.is_available()))
        self.device: torch.device = state.device
        self.rank: int = state.process_index
        self.world_size: int = state.num_processes
        # The other ranks wait through whole rollouts, which NCCL would take for a hang.
        self._gloo_group = (
            distributed.new_group(backend="gloo", timeout=timedelta(days=30))
            if self.world_size > 1
            else None
        )

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def broadcast(self, value: Any = None) -> Any:
        """Return, on every rank, the value that rank 0 passed."""
        box = [value]
        if self.world_size > 1:
            distributed.broadcast_object_list(box, src=0, group=self._gloo_group)
        return box[0]

    def barrier(self) -> None:
        if self.world_size > 1:
            distributed.barrier(group=self._gloo_group)

    def all_reduce(self, tensors: list[Tensor]) -> None:
        """Replace each tensor with its sum over the ranks."""
        self.barrier()
        if self.world_size > 1:
            for tensor in tensors:
                distributed.all_reduce(tensor)
