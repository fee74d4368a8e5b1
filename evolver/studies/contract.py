"""The contract: a file, kept under version control, of the tasks that a skill reliably solves."""

import json
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, ValidationError, model_validator

from burnish.core.documents import Malformed, load_json, unfenced
from burnish.core.errors import BadInput, some_of
from burnish.core.records import Record, Task
from burnish.core.text import digest, one_line, read_text, write_atomically

VERSION = 1
DEFAULT_NAME = "burnish-contract.json"
REWRITE = "Restore it, or write it anew with `burnish verify --write`."
MAX_ATTEMPTS = 100_000


class Promise(Record):
    """It holds no text of the task, so a contract gives no answer away."""

    passed: Annotated[int, Field(ge=0)]
    attempts: Annotated[int, Field(gt=0, le=MAX_ATTEMPTS)]
    fingerprint: str

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.passed > self.attempts:
            raise ValueError("`passed` is more than `attempts`")
        return self


class Versioned(Record):
    burnish_contract: Annotated[int, Field(ge=1)]  # the version of this format


class Contract(Versioned):
    model: str
    pass_at: Annotated[float, Field(gt=0, le=1)]
    tasks: Annotated[dict[str, Promise], Field(min_length=1)]


def fingerprint(task: Task) -> str:
    return digest(task.input, task.expected, task.files, task.tests, task.build, task.scenario)[:12]


def write_contract(path: Path, contract: Contract) -> None:
    """One task to a line, so that a diff shows which promises changed."""
    head = json.dumps(contract.model_dump(exclude={"tasks"}), indent=2).removesuffix("\n}")
    lines = ",\n".join(
        f"    {json.dumps(name, ensure_ascii=False)}: {json.dumps(promise.model_dump())}"
        for name, promise in contract.tasks.items()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, f'{head},\n  "tasks": {{\n{lines}\n  }}\n}}\n')


def require_replaceable(path: Path) -> None:
    if path.exists() and (text := read_text(path)).strip() and "burnish_contract" not in text:
        raise BadInput(f"{path} is not a contract, and would be lost. Name another --contract.")


def read_contract(path: Path) -> Contract:
    if not path.exists():
        raise BadInput(
            f"There is no contract at {path}. Write one with `burnish verify --write`, or name "
            "yours with --contract."
        )
    try:
        written = load_json(unfenced(read_text(path)))
    except json.JSONDecodeError as error:
        raise BadInput(f"{path}, line {error.lineno}: not JSON ({error.msg}). {REWRITE}") from None
    except Malformed as error:
        raise BadInput(error.within(path)) from None
    if not isinstance(written, dict) or "burnish_contract" not in written:
        raise BadInput(f"{path} is not a contract. Name the file that `verify --write` made.")
    try:
        if (version := Versioned.model_validate(written).burnish_contract) > VERSION:
            raise BadInput(
                f"{path} has version {version}, and this Burnish reads up to {VERSION}. "
                "Upgrade Burnish."
            )
        return Contract.model_validate(written)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        where = one_line(".".join(map(str, first["loc"])))
        cause = first["msg"].removeprefix("Value error, ")
        raise BadInput(f"{path}, at {where!r}: {cause}. {REWRITE}") from None


def promised_tasks(contract: Contract, tasks: list[Task]) -> list[tuple[Task, Promise]]:
    """Found by content if the id has changed, as a row's number does when a row is added."""
    prints = {task.id: fingerprint(task) for task in tasks}
    found = {name: p for name, p in contract.tasks.items() if prints.get(name) == p.fingerprint}
    moved = {name: promise for name, promise in contract.tasks.items() if name not in found}
    unclaimed: dict[str, list[str]] = {}
    for name in (name for name in prints if name not in found):
        unclaimed.setdefault(prints[name], []).append(name)
    lost = []
    for name, promise in moved.items():
        if names := unclaimed.get(promise.fingerprint):
            found[names.pop(0)] = promise
        else:
            lost.append(repr(one_line(name, 40)))
    if lost:
        # To pass over them would let anyone mend a failing check by deleting its task.
        raise BadInput(
            f"The contract holds tasks that have been changed or removed: {some_of(lost)}. If "
            "that is meant, delete their lines from it, or run `burnish verify --write` again."
        )
    return [(task, found[task.id]) for task in tasks if task.id in found]
