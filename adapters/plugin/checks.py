"""What a plugin must pass before it is frozen. Each failure is worded for its author."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pydantic import TypeAdapter, ValidationError

from burnish.adapters.plugin.calls import WITHHELD, Plugin, PluginFailed, PluginGrader
from burnish.adapters.plugin.leaks import leaks
from burnish.adapters.plugin.rows import Phrases, Row, as_tasks, files_at, groups_of
from burnish.agents.runtime import TaskRuntime
from burnish.core.errors import some_of
from burnish.core.records import Attempt, Grade, Task
from burnish.core.settings import Settings
from burnish.core.text import digest, one_line
from burnish.core.tree import Tree, is_portable, overlaid
from burnish.skills import prompt

SAMPLE = 20  # tasks that are graded
FEWEST_GOOD = 0.9  # real data has a few bad rows
MAX_SWAPPED = 0.25  # two tasks' answers can mean the same


@dataclass
class Findings:
    rows: list[Row] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


async def check(plugin: Plugin, data: Tree, runtime: TaskRuntime, settings: Settings) -> Findings:
    if "plugin.py" not in plugin.code:
        return Findings(problems=[prompt("adapter/absent")])
    try:
        loaded, again = [await plugin.load(data, runtime) for _ in range(2)]
        found = Findings(TypeAdapter(list[Row]).validate_python(loaded))
    except PluginFailed as failure:
        return Findings(problems=[str(failure)])
    except ValidationError as invalid:
        errors = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in invalid.errors()]
        return Findings(problems=[prompt("adapter/malformed", errors=some_of(errors))])
    found.problems += [prompt("adapter/loads-differ")] if loaded != again else []
    found.problems += _flaws(found.rows, data)
    if any(row.answer_is_in_input for row in found.rows):
        found.warnings.append("The plugin says that inputs rightly hold their answers. Check one.")
    if not found.problems:
        found.problems += leaks(found.rows, plugin.code, data)
        await Trial(plugin, found, data, runtime, settings).run()
    return found


def _flaws(rows: list[Row], data: Tree) -> Iterator[str]:
    made = {name for row in rows for name in row.good_files}
    flawed = {
        "twice": [name for name, count in Counter(row.id for row in rows).items() if count > 1],
        "no-such-file": [p for row in rows for p in row.paths if not files_at([p], data)],
        "bad-name": sorted(name for name in made if not is_portable(name.removeprefix("./"))),
        "no-good-answer": [r.id for r in rows if not (r.good_output.strip() or r.good_files)],
        "sets-the-split": [row.id for row in rows if "split" in (row.model_extra or {})],
    }
    for flaw, names in flawed.items():
        if names:
            yield prompt(f"adapter/{flaw}", names=some_of(names))
    if len({group or row.id for row, group in zip(rows, groups_of(rows), strict=True)}) < 2:
        yield prompt("adapter/too-few")


@dataclass
class Trial:
    """The plugin's grading, on answers whose worth is known."""

    plugin: Plugin
    found: Findings
    data: Tree
    runtime: TaskRuntime
    settings: Settings

    async def run(self) -> None:
        rows = self.found.rows
        sample = sorted(rows, key=lambda row: digest(row.id))[:SAMPLE]
        others = [(row, other) for row in sample if (other := self._unlike(row, rows))]
        pairs = [(row, row) for row in sample]
        good, swapped = await self._grade(pairs), await self._grade(others)
        empty, twice = (
            await self._grade([(row, None) for row in sample]),
            await self._grade(pairs + others),
        )
        without = await self._grade(pairs[:3], replace(self.plugin, grader={}))

        grades = [*good, *swapped, *empty]
        failing = [(task, grade) for task, grade in good if grade.score < 1]
        swaps_passing = [(task, grade) for task, grade in swapped if grade.score >= 1]
        faults = {
            "crashes": [(task, grade) for task, grade in grades if grade.error],
            "fails-good": failing if len(failing) > (1 - FEWEST_GOOD) * len(good) + 1e-9 else [],
            "passes-empty": [(task, grade) for task, grade in empty if grade.score >= 1],
            "passes-swapped": swaps_passing
            if len(swaps_passing) > MAX_SWAPPED * len(swapped)
            else [],
            "unstable": [
                a for a, b in zip(good + swapped, twice, strict=True) if a[1].score != b[1].score
            ],
            "ignores-the-grader": [(task, grade) for task, grade in without if grade.score >= 1],
            "feedback-quotes": [
                (task, grade) for task, grade in grades if grade.feedback == WITHHELD
            ],
        }
        for fault, cases in faults.items():
            if cases:
                said = one_line(cases[0][1].error or cases[0][1].feedback, 1500)
                ids = some_of(dict.fromkeys(task.id for task, _ in cases))
                self.found.problems.append(prompt(f"adapter/{fault}", ids=ids, said=said))
        if failing:
            ids = some_of(task.id for task, _ in failing)
            self.found.warnings.append(f"Of {len(good)} known-good answers, these fail: {ids}.")

    def _unlike(self, row: Row, rows: list[Row]) -> Row | None:
        def answer(of: Row) -> object:
            return of.expected or (
                of.good_output.strip(),
                files_at(of.good_files.values(), self.data),
            )

        at = rows.index(row)
        return next(
            (other for other in rows[at:] + rows[:at] if answer(other) != answer(row)), None
        )

    async def _grade(
        self, pairs: list[tuple[Row, Row]] | list[tuple[Row, None]], plugin: Plugin | None = None
    ) -> list[tuple[Task, Grade]]:
        """Each row's task, answered as the other row's would be, or not at all."""
        keep, timeout = self.runtime.repository.keep, self.settings.grader_timeout
        grader = PluginGrader(plugin or self.plugin, "", Phrases(self.found.rows), timeout)
        room = asyncio.Semaphore(self.settings.concurrency or 4)

        async def grade(row: Row, by: Row | None) -> tuple[Task, Grade]:
            (task,) = as_tasks([row], self.data, keep)
            sources = by.good_files.values() if by else []
            # Under the names that this task wants, so that only the content differs.
            made = zip(row.good_files, sources, strict=False)
            left = overlaid(
                files_at(row.files, self.data), {n: self.data[p] for n, p in made if p in self.data}
            )
            attempt = Attempt(output=by.good_output if by else "", files=keep(left))
            async with room:
                return task, await grader.grade(task, attempt, self.runtime)

        return await asyncio.gather(*(grade(row, by) for row, by in pairs))
