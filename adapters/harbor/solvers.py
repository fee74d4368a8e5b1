"""The solvers that run code, each on the task's own machine.

The verifier needs that machine alive, so it is the attempt's last step, and is stored with it.
"""

import copy
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from typing import Self

from burnish.adapters.harbor.config import Config, Healthcheck, filled
from burnish.adapters.harbor.verifier import LOGS, Verification, prefix
from burnish.agents.coding_agents.driver import HOME
from burnish.agents.runtime import TaskRuntime
from burnish.agents.solvers.agent import AgentSolver
from burnish.agents.solvers.base import RoleModels, Solver
from burnish.agents.solvers.coding_agent import CodingAgentSolver
from burnish.agents.solvers.harness import HarnessSolver
from burnish.agents.solvers.sandboxed import CHORE_TIMEOUT, FORGET_READS, SPEC, SandboxedSolver
from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput, Unavailable, some_of
from burnish.core.records import Attempt, Task
from burnish.core.settings import Settings
from burnish.core.text import one_line
from burnish.core.tree import Tree, under
from burnish.sandbox.backends.docker.machine import OURS, SPARE_PYTHON, Machine, MachineSpec
from burnish.sandbox.choose import Backend
from burnish.sandbox.contract import Sandbox
from burnish.sandbox.software import Software
from burnish.sandbox.spare_python import has_python, spare_python
from burnish.sandbox.threads import blocking

MAX_PROCESSES = 4096


class OnMachine(SandboxedSolver):
    skills_folder = f"{OURS}/skills"
    keeps_processes = True
    before = after = ":"  # bash, around the solver's work
    spare_pythons: Mapping[str, Tree] = {}  # by task
    _opened: list[str]  # by the user, before the task narrows them

    async def attempt(self, candidate: Candidate, task: Task) -> Attempt:
        return await SandboxedSolver.attempt(self._fitted_to(task), candidate, task)

    def _fitted_to(self, task: Task) -> Self:
        config, fitted = Config.of(task), copy.copy(self)
        hosts = config.hosts(config.agent, self.settings.allow_host)
        timeout = min(config.agent.timeout_sec, self.settings.timeout)
        fitted.settings = self.settings.model_copy(update={"timeout": timeout, "allow_host": hosts})
        fitted.prefix, fitted._opened = prefix(hosts), self.settings.allow_host
        return fitted

    def clean_sandbox(
        self, candidate: Candidate, task: Task
    ) -> AbstractAsyncContextManager[Sandbox]:
        config = Config.of(task)
        environment, given = config.environment, self.runtime.load(task.files)
        spec = MachineSpec(
            (*SPEC.writable, SPARE_PYTHON),
            memory=environment.memory_mb * 2**20,
            storage=environment.storage_mb * 2**20,
            processes=MAX_PROCESSES,
            cpus=environment.cpus,
            user=config.agent.user,
            workdir=environment.workdir,
            variables=filled(environment.env, self.variables),
        )

        def lay_out(machine: Sandbox) -> None:
            assert isinstance(machine, Machine)
            machine.make_empty("/logs/agent", "/logs/artifacts", LOGS)
            if given:
                machine.publish(under(f".{machine.workdir.rstrip('/')}", given))
            if environment.healthcheck:
                _wait_for_health(machine, environment.healthcheck, task)
            machine.put(candidate.files | self.spare_pythons.get(task.id, {}))
            machine.run(f"{FORGET_READS}; {self.before}", CHORE_TIMEOUT)

        return self.runtime.borrow(task, spec, lay_out)

    async def _collect(
        self, sandbox: Sandbox, candidate: Candidate, task: Task, attempt: Attempt
    ) -> Attempt:
        assert isinstance(sandbox, Machine)
        # What it left is the whole machine, which is verified and not kept.
        bare = task.model_copy(update={"files": None})
        attempt = await super()._collect(sandbox, candidate, bare, attempt)
        await blocking(sandbox.run, self.after, CHORE_TIMEOUT)
        config = Config.of(task)
        verification = Verification(
            sandbox,
            config,
            self.runtime.load(task.tests),
            config.hosts(config.verifier, self._opened),
            filled(config.verifier.env, self.variables),
            min(config.verifier.timeout_sec, self.settings.grader_timeout),
        )
        verified = await verification.run(self.settings.patience)
        return attempt.model_copy(update={"grade": verified})


class AgentOnMachine(OnMachine, AgentSolver):
    pass


class HarnessOnMachine(OnMachine, HarnessSolver):
    """Its files are lent to the working directory as ever, and are gone before the tests look."""

    before = (
        "cd harness; find . -type f | while IFS= read -r f; do "
        '[ -e "$BURNISH_WORKDIR/$f" ] || { cp --parents "$f" "$BURNISH_WORKDIR" && echo "$f"; }; '
        "done >../lent"
    )
    after = (
        'cd "$BURNISH_WORKDIR" && while IFS= read -r f; do '
        f'cmp -s "$f" "{OURS}/harness/$f" && rm "$f" && rmdir -p "${{f%/*}}"; done <{OURS}/lent'
    )

    async def why_it_cannot_start(
        self, candidate: Candidate, tasks: list[Task], must_run: bool
    ) -> str | None:
        fitted = self._fitted_to(tasks[0]) if tasks else self
        return await HarnessSolver.why_it_cannot_start(fitted, candidate, tasks, must_run)


class ProgramOnMachine(OnMachine, CodingAgentSolver):
    before = f"ln -s . ~/{HOME}"  # its new home is the image's own, where the task's tools look


SOLVERS: dict[str, type[OnMachine]] = {"agent": AgentOnMachine, "harness": HarnessOnMachine}


async def choose_solver(
    models: RoleModels, settings: Settings, runtime: TaskRuntime, tasks: list[Task]
) -> Solver:
    lending = runtime.within(replace(runtime.environment, may_lack_python=True))
    solver = SOLVERS.get(settings.solver, ProgramOnMachine)(models, settings, lending)
    sharing: dict[Backend, list[str]] = defaultdict(list)
    for task in tasks:
        try:
            (backend,) = await solver.runtime.prepare([task])
        except BadInput as refusal:
            raise BadInput(f"{task.origin}: {refusal}") from None
        sharing[backend].append(task.id)
    if settings.solver == "agent" and not (settings.allow_host or settings.pass_env):
        return solver  # which needs no relay

    backends = [backend for backend in sharing if not await blocking(has_python, backend)]
    if lacking := [task_id for backend in backends for task_id in sharing[backend]]:
        if settings.solver == "harness" and not settings.entry_point.startswith("cmd:"):
            raise BadInput(
                f"The image of {some_of(lacking)} has no Python 3.8 or later to run the harness. "
                "Add one to the image, or use another solver."
            )
        lender = await runtime.sandboxes.prepare(Software(settings.image))
        solver.spare_pythons = dict.fromkeys(lacking, await blocking(spare_python, lender))
    return solver


def _wait_for_health(machine: Machine, check: Healthcheck, task: Task) -> None:
    counted_from, failures = time.monotonic() + check.start_period_sec, 0
    while (ran := machine.run(prefix([]) + check.command, check.timeout_sec)).exit_code != 0:
        failures += time.monotonic() >= counted_from
        if failures >= check.retries:
            cause = one_line(ran.output, 200) or "no output"
            raise Unavailable(f"the healthcheck of {task.id} failed ({cause})", transient=False)
        time.sleep(check.interval_sec)
