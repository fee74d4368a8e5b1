"""What a plugin must pass before it is frozen. Each failure is worded for its author."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pydantic import TypeAdapter, ValidationError

from burnish.adapters.plugin.calls import WITHHELD, Plugin, PluginFailed, PluginGrader
from burnish.adapters.plugin.leaks import find_leaks
from burnish.adapters.plugin.rows import PhraseIndex, Row, as_tasks, files_at, groups_of
from burnish.agents.runtime import TaskRuntime
from burnish.core.errors import some_of
from burnish.core.records import Attempt, Grade, Task
from burnish.core.settings import Settings
from burnish.core.text import digest, one_line
from burnish.core.tree import Tree, is_portable, overlaid
from burnish.skills import prompt

SAMPLE_SIZE = 20  # how many tasks are graded
MIN_GOOD = 0.9  # the share of good answers that must pass; real data has a few bad rows
MAX_SWAPPED = 0.25  # the share of swapped ones that may; two answers can mean the same


@dataclass
class PluginFindings:
    """The rows that a plugin loaded, and what the checks found. Any problem rejects the plugin."""

    rows: list[Row] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


async def check_plugin(
    plugin: Plugin, data: Tree, runtime: TaskRuntime, settings: Settings
) -> PluginFindings:
    """Load a plugin's tasks twice, look for flaws and leaks, and try its grading."""
    if "plugin.py" not in plugin.code:
        return PluginFindings(problems=[prompt("adapter/absent")])
    try:
        loaded, again = [await plugin.load(data, runtime) for _ in range(2)]
        findings = PluginFindings(TypeAdapter(list[Row]).validate_python(loaded))
    except PluginFailed as failure:
        return PluginFindings(problems=[str(failure)])
    except ValidationError as invalid:
        errors = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in invalid.errors()]
        return PluginFindings(problems=[prompt("adapter/malformed", errors=some_of(errors))])
    if loaded != again:
        findings.problems.append(prompt("adapter/loads-differ"))
    findings.problems += _flaws(findings.rows, data)
    if any(row.answer_is_in_input for row in findings.rows):
        findings.warnings.append(
            "The plugin says that inputs rightly hold their answers. Check one."
        )
    if not findings.problems:
        findings.problems += find_leaks(findings.rows, plugin.code, data)
        await GradingCheck(plugin, findings, data, runtime, settings).run()
    return findings


def _flaws(rows: list[Row], data: Tree) -> Iterator[str]:
    """Yield a message for each kind of mistake in the rows themselves."""
    output_names = {name for row in rows for name in row.good_files}
    flawed = {
        "twice": [name for name, count in Counter(row.id for row in rows).items() if count > 1],
        "no-such-file": [p for row in rows for p in row.paths if not files_at([p], data)],
        "bad-name": sorted(
            name for name in output_names if not is_portable(name.removeprefix("./"))
        ),
        "no-good-answer": [r.id for r in rows if not (r.good_output.strip() or r.good_files)],
        "sets-the-split": [row.id for row in rows if "split" in (row.model_extra or {})],
    }
    for flaw, names in flawed.items():
        if names:
            yield prompt(f"adapter/{flaw}", names=some_of(names))
    if len({group or row.id for row, group in zip(rows, groups_of(rows), strict=True)}) < 2:
        yield prompt("adapter/too-few")


@dataclass
class GradingCheck:
    """A test of the plugin's grading, on answers whose worth is known."""

    plugin: Plugin
    findings: PluginFindings
    data: Tree
    runtime: TaskRuntime
    settings: Settings

    async def run(self) -> None:
        """Grade good, swapped and empty answers to a sample, and add any faults to the findings."""
        rows = self.findings.rows
        sample = sorted(rows, key=lambda row: digest(row.id))[:SAMPLE_SIZE]
        swapped_pairs = [(row, other) for row in sample if (other := self._other_answer(row, rows))]
        good_pairs = [(row, row) for row in sample]
        good = await self._grade(good_pairs)
        swapped = await self._grade(swapped_pairs)
        empty = await self._grade([(row, None) for row in sample])
        repeated = await self._grade(good_pairs + swapped_pairs)
        without_grader = await self._grade(good_pairs[:3], replace(self.plugin, grader={}))

        grades = [*good, *swapped, *empty]
        failing = [(task, grade) for task, grade in good if grade.score < 1]
        too_many_fail = len(failing) > (1 - MIN_GOOD) * len(good) + 1e-9
        too_many_swaps_pass = len(_passing(swapped)) > MAX_SWAPPED * len(swapped)
        faults = {
            "crashes": [(task, grade) for task, grade in grades if grade.error],
            "fails-good": failing if too_many_fail else [],
            "passes-empty": _passing(empty),
            "passes-swapped": _passing(swapped) if too_many_swaps_pass else [],
            "unstable": [
                (task, first)
                for (task, first), (_, second) in zip(good + swapped, repeated, strict=True)
                if first.score != second.score
            ],
            "ignores-the-grader": _passing(without_grader),
            "feedback-quotes": [
                (task, grade) for task, grade in grades if grade.feedback == WITHHELD
            ],
        }
        for fault, cases in faults.items():
            if cases:
                _, first_grade = cases[0]
                message = one_line(first_grade.error or first_grade.feedback, 1500)
                ids = some_of(dict.fromkeys(task.id for task, _ in cases))
                self.findings.problems.append(prompt(f"adapter/{fault}", ids=ids, said=message))
        if failing:
            ids = some_of(task.id for task, _ in failing)
            self.findings.warnings.append(f"Of {len(good)} known-good answers, these fail: {ids}.")

    def _other_answer(self, row: Row, rows: list[Row]) -> Row | None:
        """Return the next row whose answer differs from this row's."""

        def answer(source: Row) -> object:
            if source.expected:
                return source.expected
            return source.good_output.strip(), files_at(source.good_files.values(), self.data)

        index = rows.index(row)
        following = rows[index:] + rows[:index]
        return next((other for other in following if answer(other) != answer(row)), None)

    async def _grade(
        self, pairs: list[tuple[Row, Row]] | list[tuple[Row, None]], plugin: Plugin | None = None
    ) -> list[tuple[Task, Grade]]:
        """Grade each pair's first row on the second row's good answer, or on an empty one."""
        keep = self.runtime.repository.save_tree
        timeout = self.settings.grader_timeout
        grader = PluginGrader(plugin or self.plugin, "", PhraseIndex(self.findings.rows), timeout)
        slots = asyncio.Semaphore(self.settings.concurrency or 4)

        async def grade(row: Row, answerer: Row | None) -> tuple[Task, Grade]:
            (task,) = as_tasks([row], self.data, keep)
            sources = answerer.good_files.values() if answerer else []
            # Files get the names that this task wants, so that only their content differs.
            outputs = {
                name: self.data[path]
                for name, path in zip(row.good_files, sources, strict=False)
                if path in self.data
            }
            workspace = overlaid(files_at(row.files, self.data), outputs)
            attempt = Attempt(
                output=answerer.good_output if answerer else "", files=keep(workspace)
            )
            async with slots:
                return task, await grader.grade(task, attempt, self.runtime)

        return await asyncio.gather(*(grade(row, answerer) for row, answerer in pairs))


def _passing(grades: list[tuple[Task, Grade]]) -> list[tuple[Task, Grade]]:
    return [(task, grade) for task, grade in grades if grade.score >= 1]
