"""LongMemEval: questions about a user's long history with an assistant, judged by a model."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from burnish.adapters.benchmarks.memory import WithMemory, as_files
from burnish.adapters.benchmarks.published import Entry, checked, has_fields, reading_of
from burnish.adapters.tables.attachments import Keep
from burnish.adapters.tables.tasks import TaskSet
from burnish.core.errors import BadInput, require_extra
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.text import digest, one_line
from burnish.graders.base import Grader
from burnish.graders.judges.rubric import Rubric
from burnish.skills import prompt

UNANSWERABLE = "_abs"
CRITERIA = {
    "temporal-reasoning": ["recalls", "counts-time"],
    "knowledge-update": ["is-current"],
    "single-session-preference": ["is-personal"],
    "abstention": ["abstains"],
}


class Turn(Entry):
    role: str
    content: str  # and never `has_answer`, which marks the evidence


class Instance(Entry):
    question_id: str
    question_type: Literal[
        "single-session-user",
        "single-session-assistant",
        "single-session-preference",
        "multi-session",
        "temporal-reasoning",
        "knowledge-update",
    ]
    question: str
    question_date: str
    answer: str
    haystack_dates: list[str]
    haystack_sessions: list[list[Turn]]


class LongMemEval(WithMemory):
    name = "longmemeval"

    def recognises(self, path: Path) -> bool:
        parts = ("haystack_dates", "haystack_session_ids", "haystack_sessions")
        return has_fields(path, "question_id") and any(has_fields(path, part) for part in parts)

    def read(self, settings: Settings, grader: Grader, keep: Keep) -> TaskSet:
        tasks = []
        for number, item in enumerate(_items(settings.tasks), 1):
            origin = f"{settings.tasks.name}, item {number}"
            tasks.append(_task(checked(item, Instance, origin), origin, keep))
        return reading_of(tasks, settings)

    def grader(self, settings: Settings) -> Grader:
        return Rubric([], settings)


def _items(path: Path) -> Iterator[object]:
    """One at a time, since the largest file is gigabytes long."""
    require_extra("ijson", "memory", "LongMemEval")
    import ijson

    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            is_list = file.peek(64).lstrip().startswith(b"[")
            prefix = "item" if is_list else ""
            yield from ijson.items(file, prefix, use_float=True, multiple_values=True)
    except (OSError, EOFError, zlib.error, ValueError, ijson.JSONError) as error:
        raise BadInput(
            f"Cannot read {path} as JSON in UTF-8: {one_line(str(error))}. Check the path, or "
            "download it again."
        ) from None


def _task(instance: Instance, origin: str, keep: Keep) -> Task:
    dates, name = instance.haystack_dates, instance.question_id
    sessions = [[f"{t.role}: {t.content}" for t in turns] for turns in instance.haystack_sessions]
    if len(dates) != len(sessions):
        raise BadInput(
            f"{origin}: there are {len(dates)} dates for {len(sessions)} sessions. Give each one."
        )
    kind = "abstention" if name.endswith(UNANSWERABLE) else instance.question_type
    criteria = [prompt(f"benchmarks/{each}") for each in CRITERIA.get(kind, ["recalls"])]
    return Task(
        id=digest(name)[:10],  # a harness sees it, and the authors' says whether to abstain
        input=prompt(
            "benchmarks/longmemeval", date=instance.question_date, question=instance.question
        ),
        expected=instance.answer,
        group=name.removesuffix(UNANSWERABLE),
        category=kind,
        # By date: the oracle's sessions come in no order.
        files=keep(as_files(sorted(zip(dates, sessions, strict=True), key=lambda pair: pair[0]))),
        columns={"question_id": name, "expectations": [" ".join(criteria)]},
        origin=origin,
    )


FORMAT = LongMemEval()
