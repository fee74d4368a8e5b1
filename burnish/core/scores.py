"""One candidate's graded attempts, and the paired comparison of two."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from burnish.core.records import Attempt, Grade, Task
from burnish.core.results import Category, Comparison
from burnish.core.stats import estimate_between
from burnish.core.text import as_text, one_line


@dataclass(frozen=True)
class Trial:
    """One attempt at one task. Without a grade it is missing, which is never a score."""

    task: Task
    repeat: int
    attempt: Attempt | None
    grade: Grade | None

    @property
    def usd(self) -> float:
        return sum(part.usd for part in (self.attempt, self.grade) if part)


@dataclass(frozen=True)
class TaskScore:
    task: Task
    trials: list[Trial]
    pass_at: float

    @property
    def scores(self) -> list[float]:
        return [trial.grade.score for trial in self.trials if trial.grade]

    @property
    def passes(self) -> int:
        return sum(score >= self.pass_at for score in self.scores)

    @property
    def solved(self) -> bool:
        return 2 * self.passes > len(self.scores)

    @property
    def failed(self) -> bool:
        return bool(self.scores) and not self.solved

    @property
    def flaky(self) -> bool:
        return 0 < self.passes < len(self.scores)

    def mean(self, missing_as: float | None) -> float | None:
        scores = self.scores
        if missing_as is not None:
            scores += [missing_as] * (len(self.trials) - len(scores))
        return fmean(scores) if scores else None


@dataclass(frozen=True)
class Scores:
    candidate: str
    trials: list[Trial]
    pass_at: float

    @cached_property
    def tasks(self) -> list[TaskScore]:
        by_id: dict[str, list[Trial]] = defaultdict(list)
        for trial in self.trials:
            by_id[trial.task.id].append(trial)
        return [TaskScore(trials[0].task, trials, self.pass_at) for trials in by_id.values()]

    def without(self, missing: list[tuple[str, int]]) -> "Scores":
        """As they stood when these tasks' repeats had not yet been made up for."""
        absent = set(missing)
        trials = [
            Trial(t.task, t.repeat, None, None) if (t.task.id, t.repeat) in absent else t
            for t in self.trials
        ]
        return Scores(self.candidate, trials, self.pass_at)

    def by_unit(self, missing_as: float | None = None) -> dict[str, float]:
        means: dict[str, list[float]] = defaultdict(list)
        for scored in self.tasks:
            if (mean := scored.mean(missing_as)) is not None:
                means[scored.task.unit].append(mean)
        return {unit: fmean(values) for unit, values in means.items()}

    @property
    def mean(self) -> float | None:
        units = self.by_unit()
        return fmean(units.values()) if units else None

    @property
    def missing(self) -> int:
        return sum(trial.grade is None for trial in self.trials)

    @property
    def flaky(self) -> int:
        return sum(scored.flaky for scored in self.tasks)

    @property
    def judge_agreement(self) -> float | None:
        each = [t.grade.agreement for t in self.trials if t.grade and t.grade.agreement is not None]
        return fmean(each) if each else None

    @property
    def causes(self) -> Counter[str]:
        solver = [t.attempt.cause for t in self.trials if t.attempt and t.attempt.cause]
        grader = ["grader failed" for t in self.trials if t.grade and t.grade.error]
        return Counter(solver + grader)


def compare(baseline: Scores, evolved: Scores) -> Comparison:
    """Missing attempts count against the candidate at the lower end, and for it at the upper."""

    def differences(before: dict[str, float], after: dict[str, float]) -> list[float]:
        return [after[unit] - before[unit] for unit in before]

    worst = differences(baseline.by_unit(missing_as=1), evolved.by_unit(missing_as=0))
    best = differences(baseline.by_unit(missing_as=0), evolved.by_unit(missing_as=1))
    low, high, p = estimate_between(worst, best)

    before, after = baseline.by_unit(), evolved.by_unit()
    paired = [unit for unit in before if unit in after]
    pairs = list(zip(baseline.tasks, evolved.tasks, strict=True))
    return Comparison(
        tasks=len(baseline.tasks),
        groups=len(worst),
        repeats=len(baseline.tasks[0].trials),
        baseline=fmean(before[unit] for unit in paired) if paired else None,
        evolved=fmean(after[unit] for unit in paired) if paired else None,
        gain=fmean(after[unit] - before[unit] for unit in paired) if paired else 0,
        ci95=(low, high),
        p=p,
        missing=baseline.missing + evolved.missing,
        fixed=[now.task.id for then, now in pairs if then.failed and now.solved],
        broken=[now.task.id for then, now in pairs if then.solved and now.failed],
        by_category=_by_category(pairs),
    )


def _by_category(pairs: list[tuple[TaskScore, TaskScore]]) -> dict[str, Category]:
    """A mean can hide a kind of task that always fails."""
    kinds = defaultdict(list)
    for then, now in pairs:
        if then.scores and now.scores:
            name = now.task.category or one_line(as_text(now.task.expected), 40)
            kinds[name].append((fmean(then.scores), fmean(now.scores)))
    if not 1 < len(kinds) <= len(pairs) / 2:
        return {}
    found = {
        name: Category(
            tasks=len(each), baseline=fmean(b for b, _ in each), evolved=fmean(e for _, e in each)
        )
        for name, each in kinds.items()
    }
    return dict(sorted(found.items(), key=lambda item: (item[1].evolved, item[0])))


def no_difference(tasks: list[Task]) -> Comparison:
    """A candidate against itself, which takes no attempts."""
    return Comparison(
        tasks=len(tasks),
        groups=len({task.unit for task in tasks}),
        repeats=0,
        baseline=None,
        evolved=None,
        gain=0,
        ci95=(0, 0),
        p=1,
        missing=0,
    )
