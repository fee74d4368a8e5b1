"""Results in words: what happened, what it cost, and what to type next."""

from collections import Counter
from pathlib import Path

from burnish.core.candidates import short_id
from burnish.core.errors import some_of
from burnish.core.observer import STALLED
from burnish.core.records import Task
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
from burnish.core.text import as_text, counted, dollars, one_line, percent
from burnish.evolver.context.inputs import Inputs
from burnish.terminal.audit_summary import audit_rows
from burnish.terminal.formatting import format_p_value, labelled, shell_path
from burnish.terminal.shipping import (
    describe_broken_guards,
    describe_exact_test,
    describe_metrics,
    format_change,
    format_cost,
    format_ratio_interval,
    other_costs,
)
from burnish.terminal.study_summary import describe_study

VERDICT_MEANINGS = {
    "improved": "the result beats the start on held-out tasks.",
    "worse": "the result does worse than the start. Keep the start.",
    "inconclusive": "the test cannot tell this difference from noise.",
    "unchanged": "the search ended where it started, so the test was not opened.",
    "blocked": "the result breaks a guard, whatever it gains. Keep the start.",
}
COST_VERDICT_MEANINGS = VERDICT_MEANINGS | {
    "improved": "the result costs less to run, and scores as well within the margin.",
    "worse": "the result loses more than the margin, or costs more for no gain. Keep the start.",
    "inconclusive": "the test does not show the result to be both cheaper and as good.",
}
# What the verdict is about, in a run with folds.
FOLDS_NOTE = (
    "the procedure. Each fold's own result was tested, and not the final one, which learned from "
    "every task"
)
STOP_REASONS = {"patience": "with nothing more to try", "test_now": "because of --test-now"}
MAX_TASKS = 3
MAX_START_FILES = 40
MAX_DIFF_LINES = 200


def describe(result: Result) -> str:
    """Summarise any result: its outcome, its cost, and what to type next."""
    is_finished = result.status == "finished"
    lines = [] if is_finished else [describe_status(result)]
    if isinstance(result, AdaptResult):
        lines += _plugin_lines(result)
    elif isinstance(result, RunResult) and result.waiting_for == "evolver":
        rounds = [*(round_ for fold in result.folds for round_ in fold.rounds), *result.rounds]
        problems = rounds[-1].problems if rounds else []
        lines += [labelled("Sent back", one_line(problem, 300)) for problem in problems]
    elif is_finished and isinstance(result, StudyResult):
        lines += describe_study(result)
    elif is_finished and isinstance(result, RunResult):
        lines += _verdict_lines(result)
    elif is_finished and isinstance(result, EvalResult):
        lines += _score_lines(result)
    if result.opened:
        lines.append(labelled("Opened", ", ".join(result.opened)))
    lines += _cost_lines(result.spent, result.status, is_finished and isinstance(result, RunResult))
    return "\n".join([*lines, *_next_step_lines(result)])


def describe_status(result: Outcome) -> str:
    """Say in a line what an unfinished run is doing, or what it waits for."""
    if result.status == "waiting":
        job = "judge the attempts" if result.waiting_for == "judge" else "follow its brief"
        return f"Waiting for your coding agent to {job}."
    if progress := result.progress:
        count = (
            f", {progress.done} of {counted(progress.total, 'attempt')} finished"
            if progress.total
            else ""
        )
        return f"Running. {progress.phase}{count}." + (f" {STALLED}" if progress.stalled else "")
    return "Running." if result.status == "running" else f"Paused. {result.reason}"


