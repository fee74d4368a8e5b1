"""The rounds of co-evolution, on the first process: roll out, update, record, checkpoint.

Resuming replays every step from the ledger, and updates only in those after the checkpoint.
"""

import json
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from statistics import fmean

import torch

from burnish.core.records import Record
from burnish.core.text import percent, write_atomically
from burnish.evolver.strategies.archive import Archive
from burnish.models.metered import MeteredModel
from burnish.trainer.config import TrainConfig
from burnish.trainer.data.episodes import calls_in
from burnish.trainer.distributed import ProcessGroup
from burnish.trainer.rl.coevolution import Coevolution, Group
from burnish.trainer.rl.learner import Learner, Rollout, weighted_samples
from burnish.trainer.rl.loggers import Log, logging_to
from burnish.trainer.rl.packing import TokenSample
from burnish.trainer.rl.rollouts import RolloutId, RolloutRunner
from burnish.trainer.serving import colocated
from burnish.trainer.serving.sampling import (
    InProcessSampler,
    Sampler,
    TokenRecordingTemplate,
    sampled_tokens,
)
from burnish.trainer.serving.vllm import VllmSampler
from burnish.trainer.weights import ModelVersion

STEPS = "training-steps/"


class TrainingStep(Record):
    """The record of one GRPO step, which is a line of metrics.jsonl."""

    step: int
    round: int
    updated: bool
    modes: dict[str, str]  # by role
    metrics: dict[str, float]

    def __str__(self) -> str:
        groups = [
            f"{role} ({mode}) {self.metrics[f'{role}/valid']:.0%} valid, reward "
            f"{self.metrics[f'{role}/reward']:+.3f}"
            for role, mode in self.modes.items()
        ]
        outcome = "updated" if self.updated else "skipped, since no reply had an advantage"
        return f"{'; '.join(groups)}; best {percent(self.metrics['best_score'])}; {outcome}"


async def coevolve(
    runner: RolloutRunner, config: TrainConfig, learner: Learner, processes: ProcessGroup
) -> None:
    """Take every GRPO step of the training."""
    context = runner.context
    role = config.base.role
    options = config.options
    template = TokenRecordingTemplate(role, str(config.base.folder))
    template.window = config.window
    archive = Archive(await runner.score(runner.problem.root))
    async with _open_sampler(config, template, learner) as sampler:

        def metered(version: ModelVersion) -> MeteredModel:
            model = sampler.model(version)
            price = context.models.prices["evolver"]
            return MeteredModel(
                "evolver", role, model, price, context.meter, context.settings.patience
            )

        coevolution = Coevolution(runner, archive, metered("policy"), metered("snapshot"), options)
        with logging_to(options.report_to, config.out / "grpo", learner.weights.network) as log:
            loop = _TrainingLoop(coevolution, config, learner, processes, template, sampler, log)
            for number in range(1, context.settings.rounds * options.steps + 1):
                await loop.take_step(number)


@dataclass
class _TrainingLoop:
    """Turns each step's rollouts into an update."""

    coevolution: Coevolution
    config: TrainConfig
    learner: Learner
    processes: ProcessGroup
    template: TokenRecordingTemplate
    sampler: Sampler
    log: Log

    async def take_step(self, number: int) -> None:
        """Roll out, then update, record and checkpoint, unless the checkpoint has this step."""
        context = self.coevolution.runner.context
        learner = self.learner
        began = time.monotonic()
        groups = await self.coevolution.step(number)
        if number <= learner.steps_done:
            return
        rollouts = [
            [
                Rollout(r, self._replies(rollout))
                for rollout, r in zip(g.rollouts, g.rewards, strict=True)
            ]
            for g in groups
        ]
        context.observer.begin(f"{context.round_title(number)}: learning")
        update = learner.learn(
            self.processes.broadcast(weighted_samples(rollouts, self.config.base.role.token_limit))
        )
        if update:
            self.sampler.invalidate("policy")
        round_, place = divmod(number - 1, self.config.options.steps)
        if place + 1 == self.config.options.steps:
            learner.weights.freeze_snapshot()
            self.sampler.invalidate("snapshot")
        metrics = self._metrics(groups) | (update._asdict() if update else {})
        step = TrainingStep(
            step=number,
            round=round_ + 1,
            updated=bool(update),
            modes={group.role: group.mode for group in groups},
            metrics=metrics | {"skipped": not update, "seconds": time.monotonic() - began},
        )
        # The record first: after a kill between the two, the same update is made again.
        context.journal.add(f"{STEPS}{number}", step)
        rows = (
            json.dumps(s.model_dump()) + "\n"
            for s in context.journal.all_under(STEPS, TrainingStep)
        )
        write_atomically(self.config.out / "metrics.jsonl", "".join(rows))
        learner.steps_done = number
        learner.save(self.config.checkpoint)
        self.log(number, step.metrics)
        context.observer.say(f"{context.round_title(number)}: {step}")

    def _replies(self, rollout: RolloutId) -> list[TokenSample]:
        return [
            TokenSample(self.template.prompt(request), sampled_tokens(reply))
            for _, request, reply in calls_in(self.coevolution.runner.turns(rollout))
            if reply.ending == "done"
        ]

    def _metrics(self, groups: list[Group]) -> dict[str, float]:
        archive = self.coevolution.archive
        device = self.processes.device
        metrics = {"best_score": archive.best.mean, "nodes": len(archive.nodes)}
        for group in groups:
            metrics[f"{group.role}/reward"] = fmean(group.rewards)
            metrics[f"{group.role}/valid"] = group.valid / len(group.rollouts)
        if device.type == "cuda":
            metrics["peak_memory_gb"] = torch.cuda.max_memory_allocated(device) / 1e9
        return metrics


@asynccontextmanager
async def _open_sampler(
    config: TrainConfig, template: TokenRecordingTemplate, learner: Learner
) -> AsyncIterator[Sampler]:
    """Serve the policy and the snapshot: in this process, or on vLLM."""
    role = config.base.role
    weights = learner.weights
    key = None
    async with AsyncExitStack() as stack:
        if config.rollouts == "colocated":
            log = config.out / "vllm.txt"
            server = colocated.colocated_server(
                config.base.folder, weights.rank, config.window, log
            )
            url, key = await stack.enter_async_context(server)
            role = role.model_copy(update={"base_url": url})
        sampler: Sampler = (
            InProcessSampler(role, template, weights)
            if config.rollouts == "transformers"
            else VllmSampler(role, template, weights.save_adapter, config.out / "served", key)
        )
        yield await stack.enter_async_context(aclosing(sampler))
