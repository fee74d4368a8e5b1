"""Results in words: what happened, what it cost, and what to type next."""

from collections import Counter
from pathlib import Path

from burnish.core.candidates import short
from burnish.core.errors import some_of
from burnish.core.results import (
    AdaptResult,
    Comparison,
    EvalResult,
    Outcome,
    Result,
    Round,
    RunResult,
    Spent,
    Status,
    StudyResult,
)
from burnish.core.run_folder import BRIEF, REPORT
from burnish.core.text import as_text, dollars, one_line, percent, quoted
from burnish.evolver.context.inputs import Inputs
from burnish.terminal.audit_summary import audit_rows
from burnish.terminal.study_summary import describe_study

MEANINGS = {
    "improved": "the result beats the start on held-out tasks.",
    "worse": "the result does worse than the start. Keep the start.",
    "inconclusive": "the test cannot tell this difference from noise.",
    "unchanged": "the search ended where it started, so the test was not opened.",
}
ABOUT_THE_PROCEDURE = (
    "the procedure. Each fold's own result was tested, and not the final one, which learned from "
    "every task"
)
REPLAY_THE_EXAMPLES = """\
Note: this was tested with its <worked-example> blocks sent as earlier chat turns. As plain text, a
small model may ignore them. `burnish messages SKILL_FOLDER` prints those turns for your code.\
"""
STOPS = {"patience": "with nothing more to try", "test_now": "because of --test-now"}
TASKS_SHOWN = 3
DIFF_LINES = 200


def describe(result: Result) -> str:
    lines = [] if result.status == "finished" else [describe_standing(result)]
    if isinstance(result, AdaptResult):
        lines += _plugin(result)
    elif isinstance(result, RunResult) and result.waiting_for == "evolver":
        rounds = [*(round_ for fold in result.folds for round_ in fold.rounds), *result.rounds]
        problems = rounds[-1].problems if rounds else []
        lines += [_row("Sent back", one_line(problem, 300)) for problem in problems]
    elif isinstance(result, StudyResult):
        lines = lines or describe_study(result, typed)
    elif not lines:
        lines = _verdict(result) if isinstance(result, RunResult) else _score(result)
    lines += [_row("Opened", ", ".join(result.opened))] if result.opened else []
    return "\n".join([*lines, *_spending(result.spent, result.status), *_next_steps(result)])


def describe_rounds(result: RunResult) -> list[str]:
    def line(title: str, round_: Round) -> str:
        made = f"made {short(round_.candidate)}" if round_.candidate else "no candidate yet"
        made = "no candidate" if round_.problems else made
        said = one_line(" ".join(round_.problems) or round_.explanation, 70)
        scored = f"{short(round_.parent)} scored {percent(round_.train_score)} in training"
        return f"{title} {round_.round}: {scored}; {made}. {said}".rstrip()

    searches = {f"Fold {n}, round": fold.rounds for n, fold in enumerate(result.folds, 1)}
    searches["Round"] = result.rounds
    return [line(title, round_) for title, rounds in searches.items() for round_ in rounds]


def describe_inputs(inputs: Inputs) -> str:
    sizes = Counter(task.split for task in inputs.tasks)
    splits = ", ".join(f"{sizes[s]} {s}" for s in ("train", "val", "test") if sizes[s])
    splits = f"in {len(inputs.folds)} folds" if inputs.folds else splits
    lines = [_row("Tasks", f"{len(inputs.tasks)}: {splits}")]
    # Rows that only leave out a column need no line of their own.
    shapes = {columns.describe(): set(columns.describe().split(", ")) for columns in inputs.columns}
    fullest = (text for text, uses in shapes.items() if not any(uses < o for o in shapes.values()))
    lines += [_row("Columns", text) for text in fullest]
    lines.append(
        _row("Start", some_of((p.removeprefix("skills/") for p in inputs.start), 40) or "no skill")
    )
    # Whoever reads this may go on to be the evolver.
    for task in (inputs.split("train") or inputs.tasks)[:TASKS_SHOWN]:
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


def describe_proposal(diff: str, hazards: list[str], doubted: Comparison | None) -> str:
    lines = diff.removesuffix("\n").split("\n")
    if len(lines) > DIFF_LINES:
        lines[DIFF_LINES:] = [f"[{len(lines) - DIFF_LINES} more lines, which `burnish diff` shows]"]
    if hazards:
        lines += ["", "Warning: these were written by the evolver, and execute. Read them first."]
        lines += [f"  {hazard}" for hazard in hazards]
    if doubted:
        lines += ["", "In the test:"]
        lines += [_row(name.title(), _ids(doubted[name])) for name in ("fixed", "broken")]
    return "\n".join([*lines, ""])


def describe_changed(changed: list[Path]) -> str:
    lines = [f"{'Wrote' if path.exists() else 'Removed'} {typed(path)}" for path in changed]
    return "\n".join(lines) or "Nothing to change: the files already match."


