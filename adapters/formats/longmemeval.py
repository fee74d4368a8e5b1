"""LongMemEval: questions about a user's long history with an assistant, judged by a model."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from burnish.adapters.base import StoreFiles, TaskSet
from burnish.adapters.benchmarks.memory import MemoryFormat, session_files
from burnish.adapters.benchmarks.published import (
    PublishedRow,
    has_fields,
    task_set_of,
    validate_row,
)
from burnish.core.errors import BadInput, require_extra
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.text import digest, one_line
from burnish.graders.base import Grader
from burnish.graders.judges.rubric import RubricGrader
from burnish.skills import prompt

UNANSWERABLE = "_abs"  # ends the id of a question that has no answer
# The prompts that make up the judge's criterion, by kind of question.
CRITERIA = {
    "temporal-reasoning": ["recalls", "counts-time"],
    "knowledge-update": ["is-current"],
    "single-session-preference": ["is-personal"],
    "abstention": ["abstains"],
}


class Instance(PublishedRow):
    """One question, and the history in which its answer lies."""

    class Turn(PublishedRow):
        # `has_answer` is deliberately not read, since it marks the evidence.
        role: str
        content: str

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


class LongMemEval(MemoryFormat):
    """LongMemEval's JSON file, with a task for each question."""

    name = "longmemeval"

    def recognises(self, path: Path) -> bool:
        parts = ("haystack_dates", "haystack_session_ids", "haystack_sessions")
        return has_fields(path, "question_id") and any(has_fields(path, part) for part in parts)

    def read(self, settings: Settings, grader: Grader, store_files: StoreFiles) -> TaskSet:
        tasks = []
        for number, item in enumerate(_stream_items(settings.tasks), 1):
            origin = f"{settings.tasks.name}, item {number}"
            tasks.append(_task(validate_row(item, Instance, origin), origin, store_files))
        return task_set_of(tasks, settings)

    def grader(self, settings: Settings) -> Grader:
        return RubricGrader([], settings)


def _stream_items(path: Path) -> Iterator[object]:
    """Yield a file's items one at a time, since the largest file is gigabytes long."""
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


def _task(instance: Instance, origin: str, store_files: StoreFiles) -> Task:
    dates = instance.haystack_dates
    name = instance.question_id
    sessions = [[f"{t.role}: {t.content}" for t in turns] for turns in instance.haystack_sessions]
    if len(dates) != len(sessions):
        raise BadInput(
            f"{origin}: there are {len(dates)} dates for {len(sessions)} sessions. Give each one."
        )
    kind = "abstention" if name.endswith(UNANSWERABLE) else instance.question_type
    criteria = [prompt(f"benchmarks/{each}") for each in CRITERIA.get(kind, ["recalls"])]
    return Task(
        # The id is hashed, as a harness sees it and the authors' id says whether to abstain.
        id=digest(name)[:10],
        input=prompt(
            "benchmarks/longmemeval", date=instance.question_date, question=instance.question
        ),
        expected=instance.answer,
        group=name.removesuffix(UNANSWERABLE),
        category=kind,
        # Sorted by date, since the sessions in the oracle file come in no order.
        files=store_files(
            session_files(sorted(zip(dates, sessions, strict=True), key=lambda pair: pair[0]))
        ),
        columns={"question_id": name, "expectations": [" ".join(criteria)]},
        origin=origin,
    )


FORMAT = LongMemEval()
