"""A batch of results as files that are easy to read with grep and jq."""

import json
import re
from collections import Counter
from dataclasses import replace
from typing import Any

from burnish.core.candidates import short
from burnish.core.errors import some_of
from burnish.core.records import Grade, Task
from burnish.core.scores import Scores, TaskScore, Trial
from burnish.core.text import as_text, digest, one_line, percent
from burnish.core.tree import File, Tree, text_file
from burnish.skills import prompt

MOST_LISTED = 12


def pass_fail_only(scores: Scores) -> Scores:
    """Remove everything that could give an answer away: it, the grader's words, partial credit."""

    def redact(trial: Trial) -> Trial:
        task, grade = trial.task, trial.grade
        if grade:
            error = grade.error and "the grader failed"
            grade = Grade(score=grade.score >= scores.pass_at, error=error)
        return replace(
            trial, task=Task(id=task.id, input=task.input, group=task.group), grade=grade
        )

    return Scores(scores.candidate, list(map(redact, scores.trials)), pass_at=1)


def headline(scores: Scores) -> str:
    return prompt(
        "headline",
        score=percent(scores.mean),
        tasks=len(scores.tasks),
        solved=sum(scored.solved for scored in scores.tasks),
        failing=sum(scored.failed for scored in scores.tasks),
        flaky=scores.flaky,
        repeats=len(scores.tasks[0].trials),
        missing=scores.missing,
    )


def evidence(number: int, scores: Scores, previous: Scores | None) -> Tree:
    return {"summary.md": text_file(_summary(number, scores, previous) + "\n")} | details(scores)


def details(scores: Scores) -> Tree:
    files: Tree = {}
    rows = []
    for scored in scores.tasks:
        name = _file_name(scored.task.id)
        row = {"id": scored.task.id, "solved": scored.solved, "flaky": scored.flaky}
        rows.append(row | {"scores": scored.scores, "trace": f"traces/{name}.json"})
        files[f"traces/{name}.json"] = _json_file(row | _trace(scored))
        for trial in scored.trials:
            if trial.attempt:
                files[f"outputs/{name}.{trial.repeat + 1}.txt"] = text_file(trial.attempt.output)
    table = {"candidate": short(scores.candidate), "score": scores.mean, "tasks": rows}
    return files | {"scores.json": _json_file(table)}


def _file_name(task_id: str) -> str:
    """The id itself where that is safe, even on a file system that ignores case."""
    safe = re.sub(r"[^a-z0-9_-]+", "-", task_id.lower())[:60].lstrip("-")
    return safe if safe == task_id else f"{safe or 'task'}-{digest(task_id)[:8]}"


def _json_file(value: object) -> File:
    return text_file(json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def _trace(scored: TaskScore) -> dict[str, Any]:
    def attempt(trial: Trial) -> dict[str, Any]:
        told = {"output", "cause", "reasoning"}
        made = (
            trial.attempt.model_dump(include=told, exclude_defaults=True) if trial.attempt else {}
        )
        return made | (
            trial.grade.model_dump(exclude_defaults=True) if trial.grade else {"missing": True}
        )

    task = scored.task.model_dump(include={"input", "expected", "category"}, exclude_none=True)
    return task | {"attempts": list(map(attempt, scored.trials))}


def _summary(number: int, scores: Scores, previous: Scores | None) -> str:
    failing = [scored for scored in scores.tasks if scored.failed and not scored.flaky]
    flaky = [scored for scored in scores.tasks if scored.flaky]
    mistakes = Counter(
        (row["expected"], row["output"]) for row in map(_row, failing + flaky) if row["expected"]
    )
    return prompt(
        "summary",
        number=number,
        candidate=short(scores.candidate),
        headline=headline(scores),
        change=previous and _change(previous, scores),
        causes=scores.causes.most_common(),
        confusions=[pair for pair in mistakes.most_common(MOST_LISTED) if pair[1] > 1],
        sections=[
            (title, list(map(_row, _spread(listed))), max(len(listed) - MOST_LISTED, 0))
            for title, listed in (("Failing every time", failing), ("Flaky", flaky))
        ],
        some_of=some_of,
    )


def _spread(listed: list[TaskScore]) -> list[TaskScore]:
    """A sample from all over the list, which is often sorted by category."""
    count = min(len(listed), MOST_LISTED)
    return [listed[place * len(listed) // count] for place in range(count)]


def _change(before: Scores, after: Scores) -> dict[str, object]:
    was = {scored.task.id: scored for scored in before.tasks}
    pairs = [(was[now.task.id], now) for now in after.tasks if now.task.id in was]
    return {
        "same": before.candidate == after.candidate,
        "before": percent(before.mean),
        "after": percent(after.mean),
        "fixed": [now.task.id for then, now in pairs if then.failed and now.solved],
        "broken": [now.task.id for then, now in pairs if then.solved and now.failed],
    }


def _row(scored: TaskScore) -> dict[str, Any]:
    """A task with its worst attempt."""
    graded = [(t.attempt, t.grade) for t in scored.trials if t.attempt and t.grade]
    attempt, grade = min(graded, key=lambda pair: pair[1].score)
    return {
        "id": scored.task.id,
        "passes": scored.passes,
        "attempts": len(graded),
        "input": one_line(scored.task.input, 160),
        "output": one_line(attempt.output, 120) or f"[{attempt.cause}]",
        "expected": one_line(as_text(scored.task.expected), 120),
        "feedback": one_line(grade.error or grade.feedback, 160),
    }
