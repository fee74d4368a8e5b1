"""What `run`, `eval` and `adapt` stand on: a claimed folder, checked inputs, metered models."""

import asyncio
import sqlite3
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, field, replace

from burnish.agents.runtime import TaskRuntime
from burnish.agents.solvers.base import RoleModels
from burnish.core.candidates import Candidate
from burnish.core.disk import pausing_on_a_full_disk
from burnish.core.errors import BadInput, Paused, Unavailable
from burnish.core.meter import Meter
from burnish.core.observer import Observer
from burnish.core.records import Task
from burnish.core.run_folder import RunFolder
from burnish.core.scores import Scores
from burnish.core.settings import Role, Roles, Settings
from burnish.evolver.context.inputs import Inputs
from burnish.evolver.context.journal import Journal, Stage
from burnish.evolver.evaluate.evaluator import Evaluator
from burnish.evolver.evaluate.executors.choose import open_executor
from burnish.evolver.evaluate.executors.local import ExecutorSpec
from burnish.graders.base import Grader
from burnish.kinds.coding_agents import CODING_AGENTS
from burnish.models.base import Model
from burnish.models.connect import SubscriptionModel, connect
from burnish.models.endpoint import Endpoints
from burnish.models.metered import MeteredModel
from burnish.models.prices import Price

INTERRUPTED = "Interrupted. Everything that had finished is kept."


@dataclass(frozen=True)
class Job:
    settings: Settings
    folder: RunFolder
    journal: Journal
    inputs: Inputs
    start: Candidate
    grader: Grader
    runtime: TaskRuntime
    roles: dict[str, Role]
    prices: dict[str, Price]
    meter: Meter
    observer: Observer
    resources: AsyncExitStack
    agent: str = "evolver"  # whose instructions an editor is given
    search_name: str = ""  # which of a run's several searches this is
    endpoints: Endpoints = field(default_factory=Endpoints)

    def searches(self) -> list["Job"]:
        """One for each fold, and last the one whose result is kept."""
        folds = [
            replace(
                self,
                journal=Journal(self.folder.ledger, number),
                inputs=self.inputs.holding_out(ids),
                search_name=f"Fold {number}/{len(self.inputs.folds)}",
            )
            for number, ids in enumerate(self.inputs.folds, 1)
        ]
        return [*folds, replace(self, search_name="On all tasks" if folds else "")]

    @property
    def evolver_role(self) -> str:
        """Under which the ledger keeps this search's conversation."""
        return f"{self.journal.prefix}evolver"

    async def connect(self, name: str) -> MeteredModel:
        role, price = self.roles[name], self.prices[name]
        if program := self.settings.on_subscription.get(name):
            self.journal.remark("unsealed", f"{program} ran on your subscription, with no sandbox")
            self.journal.remark("unmetered", f"{program}, on your subscription")
        elif not price.known:
            self.journal.remark("unmetered", f"{role.model}, which has no known price")
        model = SubscriptionModel() if program else await self._client(name, role)
        charged_as = name if name in Roles.model_fields else "solver"
        endpoint, patience = self.endpoints.of(role, self.settings), self.settings.patience
        return MeteredModel(charged_as, role, model, price, self.meter, patience, endpoint)

    async def _client(self, name: str, role: Role) -> Model:
        settings = self.settings
        players = dict.fromkeys(("solver", "teacher"), str(settings.solver))
        player = (players | {"evolver": settings.evolver or "agent"}).get(name)
        if role.provider == "local":
            self.observer.begin(f"Loading {role.name}")
        is_behind_gateway = settings.solver == "harness" or player in CODING_AGENTS
        model = await asyncio.to_thread(connect, role, for_gateway=is_behind_gateway)
        self.resources.push_async_callback(model.close)
        needs_tools = player in ("agent", *CODING_AGENTS) or (player and settings.trigger)
        is_chosen = name == "evolver" and settings.roles.evolver.model and not settings.evolver
        if needs_tools and not (is_chosen or model.can_call_tools()):
            instead = "--evolver examples, --evolver host, or " if name == "evolver" else ""
            raise BadInput(
                f"{role.model} cannot be the {name} here: its chat template offers no "
                f"<tool_call>. Pass {instead}a model that can call tools."
            )
        return model

    async def evaluator(self, tasks: list[Task], player: str = "solver") -> Evaluator:
        """Ready for these tasks: images are built, and a start that cannot run is refused."""
        settings, runtime = self.settings, self.runtime
        roles = settings.roles.model_copy(update={"solver": self.roles[player]})
        settings = settings if player == "solver" else settings.model_copy(update={"roles": roles})
        models = RoleModels(
            solver=await self.connect(player),
            others=[await self.connect(name) for name in settings.allow_model],
            user=await self.connect("user") if "user" in self.roles else None,
            judge=await self.connect("judge") if self.grader.needs_judge else None,
        )
        crew = open_executor(
            ExecutorSpec(settings, tasks, models, self.grader, runtime), self.observer
        )
        solver, grader, settings = await self.resources.enter_async_context(crew)
        self.journal.remark("unsealed", solver.unsealed)
        if settings.sandbox == "none" and (settings.solver != "chat" or self.grader.needs_sandbox):
            self.journal.remark("unsealed", "the solver's code ran with --sandbox none")
        if self.journal.stage == Stage.NEW and (
            why := await solver.why_it_cannot_start(self.start, tasks, must_run=False)
        ):
            raise BadInput(
                f"The harness cannot start as {settings.entry_point}: it {why}\n"
                "Check --entry, and give it its packages with --requirements or --image."
            )
        ledger = self.folder.ledger
        return Evaluator(solver, grader, runtime, ledger, self.meter, settings, self.observer)

    def title(self, round_number: int) -> str:
        round_ = f"{round_number}/{self.settings.rounds}"
        return f"{self.search_name}, round {round_}" if self.search_name else f"Round {round_}"

    def warn(self, text: str) -> None:
        """Say it now, and keep it for the result."""
        if text not in self.journal.remarks("warning"):
            self.observer.warn(text)
            self.journal.remark("warning", text)

    def warn_of_faults(self, where: str, scores: Scores) -> None:
        errors = [t.grade.error for t in scores.trials if t.grade and t.grade.error]
        if errors:
            self.warn(f"{where}, the grader failed on {len(errors)}, which scored 0: {errors[0]}")
        if late := sum(n for cause, n in scores.causes.items() if cause.startswith("timed out")):
            self.warn(f"{where}, {late} timed out after {self.settings.timeout:g} s (--timeout).")
        crashes = [cause for cause in scores.causes.elements() if cause.startswith("crashed")]
        if crashes:
            self.warn(f"{where}, {len(crashes)} {crashes[0]}")


@contextmanager
def pausing_on_faults() -> Iterator[None]:
    """A failure of the machine or a service is a pause: the ledger is whole, so nothing is lost."""
    try:
        with pausing_on_a_full_disk():
            yield
    except Unavailable as failure:
        raise Paused(f"{failure}. Resume once that is mended.") from None
    except (OSError, sqlite3.OperationalError) as error:
        raise Paused(f"A file could not be used: {error}. Check the disk, then resume.") from error
