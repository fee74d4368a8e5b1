"""Logged conversations, each played again by the simulated user."""

from dataclasses import replace
from pathlib import Path

from burnish.adapters.attachments import with_scenarios
from burnish.adapters.conversations import as_scenario
from burnish.adapters.files import Manner, Reading, origins
from burnish.adapters.table import Table
from burnish.core.errors import BadInput


class Scenarios(Table):
    name = "scenarios"

    def recognises(self, path: Path) -> bool:
        return False  # the same log also reads as next replies, so the user must ask

    def tasks(self, path: Path, manner: Manner) -> Reading:
        reading = super().tasks(path, replace(manner, unfold=as_scenario))
        if plain := [task for task in with_scenarios(reading.tasks) if not task.scenario]:
            raise BadInput(
                f"There is no conversation in {origins(plain)}. --format scenarios needs a list of "
                "messages with a `role` and `content`; name its column with --input-column."
            )
        return reading


FORMAT = Scenarios()
