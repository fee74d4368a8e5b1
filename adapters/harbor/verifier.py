"""tests/test.sh, run in the solver's own container once the solver has stopped."""

import json
import math
from dataclasses import dataclass

from burnish.adapters.harbor.config import TaskConfig
from burnish.agents.environment import EXPORT_PROXY, HOUSEKEEPING_TIMEOUT
from burnish.agents.gateway.http import HttpHandler, refuse_model_calls
from burnish.core.errors import Unavailable, some_of
from burnish.core.records import Grade
from burnish.core.retry import with_retries
from burnish.core.text import one_line
from burnish.core.tree import Tree, with_prefix
from burnish.graders.base import MAX_FEEDBACK_LENGTH
from burnish.sandbox.backends.docker.machine import Machine
from burnish.sandbox.contract import PACKAGES, SandboxLost
from burnish.sandbox.threads import run_blocking
from burnish.sandbox.tunnel import Tunnel

TESTS = "/tests"
VERIFIER_LOGS = "/logs/verifier"
TEST_OUTPUT = f"{VERIFIER_LOGS}/test-stdout.txt"
# What --requirements added is the solver's, and must not stand in for the image's own.
WITHOUT_PACKAGES = f"PATH=${{PATH#{PACKAGES}/bin:}} PYTHONPATH=${{PYTHONPATH#{PACKAGES}:}}; "


def shell_prefix(hosts: list[str]) -> str:
    """Return bash that enters the task's directory, and sets a proxy if there are hosts."""
    # The task's own servers are not behind the proxy, under any name.
    direct = "export {no_proxy,NO_PROXY}=127.0.0.1,localhost,0.0.0.0,::1; "
    return 'cd "$BURNISH_WORKDIR"; ' + (EXPORT_PROXY + direct if hosts else "")


@dataclass
class Verification:
    """One run of a task's tests, on the machine that an attempt left."""

    machine: Machine
    config: TaskConfig
    tests: Tree
    hosts: list[str]
    variables: dict[str, str]
    timeout: float

    async def run(self, patience: float) -> Grade:
        """Run the tests, twice if they give an error. The score is the reward, in any range."""
        if not self.config.metadata.keep_services:
            await run_blocking(self.machine.end_processes)
        with self.machine.acting_as(self.config.verifier.user, self.variables):
            grade = await with_retries(self._run_unless_lost, patience)
            if grade.error:
                grade = await with_retries(self._run_unless_lost, patience)
            return grade

    async def _run_unless_lost(self) -> Grade:
        """Run the tests, and mark the loss of the machine as not worth a retry."""
        try:
            return await self._run_once()
        except SandboxLost as loss:
            loss.transient = False  # a host may come back, and this machine will not
            raise

    async def _run_once(self) -> Grade:
        machine = self.machine
        notes: list[str] = []  # from the proxy, on hosts that it refused or could not reach
        await run_blocking(machine.make_empty, TESTS, VERIFIER_LOGS)
        await run_blocking(machine.publish, with_prefix(TESTS[1:], self.tests))
        prefix = WITHOUT_PACKAGES + shell_prefix(self.hosts)
        command = f"{prefix}{TESTS}/test.sh >{TEST_OUTPUT} 2>&1"
        if self.hosts:
            tunnel = Tunnel(machine, HttpHandler(refuse_model_calls, self.hosts, notes.append))
            timed_out = bool((await tunnel.run(command, self.timeout, "", {})).stopped)
        else:
            timed_out = (await run_blocking(machine.run, command, self.timeout)).exit_code is None
        grade = Grade(score=0) if timed_out else await run_blocking(self._read_reward)

        tail = await run_blocking(
            machine.run, f"tail -c {MAX_FEEDBACK_LENGTH} {TEST_OUTPUT}", HOUSEKEEPING_TIMEOUT
        )
        feedback = tail.output.strip()
        error = grade.error
        if timed_out:  # most often the solution's endless loop
            feedback += f"\n[the tests were stopped after {self.timeout:g} s]"
        if error and feedback:
            error += f", and ended: {one_line(feedback.splitlines()[-1], 200)}"
        if notes and not grade.score:
            if unreachable := [note for note in notes if note.startswith("could not reach")]:
                raise Unavailable(f"tests/test.sh {unreachable[0]}")
            error = f"tests/test.sh {notes[0]}, which needs --allow-host"
        return Grade(score=grade.score, feedback=feedback, error=error)

    def _read_reward(self) -> Grade:
        for name in ("reward.json", "reward.txt"):
            data = self.machine.read(f"{VERIFIER_LOGS}/{name}")
            if data is None:
                continue
            try:
                rewards = json.loads(data) if name.endswith(".json") else float(data)
                return Grade(score=_single_reward(rewards))
            except (ValueError, OverflowError, RecursionError) as error:
                cause = one_line(str(error), 200)
                return Grade(score=0, error=f"tests/test.sh wrote a bad {name} ({cause})")
        return Grade(score=0, error="tests/test.sh wrote no reward")


def _single_reward(rewards: object) -> float:
    """Return the reward from a number, or from an object with `reward` or just one key."""
    if isinstance(rewards, dict):
        if len(rewards) != 1 and "reward" not in rewards:
            raise ValueError(f"it needs a `reward`, and has {some_of(rewards) or 'nothing'}")
        rewards = rewards.get("reward", next(iter(rewards.values())))
    if not isinstance(rewards, int | float) or not math.isfinite(rewards):
        raise ValueError(f"{rewards!r} is not a number")
    return float(rewards)
