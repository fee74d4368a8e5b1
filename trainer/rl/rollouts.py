"""Exchanges on the side of a search: many at once, each in a workspace and a sandbox of its own.

They go through the search's own briefs, agent and checks, so a model is trained and measured in
the form that it is later run in. Each is recorded, and none is made twice.
"""

import asyncio
from collections.abc import Awaitable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeVar, cast

from burnish.agents.agent import AgentResult
from burnish.agents.toolboxes import Bash
from burnish.core.candidates import Candidate
from burnish.core.observer import Observer
from burnish.core.records import Message, Task, Turn
from burnish.core.text import digest
from burnish.evolver.audit.audit import Audit
from burnish.evolver.context.context import Job
from burnish.evolver.context.journal import Exchange, Number
from burnish.evolver.edit.editors.base import Editor, EditRequest, EditResult
from burnish.evolver.edit.editors.model import ModelEditor
from burnish.evolver.edit.session import EditSession
from burnish.evolver.edit.workspace import SPEC
from burnish.evolver.evaluate.budget import BudgetPlanner
from burnish.evolver.evaluate.evaluator import Evaluator
from burnish.evolver.search.recorded import RecordedSearch
from burnish.evolver.strategies.archive import Node
from burnish.evolver.strategies.evo2 import Reflection, reward
from burnish.evolver.strategies.interface import Brief
from burnish.models.base import Request
from burnish.models.metered import MeteredModel
from burnish.sandbox.choose import Backend
from burnish.sandbox.persistent import PersistentSandbox
from burnish.trainer.data.episodes import SIDES, journal_at

T = TypeVar("T")

MAX_AT_ONCE = 16


class RolloutId(NamedTuple):
    name: str  # its place in the ledger
    label: str  # of its evidence; those who share one get the same prompt
    round: int


@dataclass(frozen=True)
class RolloutResult:
    seat: RolloutId
    child: Candidate | None = None
    said: str = ""
    reflection: Reflection | None = None