def why_it_stopped(result: RunResult) -> str:
    if result.stopped_by in (None, "rounds"):
        return ""
    return f"early, {STOPS.get(str(result.stopped_by), 'to leave enough of the cap for the test')}"


def p_value(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {p:.2g}"


def typed(path: Path | str) -> str:
    """A path as the user would type it here."""
    path = Path(path)
    return quoted(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))


def _ids(ids: list[str]) -> str:
    return f"{len(ids)}: {some_of(ids, 12)}" if ids else "none"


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
        p = p_value(test.p)
        scores = f"{percent(test.baseline)} to {percent(test.evolved)}"
        whose = f"{len(result.folds)} folds' results" if result.folds else short(result.final)
        tested = f"the start against {whose}"
        lines += [
            _row("Test", f"{scores} on {test.tasks} tasks{groups}, {tested}"),
            _row("Gain", f"{100 * test.gain:+.1f} points (95% interval {low} to {high}, {p})"),
        ]
        weak = [
            f"{name} {kind.evolved:.0%} of {kind.tasks}"
            for name, kind in test.by_category.items()
            if kind.evolved < (test.evolved or 0)
        ]
        lines += [_row("Weakest", ", ".join(weak[:3]))] if weak else []
        lines += [_row("About", ABOUT_THE_PROCEDURE)] if result.folds else []
        if test.missing:
            lines.append(_row("Missing", f"{test.missing} attempts, which widen the interval"))
    lines += [_row(*row) for row in audit_rows(result)]
    lines += [_row("Unsealed", reason) for reason in result.unsealed_because]
    if result.retention is not None and result.train_gain is not None:
        trained = f"the {100 * result.train_gain:+.1f} points gained in training"
        lines.append(_row("Retained", f"the test shows {result.retention:.0%} of {trained}"))
    if why := why_it_stopped(result):
        lines.append(_row("Stopped", why))
    return lines + [_row("Warning", warning) for warning in result.warnings]


def _score(result: EvalResult) -> list[str]:
    low, high = map(percent, result.ci95)
    lines = [
        f"Score: {percent(result.score)} (95% interval {low} to {high}) on {result.tasks} tasks"
    ]
    if result.judge_agreement is not None:
        lines.append(
            _row("Judge", f"agrees with itself {percent(result.judge_agreement)} of the time")
        )
    counts = result.causes | ({"missing, and not scored": result.missing} if result.missing else {})
    if counts:
        lines.append(_row("Attempts", "; ".join(f"{n} {cause}" for cause, n in counts.items())))
    return lines


def _plugin(result: AdaptResult) -> list[str]:
    if not result.plugin:
        return [_row("Sent back", one_line(problem, 300)) for problem in result.problems]
    code = typed(Path(result.plugin, "code"))
    lines = [f"The plugin passed its checks, with {result.tasks} tasks."]
    lines.append(_row("Review", f"{code}, which a model wrote, and which decides every score"))
    return lines + [_row("Warning", warning) for warning in result.warnings]


def describe_standing(result: Outcome) -> str:
    if result.status == "waiting":
        job = "judge the attempts" if result.waiting_for == "judge" else "follow its brief"
        return f"Waiting for your coding agent to {job}."
    if progress := result.progress:
        count = f", {progress.done} of {progress.total} attempts finished" if progress.total else ""
        return f"Running. {progress.phase}{count}."
    return "Running." if result.status == "running" else f"Paused. {result.reason}"


def _spending(spent: Spent, status: Status) -> list[str]:
    cost = dollars(spent.usd) + (f" for {spent.attempts} attempts" if spent.attempts else "")
    cost += ", counting those under way" if spent.attempts and status == "running" else ""
    if spent.by_role.get("evolver"):
        cost += f", of which the evolver took {dollars(spent.by_role['evolver'])}"
    if spent.unconfirmed_usd:
        cost += (
            f"; {dollars(spent.unconfirmed_usd)} is the worst case of calls with no usage report"
        )
    lines = [_row("Cost", cost), *(_row("Unmetered", what) for what in spent.unmetered)]
    if told := spent.reported:
        tokens = f"{told.input_tokens:,} tokens in and {told.output_tokens:,} out"
        lines.append(_row("Reported", f"{tokens}, by your subscription's programs"))
    return lines


def _next_steps(result: Result) -> list[str]:
    command = result.next_command(typed(result.out))
    if result.workspace and command:
        return [
            _row("Next", f"follow {typed(Path(result.workspace, BRIEF))}"),
            _row("Then", command),
        ]
    lines = [_row("Next", command)] if command else []
    if result.status != "finished" or isinstance(result, AdaptResult | StudyResult):
        return lines
    if isinstance(result, EvalResult):
        return [_row("Details", typed(Path(result.out, "results")))]
    report = Path(result.out, REPORT)
    written = [_row("Report", typed(report))] if report.exists() else []
    if result.final == result.start:
        rounds = f"burnish status {typed(result.out)}   (what came of each round)"
        return [*written, _row("Next", rounds)]
    return [_row("Result", typed(result.best)), *written, *lines]
