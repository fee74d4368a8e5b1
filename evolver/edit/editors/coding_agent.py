"""`--evolver claude-code`, `codex` and `opencode`: one conversation, resumed for every turn."""

import shlex
from dataclasses import dataclass, replace

from burnish.agents.coding_agents.base import Session
from burnish.agents.coding_agents.driver import SESSIONS, CodingAgentDriver, TurnResult
from burnish.agents.transcript import Transcript
from burnish.core.errors import OutOfBudget
from burnish.core.records import Message, Record, Turn
from burnish.core.text import one_line
from burnish.core.tree import TooLarge, inside, under
from burnish.evolver.context.context import Job
from burnish.evolver.context.journal import Journal
from burnish.evolver.edit.editors.base import Editor, EditRequest, EditResult
from burnish.evolver.edit.editors.model import TYPICAL_STEP, TYPICAL_STEPS
from burnish.evolver.edit.workspace import SPEC
from burnish.models.base import Request
from burnish.models.metered import AttemptUsage, MeteredModel
from burnish.sandbox.choose import Backend
from burnish.sandbox.contract import WORKDIR, Sandbox
from burnish.sandbox.persistent import PersistentSandbox
from burnish.skills import instructions


class SavedSession(Record):
    """The conversation as a turn left it."""

    conversation: str = ""
    session: Session = Session()
    place: str = ""  # only the same program, in the same folder, can go on with it
    files: str | None = None  # the program's own record of it
    usd: float = 0
    work: str | None = None
    explanation: str = ""


@dataclass(frozen=True, kw_only=True)
class ReplayingModel(MeteredModel):
    """After a kill the turn starts again, and the replies that it had already had are free."""

    journal: Journal
    step: str

    async def _patiently(self, request: Request, timeout: float) -> Message:
        key = f"replies/{self.step}/{self.attempt_usage.calls}"
        if earlier := self.journal.get(key, Message):
            return earlier
        reply = await super()._patiently(request, timeout)
        return reply if reply.ending == "timed out" else self.journal.add(key, reply)


class CodingAgentEditor(Editor):
    def __init__(
        self, job: Job, driver: CodingAgentDriver, model: MeteredModel, backend: Backend
    ) -> None:
        self._job = job
        self._driver = driver
        self._model = model
        spec = replace(SPEC, writable=(*SPEC.writable, SESSIONS), name="evolver")
        folder = job.runtime.sandboxes.owner if backend.name == "none" else WORKDIR
        self._place = f"{driver.program.name} in {folder}"
        self._persistent = PersistentSandbox(backend, spec, job.settings.patience)
        self.typical_cost = TYPICAL_STEPS * model.price.of(TYPICAL_STEP)
        where = "your subscription" if job.settings.subscription else backend.description
        self.description = f"{driver.program.name} on {model.role.model}, with {where}"

    async def edit(self, assignment: EditRequest) -> EditResult:
        journal, key = self._job.journal, f"session/{assignment.step}"
        saved = journal.get(key, SavedSession) or journal.add(key, await self._turn(assignment))
        return EditResult(self._job.runtime.load(saved.work), saved.explanation)

    def expected_cost(self) -> float:
        return self._latest(self._job.evolver_role).usd

    def close(self) -> None:
        self._persistent.close()

    def _latest(self, conversation: str) -> SavedSession:
        saved = self._job.journal.all_under("session/", SavedSession)
        latest = [SavedSession(), *(each for each in saved if each.conversation == conversation)][
            -1
        ]
        return latest if latest.place == self._place else SavedSession(usd=latest.usd)

    async def _turn(self, assignment: EditRequest) -> SavedSession:
        job, workspace, conversation = self._job, assignment.workspace, assignment.conversation
        earlier = self._latest(conversation)
        attempt_usage, told = (
            AttemptUsage(job.settings.evolver_steps),
            instructions(assignment.agent),
        )
        metered = vars(replace(self._model, attempt_usage=attempt_usage))
        model = ReplayingModel(
            **metered, journal=job.journal, step=f"{assignment.step}/{self._place}"
        )

        async def take_turn(sandbox: Sandbox) -> TurnResult:
            return await self._driver.turn(
                sandbox,
                model,
                earlier.session,
                assignment.brief,
                job.settings.evolver_timeout,
                setup=f"echo {shlex.quote(told)} > {self._driver.program.instructions_file}; ",
                hosts=[],
                variables={},
                transcript=Transcript(),
            )

        given = workspace.writable | under(SESSIONS, job.runtime.load(earlier.files))
        self._persistent.load(workspace.read_only, given)
        try:
            outcome = await self._persistent.use(take_turn)
        except TooLarge as error:
            undone = {"work": job.folder.repository.keep(workspace.writable)}
            return earlier.model_copy(update=undone | {"explanation": f"[undone: {error}]"})

        left, reading = self._persistent.files, outcome.reading
        has_edited = inside("candidate", left) != assignment.parent.files
        if outcome.failure and not (isinstance(outcome.failure, OutOfBudget) and has_edited):
            raise outcome.failure
        ledger, opening = job.folder.ledger, Message(role="user", text=assignment.brief)
        turns = [Turn(step=assignment.step, message=opening, system=told)]
        turns += [Turn(step=assignment.step, message=message) for message in reading.messages]
        if all(turn.step != assignment.step for turn in ledger.turns(conversation)):
            ledger.add_turns(conversation, turns)
        sessions = inside(SESSIONS, left)
        return SavedSession(
            conversation=conversation,
            session=reading.session,
            place=self._place,
            files=job.folder.repository.keep(sessions),
            usd=attempt_usage.usd,
            work=job.folder.repository.keep(dict(left.items() - under(SESSIONS, sessions).items())),
            explanation=_closing_words(outcome),
        )


def _closing_words(outcome: TurnResult) -> str:
    if outcome.failure:
        return "[stopped by the budget]"
    why = outcome.limit_reached or outcome.served.stopped or outcome.reading.error
    return f"[stopped: {one_line(why)}]" if why else outcome.reading.text
