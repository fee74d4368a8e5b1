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
from burnish.models.local.attention import has_plain_attention
from burnish.trainer.distributed import ProcessGroup
from burnish.trainer.rl.packing import Pack, TokenSample, pack
from burnish.trainer.weights import Weights, assign, prefixed, section

MAX_TREE_TOKENS = 4096  # tokens; a tree needs a square mask, which a single path does not
MAX_GRADIENT_NORM = 1.0
MIN_ADVANTAGE = 1e-9  # less is rounding: equal scores that were summed in another order


class Rollout(NamedTuple):
    """One member of a group: its reward, and the replies that earned it."""

    reward: float
    replies: list[TokenSample]  # none if it was cut off: it then counts only in its group's mean


class Update(NamedTuple):
    """The metrics of an optimizer step."""

    loss: float
    gradient_norm: float


def weighted_samples(groups: list[list[Rollout]], max_tokens: int) -> list[TokenSample]:
    """Return the replies that have an advantage, each weighted by it.

    The advantage is the reward less its group's mean. The weight is divided by the number of
    rollouts and by `max_tokens`, which is fixed, and not by the reply's own length.
    """
    scale = max_tokens * sum(map(len, groups))
    samples = []
    for group in groups:
        for rollout in group:
            advantage = rollout.reward - fmean(each.reward for each in group)
            if abs(advantage) > MIN_ADVANTAGE:
                samples += [reply._replace(weight=advantage / scale) for reply in rollout.replies]
    return samples


class Learner:
    """The policy's optimizer: it takes GRPO steps, and saves and loads checkpoints."""

    def __init__(
        self, weights: Weights, processes: ProcessGroup, learning_rate: float, temperature: float
    ) -> None:
        self.weights = weights
        self.steps_done = 0
        self.optimizer = torch.optim.AdamW(
            weights.policy.values(), lr=learning_rate, weight_decay=0
        )
        self._processes = processes
        self._temperature = temperature
        self._max_tree_tokens = MAX_TREE_TOKENS if has_plain_attention(weights.network) else 0
        if weights.uses_checkpointing:
            weights.network.activation_checkpointing_enable()

    def learn(self, samples: list[TokenSample]) -> Update | None:
        """Take one optimizer step. Return None if there was no gradient to follow.

        Then nothing is touched, since Adam's momentum alone would move the weights.
        """
        if not samples:
            return None
        loss = self.backward(samples)
        norm = torch.nn.utils.clip_grad_norm_(self.weights.policy.values(), MAX_GRADIENT_NORM)
        if not norm.isfinite():
            raise Paused("The gradient is not finite. Train afresh with a lower --learning-rate.")
        if norm > 0:
            self.optimizer.step()
        self.optimizer.zero_grad()
        return Update(loss, float(norm)) if norm > 0 else None

    def backward(self, samples: list[TokenSample]) -> float:
        """Accumulate the gradients, summed over the ranks, and return the loss.

        It takes one tree at a time, so that memory is set by the longest and no prompt need be cut.
        """
        weights = self.weights
        processes = self._processes
        total = torch.zeros((), device=weights.device)
        # Checkpointing works only in training mode, and that must not switch dropout on.
        for module in weights.network.modules():
            module.training = bool(getattr(module, "gradient_checkpointing", False))
        trees = pack(samples, self._max_tree_tokens)
        for tree in trees[processes.rank :: processes.world_size]:
            with weights.autocast():
                loss = self._loss(tree)
            loss.backward()
            total += loss.detach()
        weights.network.eval()
        gradients = []
        for parameter in weights.policy.values():
            if parameter.grad is None:
                parameter.grad = torch.zeros_like(parameter)
            gradients.append(parameter.grad)
        processes.all_reduce([total, *gradients])
        return float(total)

    def _loss(self, tree: Pack) -> Tensor:
        """Return the weighted negative log-likelihood of the tree's replies."""

        def tensor(values: Any) -> Tensor:
            return torch.tensor(values, device=self.weights.device)

        positions, tokens, weights = map(tensor, zip(*tree.targets, strict=True))
        logits = self.weights.network(
            input_ids=tensor([tree.tokens]),
            position_ids=None if tree.is_one_path else tensor([tree.depths]),
            attention_mask=None if tree.is_one_path else tree.attention_mask(self.weights.device),
            logits_to_keep=positions,
            use_cache=False,
        ).logits
        log_probs: Tensor = selective_log_softmax(logits.float() / self._temperature, tokens[None])
        return -(weights * log_probs[0]).sum()

    def state(self) -> dict[str, Tensor]:
        """Return the policy, the snapshot and the optimizer's moments, named for a checkpoint."""
        tensors = prefixed("policy", self.weights.policy) | prefixed(
            "snapshot", self.weights.snapshot
        )
        for index, moments in self.optimizer.state_dict()["state"].items():
            tensors |= prefixed(f"optimizer/{index}", moments)
        return tensors

    def save(self, file: Path) -> None:
        write_tensors(self.state() | {"steps_done": torch.tensor(self.steps_done)}, file)

    def load(self, file: Path) -> None:
        """Restore a checkpoint, or the policy alone as SFT left it."""
        tensors = load_file(file)
        assign(self.weights.policy, section(tensors, "policy"))
        if self.weights.snapshot:
            assign(self.weights.snapshot, section(tensors, "snapshot") or self.weights.policy)
        moments: dict[int, dict[str, Tensor]] = {}
        for name, tensor in section(tensors, "optimizer").items():
            index, _, kind = name.partition("/")
            moments.setdefault(int(index), {})[kind] = tensor.clone()
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        self.steps_done = int(tensors.get("steps_done", 0))


def write_tensors(tensors: dict[str, Tensor], file: Path) -> None:
    """Write a safetensors file atomically."""
    draft = file.with_name(file.name + ".part")
    save_file(tensors, draft)
    draft.replace(file)