def describe_rounds(result: RunResult) -> list[str]:
    """Return a line for each round so far, those of the folds first."""
    last_decisions = {each.candidate: each for each in result.decisions}.values()
    failed_gates = {each.candidate: each.gate for each in last_decisions if not each.accepted}

    def line(title: str, round_: Round) -> str:
        if round_.problems:
            outcome = "no candidate"
        elif round_.candidate:
            gate = failed_gates.get(round_.candidate)
            outcome = f"made {short_id(round_.candidate)}" + (
                f", which failed {gate}" if gate else ""
            )
        elif round_.explanation:
            outcome = "no change"
        else:
            outcome = "no candidate yet"
        detail = one_line(" ".join(round_.problems) or round_.explanation, 70)
        scored = f"{short_id(round_.parent)} scored {percent(round_.train_score)} in training"
        return f"{title} {round_.round}: {scored}; {outcome}. {detail}".rstrip()

    searches = {f"Fold {n}, round": fold.rounds for n, fold in enumerate(result.folds, 1)}
    searches["Round"] = result.rounds
    return [line(title, round_) for title, rounds in searches.items() for round_ in rounds]


def describe_inputs(inputs: Inputs) -> str:
    """Show how the tasks and the start were read, with the first few tasks as samples."""
    if inputs.folds:
        splits = f"in {len(inputs.folds)} folds"
    else:
        sizes = Counter(task.split for task in inputs.tasks)
        splits = ", ".join(
            f"{sizes[split]} {split}" for split in ("train", "val", "test") if sizes[split]
        )
    lines = [labelled("Tasks", f"{len(inputs.tasks)}: {splits}")]
    # A layout that only leaves out some columns of another needs no line of its own.
    layouts = {each.describe(): set(each.describe().split(", ")) for each in inputs.columns}
    for text, columns in layouts.items():
        if not any(columns < other for other in layouts.values()):
            lines.append(labelled("Columns", text))
    lines.append(labelled("Start", _describe_start(inputs) or "no skill"))
    # Show training tasks, since whoever reads this may go on to be the evolver.
    for task in (inputs.split("train") or inputs.tasks)[:MAX_TASKS]:
        lines += ["", *_task_lines(task)]
    return "\n".join(lines + [f"\nWarning: {warning}" for warning in inputs.warnings])


def _describe_start(inputs: Inputs) -> str:
    """List the start's files or, if they are many, its folders, so that no skill hides another."""
    paths = [path.removeprefix("skills/") for path in inputs.start]
    if len(paths) <= MAX_START_FILES:
        return ", ".join(paths)
    folders = dict.fromkeys(path.partition("/")[0] for path in paths)
    return f"{len(paths)} files, in {some_of(folders, MAX_START_FILES)}"


def describe_proposal(diff: str, hazards: list[str], doubted_test: Comparison | None) -> str:
    """Show what `apply` would write, with the tasks that a doubted test fixed and broke."""
    lines = diff.removesuffix("\n").split("\n")
    if len(lines) > MAX_DIFF_LINES:
        lines[MAX_DIFF_LINES:] = [
            f"[{len(lines) - MAX_DIFF_LINES} more lines, which `burnish diff` shows]"
        ]
    if hazards:
        lines += ["", "Warning: these were written by the evolver, and execute. Read them first."]
        lines += [f"  {hazard}" for hazard in hazards]
    if doubted_test:
        lines += ["", "In the test:"]
        lines += [
            labelled(name.title(), _count_and_list(doubted_test[name]))
            for name in ("fixed", "broken")
        ]
    return "\n".join([*lines, ""])


def describe_changed(changed: list[Path]) -> str:
    """List the files that `apply` or its undoing wrote and removed."""
    lines = [f"{'Wrote' if path.exists() else 'Removed'} {shell_path(path)}" for path in changed]
    return "\n".join(lines) or "Nothing to change: the files already match."


def describe_early_stop(result: RunResult) -> str:
    """Say why the search stopped before its last round, or return "" if it did not."""
    if result.stopped_by in (None, "rounds"):
        return ""
    reason = STOP_REASONS.get(str(result.stopped_by), "to leave enough of the cap for the test")
    return f"early, {reason}"


