"""EvoTIDE's steps: Evo2's tree grows under the policy, by a group of each role at a time."""

from dataclasses import dataclass
from typing import NamedTuple

from burnish.core.records import Task
from burnish.evolver.strategies.archive import Archive, Node
from burnish.evolver.strategies.evo2 import (
    INVALID,
    TYPE_A,
    Entry,
    Reflection,
    pick_parent,
    reflector_brief,
    strategy_bank,
    type_b,
)
from burnish.evolver.strategies.interface import Brief
from burnish.models.metered import MeteredModel
from burnish.trainer.options import Options
from burnish.trainer.rl.rollouts import RolloutId, RolloutResult, RolloutRunner, together

ASKINGS = 3  # of the snapshot, for the instructions that a type B prompt needs


class Group(NamedTuple):
    role: str
    mode: str
    seats: list[RolloutId]
    rewards: list[float]
    valid: int


@dataclass
class Coevolution:
    arena: RolloutRunner
    archive: Archive
    policy: MeteredModel
    snapshot: MeteredModel
    options: Options

    async def step(self, number: int) -> list[Group]:
        """The Reflector has no group until the tree holds an edit to reflect on."""
        self.arena.search.round = number
        wants_b = number % 2 == 0 and len(self.archive.nodes) > 1
        node, brief = (await self._type_b_prompt() if wants_b else None) or (
            pick_parent(self.archive, self.arena.search.random("parent")),
            TYPE_A,
        )
        groups = [await self._propose(node, brief)]
        if len(self.archive.nodes) > 1:
            # In pairs, so that having a bank does not go with the Proposer's type.
            groups.append(await self._reflect(has_bank=number % 4 < 2))
        return groups

    async def _type_b_prompt(self) -> tuple[Node, Brief] | None:
        for asking in range(ASKINGS):
            node, brief, bank = self._reflector_prompt(f"adviser-{asking}", has_bank=True)
            seat = self._seat(f"adviser-{asking}")
            made = await self.arena.reflect(seat, self.snapshot, node, brief)
            if advice := _advice(made):
                return node, type_b(advice, bank)
        return None

    async def _propose(self, node: Node, brief: Brief) -> Group:
        seats, tasks = self._seats("proposer"), self._reward_tasks("proposer")
        self._begin(f"the Proposer's group, type {brief.mode}")
        edits = await together(self.arena.edit(seat, self.policy, node, brief) for seat in seats)
        rewards = [await self.arena.rewarded(made, node, tasks) for made in edits]
        await self._grow(node, [(m, brief, r) for m, r in zip(edits, rewards, strict=True)])
        return Group("proposer", brief.mode, seats, rewards, sum(bool(m.child) for m in edits))

    async def _reflect(self, has_bank: bool) -> Group:
        arena, seats, tasks = self.arena, self._seats("reflector"), self._reward_tasks("reflector")
        node, brief, bank = self._reflector_prompt("reflector", has_bank)
        self._begin("the Reflector's group")
        answers = await together(arena.reflect(seat, self.policy, node, brief) for seat in seats)
        orders = {m.seat: type_b(advice, bank) for m in answers if (advice := _advice(m))}
        edits = await together(
            arena.edit(seat._replace(name=f"{seat.name}-carried-out"), self.snapshot, node, order)
            for seat, order in orders.items()
        )
        gains = [await arena.rewarded(made, node, tasks) for made in edits]
        await self._grow(node, list(zip(edits, orders.values(), gains, strict=True)))
        earned = dict(zip(orders, gains, strict=True))
        rewards = [
            arena.credit(made.seat, earned.get(made.seat, 0 if made.reflection else INVALID))
            for made in answers
        ]
        valid = sum(bool(made.reflection) for made in answers)
        return Group("reflector", brief.mode, seats, rewards, valid)

    async def _grow(self, parent: Node, edits: list[tuple[RolloutResult, Brief, float]]) -> None:
        """Nodes are scored on every task, so after a sample only the group's best becomes one."""
        kept = [
            (made.child, gain)
            for made, brief, gain in edits
            if made.child and made.child not in self.archive and (gain > 0 or not brief.donor)
        ]
        if self.options.reward_tasks:
            kept = sorted(kept, key=lambda pair: -pair[1])[:1]
        for child, _ in kept:
            self.archive.add(await self.arena.node(child, parent))
        self.arena.search.keep(self.archive.best.candidate)

    def _reflector_prompt(self, purpose: str, has_bank: bool) -> tuple[Node, Brief, list[Entry]]:
        """About one of the newest edits, which are the present policy's."""
        search = self.arena.search
        node = search.random(purpose).choice(self.archive.nodes[1:][-self.options.group_size :])
        bank = strategy_bank(search, self.archive) if has_bank else []
        assert node.parent
        return node, reflector_brief(node.parent, node, bank), bank

    def _reward_tasks(self, role: str) -> list[Task] | None:
        search, count = self.arena.search, self.options.reward_tasks
        if not count or count >= len(search.tasks):
            return None
        return search.random(f"{role}/tasks").sample(search.tasks, count)

    def _seats(self, role: str) -> list[RolloutId]:
        return [self._seat(f"{role}-{place}") for place in range(1, self.options.group_size + 1)]

    def _seat(self, name: str) -> RolloutId:
        step = self.arena.search.round
        return RolloutId(f"step-{step}/{name}", str(step), (step - 1) // self.options.steps + 1)

    def _begin(self, phase: str) -> None:
        job = self.arena.job
        job.observer.begin(f"{job.title(self.arena.search.round)}: {phase}")


def _advice(made: RolloutResult) -> Reflection | None:
    return made.reflection if made.reflection and made.reflection.action != "keep" else None
