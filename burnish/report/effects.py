"""What the change did beyond its score: where it helped, what still fails, what it now costs."""

from collections import Counter
from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from burnish.core.records import Attempt
from burnish.core.scores import Scores, TaskScore, Trial
from burnish.core.text import dollars, one_line
from burnish.evolver.strategies import failures
from burnish.report.headline import counted
from burnish.report.lineage import Node
from burnish.report.run_view import Entry, Run

MAX_LISTED = 8


def _amount(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


MEASURES: dict[str, tuple[Callable[[Attempt], float], Callable[[float], str]]] = {
    "Input tokens": (lambda made: made.usage.input if made.usage else 0, _amount),
    "Output tokens": (lambda made: made.usage.output if made.usage else 0, _amount),
    "Time": (lambda made: made.seconds, lambda seconds: f"{_amount(round(seconds, 3))} s"),
    "Cost of 1,000 attempts": (lambda made: 1000 * made.usd, dollars),
}


class Shift(NamedTuple):
    name: str
    detail: str
    before: float
    after: float


class Measure(NamedTuple):
    name: str
    before: str
    after: str
    change: str


class Fault(NamedTuple):
    owner: str
    what: str
    times: int
    counted_as: str


class Pair(NamedTuple):
    """The start and a later candidate, on the tasks that both attempted."""

    name: str  # the later one's
    split: str
    before: Scores
    after: Scores


def training_pair(run: Run) -> Pair | None:
    """With the final candidate, or its nearest ancestor if it was never scored in training."""
    scores = run.scores("train")
    way: list[Node] = [n for n in run.nodes if n.leads_to_final and n.candidate in scores]
    if len(way) < 2 or run.result.start not in scores:
        return None
    name = "Result" if way[-1].is_final and run.is_finished else way[-1].name
    return _paired(name, "training", scores[run.result.start], scores[str(way[-1].candidate)])


def best_pair(run: Run) -> Pair | None:
    return _paired("Result", "test", *run.tested) if run.tested else training_pair(run)


def gains(run: Run) -> list[Shift]:
    shifts, test = [], run.result.test
    if pair := training_pair(run):
        detail = counted(len(pair.after.tasks), "task")
        detail += "" if pair.name == "Result" else f", up to {pair.name.lower()}"
        shifts.append(Shift("Training", detail, pair.before.mean or 0, pair.after.mean or 0))
    if test and test.baseline is not None and test.evolved is not None:
        shifts.append(Shift("Test", counted(test.tasks, "task"), test.baseline, test.evolved))
    return shifts


def categories(run: Run) -> list[Shift]:
    kinds = run.result.test.by_category if run.result.test else {}
    return [
        Shift(name, counted(kind.tasks, "task"), kind.baseline, kind.evolved)
        for name, kind in list(kinds.items())[:MAX_LISTED]
    ]


def themes(pair: Pair) -> list[Shift]:
    """The share of attempts that failed in each way."""

    def label(trial: Trial) -> str:
        found = trial.finding if isinstance(trial, Entry) else None
        return "cheated" if found and found.ruling == "cheated" else failures.label(trial)

    before, after = (Counter(map(label, failures.failed(s))) for s in (pair.before, pair.after))
    names = sorted(before | after, key=lambda name: (-after[name], -before[name], name))
    then, now = len(pair.before.trials), len(pair.after.trials)
    return [Shift(name, "", before[name] / then, after[name] / now) for name in names[:MAX_LISTED]]


def usage(pair: Pair) -> list[Measure]:
    def mean(tasks: list[TaskScore], of: Callable[[Attempt], float]) -> float:
        return fmean(fmean(of(t.attempt) for t in task.trials if t.attempt) for task in tasks)

    rows = []
    for name, (of, written) in MEASURES.items():
        before, after = mean(pair.before.tasks, of), mean(pair.after.tasks, of)
        change = f"{after / before - 1:+,.0%}".replace("-", "\N{MINUS SIGN}") if before else ""
        rows += [Measure(name, written(before), written(after), change)] if before or after else []
    return rows


def faults(run: Run) -> list[Fault]:
    def commonest(texts: list[str]) -> list[tuple[str, int]]:
        said = Counter(texts)
        listed = [(one_line(text, 300), n) for text, n in said.most_common(MAX_LISTED)]
        others = said.total() - sum(n for _, n in listed)
        return listed + ([("Other causes", others)] if others else [])

    errors = [entry.grade.error for entry in run.entries if entry.grade and entry.grade.error]
    causes = [entry.attempt.cause for entry in run.entries if entry.attempt.cause]
    lost = {(batch.candidate, *slot) for batch in run.batches for slot in batch.missing}
    missing = {
        "Training attempts lost to an outage": len(lost),
        "Test attempts that were never scored": run.result.test.missing if run.result.test else 0,
    }
    return [
        *(Fault("Infrastructure", what, n, "Missing, never 0") for what, n in missing.items() if n),
        *(Fault("Grader", what, n, "Scored 0") for what, n in commonest(errors)),
        *(Fault("Solver", what, n, "Graded on what it left") for what, n in commonest(causes)),
    ]


def _paired(name: str, split: str, before: Scores, after: Scores) -> Pair | None:
    shared = {t.task.id for t in before.trials} & {t.task.id for t in after.trials}
    before, after = (
        Scores(
            each.candidate,
            [t for t in each.trials if t.grade and t.task.id in shared],
            each.pass_at,
        )
        for each in (before, after)
    )
    return Pair(name, split, before, after) if before.trials and after.trials else None
