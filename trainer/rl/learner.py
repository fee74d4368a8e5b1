"""The GRPO update, and the checkpoint that it resumes from.

The loss is TRL's `dr_grpo` with unscaled rewards and no KL term. Each batch is used once, so the
probability ratio is 1 and nothing is clipped. TRL's own trainer is not used here, because it takes
a rollout to be one sequence, and steps its optimizer on batches that hold no signal.
"""

from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from trl.trainer.utils import selective_log_softmax

from burnish.core.errors import Paused
from burnish.models.local.attention import is_plain
from burnish.trainer.distributed import ProcessGroup
from burnish.trainer.rl.packing import Pack, Sample, pack
from burnish.trainer.weights import Weights, assign, named, part

BRANCH_UP_TO = 4096  # tokens; a tree needs a square mask, which a single path does not
MAX_GRADIENT = 1.0
NO_ADVANTAGE = 1e-9  # equal scores that were summed in another order


class Rollout(NamedTuple):
    reward: float
    replies: list[Sample]  # none if it was cut off: it then counts only in its group's mean


class Update(NamedTuple):
    loss: float
    gradient_norm: float


def weighed(groups: list[list[Rollout]], longest: int) -> list[Sample]:
    """The replies that have something to teach. `longest` is a fixed number of tokens."""
    scale = longest * sum(map(len, groups))
    return [
        reply._replace(weight=advantage / scale)
        for group in groups
        for rollout in group
        if abs(advantage := rollout.reward - fmean(r.reward for r in group)) > NO_ADVANTAGE
        for reply in rollout.replies
    ]


class Learner:
    def __init__(
        self, weights: Weights, team: ProcessGroup, rate: float, temperature: float
    ) -> None:
        self.weights = weights
        self.steps_done = 0
        self.optimizer = torch.optim.AdamW(weights.policy.values(), lr=rate, weight_decay=0)
        self._team = team
        self._temperature = temperature
        self._branch_up_to = BRANCH_UP_TO if is_plain(weights.network) else 0
        if weights.recomputes:
            weights.network.activation_checkpointing_enable()

    def learn(self, samples: list[Sample]) -> Update | None:
        """With no samples nothing is touched: Adam's momentum alone would move the weights."""
        if not samples:
            return None
        loss = self.backward(samples)
        norm = torch.nn.utils.clip_grad_norm_(self.weights.policy.values(), MAX_GRADIENT)
        if not norm.isfinite():
            raise Paused("The gradient is not finite. Train afresh with a lower --learning-rate.")
        if norm > 0:
            self.optimizer.step()
        self.optimizer.zero_grad()
        return Update(loss, float(norm)) if norm > 0 else None

    def backward(self, samples: list[Sample]) -> float:
        """One tree at a time, so that memory is set by the longest and no prompt need be cut."""
        weights, team = self.weights, self._team
        total = torch.zeros((), device=weights.device)
        # Checkpointing works only in training mode, and that must not switch dropout on.
        for module in weights.network.modules():
            module.training = bool(getattr(module, "gradient_checkpointing", False))
        for tree in pack(samples, self._branch_up_to)[team.place :: team.size]:
            with torch.autocast(weights.device.type, torch.bfloat16, enabled=weights.is_mixed):
                loss = self._loss(tree)
            loss.backward()
            total += loss.detach()
        weights.network.eval()
        gradients = []
        for parameter in weights.policy.values():
            if parameter.grad is None:
                parameter.grad = torch.zeros_like(parameter)
            gradients.append(parameter.grad)
        team.add_up([total, *gradients])
        return float(total)

    def _loss(self, tree: Pack) -> Tensor:
        def tensor(values: Any) -> Tensor:
            return torch.tensor(values, device=self.weights.device)

        after, tokens, weights = map(tensor, zip(*tree.targets, strict=True))
        logits = self.weights.network(
            input_ids=tensor([tree.tokens]),
            position_ids=None if tree.is_one_path else tensor([tree.depths]),
            attention_mask=None if tree.is_one_path else tree.visible(self.weights.device),
            logits_to_keep=after,
            use_cache=False,
        ).logits
        chosen: Tensor = selective_log_softmax(logits.float() / self._temperature, tokens[None])
        return -(weights * chosen[0]).sum()

    def state(self) -> dict[str, Tensor]:
        tensors = named("policy", self.weights.policy) | named("snapshot", self.weights.snapshot)
        for index, moments in self.optimizer.state_dict()["state"].items():
            tensors |= named(f"optimizer/{index}", moments)
        return tensors

    def save(self, file: Path) -> None:
        write_tensors(self.state() | {"steps_done": torch.tensor(self.steps_done)}, file)

    def load(self, file: Path) -> None:
        """From a checkpoint, or from the policy alone as SFT left it."""
        tensors = load_file(file)
        assign(self.weights.policy, part(tensors, "policy"))
        if self.weights.snapshot:
            assign(self.weights.snapshot, part(tensors, "snapshot") or self.weights.policy)
        moments: dict[int, dict[str, Tensor]] = {}
        for name, tensor in part(tensors, "optimizer").items():
            index, _, kind = name.partition("/")
            moments.setdefault(int(index), {})[kind] = tensor.clone()
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        self.steps_done = int(tensors.get("steps_done", 0))


def write_tensors(tensors: dict[str, Tensor], file: Path) -> None:
    draft = file.with_name(file.name + ".part")
    save_file(tensors, draft)
    draft.replace(file)
