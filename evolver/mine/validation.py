"""Running a change's tests before and after it, to learn which of them grade it."""

from dataclasses import dataclass
from typing import NamedTuple

from burnish.adapters.repository.checkouts import Checkouts
from burnish.adapters.repository.diffs import as_patch
from burnish.adapters.repository.grader import RequiredTests
from burnish.adapters.repository.suite import SuiteRun, run_tests
from burnish.core.errors import some_of
from burnish.core.records import Task
from burnish.core.text import one_line
from burnish.evolver.mine.changes import Change, Dropped
from burnish.evolver.mine.installed import installed_copy
from burnish.sandbox.contract import SandboxLost

TIMED_OUT = "has tests that time out"
NONE_PASS = "has tests that do not run, or do not pass"
INSTALLED = "is already installed in the sandbox"
MAX_SLOWDOWN = 10  # of the tests before a change, against those after it
MIN_TIMEOUT = 60


class Validated(NamedTuple):
    """The tests that grade a change, and the longest that they took."""

    required: RequiredTests
    seconds: float


@dataclass
class Validator:
    """Runs the tests `repeats` times on each side of a change, just as the grader will."""

    checkouts: Checkouts
    timeout: float
    repeats: int
    is_confined: bool  # if not, the whole disk is in reach, and there is no point in a search

    async def validate(self, change: Change, task: Task) -> Validated:
        """Return the tests that behave alike in every run, or raise `Dropped`."""
        tests, solution = map(as_patch, change.parts)
        after: list[SuiteRun] = []
        before: list[SuiteRun] = []
        for repeat in range(self.repeats):
            after.append(await self.run(task, [tests, solution], self.timeout))
            if not (repeat or after[0].passed):
                raise Dropped(NONE_PASS, one_line(after[0].result.output[-300:], 300))
            # A change may mend an endless loop, which need not be waited out.
            enough = max(MAX_SLOWDOWN * after[0].seconds, MIN_TIMEOUT)
            before.append(await self.run(task, [tests], min(enough, self.timeout)))
            steady = set.intersection(*(run.passed for run in after))
            fixed = steady.difference(*(run.passed for run in before))
            if not fixed and repeat:
                raise Dropped("has unsteady tests", some_of(after[0].passed - before[0].passed))
            if not fixed:
                still = some_of(sorted(after[0].outcomes.keys() - steady))
                raise Dropped("makes no failing test pass", still and f"not passing after: {still}")
        if self.is_confined and (copy := await installed_copy(self.checkouts, change, task)):
            raise Dropped(INSTALLED, copy)
        kept = steady.intersection(*(run.passed for run in before))
        required = RequiredTests(fail_to_pass=sorted(fixed), pass_to_pass=sorted(kept))
        return Validated(required, max(run.seconds for run in after + before))

    async def run(self, task: Task, patches: list[bytes], timeout: float) -> SuiteRun:
        """Run the tests once. A timeout is no failure, since a faster machine may pass."""
        try:
            run = await run_tests(self.checkouts, task, patches, timeout)
        except SandboxLost as loss:
            raise Dropped("has tests that break the sandbox", str(loss)) from None
        if run.result.exit_code is None:
            raise Dropped(TIMED_OUT, f"after {timeout:.0f} s")
        return run
