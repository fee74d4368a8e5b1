"""What `ablate`, `verify` and a comparing `eval` found, in words and tables."""

from pathlib import Path

from burnish.core.errors import some_of
from burnish.core.results import Comparison, StudyResult
from burnish.core.study_results import AblateResult, CompareResult, Pruning, VerifyResult
from burnish.core.text import counted, dollars, one_line, percent, printable
from burnish.terminal.formatting import labelled, shell_path, table_lines

MAX_TASKS = 20


def describe_study(result: StudyResult) -> list[str]:
    """Return the lines that summarise a finished study."""
    lines = []
    if isinstance(result, AblateResult):
        lines = _ablation_lines(result)
    elif isinstance(result, CompareResult):
        lines = _comparison_lines(result)
    elif isinstance(result, VerifyResult):
        lines = _verification_lines(result)
    lines += [labelled("Warning", warning) for warning in result.warnings]
    return [printable(line) for line in lines]


def _ablation_lines(result: AblateResult) -> list[str]:
    rows = []
    for part in result.parts:
        verdict = "never used" if part.unused else part.verdict
        rows.append([part.name, str(part.tokens), *_gain_and_interval(part.effect), verdict])
    lines = [
        f"Whole, it scores {percent(result.score)} on {counted(result.tasks, 'task')} outside the "
        "test.",
        *table_lines(["Part", ">Tokens", ">Adds", ">95% interval", "Verdict"], rows),
    ]
    missing = max((part.effect.missing for part in result.parts if part.effect), default=0)
    lines += _missing_lines(missing, prefix="Up to ")
    for pruning in result.prunings:
        lines += _pruning_lines(pruning, 100 * (result.margin or 0))
    if result.pruned:
        lines.append(labelled("Result", f"{shell_path(result.pruned)}, with pruned.diff beside it"))
    elif not result.prunings:
        why = "every part seems to add something" if result.score else "nothing is solved"
        lines.append(labelled("Pruned", f"nothing, since {why}"))
    return lines


def _pruning_lines(pruning: Pruning, margin: float) -> list[str]:
    gain, interval = _gain_and_interval(pruning.effect)
    outcome = "no worse" if pruning.no_worse else "not shown to be no worse"
    saved = f"about {pruning.tokens_saved} tokens"
    return [
        labelled("Pruned" if pruning.no_worse else "Tried", f"less {some_of(pruning.removed, 8)}"),
        labelled("", f"saves {saved}; on fresh attempts {gain} points (95% interval {interval})"),
        labelled("", f"{outcome}, within {margin:g} points"),
    ]


def _comparison_lines(result: CompareResult) -> list[str]:
    rows = []
    for row in result.rows:
        for index, cell in enumerate(row.cells):
            # The tasks and the model are named only on the first of their lines.
            setup = [f"{row.benchmark} ({row.tasks})", row.model] if index == 0 else ["", ""]
            scores = [percent(cell.score), *_gain_and_interval(cell.effect)]
            rows.append([*setup, cell.skill, *scores, cell.verdict or "", dollars(cell.usd)])
    head = ["Tasks", "Model", "With", ">Score", ">Gain", ">95% interval", "Verdict", ">Cost"]
    return [
        "Gains are in points over the first line of each group, paired by task.",
        *table_lines(head, rows),
        *_missing_lines(sum(cell.missing for row in result.rows for cell in row.cells)),
        labelled("Details", shell_path(Path(result.out, "results"))),
    ]


def _verification_lines(result: VerifyResult) -> list[str]:
    contract = shell_path(result.contract or "")
    total = result.tasks + result.uncovered
    if not result.change:
        return [
            f"Wrote {contract}, with the {result.tasks} of {counted(total, 'task')} that are "
            "reliably solved.",
            labelled("Next", "commit it, and run the same without --write after each change"),
        ]
    verdict = "held: no regression was found" if result.verdict == "held" else "regressed"
    lines = [
        f"Verdict: {verdict}.",
        labelled(
            "Contract", f"{contract}, which covers {result.tasks} of {counted(total, 'task')}"
        ),
        labelled("Passing", result.change.in_words),
    ]
    regressed = [check for check in result.checks if check.state in ("broken", "weaker")]
    for check in regressed[:MAX_TASKS]:
        lines.append(labelled(check.state.title(), f"{one_line(check.id, 60)}: {check.counts}"))
        lines.append(labelled("", one_line(check.input, 88)))
    if len(regressed) > MAX_TASKS:
        lines.append(
            labelled("And", f"{len(regressed) - MAX_TASKS} more, which --json and --junit name")
        )
    if result.missing:
        lines.append(labelled("Missing", f"{counted(result.missing, 'attempt')}, left unscored"))
    return lines


def _gain_and_interval(effect: Comparison | None) -> list[str]:
    """Format a gain and its 95% interval in points, as two cells of a table."""
    if not effect:
        return ["", ""]
    gain, low, high = (f"{100 * value:+.1f}" for value in (effect.gain, *effect.ci95))
    return [gain, f"{low} to {high}"]


def _missing_lines(count: int, prefix: str = "") -> list[str]:
    if not count:
        return []
    return [labelled("Missing", f"{prefix}{counted(count, 'attempt')}, so the intervals are wider")]
