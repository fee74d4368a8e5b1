"""LoCoMo: questions about ten very long conversations."""

import re
from pathlib import Path
from typing import Any, Literal

from burnish.adapters.base import StoreFiles, TaskSet
from burnish.adapters.benchmarks.memory import MemoryFormat, session_files
from burnish.adapters.benchmarks.published import (
    MarkableRow,
    PublishedRow,
    has_fields,
    read_validated,
    task_set_of,
    validate_row,
)
from burnish.core.errors import BadInput, require_extra
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.text import digest
from burnish.core.tree import Tree
from burnish.graders.base import Grader
from burnish.graders.builtin.stemmed import ABSTENTIONS, StemmedF1Grader
from burnish.skills import prompt

CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop", 5: "adversarial"}


class LocomoSample(MarkableRow):
    """One conversation, and the questions about it."""

    class Question(MarkableRow):
        question: str
        answer: str | None = None
        category: Literal[1, 2, 3, 4, 5]  # a key of `CATEGORIES`
        evidence: list[str] = []

    sample_id: str
    conversation: dict[str, Any]
    qa: list[Question]


class LocomoSession(PublishedRow):
    """One dated session of a conversation."""

    class Turn(PublishedRow):
        speaker: str
        text: str
        blip_caption: str = ""

        def __str__(self) -> str:
            picture = f" [picture: {self.blip_caption}]" if self.blip_caption else ""
            return f"{self.speaker}: {self.text}{picture}"

    date_time: str
    turns: list[Turn]


class Locomo(MemoryFormat):
    """LoCoMo's JSON file, with a task for each question."""

    name = "locomo"

    def recognises(self, path: Path) -> bool:
        # Either part may come first, and be longer than the start that `has_fields` reads.
        return has_fields(path, "qa", "question", "evidence", "category") or has_fields(
            path, "conversation", "speaker_a", "session_1", "dia_id"
        )

    def read(self, settings: Settings, grader: Grader, store_files: StoreFiles) -> TaskSet:
        tasks = []
        for origin, sample in read_validated(settings.tasks, LocomoSample):
            memory = store_files(_conversation_files(sample.conversation, origin))
            tasks += [_task(sample, number, memory, origin) for number in range(len(sample.qa))]
        return task_set_of(tasks, settings)

    def grader(self, settings: Settings) -> Grader:
        require_extra("nltk", "memory", "LoCoMo's F1")
        return StemmedF1Grader()


def _conversation_files(conversation: dict[str, Any], origin: str) -> Tree:
    """Return a conversation's sessions as files, in order."""
    names = [name for name in conversation if re.fullmatch(r"session_\d+", name)]
    if not names:
        raise BadInput(f"{origin}: the conversation has no `session_1`. Restore it.")
    sessions = []
    for name in sorted(names, key=lambda name: int(name.removeprefix("session_"))):
        parts = {"date_time": conversation.get(f"{name}_date_time"), "turns": conversation[name]}
        session = validate_row(parts, LocomoSession, f"{origin}, {name}")
        sessions.append((session.date_time, list(map(str, session.turns))))
    return session_files(sessions)


def _task(sample: LocomoSample, number: int, memory: str, origin: str) -> Task:
    question = sample.qa[number]
    task = Task(
        # The number is hashed, as a harness sees the id and unanswerable questions come last.
        id=f"{sample.sample_id}-{digest(sample.sample_id, number)[:8]}",
        input=prompt("benchmarks/locomo", question=question.question),
        expected=ABSTENTIONS[0].capitalize() if question.category == 5 else question.answer,
        group=sample.sample_id,
        category=CATEGORIES[question.category],
        files=memory,
        columns=question.model_dump(),
        origin=f"{origin} question {number + 1}",
    )
    return question.with_marks(sample.with_marks(task))


FORMAT = Locomo()