class RolloutRunner:
    @classmethod
    async def open(cls, job: Job, title: str, prefix: str = "") -> Self:
        evaluator = await job.evaluator(job.inputs.split("train"))
        backend = await job.runtime.sandboxes.prepare(job.runtime.environment)
        own: dict[str, Any] = {
            "search_name": title,
            "journal": journal_at(job.folder.ledger, prefix),
        }
        return cls(_Titled(**vars(job) | own), evaluator, backend)

    def __init__(self, job: Job, evaluator: Evaluator, backend: Backend) -> None:
        self.job = job
        self.evaluator = cast(Evaluator, _InTurn(evaluator))
        train, repeats = job.inputs.split("train"), job.settings.run_repeats
        self.search = RecordedSearch(
            job, _Nobody(), BudgetPlanner(evaluator, job.start, train, [], repeats)
        )
        self._audit = Audit(job)
        self._backend = backend
        self._room = asyncio.Semaphore(MAX_AT_ONCE)

    async def edit(
        self, seat: RolloutId, model: MeteredModel, node: Node, brief: Brief, more_steps: int = 0
    ) -> RolloutResult:
        """One try: an edit that would be sent back makes no child."""
        async with self._room:
            with self._editing(seat, "edit", model, node, brief, more_steps) as (editing, exchange):
                child, said = await editing.edit(
                    exchange, node.candidate, node.scores, brief, tries=1
                )
        return RolloutResult(seat, child, said=said)

    async def reflect(
        self, seat: RolloutId, model: MeteredModel, node: Node, brief: Brief
    ) -> RolloutResult:
        async with self._room:
            with self._editing(seat, "answer", model, node, brief) as (editing, exchange):
                answer = await editing.ask(Reflection, exchange, node.candidate, node.scores, brief)
        return RolloutResult(seat, reflection=answer)

    async def node(
        self, candidate: Candidate, parent: Node | None = None, tasks: list[Task] | None = None
    ) -> Node:
        return Node(candidate, await self.search.evaluate(candidate, tasks), parent)

    async def rewarded(
        self, made: RolloutResult, parent: Node, tasks: list[Task] | None = None
    ) -> float:
        """The edit's gain over its parent, with both on the same tasks."""
        before = await self.node(parent.candidate, tasks=tasks)
        after = await self.node(made.child, tasks=tasks) if made.child else None
        if made.child:
            self.search.explanations.setdefault(made.child, made.said)
        return self.credit(made.seat, reward(before, after))

    def credit(self, seat: RolloutId, value: float) -> float:
        journal = journal_at(self.job.folder.ledger, self.conversation(seat))
        return journal.add(f"rewards/{seat.label}", Number(value=value)).value

    def conversation(self, seat: RolloutId) -> str:
        """The key of its turns, and the prefix of its records."""
        return f"{self.job.journal.prefix}{seat.name}/"

    def turns(self, seat: RolloutId) -> list[Turn]:
        return self.job.folder.ledger.turns(self.conversation(seat))

    @contextmanager
    def _editing(
        self,
        seat: RolloutId,
        kind: str,
        model: MeteredModel,
        node: Node,
        brief: Brief,
        more_steps: int = 0,
    ) -> Iterator[tuple[EditSession, Exchange]]:
        key, ledger, settings = self.conversation(seat), self.job.folder.ledger, self.job.settings
        job = replace(
            self.job,
            settings=settings.model_copy(
                update={"evolver_steps": settings.evolver_steps + more_steps}
            ),
            journal=journal_at(ledger, key),
            observer=Observer(),
        )
        exchange = Exchange(
            label=seat.label,
            round=seat.round,
            kind=kind,
            role=brief.role,
            mode=brief.mode,
            conversation=key,
            parent=node.candidate.id,
            other=None,
            train_score=node.scores.mean,
            flaky=node.scores.flaky,
        )
        job.journal.replayed(f"exchanges/{seat.label}", exchange, Exchange.ASKED)
        job.journal.add(f"exchanges/{seat.label}", exchange)
        ledger.add_step(SIDES + key, {})
        seeded = _Seeded(**vars(model), seat=f"{settings.seed}/{key}")
        bash = Bash(PersistentSandbox(self._backend, SPEC, settings.patience))
        with closing(_Tolerant(job, seeded, bash, self._backend.description)) as editor:
            editing = EditSession(job, self.evaluator, self._audit, editor, {})
            editing.workspace.is_laid_out = False
            for depth, each in enumerate(reversed(list(node.lineage()))):
                if each.parent:
                    said = self.search.explanations[each.candidate]
                    editing.workspace.add_candidate(
                        str(depth), each.parent.candidate, each.candidate, said
                    )
            yield editing, exchange


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """A failure waits for the rest, whose calls are paid for."""
    results = await asyncio.gather(*work, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return cast(list[T], results)


class _Titled(Job):
    def title(self, round_number: int) -> str:
        return self.search_name.format(round_number)


class _Nobody(Editor):
    """The arena's search only evaluates."""

    async def edit(self, assignment: EditRequest) -> EditResult:
        raise AssertionError("each seat has an editor of its own")


class _Tolerant(ModelEditor):
    def _closing_words(self, step: str, ended: AgentResult) -> str:
        """In a run, endless replies mean a wrong setting. Here they are one more bad rollout."""
        return "[cut off]" if ended.cause == "cut off" else super()._closing_words(step, ended)


@dataclass(frozen=True, kw_only=True)
class _Seeded(MeteredModel):
    seat: str

    async def complete(self, request: Request, timeout: float) -> Message:
        seed = int(digest(self.seat, len(request.messages))[:12], 16)
        return await super().complete(replace(request, seed=seed), timeout)


class _InTurn:
    """Two seats may ask for a trial of the same draft, which must be bought once."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._turn = asyncio.Lock()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._evaluator, name)

    async def attempt(self, *batch: Any) -> None:
        async with self._turn:
            await self._evaluator.attempt(*batch)
