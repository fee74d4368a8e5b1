"""The tasks by candidates grid and its attempts, as the data that `assets/tasks.js` draws."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from burnish.core.records import Message, Split, Task
from burnish.core.scores import Scores, TaskScore, Trial
from burnish.core.text import as_text, clip, dollars, one_line, printable
from burnish.report.lineage import Node
from burnish.report.run_view import Entry, Run
from burnish.terminal.audit_summary import KINDS

ROOM = 3_000_000  # characters of attempts, so that the page stays quick however large the run
LONGEST_TEXT = 4000
FIRST_STEPS, LAST_STEPS = 12, 36
SHEETS: dict[Split, str] = {"train": "Training", "val": "Validation"}
SPEAKERS = {"system": "System", "user": "User", "assistant": "Solver", "tool": "Tool result"}

Json = dict[str, Any]
Step = tuple[str, str]


class Column(NamedTuple):
    name: str
    label: str
    tasks: dict[str, TaskScore]
    ancestors: list[int]  # their columns, the nearest first
    is_kept: bool = False


class Cell(NamedTuple):
    row: Json
    data: Json
    scored: TaskScore


class Texts:
    """Each is kept once, since prompts and short answers repeat."""

    def __init__(self) -> None:
        self.places: dict[str, int] = {}
        self.size = 0

    def keep(self, steps: list[Step]) -> list[tuple[str, int]]:
        self.size += 25 * len(steps) + 80  # what stands around them
        return [(printable(title), self._place(text)) for title, text in steps if text.strip()]

    def _place(self, text: str) -> int:
        text = printable(clip(text, LONGEST_TEXT))
        self.size += 0 if text in self.places else len(text)
        return self.places.setdefault(text, len(self.places))


def grid(run: Run) -> Json:
    sheets, telling, rest = [], list[Cell](), list[Cell]()
    for name, columns in _sheets(run):
        present = {task for column in columns for task in column.tasks}
        tasks = {e.task.id: e.task for e in run.entries if e.task.id in present}
        rows = [_row(task, columns, telling, rest) for task in tasks.values()]
        heads = [{"name": c.name, "label": c.label, "kept": c.is_kept} for c in columns]
        if rows:
            sheets.append({"name": name, "columns": heads, "rows": sorted(rows, key=_order)})
    texts = Texts()
    for row, cell, scored in telling + rest:
        if texts.size > ROOM:
            break
        if "given" not in row:
            task = scored.task
            row["given"] = texts.keep([("Input", task.input), ("Expected", as_text(task.expected))])
        if "attempts" not in cell:
            cell["attempts"] = [_attempt(run, trial, texts) for trial in _extremes(scored)]
    return {"sheets": sheets, "texts": list(texts.places), "partial": run.has_partial_credit}


def _sheets(run: Run) -> Iterator[tuple[str, list[Column]]]:
    def by_task(scores: Scores) -> dict[str, TaskScore]:
        return {scored.task.id: scored for scored in scores.tasks}

    if run.tested:
        before, after = map(by_task, run.tested)
        yield "Test", [Column("Start", "Start", before, []), Column("Result", "Result", after, [0])]
    for split, name in SHEETS.items():
        scores, columns = run.scores(split), list[Column]()
        places: dict[str | None, int] = {}
        for node in run.nodes:
            if node.candidate in scores and node.candidate not in places:
                above = [places[n.candidate] for n in _ancestors(node) if n.candidate in places]
                places[node.candidate] = len(columns)
                tasks = by_task(scores[node.candidate])
                columns.append(Column(node.name, node.label, tasks, above, node.leads_to_final))
        yield name, columns


def _ancestors(node: Node) -> Iterator[Node]:
    while node.parents:
        yield (node := node.parents[0])


def _row(task: Task, columns: list[Column], telling: list[Cell], rest: list[Cell]) -> Json:
    """Its cells are also added to `rest`, and to `telling` if they show a change."""
    row: Json = {"id": printable(task.id), "gist": printable(one_line(task.input, 140))}
    cells: dict[int, Cell] = {}
    for place, column in enumerate(columns):
        if not (now := column.tasks.get(task.id)):
            continue
        data: Json = {"passes": now.passes, "graded": len(now.scores), "solved": now.solved}
        cells[place] = Cell(row, data, now)
        data["mean"] = round(now.mean(None) or 0, 2)
        if (against := next((n for n in column.ancestors if n in cells), None)) is not None:
            data["against"] = against
            if cells[against].data["solved"] != data["solved"]:
                data["change"] = "fixed" if data["solved"] else "broken"
                telling += [cells[against], cells[place]]
    rest += cells.values()
    row["cells"] = [cells[n].data if n in cells else None for n in range(len(columns))]
    return row


def _order(row: Json) -> bool:
    """Tasks that changed come first."""
    return not any("change" in cell for cell in row["cells"] if cell)


def _extremes(scored: TaskScore) -> list[Trial]:
    """The worst attempt, and the best if it scored more."""
    scores = scored.scores
    ends = dict.fromkeys([min(scores), max(scores)])
    return [scored.trials[scores.index(end)] for end in ends]


def _attempt(run: Run, trial: Trial, texts: Texts) -> Json:
    attempt, grade = run.in_full(trial), trial.grade
    assert grade and isinstance(trial, Entry)
    steps = [step for message in attempt.messages for step in _steps(message)]
    told = {("User", trial.task.input), ("Solver", attempt.output)}  # shown above and below
    steps = [step for step in steps if step not in told] or [("Reasoning", attempt.reasoning)]
    if (between := len(steps) - FIRST_STEPS - LAST_STEPS) > 1:
        steps[FIRST_STEPS:-LAST_STEPS] = [("Left out", f"{between} steps")]
    steps += [
        ("Output", attempt.output.strip() or "[nothing]"),
        ("Ended early", attempt.cause or ""),
        ("Log", attempt.log),
        ("Was refused", "\n".join(attempt.incidents)),
        ("The grader failed", grade.error or ""),
        ("The grader's comment", grade.feedback),
    ]
    if found := trial.finding:
        steps.insert(0, (f"The audit: {found.ruling}", f"{KINDS[found.kind]}: {found.evidence}"))
    facts = [f"Score {grade.score:.3g}", f"{attempt.seconds:.2f} s"]
    facts += [f"{attempt.usage.input + attempt.usage.output:,} tokens"] if attempt.usage else []
    facts += [dollars(trial.usd)] if trial.usd >= 0.0001 else []
    return {"facts": " · ".join(facts), "steps": texts.keep(steps)}


def _steps(message: Message) -> list[Step]:
    steps = [("Reasoning", message.reasoning), (SPEAKERS[message.role], message.text)]
    for call in message.calls:
        given = call.arguments or {}
        lines = [f"{k}: {as_text(v)}" if len(given) > 1 else as_text(v) for k, v in given.items()]
        steps.append((f"Calls {one_line(call.name, 60)}", "\n".join(lines) or "[no arguments]"))
    return [(title, text) for title, text in steps if text.strip()]
