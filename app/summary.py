"""Results in words: what happened, what it cost, and what to type next."""

import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

from burnish.core.candidates import short
from burnish.core.errors import some_of
from burnish.core.results import EvalResult, Outcome, Round, RunResult, Spent
from burnish.core.text import as_text, dollars, one_line, percent
from burnish.evolver.inputs import Inputs

MEANINGS = {
    "improved": "the result beats the start on held-out tasks.",
    "worse": "the result does worse than the start. Keep the start.",
    "inconclusive": "the test cannot tell this difference from noise.",
    "unchanged": "the search ended where it started, so the test was not opened.",
}
TASKS_SHOWN = 3


def describe(result: RunResult | EvalResult) -> str:
    if result.status == "finished":
        lines = _verdict(result) if isinstance(result, RunResult) else _score(result)
    else:
        lines = [_unfinished(result)]
    lines += [_row("Opened", ", ".join(result.opened))] if result.opened else []
    return "\n".join([*lines, *_spending(result.spent), *_next_steps(result)])


def describe_rounds(rounds: list[Round]) -> str:
    def line(round_: Round) -> str:
        made = f"made {short(round_.candidate)}" if round_.candidate else "no candidate"
        said = one_line(" ".join(round_.problems) or round_.explanation, 70)
        scored = f"{short(round_.parent)} scored {percent(round_.train_score)} in training"
        return f"Round {round_.round}: {scored}; {made}. {said}".rstrip()

    return "\n".join(map(line, rounds))


def describe_inputs(inputs: Inputs) -> str:
    sizes = Counter(task.split for task in inputs.tasks)
    splits = ", ".join(f"{sizes[s]} {s}" for s in ("train", "val", "test") if sizes[s])
    lines = [_row("Tasks", f"{len(inputs.tasks)}: {splits}")]
    for described in dict.fromkeys(columns.describe() for columns in inputs.columns):
        lines.append(_row("Columns", described))
    lines.append(_row("Start", some_of(inputs.start, 40) or "no skill"))
    for task in inputs.tasks[:TASKS_SHOWN]:
        lines += [
            "",
            _row("Task", f"{task.id} ({task.split}), from {task.origin}"),
            _row("Input", one_line(task.input)),
            _row("Expected", one_line(as_text(task.expected)) or "none"),
        ]
        brought = {"files": task.files, "hidden tests": task.tests, "a Dockerfile": task.build}
        brought |= {f"the image {task.image}": task.image, "a simulated user": task.scenario}
        if brings := [what for what, has in brought.items() if has]:
            lines.append(_row("With", ", ".join(brings)))
    return "\n".join(lines + [f"\nWarning: {warning}" for warning in inputs.warnings])


def describe_applied(changed: list[Path], run: Path, in_place: bool) -> str:
    if not changed:
        return "Nothing to change: the files already match."
    undo = [f"To undo: burnish apply {typed(run)} --candidate start"] if in_place else []
    return "\n".join([f"{'Wrote' if p.exists() else 'Removed'} {typed(p)}" for p in changed] + undo)


def typed(path: Path | str) -> str:
    """A path as the user would type it here."""
    path = Path(path)
    text = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return subprocess.list2cmdline([text]) if sys.platform == "win32" else shlex.quote(text)


def _row(name: str, text: str) -> str:
    return f"  {name:<9} {text}"


def _verdict(result: RunResult) -> list[str]:
    test = result.test
    if score := result.search_score:
        lines = [
            f"Search score: {score.start:.4f} at the start, {score.best:.4f} at best.",
            _row("Verdict", "none: nothing was held out to test on"),
        ]
    else:
        lines = [f"Verdict: {result.verdict}: {MEANINGS[str(result.verdict)]}"]
    if test and result.verdict != "unchanged":
        low, high = (f"{100 * end:+.1f}" for end in test.ci95)
        groups = f" in {test.groups} groups" if test.groups < test.tasks else ""
        p = "p < 0.0001" if test.p < 0.0001 else f"p = {test.p:.2g}"
        scores = f"{percent(test.baseline)} to {percent(test.evolved)}"
        tested = f"the start against candidate {short(result.final)}"
        lines += [
            _row("Test", f"{scores} on {test.tasks} tasks{groups}, {tested}"),
            _row("Gain", f"{100 * test.gain:+.1f} points (95% interval {low} to {high}, {p})"),
        ]
        if test.missing:
            lines.append(_row("Missing", f"{test.missing} attempts, which widen the interval"))
    lines += [_row("Unsealed", reason) for reason in result.unsealed_because]
    if result.stopped_by != "rounds":
        lines.append(_row("Stopped", "early, to leave enough of the cap for the test"))
    return lines + [_row("Warning", warning) for warning in result.warnings]


def _score(result: EvalResult) -> list[str]:
    low, high = map(percent, result.ci95)
    lines = [
        f"Score: {percent(result.score)} (95% interval {low} to {high}) on {result.tasks} tasks"
    ]
    counts = result.causes | ({"missing, and not scored": result.missing} if result.missing else {})
    if counts:
        lines.append(_row("Attempts", "; ".join(f"{n} {cause}" for cause, n in counts.items())))
    return lines


def _unfinished(result: Outcome) -> str:
    if result.status == "waiting":
        return "Waiting for your coding agent to edit the skill."
    return "Running." if result.status == "running" else f"Paused. {result.reason}"


def _spending(spent: Spent) -> list[str]:
    cost = f"{dollars(spent.usd)} for {spent.attempts} attempts"
    if spent.by_role.get("evolver"):
        cost += f", of which the evolver took {dollars(spent.by_role['evolver'])}"
    if spent.unconfirmed_usd:
        cost += (
            f"; {dollars(spent.unconfirmed_usd)} is the worst case of calls with no usage report"
        )
    return [_row("Cost", cost), *(_row("Unmetered", what) for what in spent.unmetered)]


def _next_steps(result: RunResult | EvalResult) -> list[str]:
    out = typed(result.out)
    if result.status == "running":
        return []
    if result.status == "paused":
        return [_row("Next", f"burnish resume {out}")]
    if isinstance(result, EvalResult):
        return [_row("Details", typed(Path(result.out, "results")))]
    if result.workspace:
        brief = typed(Path(result.workspace, "brief.md"))
        return [_row("Next", f"have it follow {brief}"), _row("Then", f"burnish resume {out}")]
    if result.final == result.start:
        return [_row("Next", f"burnish status {out}   (shows what came of each round)")]
    lines = [_row("Result", typed(result.best)), _row("Next", f"burnish diff {out}")]
    if result.verdict == "improved" or result.search_score:
        lines.append(_row("Then", f"burnish apply {out}"))
    return lines
