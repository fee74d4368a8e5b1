"""Logged conversations, each played again by the simulated user."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from burnish.adapters.tables.attachments import with_scenarios
from burnish.adapters.tables.conversations import as_scenario
from burnish.adapters.tables.format import Table
from burnish.adapters.tables.messages import Said
from burnish.adapters.tables.tasks import ReadOptions, TaskSet, origins
from burnish.core.errors import BadInput
from burnish.core.records import Task


class Scenarios(Table):
    name = "scenarios"

    def recognises(self, path: Path) -> bool:
        return False  # the same log also reads as next replies, so the user must ask

    def tasks(self, path: Path, manner: ReadOptions) -> TaskSet:
        briefed: list[Task] = []

        def unfold(task: Task, chat: list[Said]) -> Iterator[Task]:
            if any(said.role == "system" for said in chat):
                briefed.append(task)
            return as_scenario(task, chat)

        reading = super().tasks(path, replace(manner, unfold=unfold))
        if briefed:  # in the input, it would reach the simulated user too
            reading.warnings.append(
                f"The system message is left out in {origins(briefed)}. If the solver needs it, "
                "put it in the skill, or in a file under a `files` column."
            )
        if plain := [task for task in with_scenarios(reading.tasks) if not task.scenario]:
            raise BadInput(
                f"There is no conversation in {origins(plain)}. --format scenarios needs a list of "
                "messages with a `role` and `content`; name its column with --input-column."
            )
        return reading


FORMAT = Scenarios()
