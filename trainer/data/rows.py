"""The rows of exported data, and the marks by which a model's training tasks are known again."""

from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError, model_validator

from burnish.core.errors import BadInput
from burnish.core.records import Record, Task
from burnish.core.text import digest, read_text, write_atomically

Chat = list[dict[str, Any]]
MAX_MARKS = 8
TRAINED_ON_FILE = "trained-on.txt"


class TrainingRow(Record):
    """A prompt and its completion, in TRL's conversational format."""

    prompt: Chat
    completion: Chat
    tools: list[dict[str, Any]] = []
    role: str = ""
    mode: str = ""
    reward: float | None = None
    origin: str = ""
    problem: list[str] = []  # marks of its training tasks

    @model_validator(mode="after")
    def _is_one_reply(self) -> Self:
        if not self.prompt or [message.get("role") for message in self.completion] != ["assistant"]:
            raise ValueError("it needs a prompt, and one message of the assistant's to complete it")
        return self


def task_mark(task: Task) -> str:
    """Return a short hash that identifies a task without giving it away."""
    return digest(task.input, task.files)[:12]


def problem_marks(tasks: list[Task]) -> list[str]:
    """Return enough of the tasks' marks to know the problem again, however it is then split."""
    return sorted(set(map(task_mark, tasks)))[:MAX_MARKS]


def trained_on(model: Path) -> set[str] | None:
    """Return the marks of the tasks that a model has learned from, if Burnish trained it."""
    file = model / TRAINED_ON_FILE
    return set(read_text(file).split()) if file.is_file() else None


def write_trained_on(model: Path, marks: set[str]) -> None:
    write_atomically(model / TRAINED_ON_FILE, "".join(f"{each}\n" for each in sorted(marks)))


def read_rows(files: list[Path]) -> list[TrainingRow]:
    """Read files that `burnish export` wrote. Each row's origin becomes its file and line."""
    rows = []
    for file in files:
        if file.is_dir():
            raise BadInput(f"{file} is a folder. Give the file that `burnish export` made of it.")
        lines = [(n, line) for n, line in enumerate(read_text(file).split("\n"), 1) if line.strip()]
        if not lines:
            raise BadInput(f"{file} is empty. Make it with `burnish export --format sft`.")
        for number, line in lines:
            try:
                row = TrainingRow.model_validate_json(line)
            except ValidationError as invalid:
                error = invalid.errors()[0]
                what = " ".join([*map(str, error["loc"][:1]), error["msg"]])
                raise BadInput(
                    f"{file}, line {number}: {what}. Make it with `burnish export --format sft`."
                ) from None
            rows.append(row.model_copy(update={"origin": f"{file}, line {number}"}))
    return rows
