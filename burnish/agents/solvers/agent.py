"""The `agent` solver: the bash agent, with skills disclosed step by step as their standard says."""

from dataclasses import dataclass, field, replace

from burnish.agents.agent import Agent
from burnish.agents.conversation import Conversation
from burnish.agents.gateway.http import HttpHandler, no_model
from burnish.agents.solvers.base import AttemptState
from burnish.agents.solvers.sandboxed import SandboxedSolver
from burnish.agents.toolboxes import COMMAND_TIMEOUT, as_result, tools_named
from burnish.agents.transcript import Transcript
from burnish.core.candidates import Candidate
from burnish.core.records import Attempt, Task
from burnish.core.skill import body, catalogue_of, skills_in
from burnish.core.text import clip, decode
from burnish.core.tree import Tree
from burnish.models.base import Rejected, Tool
from burnish.models.metered import LimitReached
from burnish.sandbox.contract import CommandResult, Sandbox
from burnish.sandbox.threads import blocking
from burnish.sandbox.tunnel import Tunnel
from burnish.skills import instructions, prompt

MAX_FILES_LISTED = 50


@dataclass
class Tools:
    solver: SandboxedSolver
    sandbox: Sandbox
    skills: dict[str, Tree]
    transcript: Transcript
    tools: list[Tool] = field(init=False)
    activated: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.tools = tools_named("solver", "bash", *(["activate_skill"] if self.skills else []))
        if self.solver.keeps_processes:
            self.tools[0] = replace(self.tools[0], description=prompt("solver/lasting-bash"))

    async def use(self, name: str, arguments: dict[str, str], seconds_left: float) -> str:
        if name == "activate_skill":
            return self._activate(arguments["name"])
        timeout = min(COMMAND_TIMEOUT, seconds_left)
        return as_result(await self._run(arguments["command"], timeout), timeout)

    def _activate(self, name: str) -> str:
        if name not in self.skills:
            return prompt("solver/no-such-skill", names=list(self.skills))
        self.activated.add(f"skills/{name}/SKILL.md")
        files = self.skills[name]
        others = [path for path in sorted(files) if path != "SKILL.md"][:MAX_FILES_LISTED]
        text = body(decode(files["SKILL.md"].data)).strip()
        folder = f"{self.solver.skills_folder}/{name}"
        return prompt("solver/activated", folder=folder, text=text, files=others)

    async def _run(self, command: str, timeout: float) -> CommandResult:
        solver, hosts = self.solver, self.solver.settings.allow_host
        if not (hosts or solver.variables):
            return await blocking(self.sandbox.run, solver.prefix + command, timeout)
        tunnel = Tunnel(self.sandbox, HttpHandler(no_model, hosts, self.transcript.note))
        served = await tunnel.run(
            f"exec 2>&1; {solver.prefix}{command}", timeout, "", solver.variables
        )
        output = clip(served.stdout, self.sandbox.spec.output)
        return CommandResult(output, None if served.stopped else served.exit_code)


class AgentSolver(SandboxedSolver):
    async def _work(
        self, sandbox: Sandbox, candidate: Candidate, task: Task, state: AttemptState
    ) -> Attempt:
        catalogue = catalogue_of(candidate.files)
        skills = {n: files for n, files in skills_in(candidate.files).items() if n in catalogue}
        tools, conversation = Tools(self, sandbox, skills, state.transcript), Conversation()
        agent = Agent(
            system=instructions(
                "solver", skills=catalogue, hosts=self.settings.allow_host, user=state.user
            ),
            model=state.model,
            toolbox=tools,
            conversation=conversation,
            max_seconds=self.settings.timeout,
            compaction="solver",
        )
        text, cause = "", None
        try:
            text, cause = await agent.work("attempt", task.input)
            while not cause and (said := await state.users_reply(text)):
                conversation.say("attempt", said)
                text, cause = await agent.work("attempt", task.input)
        except LimitReached as limit:
            cause = str(limit)
        except Rejected as refusal:
            if len(conversation.context) == 1:  # nothing that the solver did can have caused it
                raise
            cause = f"sent a call that was refused: {refusal.said}"
        finally:
            state.transcript.add(*(turn.message for turn in conversation.during("attempt")))
        return Attempt(output=text, cause=cause, used=sorted(tools.activated))
