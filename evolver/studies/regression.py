"""What goes into a contract, and whether a skill has fallen short of one.

Two tests share a 5% chance of a false alarm: the pass rate has fallen, or one task has broken.
Buying more attempts only where they look bad can hide a failure of either, and never cause one.
"""

from collections import defaultdict
from dataclasses import dataclass
from math import comb
from statistics import fmean

from burnish.core.candidates import Candidate
from burnish.core.records import Task
from burnish.core.scores import TaskScore
from burnish.core.stats import estimate
from burnish.core.study_results import Change, TaskCheck, TaskState
from burnish.core.text import clip
from burnish.evolver.evaluate.monitor import Purpose
from burnish.evolver.studies.base import Buy
from burnish.evolver.studies.contract import Promise, fingerprint

REPEATS = 3
FEWEST_RECORDED = 6  # every later check is measured against these, so their luck lasts
CLOSER = 3  # times the repeats, when the first look is suspicious
SUSPICIOUS = 0.5  # the p of a fall that earns the closer look
BROKEN_BY_CHANCE = 0.025  # shared among all the tasks
LONGEST_STREAK = 30
EXCERPT = 2000


def recorded_repeats(repeats: int) -> int:
    return max(2 * repeats, FEWEST_RECORDED)


async def promise(
    buy: Buy, candidate: Candidate, tasks: list[Task], repeats: int
) -> dict[str, Promise]:
    """Tasks are chosen on some attempts and recorded on others, since the chosen were lucky."""
    (first,) = await buy("Choosing", "test", [candidate], tasks, range(repeats))
    chosen = [scored.task for scored in first.tasks if scored.solved]
    fresh = range(repeats, repeats + recorded_repeats(repeats))
    (second,) = await buy("Recording", "test", [candidate], chosen, fresh)
    # Even one that now fails is kept: to drop it would be to choose on these attempts too.
    return {
        s.task.id: Promise(passed=s.passes, attempts=len(s.scores), fingerprint=fingerprint(s.task))
        for s in second.tasks
        if s.scores
    }


@dataclass(frozen=True)
class Standing:
    """One task now, beside what was promised of it."""

    promise: Promise
    now: TaskScore

    @property
    def rates(self) -> tuple[float, float]:
        return self.promise.passed / self.promise.attempts, self.now.passes / len(self.now.scores)

    @property
    def fall(self) -> float:
        return self.rates[0] - self.rates[1] if self.now.scores else 0

    def breaks_after(self, failures: int, among: int) -> bool:
        """Fisher's exact test: the chance that luck put every pass among the recorded attempts."""
        passed, attempts = self.promise.passed, self.promise.attempts
        chance = comb(attempts, passed) / comb(attempts + failures, passed)
        return not self.now.passes and chance <= BROKEN_BY_CHANCE / among

    def is_broken(self, among: int) -> bool:
        return self.breaks_after(len(self.now.scores), among)


@dataclass(frozen=True)
class Finding:
    change: Change
    standings: list[Standing]

    @property
    def has_fallen(self) -> bool:
        return self.change.ci95[1] < 0

    @property
    def has_regressed(self) -> bool:
        return self.has_fallen or any(s.is_broken(len(self.standings)) for s in self.standings)

    def checks(self) -> list[TaskCheck]:
        """A fall names the tasks that it left unsolved, or else all that lost anything."""
        fallen = [s for s in self.standings if self.has_fallen and s.fall > 0]
        weaker = {s.now.task.id for s in [s for s in fallen if s.now.failed] or fallen}

        def state(standing: Standing) -> TaskState:
            if standing.is_broken(len(self.standings)):
                return "broken"
            if standing.now.task.id in weaker:
                return "weaker"
            return "held" if standing.now.scores else "missing"

        return [_check(s, state(s)) for s in sorted(self.standings, key=lambda s: -s.fall)]


async def check(
    buy: Buy, candidate: Candidate, promised: list[tuple[Task, Promise]], repeats: int
) -> Finding:
    standings: dict[str, Standing] = {}
    tasks, promises = [t for t, _ in promised], {t.id: promise for t, promise in promised}

    async def look(title: str, tasks: list[Task], count: int) -> None:
        # Only the first look is a fair sample, in which a fault on most attempts means an outage.
        purpose: Purpose = "training" if standings else "test"
        (scores,) = await buy(title, purpose, [candidate], tasks, range(count))
        standings.update({s.task.id: Standing(promises[s.task.id], s) for s in scores.tasks})

    await look("Checking", tasks, count := repeats)
    change, p = _change(list(standings.values()))
    if change.gain < 0 and p < SUSPICIOUS:
        await look("Looking closer", tasks, count := CLOSER * repeats)
        change, _ = _change(list(standings.values()))

    def may_yet_break(standing: Standing) -> bool:
        could = standing.breaks_after(LONGEST_STREAK, len(tasks))
        return could and standing.now.failed and not standing.is_broken(len(tasks))

    # These tasks are picked for failing, so their further attempts stay out of `change`.
    while change.ci95[1] >= 0 and count < LONGEST_STREAK:
        if not (doubted := [s.now.task for s in standings.values() if may_yet_break(s)]):
            break
        await look("Trying again what has only failed", doubted, count := count + repeats)
    return Finding(change, list(standings.values()))


def _change(standings: list[Standing]) -> tuple[Change, float]:
    units = defaultdict(list)
    for standing in standings:
        if standing.now.scores:
            units[standing.now.task.unit].append(standing.rates)
    then, now = ([fmean(r[side] for r in rates) for rates in units.values()] for side in (0, 1))
    differences = [after - before for before, after in zip(then, now, strict=True)]
    low, high, p = estimate(differences)
    gain = fmean(differences)
    return Change(promised=fmean(then), found=fmean(now), gain=gain, ci95=(low, high)), p


def _check(standing: Standing, state: TaskState) -> TaskCheck:
    promise, now = standing.promise, standing.now
    told = {}
    for trial in now.trials if state in ("broken", "weaker") else ():
        if trial.attempt and trial.grade and trial.grade.score < now.pass_at:
            why = trial.attempt.cause or trial.grade.error or trial.grade.feedback
            told = {"input": now.task.input, "output": trial.attempt.output, "why": why}
    return TaskCheck(
        id=now.task.id,
        state=state,
        promised=(promise.passed, promise.attempts),
        found=(now.passes, len(now.scores)),
        **{name: clip(text, EXCERPT) for name, text in told.items()},
    )
