"""`--solver claude-code`, `codex` and `opencode`: each attempt has a new home folder."""

import time

from burnish.agents.metered import LimitReached
from burnish.agents.programs import PROGRAMS
from burnish.agents.programs.base import Session
from burnish.agents.programs.driver import HOME, TURN_LIMIT, Driver, Outcome
from burnish.agents.solvers.base import Cast, Sitting
from burnish.agents.solvers.harness import why_it_failed
from burnish.agents.solvers.sandboxed import SandboxedSolver
from burnish.agents.workplace import Workplace
from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput, Unavailable
from burnish.core.records import Attempt, Message, Task
from burnish.core.settings import Settings
from burnish.core.skill import skills_in
from burnish.core.text import one_line
from burnish.sandbox.contract import WORKDIR, Sandbox


class ProgramSolver(SandboxedSolver):
    def __init__(self, cast: Cast, settings: Settings, workplace: Workplace) -> None:
        self._driver = Driver(PROGRAMS[settings.solver], settings)
        super().__init__(
            cast, settings, workplace.within(self._driver.equip(workplace.environment))
        )

    async def _work(
        self, sandbox: Sandbox, candidate: Candidate, task: Task, sitting: Sitting
    ) -> Attempt:
        deadline = time.monotonic() + self.settings.timeout
        session, activated, text = Session(), dict[str, str](), ""
        said: str | None = task.input
        cause: str | None = None
        while said and not cause:
            outcome = await self._driver.turn(
                sandbox,
                sitting.model,
                session,
                said,
                max(deadline - time.monotonic(), 1),
                setup=self.prefix,
                hosts=self.settings.allow_host,
                variables=self.variables,
                transcript=sitting.transcript,
            )
            if outcome.failure:
                raise outcome.failure
            reading, cause = outcome.reading, _cause(outcome)
            session, text, activated = reading.session, reading.text, activated | reading.activated
            sitting.transcript.add(Message(role="user", text=said), *reading.messages)
            try:
                said = None if cause else await sitting.users_reply(text)
            except LimitReached as limit:
                cause = str(limit)
        used = [self._ours(n, activated[n]) for n in skills_in(candidate.files) if n in activated]
        return Attempt(output=text, cause=cause, used=used)

    def _ours(self, name: str, folder: str) -> str:
        """A skill of the same name from anywhere else would be scored in the candidate's place."""
        is_lent = HOME in folder or self.workplace.sandboxes.owner in folder
        is_lent |= folder in (f"{WORKDIR}/skills/{name}", f"{self.skills_folder}/{name}")
        if folder.startswith("/") and not is_lent:
            raise BadInput(
                f"{self.settings.solver} loaded {folder} in place of the candidate's {name}. "
                "Move that skill aside, and resume."
            )
        return f"skills/{name}/SKILL.md"

    def _used(self, candidate: Candidate, read: set[str]) -> set[str]:
        """It opens every SKILL.md to list them: no sign of use, but proof that they were found."""
        manifests = {f"skills/{name}/SKILL.md" for name in skills_in(candidate.files)}
        # Your own disk may keep no access times.
        can_tell = not self.settings.subscription and self.settings.sandbox != "none"
        if can_tell and (unread := manifests - read):
            raise Unavailable(f"{self.settings.solver} did not load {min(unread)}", transient=False)
        return read - manifests


def _cause(outcome: Outcome) -> str | None:
    if outcome.limit_reached or outcome.served.stopped:
        return outcome.limit_reached or outcome.served.stopped
    error = outcome.reading.error
    if error and TURN_LIMIT in error:
        return "out of calls"
    return f"stopped: {one_line(error)}" if error else why_it_failed(outcome.served)
