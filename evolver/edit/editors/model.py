"""A model as evolver: one conversation for the whole run, unless a brief asks for a new one."""

from functools import partial

from burnish.agents.agent import OUT_OF_STEPS, OUT_OF_TIME, Agent, AgentResult, Toolbox
from burnish.agents.conversation import Conversation
from burnish.agents.toolboxes import Bash, FileTools
from burnish.core.errors import BadInput, OutOfBudget, Paused
from burnish.core.records import Usage
from burnish.core.tree import inside
from burnish.evolver.context.context import Job
from burnish.evolver.edit.editors.base import Editor, EditRequest, EditResult
from burnish.models.base import Tool
from burnish.models.metered import MeteredModel
from burnish.skills import instructions

TYPICAL_STEPS = 20
TYPICAL_STEP = Usage(input=25_000, cache_read=23_500, cache_write=1_500, output=400)
IN_CONFIG = "in burnish.yaml and resume with --config burnish.yaml"


class NoTools:
    def __init__(self) -> None:
        self.tools: list[Tool] = []

    async def use(self, name: str, arguments: dict[str, str], seconds_left: float) -> str:
        raise AssertionError("an agent calls only the tools that it was given")


class ModelEditor(Editor):
    def __init__(
        self, job: Job, model: MeteredModel, toolbox: Bash | FileTools, where: str
    ) -> None:
        self._job = job
        self._model = model
        self._toolbox = toolbox
        self._evolver = self._agent = self._agent_in(job.evolver_role, job.agent, toolbox)
        self.typical_cost = TYPICAL_STEPS * model.price.of(TYPICAL_STEP)
        self.description = f"{model.role.model}, with {where}"

    async def edit(self, assignment: EditRequest) -> EditResult:
        step, workspace, toolbox = assignment.step, assignment.workspace, self._toolbox
        self._agent = self._evolver
        if assignment.conversation != self._job.evolver_role:
            tools = NoTools() if assignment.order.single_call else toolbox
            self._agent = self._agent_in(assignment.conversation, assignment.agent, tools)
        saved = [turn.files for turn in self._agent.conversation.during(step) if turn.files]
        files = self._job.runtime.load(saved[-1]) if saved else workspace.writable
        toolbox.load(workspace.read_only, files)
        try:
            said = self._closing_words(step, await self._agent.work(step, assignment.brief))
        except OutOfBudget:
            if inside("candidate", toolbox.files) == assignment.parent.files:
                raise
            said = "[stopped by the budget]"
        return EditResult(toolbox.files, said)

    def expected_cost(self) -> float:
        """As much as the evolver's last edit, and room to reserve one more call."""
        agent, turns = self._evolver, self._evolver.conversation.turns
        next_call = agent.model.worst_case(agent.request(agent.conversation.context))
        last_round = turns[-1].step.partition("/")[0] + "/" if turns else ""
        return sum(t.message.usd for t in turns if t.step.startswith(last_round)) + next_call

    def _agent_in(self, conversation: str, role: str, toolbox: Toolbox) -> Agent:
        job, ledger = self._job, self._job.folder.ledger
        return Agent(
            system=instructions(role),
            model=self._model,
            toolbox=toolbox,
            conversation=Conversation(
                ledger.turns(conversation), partial(ledger.add_turns, conversation)
            ),
            compaction="evolver",
            max_seconds=job.settings.evolver_timeout,
            max_steps=job.settings.evolver_steps,
            snapshot=lambda: job.folder.repository.keep(self._toolbox.files),
            on_step=lambda: job.observer.advance(job.meter.spent),
        )

    def close(self) -> None:
        self._toolbox.close()

    def _closing_words(self, step: str, ended: AgentResult) -> str:
        agent, role = self._agent, self._agent.model.role
        who, setting = f"The evolver, {role.model},", f"`roles.evolver.max_tokens` {IN_CONFIG}"
        if ended.cause == OUT_OF_STEPS:
            return f"[stopped at the limit of {agent.max_steps} steps]"
        if ended.cause == OUT_OF_TIME:
            return f"[stopped at the limit of {agent.max_seconds:g} seconds]"
        if ended.cause == "prompt too long":
            raise BadInput(
                f"{who} has no room for its first message. Lower {setting}, or use a model with a "
                "longer context."
            )
        if ended.cause == "cut off":
            raise BadInput(
                f"{who} was cut off twice in a row at {role.token_limit} tokens. Raise {setting}."
            )
        if ended.cause and not agent.conversation.replies(step):
            raise Paused(f"{who} {ended.cause} at its first step.")
        return ended.text
