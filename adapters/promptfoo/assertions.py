"""promptfoo's assertions, as a grader."""

import json
import re
from pathlib import Path
from typing import Any

import regex

from burnish.agents.runtime import TaskRuntime
from burnish.core.records import Attempt, Grade, Task
from burnish.core.settings import Settings
from burnish.core.text import as_text, digest, one_line
from burnish.graders.base import Grader
from burnish.graders.builtin.structured import Schema, json_in
from burnish.graders.builtin.text import LONGEST_MATCH
from burnish.graders.judges.rubric import Rubric
from burnish.graders.user.grader import UserGrader

Assertion = dict[str, Any]


def _listed(value: Any) -> list[str]:
    return (
        list(map(as_text, value))
        if isinstance(value, list)
        else re.split(r"\s*,\s*", as_text(value))
    )


def _parsed(output: str) -> Any:
    try:
        return json.loads(output)
    except (ValueError, RecursionError):
        return None


def _fits(found: Any, schema: Any) -> bool:
    schema = _parsed(schema) if isinstance(schema, str) else schema
    return found is not None and (
        not schema or Schema(schema, "An assertion").check(found).score == 1
    )


PLAIN: dict[str, Any] = {
    "equals": lambda out, v: _parsed(out) == v if isinstance(v, dict | list) else out == as_text(v),
    "contains": lambda out, v: as_text(v) in out,
    "icontains": lambda out, v: as_text(v).lower() in out.lower(),
    "starts-with": lambda out, v: out.startswith(as_text(v)),
    "regex": lambda out, v: bool(regex.search(as_text(v), out, timeout=LONGEST_MATCH)),
    "contains-any": lambda out, v: any(each in out for each in _listed(v)),
    "contains-all": lambda out, v: all(each in out for each in _listed(v)),
    "icontains-any": lambda out, v: any(each.lower() in out.lower() for each in _listed(v)),
    "icontains-all": lambda out, v: all(each.lower() in out.lower() for each in _listed(v)),
    "is-json": lambda out, v: _fits(_parsed(out), v),
    "contains-json": lambda out, v: _fits(json_in(out), v),
}
SUPPORTED = {*PLAIN, "llm-rubric", "python"}
OTHER_TYPES = re.compile(
    "(is|contains|model-graded|context|answer|select|max|perplexity|rouge|trace|similar)-.+|file|fn"
    "|javascript|eval|grade|similar|factuality|cost|latency|levenshtein|perplexity|webhook|ruby"
    "|classifier|moderation|bleu|gleu|meteor|g-eval|guardrails|finish-reason|word-count"
)
KEYS = {"type", "value", "weight", "threshold", "metric"}


def unsupported_in(listed: list[Any]) -> set[str]:
    found = set()
    for each in listed:
        kind = _kind(each) if isinstance(each, dict) else one_line(str(each))
        if kind not in SUPPORTED:
            found.add(f"the assertion `{kind}`")
        elif "value" not in each and not kind.endswith("json"):
            found.add(f"`{kind}` with no `value`")
        else:
            found |= {f"`{key}` in an assertion" for key in each.keys() - KEYS} | not_numbers(each)
    return found


def not_numbers(holder: dict[str, Any]) -> set[str]:
    given = {key: holder.get(key, 0) for key in ("weight", "threshold")}
    return {f"the {key} {v}" for key, v in given.items() if not re.fullmatch(r"\d*\.?\d+", str(v))}


def from_cell(cell: str) -> Assertion:
    """A CSV file's `type(threshold): value`, or just the value that the output must equal."""
    typed = re.fullmatch(r"([a-z][a-z0-9-]*)(?:\(([\d.]+)\))?(?::\s*(.*))?", cell, re.DOTALL)
    kind = typed[1].removeprefix("not-") if typed else ""
    if not typed or not (kind in SUPPORTED or OTHER_TYPES.fullmatch(kind)):
        return {"type": "equals", "value": cell}
    parts = {"type": typed[1], "threshold": typed[2], "value": typed[3]}
    return {key: part for key, part in parts.items() if part}


class Assertions(Grader):
    """The score is the weighted mean. With a `threshold`, reaching that is full marks."""

    def __init__(self, tasks: list[Task], settings: Settings) -> None:
        self._settings = settings
        listed = [each for task in tasks for each in _assertions(task)]
        self.needs_judge = any(_kind(each) == "llm-rubric" for each in listed)
        self._python: UserGrader | None = None
        scripts = {str(each["value"]) for each in listed if _kind(each) == "python"}
        if scripts:
            runner = str(Path(__file__).with_name("python_assertion.py"))
            beside = settings.model_copy(update={"directory": settings.tasks.parent})
            self._python = UserGrader(["python", runner, "grade"], beside)
            self.unmetered = self._python.unmetered
        named = (re.match(r"file://(.+\.py)", script) for script in sorted(scripts))
        paths = [(settings.tasks.parent / match[1]).resolve() for match in named if match]
        self.files = [str(path) for path in paths if path.is_file()]
        sources = [Path(file).read_bytes().hex() for file in self.files]
        self.key = digest("promptfoo/1", sources, self.needs_judge and Rubric([], settings).key)

    async def grade(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        listed = [each for each in _assertions(task) if each.get("weight", 1)]
        graded = [(each, await self._one(each, task, attempt, runtime)) for each in listed]
        usd = sum(grade.usd for _, grade in graded)
        if errors := [grade.error for _, grade in graded if grade.error]:
            return Grade(score=0, error=errors[0], usd=usd)
        weights = [float(each.get("weight", 1)) for each in listed]
        score = sum(w * g.score for w, (_, g) in zip(weights, graded, strict=True)) / sum(weights)
        threshold = task.columns["threshold"]
        told = [
            f"Failed {each['type']} {one_line(as_text(each.get('value')))}. {grade.feedback}"
            for each, grade in graded
            if grade.score < 1
        ]
        has_passed = not told or (threshold is not None and score >= float(str(threshold)))
        return Grade(score=1 if has_passed else score, feedback="\n".join(told), usd=usd)

    def close(self) -> None:
        if self._python:
            self._python.close()

    async def _one(
        self, each: Assertion, task: Task, attempt: Attempt, runtime: TaskRuntime
    ) -> Grade:
        if _kind(each) == "llm-rubric":
            rubric = Rubric([as_text(each["value"])], self._settings)
            rubric.appoint(self.judge)
            grade = await rubric.grade(task, attempt, runtime)
        elif _kind(each) == "python":
            assert self._python
            asked = task.model_copy(update={"columns": task.columns | {"assertion": each}})
            grade = await self._python.grade(asked, attempt, runtime)
        else:
            try:
                grade = Grade(score=PLAIN[_kind(each)](attempt.output, each.get("value")))
            except (regex.error, TimeoutError) as error:
                return Grade(score=0, error=f"the pattern {each['value']} failed: {error}")
        is_negated = each["type"].startswith("not-")
        return grade.model_copy(update={"score": 1 - grade.score}) if is_negated else grade


def _kind(each: Assertion) -> str:
    return str(each.get("type")).removeprefix("not-")


def _assertions(task: Task) -> list[Assertion]:
    listed: Any = task.columns["assert"]
    return list(listed)
