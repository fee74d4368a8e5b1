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
from burnish.trainer.rl.learner import Learner, Rollout, weighed
from burnish.trainer.rl.loggers import Log, logging_to
from burnish.trainer.rl.packing import Sample
from burnish.trainer.rl.rollouts import RolloutId, RolloutRunner
from burnish.trainer.serving import colocated
from burnish.trainer.serving.sampling import InProcess, Recording, Sampler, sampled
from burnish.trainer.serving.vllm import OnServer
from burnish.trainer.weights import Player

STEPS = "training-steps/"


class Step(Record):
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
    arena: RolloutRunner, course: TrainConfig, learner: Learner, team: ProcessGroup
) -> None:
    job, role, options = arena.job, course.base.role, course.options
    template = Recording(role, str(course.base.folder))
    template.window = course.window
    archive = Archive(await arena.node(arena.search.start))
    async with _sampler(course, template, learner) as sampler:

        def metered(player: Player) -> MeteredModel:
            model, price = sampler.model(player), job.prices["evolver"]
            return MeteredModel("evolver", role, model, price, job.meter, job.settings.patience)

        growth = Coevolution(arena, archive, metered("policy"), metered("snapshot"), options)
        with logging_to(options.report_to, course.out / "grpo", learner.weights.network) as log:
            rounds = _Rounds(growth, course, learner, team, template, sampler, log)
            for number in range(1, job.settings.rounds * options.steps + 1):
                await rounds.take_step(number)


@dataclass
class _Rounds:
    growth: Coevolution
    course: TrainConfig
    learner: Learner
    team: ProcessGroup
    template: Recording
    sampler: Sampler
    log: Log

    async def take_step(self, number: int) -> None:
        job, learner, began = self.growth.arena.job, self.learner, time.monotonic()
        groups = await self.growth.step(number)
        if number <= learner.steps_done:
            return
        rollouts = [
            [Rollout(r, self._replies(seat)) for seat, r in zip(g.seats, g.rewards, strict=True)]
            for g in groups
        ]
        job.observer.begin(f"{job.title(number)}: learning")
        update = learner.learn(
            self.team.share(weighed(rollouts, self.course.base.role.token_limit))
        )
        if update:
            self.sampler.moved("policy")
        round_, place = divmod(number - 1, self.course.options.steps)
        if place + 1 == self.course.options.steps:
            learner.weights.freeze_snapshot()
            self.sampler.moved("snapshot")
        metrics = self._metrics(groups) | (update._asdict() if update else {})
        step = Step(
            step=number,
            round=round_ + 1,
            updated=bool(update),
            modes={group.role: group.mode for group in groups},
            metrics=metrics | {"skipped": not update, "seconds": time.monotonic() - began},
        )
        # The record first: after a kill between the two, the same update is made again.
        job.journal.add(f"{STEPS}{number}", step)
        rows = (json.dumps(s.model_dump()) + "\n" for s in job.journal.all_under(STEPS, Step))
        write_atomically(self.course.out / "metrics.jsonl", "".join(rows))
        learner.steps_done = number
        learner.save(self.course.checkpoint)
        self.log(number, step.metrics)
        job.observer.say(f"{job.title(number)}: {step}")

    def _replies(self, seat: RolloutId) -> list[Sample]:
        return [
            Sample(self.template.prompt(request), sampled(reply))
            for _, request, reply in calls_in(self.growth.arena.turns(seat))
            if reply.ending == "done"
        ]

    def _metrics(self, groups: list[Group]) -> dict[str, float]:
        archive, device = self.growth.archive, self.team.device
        metrics = {"best_score": archive.best.mean, "nodes": len(archive.nodes)}
        for group in groups:
            metrics[f"{group.role}/reward"] = fmean(group.rewards)
            metrics[f"{group.role}/valid"] = group.valid / len(group.seats)
        if device.type == "cuda":
            metrics["peak_memory_gb"] = torch.cuda.max_memory_allocated(device) / 1e9
        return metrics


@asynccontextmanager
async def _sampler(
    course: TrainConfig, template: Recording, learner: Learner
) -> AsyncIterator[Sampler]:
    role, weights, key = course.base.role, learner.weights, None
    async with AsyncExitStack() as stack:
        if course.rollouts == "colocated":
            log = course.out / "vllm.txt"
            server = colocated.serving(course.base.folder, weights.rank, course.window, log)
            url, key = await stack.enter_async_context(server)
            role = role.model_copy(update={"base_url": url})
        sampler: Sampler = (
            InProcess(role, template, weights)
            if course.rollouts == "transformers"
            else OnServer(role, template, weights.save_adapter, course.out / "served", key)
        )
        yield await stack.enter_async_context(aclosing(sampler))
