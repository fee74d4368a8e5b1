"""`--solver claude-code`, `codex` and `opencode`: each attempt has a new home folder."""

import re
import time

from burnish.agents.coding_agents.base import Session, coding_agent
from burnish.agents.coding_agents.driver import HOME, TURN_LIMIT, CodingAgentDriver, TurnResult
from burnish.agents.runtime import TaskRuntime
from burnish.agents.solvers.base import AttemptState, RoleModels
from burnish.agents.solvers.harness import why_it_failed
from burnish.agents.solvers.sandboxed import SandboxedSolver
from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput, Unavailable
from burnish.core.records import Attempt, Message, Task
from burnish.core.settings import Settings
from burnish.core.skill import skills_in
from burnish.core.text import one_line
from burnish.core.tree import File
from burnish.models.metered import LimitReached
from burnish.sandbox.contract import WORKDIR, Sandbox


class CodingAgentSolver(SandboxedSolver):
    def __init__(self, models: RoleModels, settings: Settings, runtime: TaskRuntime) -> None:
        self._driver = CodingAgentDriver(coding_agent(settings.solver), settings)
        super().__init__(models, settings, runtime.within(self._driver.equip(runtime.environment)))

    async def _work(
        self, sandbox: Sandbox, candidate: Candidate, task: Task, state: AttemptState
    ) -> Attempt:
        deadline = time.monotonic() + self.settings.timeout
        session, activated, text = Session(), dict[str, str](), ""
        said: str | None = task.input
        cause: str | None = None
        while said and not cause:
            outcome = await self._driver.turn(
                sandbox,
                state.model,
                session,
                _as_a_message(said, candidate),
                max(deadline - time.monotonic(), 1),
                setup=self.prefix,
                hosts=self.settings.allow_host,
                variables=self.variables,
                transcript=state.transcript,
            )
            if outcome.failure:
                raise outcome.failure
            self._require_offered(candidate, outcome.opening)
            reading, cause = outcome.reading, _cause(outcome)
            session, text, activated = reading.session, reading.text, activated | reading.activated
            state.transcript.add(Message(role="user", text=said), *reading.messages)
            try:
                said = None if cause else await state.users_reply(text)
            except LimitReached as limit:
                cause = str(limit)
        used = [self._ours(n, activated[n]) for n in skills_in(candidate.files) if n in activated]
        return Attempt(output=text, cause=cause, used=used)

    def _ours(self, name: str, folder: str) -> str:
        """A skill of the same name from anywhere else would be scored in the candidate's place."""
        is_lent = HOME in folder or self.runtime.sandboxes.owner in folder
        is_lent |= folder in (f"{WORKDIR}/skills/{name}", f"{self.skills_folder}/{name}")
        if folder.startswith("/") and not is_lent:
            raise BadInput(
                f"{self.settings.solver} loaded {folder} in place of the candidate's {name}. "
                "Move that skill aside, and resume."
            )
        return f"skills/{name}/SKILL.md"

    def _require_offered(self, candidate: Candidate, opening: str) -> None:
        for name, files in skills_in(candidate.files).items():
            is_manual = b"disable-model-invocation" in files.get("SKILL.md", File(b"")).data
            if opening and not is_manual and not re.search(rf"(- |<id>|<name>){name}\b", opening):
                cause = f"{self.settings.solver} did not offer the skill {name} to the model"
                raise Unavailable(cause, transient=False)

    def _used(self, candidate: Candidate, read: set[str]) -> set[str]:
        """It opens every SKILL.md to list them, which is no sign of use."""
        return read - {f"skills/{name}/SKILL.md" for name in skills_in(candidate.files)}


def _as_a_message(text: str, candidate: Candidate) -> str:
    """A leading slash may call a skill. Any other would be taken for the program's own command."""
    command = re.match(r"\s*/(\S*)", text)
    return f"\u200b{text}" if command and command[1] not in skills_in(candidate.files) else text


def _cause(outcome: TurnResult) -> str | None:
    if outcome.limit_reached or outcome.served.stopped:
        return outcome.limit_reached or outcome.served.stopped
    error = outcome.reading.error
    if error and TURN_LIMIT in error:
        return "out of calls"
    return f"stopped: {one_line(error)}" if error else why_it_failed(outcome.served)
