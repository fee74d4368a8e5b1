"""What `run` and `eval` both stand on: a claimed folder, checked inputs, metered models."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from dataclasses import dataclass

from burnish.agents.chat_solver import ChatSolver
from burnish.agents.metered import MeteredModel
from burnish.agents.models.connect import connect
from burnish.agents.prices import Price, prices_for
from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput, Paused, Unavailable
from burnish.core.folder import RunFolder, claim_folder
from burnish.core.meter import Meter
from burnish.core.observer import Observer
from burnish.core.scores import Scores
from burnish.core.settings import Role, Settings
from burnish.evolver.binding import Kind, bind, stored_binding
from burnish.evolver.evaluation import Evaluator
from burnish.evolver.inputs import Inputs, read_inputs
from burnish.evolver.journal import Journal
from burnish.graders.base import Grader
from burnish.graders.load import load_grader
from burnish.graders.pool import UserGrader

INTERRUPTED = "Interrupted. Everything that had finished is kept."


@dataclass(frozen=True)
class Job:
    settings: Settings
    folder: RunFolder
    journal: Journal
    inputs: Inputs
    start: Candidate
    grader: Grader
    roles: dict[str, Role]
    prices: dict[str, Price]
    meter: Meter
    observer: Observer
    resources: AsyncExitStack

    async def connect(self, name: str) -> MeteredModel:
        role, price = self.roles[name], self.prices[name]
        if role.provider == "local":
            self.observer.begin(f"Loading {role.name}")
        model = await asyncio.to_thread(connect, role, needs_tools=name != "solver")
        self.resources.push_async_callback(model.close)
        if not price.known:
            self.journal.remark("unmetered", f"{role.model}, which has no known price")
        return MeteredModel(name, role, model, price, self.meter, self.settings.patience)

    async def evaluator(self) -> Evaluator:
        solver = ChatSolver(await self.connect("solver"), self.settings.timeout)
        return Evaluator(
            solver, self.grader, self.folder.ledger, self.meter, self.settings, self.observer
        )

    def warn(self, text: str) -> None:
        """Say it now, and keep it for the result."""
        if text not in self.journal.remarks("warning"):
            self.observer.warn(text)
            self.journal.remark("warning", text)

    def warn_of_faults(self, where: str, scores: Scores) -> None:
        errors = [t.grade.error for t in scores.trials if t.grade and t.grade.error]
        if errors:
            self.warn(f"{where}, the grader failed on {len(errors)}, which scored 0: {errors[0]}")
        if late := scores.causes["timed out"]:
            self.warn(f"{where}, {late} timed out after {self.settings.timeout:g} s (--timeout).")


@asynccontextmanager
async def open_job(
    kind: Kind, settings: Settings, observer: Observer, regrade: bool = False
) -> AsyncIterator[Job]:
    assert settings.out
    if not settings.roles.solver.model:
        raise BadInput(
            "--model is needed; Burnish never picks one. For example: anthropic/NAME, "
            "openai/NAME, vllm/NAME or local/HuggingFaceTB/SmolLM2-135M-Instruct."
        )
    roles = {"solver": settings.roles.solver}
    if kind == "run" and (evolver := settings.evolver_role):
        roles["evolver"] = evolver
    prices = prices_for(roles, settings)

    async with AsyncExitStack() as resources:
        folder = resources.enter_context(claim_folder(settings.out))
        grader = resources.enter_context(closing(await asyncio.to_thread(load_grader, settings)))
        stored = stored_binding(folder)
        inputs = read_inputs(settings, grader, kind, stored.copies(folder) if stored else None)
        binding = bind(folder, kind, settings, inputs, grader, regrade)

        start, journal = Candidate(binding.start, inputs.start), Journal(folder.ledger)
        folder.repository.commit(start, None, "The start")
        if isinstance(grader, UserGrader):
            journal.remark("unmetered", "any calls that the grader makes")
        for warning in inputs.warnings:
            observer.warn(warning)
        meter = Meter(folder.ledger, settings.budget, settings.max_attempts)
        yield Job(
            settings,
            folder,
            journal,
            inputs,
            start,
            grader,
            roles,
            prices,
            meter,
            observer,
            resources,
        )


@contextmanager
def pausing_on_faults() -> Iterator[None]:
    """A failure of the machine or a service is a pause: the ledger is whole, so nothing is lost."""
    try:
        yield
    except Unavailable as failure:
        raise Paused(f"{failure}. Resume once that is mended.") from None
    except (OSError, sqlite3.OperationalError) as error:
        raise Paused(f"A file could not be used: {error}. Check the disk, then resume.") from error
