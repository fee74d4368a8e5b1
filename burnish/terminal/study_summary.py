"""What `ablate`, `verify` and a comparing `eval` found, in words and tables."""

from collections.abc import Callable
from pathlib import Path

from rich.cells import cell_len

from burnish.core.errors import some_of
from burnish.core.results import Comparison, StudyResult
from burnish.core.study_results import AblateResult, Cell, CompareResult, Pruning, VerifyResult
from burnish.core.text import dollars, one_line, percent, printable

TASKS_SHOWN = 20

Typed = Callable[[Path | str], str]


def describe_study(result: StudyResult, typed: Typed) -> list[str]:
    lines = []
    if isinstance(result, AblateResult):
        lines = _ablation(result, typed)
    elif isinstance(result, CompareResult):
        lines = _comparison(result, typed)
    elif isinstance(result, VerifyResult):
        lines = _verification(result, typed)
    return [printable(line) for line in lines + [_row("Warning", w) for w in result.warnings]]


def _ablation(result: AblateResult, typed: Typed) -> list[str]:
    rows = [[p.name, str(p.tokens), *_effect(p.effect), p.verdict] for p in result.parts]
    lines = [
        f"Whole, it scores {percent(result.score)} on {result.tasks} tasks outside the test.",
        *_table(["Part", ">Tokens", ">Adds", ">95% interval", "Verdict"], rows),
    ]
    lines += _missing(
        max((p.effect.missing for p in result.parts if p.effect), default=0), "Up to "
    )
    for pruning in result.prunings:
        lines += _pruning(pruning, 100 * (result.margin or 0))
    if result.pruned:
        return [*lines, _row("Result", f"{typed(result.pruned)}, with pruned.diff beside it")]
    why = "every part seems to add something" if result.score else "nothing is solved"
    return lines + ([] if result.prunings else [_row("Pruned", f"nothing, since {why}")])


def _pruning(pruning: Pruning, margin: float) -> list[str]:
    gain, interval = _effect(pruning.effect)
    shown = "no worse" if pruning.no_worse else "not shown to be no worse"
    saved = f"about {pruning.tokens_saved} tokens"
    return [
        _row("Pruned" if pruning.no_worse else "Tried", f"less {some_of(pruning.removed, 8)}"),
        _row("", f"saves {saved}; on fresh attempts {gain} points (95% interval {interval})"),
        _row("", f"{shown}, within {margin:g} points"),
    ]


def _comparison(result: CompareResult, typed: Typed) -> list[str]:
    def columns(cell: Cell) -> list[str]:
        score, cost = percent(cell.score), dollars(cell.usd)
        return [cell.skill, score, *_effect(cell.effect), cell.verdict or "", cost]

    rows = [
        (["", ""] if place else [f"{row.benchmark} ({row.tasks})", row.model]) + columns(cell)
        for row in result.rows
        for place, cell in enumerate(row.cells)
    ]
    head = ["Tasks", "Model", "Skill", ">Score", ">Gain", ">95% interval", "Verdict", ">Cost"]
    return [
        "Gains are in points over the first skill, paired by task.",
        *_table(head, rows),
        *_missing(sum(cell.missing for row in result.rows for cell in row.cells)),
        _row("Details", typed(Path(result.out, "results"))),
    ]


def _verification(result: VerifyResult, typed: Typed) -> list[str]:
    contract, given = typed(result.contract or ""), result.tasks + result.uncovered
    if not result.change:
        return [
            f"Wrote {contract}, with the {result.tasks} of {given} tasks that are reliably solved.",
            _row("Next", "commit it, and run the same without --write after each change"),
        ]
    told = "held: no regression was found" if result.verdict == "held" else "regressed"
    lines = [
        f"Verdict: {told}.",
        _row("Contract", f"{contract}, which covers {result.tasks} of {given} tasks"),
        _row("Passing", result.change.in_words),
    ]
    named = [check for check in result.checks if check.state in ("broken", "weaker")]
    for check in named[:TASKS_SHOWN]:
        lines.append(_row(check.state.title(), f"{one_line(check.id, 60)}: {check.counts}"))
        lines.append(_row("", one_line(check.input, 88)))
    if len(named) > TASKS_SHOWN:
        lines.append(_row("And", f"{len(named) - TASKS_SHOWN} more, which --json and --junit name"))
    if result.missing:
        lines.append(_row("Missing", f"{result.missing} attempts, which were not scored"))
    return lines


def _effect(effect: Comparison | None) -> list[str]:
    if not effect:
        return ["", ""]
    gain, low, high = (f"{100 * value:+.1f}" for value in (effect.gain, *effect.ci95))
    return [gain, f"{low} to {high}"]


def _missing(count: int, about: str = "") -> list[str]:
    return [_row("Missing", f"{about}{count} attempts, which widen the intervals")] if count else []


def _table(head: list[str], rows: list[list[str]]) -> list[str]:
    """A heading that starts with > is that of a column of numbers."""
    cells = [
        [name.lstrip(">") for name in head],
        *([printable(text) for text in row] for row in rows),
    ]
    for place, name in enumerate(head):
        width = max(cell_len(row[place]) for row in cells)
        for row in cells:
            padding = " " * (width - cell_len(row[place]))
            row[place] = padding + row[place] if name[0] == ">" else row[place] + padding
    return ["", *("  " + "  ".join(row).rstrip() for row in cells), ""]


def _row(name: str, text: str) -> str:
    return f"  {name:<9} {text}"
