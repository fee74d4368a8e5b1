"""tests/test.sh, run in the solver's own container once the solver has stopped."""

import json
import math
from dataclasses import dataclass

from burnish.adapters.harbor.config import Config
from burnish.agents.gateway.http import HttpHandler, no_model
from burnish.agents.solvers.sandboxed import CHORE_TIMEOUT, THROUGH_PROXY
from burnish.core.errors import Unavailable, some_of
from burnish.core.records import Grade
from burnish.core.retry import with_retries
from burnish.core.text import one_line
from burnish.core.tree import Tree, under
from burnish.graders.base import LONGEST_FEEDBACK
from burnish.sandbox.backends.docker.machine import Machine
from burnish.sandbox.contract import PACKAGES, SandboxLost
from burnish.sandbox.threads import blocking
from burnish.sandbox.tunnel import Tunnel

TESTS, LOGS = "/tests", "/logs/verifier"
PRINTED = f"{LOGS}/test-stdout.txt"
# What --requirements added is the solver's, and must not stand in for the image's own.
WITHOUT_PACKAGES = f"PATH=${{PATH#{PACKAGES}/bin:}} PYTHONPATH=${{PYTHONPATH#{PACKAGES}:}}; "


def prefix(hosts: list[str]) -> str:
    """To the task's directory. Its own servers are not behind the proxy, under any name."""
    direct = "export {no_proxy,NO_PROXY}=127.0.0.1,localhost,0.0.0.0,::1; "
    return 'cd "$BURNISH_WORKDIR"; ' + (THROUGH_PROXY + direct if hosts else "")


@dataclass
class Verification:
    machine: Machine
    config: Config
    tests: Tree
    hosts: list[str]
    variables: dict[str, str]
    timeout: float

    async def run(self, patience: float) -> Grade:
        """The score is the reward as it was written, in whatever range."""
        if not self.config.metadata.keep_services:
            await blocking(self.machine.end_processes)
        with self.machine.acting_as(self.config.verifier.user, self.variables):
            grade = await with_retries(self._while_it_lives, patience)
            return await with_retries(self._while_it_lives, patience) if grade.error else grade

    async def _while_it_lives(self) -> Grade:
        try:
            return await self._once()
        except SandboxLost as loss:
            loss.transient = False  # a host may come back, and this machine will not
            raise

    async def _once(self) -> Grade:
        machine, notes = self.machine, list[str]()
        await blocking(machine.make_empty, TESTS, LOGS)
        await blocking(machine.publish, under(TESTS[1:], self.tests))
        command = f"{WITHOUT_PACKAGES}{prefix(self.hosts)}{TESTS}/test.sh >{PRINTED} 2>&1"
        if self.hosts:
            tunnel = Tunnel(machine, HttpHandler(no_model, self.hosts, notes.append))
            is_late = bool((await tunnel.run(command, self.timeout, "", {})).stopped)
        else:
            is_late = (await blocking(machine.run, command, self.timeout)).exit_code is None
        grade = Grade(score=0) if is_late else await blocking(self._reward)

        tail = await blocking(machine.run, f"tail -c {LONGEST_FEEDBACK} {PRINTED}", CHORE_TIMEOUT)
        feedback, error = tail.output.strip(), grade.error
        if is_late:  # most often the solution's endless loop
            feedback += f"\n[the tests were stopped after {self.timeout:g} s]"
        if error and feedback:
            error += f", and ended: {one_line(feedback.splitlines()[-1], 200)}"
        if notes and not grade.score:
            if lost := [note for note in notes if note.startswith("could not reach")]:
                raise Unavailable(f"tests/test.sh {lost[0]}")
            error = f"tests/test.sh {notes[0]}, which needs --allow-host"
        return Grade(score=grade.score, feedback=feedback, error=error)

    def _reward(self) -> Grade:
        for name in ("reward.json", "reward.txt"):
            if (data := self.machine.read(f"{LOGS}/{name}")) is not None:
                try:
                    return Grade(score=_number(json.loads(data) if "json" in name else float(data)))
                except (ValueError, OverflowError, RecursionError) as error:
                    cause = one_line(str(error), 200)
                    return Grade(score=0, error=f"tests/test.sh wrote a bad {name} ({cause})")
        return Grade(score=0, error="tests/test.sh wrote no reward")


def _number(rewards: object) -> float:
    if isinstance(rewards, dict):
        if len(rewards) != 1 and "reward" not in rewards:
            raise ValueError(f"it needs a `reward`, and has {some_of(rewards) or 'nothing'}")
        rewards = rewards.get("reward", next(iter(rewards.values())))
    if not isinstance(rewards, int | float) or not math.isfinite(rewards):
        raise ValueError(f"{rewards!r} is not a number")
    return float(rewards)