def describe_calls(test: Comparison) -> str:
    """Give the model calls per attempt, or return "" if they are unknown or always one."""
    calls = test.calls
    if not calls or calls.baseline == calls.evolved == 1:
        return ""
    return f"{calls.baseline:.3g} to {calls.evolved:.3g} model calls per attempt"


def _task_lines(task: Task) -> list[str]:
    lines = [
        labelled("Task", f"{task.id} ({task.split}), from {task.origin}"),
        labelled("Input", one_line(task.question)),
        labelled("Expected", one_line(as_text(task.expected)) or "none"),
    ]
    extras = {
        "files": task.files,
        "hidden tests": task.tests,
        "a Dockerfile": task.build,
        f"the image {task.image}": task.image,
        "a simulated user": task.scenario,
    }
    if names := [name for name, value in extras.items() if value]:
        lines.append(labelled("With", ", ".join(names)))
    return lines


def _count_and_list(ids: list[str]) -> str:
    return f"{len(ids)}: {some_of(ids, 12)}" if ids else "none"


def _verdict_lines(result: RunResult) -> list[str]:
    test = result.test
    if score := result.search_score:
        lines = [
            f"Search score: {score.start:.4f} at the start, {score.best:.4f} at best.",
            labelled("Verdict", "none: nothing was held out to test on"),
        ]
    else:
        meanings = COST_VERDICT_MEANINGS if result.goal == "cost" else VERDICT_MEANINGS
        lines = [f"Verdict: {result.verdict}: {meanings[str(result.verdict)]}"]
    if test and result.verdict != "unchanged":
        lines += _test_lines(result, test)
    if result.advice:
        lines.append(labelled("Advice", result.advice))
    lines += [labelled("Caution", caveat.text) for caveat in result.caveats]
    lines += [labelled(*row) for row in audit_rows(result)]
    lines += [labelled("Unsealed", reason) for reason in result.unsealed_because]
    if result.retention is not None and result.train_gain is not None:
        trained = f"the {100 * result.train_gain:+.1f} points gained in training"
        lines.append(labelled("Retained", f"the test shows {result.retention:.0%} of {trained}"))
    if why := describe_early_stop(result):
        lines.append(labelled("Stopped", why))
    return lines + [labelled("Warning", warning) for warning in result.other_warnings]


def _test_lines(result: RunResult, test: Comparison) -> list[str]:
    scores = f"{percent(test.baseline)} to {percent(test.evolved)}"
    is_grouped = test.groups < test.tasks
    groups = f" in {counted(test.groups, 'group')} of equal weight" if is_grouped else ""
    tested = f"{len(result.folds)} folds' results" if result.folds else short_id(result.final)
    low, high = (f"{100 * end:+.1f}" for end in test.ci95)
    interval = f"95% interval {low} to {high}, {format_p_value(test.p)}"
    lines = [
        labelled(
            "Test", f"{scores} on {counted(test.tasks, 'task')}{groups}, the start against {tested}"
        ),
        labelled("Gain", f"{100 * test.gain:+.1f} points ({interval})"),
    ]
    lines += [labelled("Guard", text) for text in describe_broken_guards(test, with_ids=True)]
    if exact := describe_exact_test(result):
        lines.append(labelled("Noise", exact))
    lines += _running_cost_lines(test)
    if metrics := describe_metrics(test):
        lines.append(labelled("Metrics", metrics))
    if calls := describe_calls(test):
        lines.append(labelled("Calls", calls))
    weak = [
        f"{name} {category.evolved:.0%} of {category.tasks}"
        + (f" (down from {category.baseline:.0%})" if category.evolved < category.baseline else "")
        for name, category in test.by_category.items()
        if category.evolved < (test.evolved or 0)
    ]
    if weak:
        lines.append(labelled("Weakest", ", ".join(weak[:3])))
    if result.folds:
        lines.append(labelled("About", FOLDS_NOTE))
    if test.missing:
        lines.append(
            labelled("Missing", f"{counted(test.missing, 'attempt')}, so the interval is wider")
        )
    return lines


