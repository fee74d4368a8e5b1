"""What every solver is given, and what the run asks of it."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import lru_cache

from burnish.agents.simulated_user import SimulatedUser
from burnish.agents.transcript import Transcript
from burnish.core.candidates import Candidate
from burnish.core.records import Attempt, Message, Task, Usage
from burnish.core.settings import Settings
from burnish.core.skill import body, examples_in, prose_in, without_examples
from burnish.core.text import as_text, decode, digest
from burnish.core.tree import Tree
from burnish.models.base import Request
from burnish.models.metered import AttemptUsage, MeteredModel
from burnish.models.prices import BYTES_PER_TOKEN, prompt_tokens

BEHAVIOUR_FIELDS = {"model", "max_tokens", "temperature", "reasoning_effort", "extra_body"}


@dataclass(frozen=True)
class RoleModels:
    """The models of an attempt."""

    solver: MeteredModel
    others: list[MeteredModel]  # which a harness may ask for
    user: MeteredModel | None
    judge: MeteredModel | None = None


class AttemptState:
    """One attempt under way: its own limits, its record, and the user that it talks to."""

    def __init__(self, models: RoleModels, task: Task, settings: Settings) -> None:
        self.attempt_usage, self.user_usage = (
            AttemptUsage(settings.attempt_calls, settings.attempt_tokens) for _ in range(2)
        )
        self.model, *self.others = (
            replace(m, attempt_usage=self.attempt_usage) for m in (models.solver, *models.others)
        )
        self._player = models.user if task.scenario else None
        self._task, self._timeout = task, settings.timeout
        self.begin()

    def begin(self) -> None:
        """Also to start again. What has been spent stays on the tabs."""
        self.transcript = Transcript()
        self.user = None
        if self._player:
            player = replace(self._player, attempt_usage=self.user_usage)
            self.user = SimulatedUser(player, self._task, self._timeout)
        for attempt_usage in (self.attempt_usage, self.user_usage):
            attempt_usage.calls = attempt_usage.tokens = 0

    async def users_reply(self, said: str) -> str | None:
        return await self.user.reply(said) if self.user else None


class Solver(ABC):
    kind: str | None = None  # how it is described to the evolver, if --solver does not say
    unsealed: str | None = None

    def __init__(self, models: RoleModels, settings: Settings, *identity: object) -> None:
        self.models = models
        self.settings = settings
        roles = [m.role for m in (models.solver, *models.others, models.user) if m]
        limits = [settings.timeout, settings.attempt_calls, settings.attempt_tokens]
        behaviour = [role.model_dump(include=BEHAVIOUR_FIELDS) for role in roles]
        self.key = digest(settings.solver, bool(settings.trigger), behaviour, limits, identity)

    @abstractmethod
    async def _solve(self, candidate: Candidate, task: Task, state: AttemptState) -> Attempt: ...

    async def attempt(self, candidate: Candidate, task: Task) -> Attempt:
        state = AttemptState(self.models, task, self.settings)
        async with self.models.solver.meter.attempt():
            began = time.monotonic()
            attempt = await self._solve(candidate, task, state)
        attempt_usage, transcript = state.attempt_usage, state.transcript
        record = {
            "messages": transcript.messages,
            "incidents": transcript.notes,
            "usage": attempt_usage.usage,
            "usd": attempt_usage.usd + state.user_usage.usd,
            "seconds": round(max(time.monotonic() - began - attempt_usage.queued, 0), 3),
        }
        attempt = attempt.model_copy(update=record)
        return _as_a_choice(attempt) if self.settings.trigger else attempt

    async def close(self) -> None:  # noqa: B027  (most solvers hold nothing)
        """End its processes."""

    @property
    def makes_one_call(self) -> bool:
        return False

    async def why_it_cannot_start(
        self, candidate: Candidate, tasks: list[Task], must_run: bool
    ) -> str | None:
        """Found without a model call. Unless it `must_run`, a candidate need only load."""
        return None

    def least_cost(self, candidate: Candidate, task: Task) -> float:
        """An estimate for one call, with a reply that is no longer than the answer."""
        model = self.models.solver
        output = min(len(as_text(task.expected)) // BYTES_PER_TOKEN + 1, model.role.token_limit)
        tokens = prompt_tokens(self._first_request(candidate, task))
        return model.price.of(Usage(input=tokens, output=output))

    def worst_call(self, candidate: Candidate, task: Task) -> float:
        return self.models.solver.worst_case(self._first_request(candidate, task))

    def _first_request(self, candidate: Candidate, task: Task) -> Request:
        """The skills as the system prompt. For a solver that runs code, this is a guess."""
        system, turns = _opening(candidate)
        return Request(system, [*turns, Message(role="user", text=task.input)], shared=len(turns))


def _as_a_choice(attempt: Attempt) -> Attempt:
    """Its output is the skills that it activated. To fail before choosing is not to abstain."""
    names = [path.split("/")[1] for path in attempt.used or () if path.endswith("/SKILL.md")]
    if names or attempt.cause in (None, "out of calls"):
        chosen = {"output": ", ".join(names) or "no skill", "cause": None, "files": None}
        return attempt.model_copy(update=chosen)
    return attempt.model_copy(update={"output": "", "files": None})


@lru_cache(maxsize=8)
def _opening(candidate: Candidate) -> tuple[str, list[Message]]:
    return opening_of(candidate.files)


def opening_of(skills: Tree) -> tuple[str, list[Message]]:
    """Worked examples become earlier turns, which small models follow where prose fails."""
    # With no tools the model cannot open a reference, so it is given them all.
    texts = [body(decode(file.data)) for file in prose_in(skills).values()]
    turns = [
        message
        for text in texts
        for example in examples_in(text)
        for message in (
            Message(role="user", text=example.input),
            Message(role="assistant", text=example.output),
        )
    ]
    return "\n\n".join(filter(None, (without_examples(text).strip() for text in texts))), turns
