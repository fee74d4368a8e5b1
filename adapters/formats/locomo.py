"""LoCoMo: questions about ten very long conversations."""

import re
from pathlib import Path
from typing import Any, Literal

from burnish.adapters.benchmarks.memory import WithMemory, as_files
from burnish.adapters.benchmarks.published import (
    Entry,
    Markable,
    checked,
    entries,
    has_fields,
    reading_of,
)
from burnish.adapters.tables.attachments import Keep
from burnish.adapters.tables.tasks import TaskSet
from burnish.core.errors import BadInput, require_extra
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.text import digest
from burnish.core.tree import Tree
from burnish.graders.base import Grader
from burnish.graders.builtin.stemmed import ABSTENTIONS, StemmedF1
from burnish.skills import prompt

KINDS = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop", 5: "adversarial"}


class Question(Markable):
    question: str
    answer: str | None = None
    category: Literal[1, 2, 3, 4, 5]
    evidence: list[str] = []


class Sample(Markable):
    sample_id: str
    conversation: dict[str, Any]
    qa: list[Question]


class Turn(Entry):
    speaker: str
    text: str
    blip_caption: str = ""

    def __str__(self) -> str:
        picture = f" [picture: {self.blip_caption}]" if self.blip_caption else ""
        return f"{self.speaker}: {self.text}{picture}"


class Session(Entry):
    date_time: str
    turns: list[Turn]


class Locomo(WithMemory):
    name = "locomo"

    def recognises(self, path: Path) -> bool:
        # Either part may come first, and be longer than a quick look.
        return has_fields(path, "qa", "question", "evidence", "category") or has_fields(
            path, "conversation", "speaker_a", "session_1", "dia_id"
        )

    def read(self, settings: Settings, grader: Grader, keep: Keep) -> TaskSet:
        tasks = []
        for origin, sample in entries(settings.tasks, Sample):
            memory = keep(_memory(sample.conversation, origin))
            tasks += [_task(sample, number, memory, origin) for number in range(len(sample.qa))]
        return reading_of(tasks, settings)

    def grader(self, settings: Settings) -> Grader:
        require_extra("nltk", "memory", "LoCoMo's F1")
        return StemmedF1()


def _memory(conversation: dict[str, Any], origin: str) -> Tree:
    names = [name for name in conversation if re.fullmatch(r"session_\d+", name)]
    if not names:
        raise BadInput(f"{origin}: the conversation has no `session_1`. Restore it.")
    sessions = []
    for name in sorted(names, key=lambda name: int(name.removeprefix("session_"))):
        parts = {"date_time": conversation.get(f"{name}_date_time"), "turns": conversation[name]}
        session = checked(parts, Session, f"{origin}, {name}")
        sessions.append((session.date_time, list(map(str, session.turns))))
    return as_files(sessions)


def _task(sample: Sample, number: int, memory: str, origin: str) -> Task:
    asked = sample.qa[number]
    task = Task(
        # A harness sees the id, and the questions that have no answer come last.
        id=f"{sample.sample_id}-{digest(sample.sample_id, number)[:8]}",
        input=prompt("benchmarks/locomo", question=asked.question),
        expected=ABSTENTIONS[0].capitalize() if asked.category == 5 else asked.answer,
        group=sample.sample_id,
        category=KINDS[asked.category],
        files=memory,
        columns=asked.model_dump(),
        origin=f"{origin} question {number + 1}",
    )
    return asked.mark(sample.mark(task))


FORMAT = Locomo()