def _running_cost_lines(test: Comparison) -> list[str]:
    lines = []
    if cost := test.cost:
        change = f": {format_change(cost)} ({format_ratio_interval(cost)})" if cost.ci95 else ""
        lines.append(f"{format_cost(cost)} per attempt{change}")
    if others := other_costs(test):
        lines.append(f"{', and '.join(map(format_cost, others))} per attempt")
    return [labelled("" if place else "Running", line) for place, line in enumerate(lines)]


def _score_lines(result: EvalResult) -> list[str]:
    low, high = map(percent, result.ci95)
    lines = [
        f"Score: {percent(result.score)} (95% interval {low} to {high}) on "
        f"{counted(result.tasks, 'task')}"
    ]
    if result.judge_agreement is not None:
        lines.append(
            labelled("Judge", f"agrees with itself {percent(result.judge_agreement)} of the time")
        )
    if result.metrics:
        means = (f"{name} {mean:.4g}" for name, mean in result.metrics.items())
        lines.append(labelled("Metrics", "; ".join(means)))
    counts = result.causes | ({"missing, and not scored": result.missing} if result.missing else {})
    if counts:
        lines.append(labelled("Attempts", "; ".join(f"{n} {cause}" for cause, n in counts.items())))
    return lines


def _plugin_lines(result: AdaptResult) -> list[str]:
    if not result.plugin:
        return [labelled("Sent back", one_line(problem, 300)) for problem in result.problems]
    code = shell_path(Path(result.plugin, "code"))
    lines = [f"The plugin passed its checks, with {counted(result.tasks, 'task')}."]
    lines.append(labelled("Review", f"{code}, which a model wrote, and which decides every score"))
    return lines + [labelled("Warning", warning) for warning in result.warnings]


def _cost_lines(spent: Spent, status: Status, is_once: bool) -> list[str]:
    """Give the command's own spend. `is_once` sets it apart from a running cost above it."""
    cost = dollars(spent.usd) + (" metered" if spent.unmetered else "")
    cost += ", paid once," if is_once and spent.attempts else ""
    if spent.attempts:
        cost += f" for {counted(spent.attempts, 'attempt')}"
        if status == "running":
            cost += ", counting those under way"
    if spent.by_role.get("evolver"):
        cost += f", of which the evolver took {dollars(spent.by_role['evolver'])}"
    if spent.unconfirmed_usd:
        cost += (
            f"; {dollars(spent.unconfirmed_usd)} is the worst case of calls with no usage report"
        )
    lines = [labelled("Cost", cost), *(labelled("Unmetered", what) for what in spent.unmetered)]
    if reported := spent.reported:
        tokens = f"{reported.input_tokens:,} tokens in and {reported.output_tokens:,} out"
        lines.append(labelled("Reported", f"{tokens}, by your subscription's programs"))
    return lines


def _next_step_lines(result: Result) -> list[str]:
    command = result.next_command(shell_path(result.out))
    if result.workspace and command:
        return [
            labelled("Next", f"follow {shell_path(Path(result.workspace, BRIEF))}"),
            labelled("Then", command),
        ]
    lines = [labelled("Next", command)] if command else []
    if result.status != "finished" or isinstance(result, AdaptResult | StudyResult):
        return lines
    if isinstance(result, EvalResult):
        return [labelled("Details", shell_path(Path(result.out, "results")))]
    report = Path(result.out, REPORT)
    report_lines = [labelled("Report", shell_path(report))] if report.exists() else []
    if result.final == result.start:
        rounds = f"burnish status {shell_path(result.out)}   (what came of each round)"
        return [*report_lines, labelled("Next", rounds)] if result.rounds else report_lines
    if result.verdict == "improved" and result.caveats:
        lines = [labelled("Next", f"{command}   (it asks about the caution; --yes answers)")]
    return [labelled("Result", shell_path(result.best)), *report_lines, *lines]
