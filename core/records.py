"""The things that a run stores."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, JsonValue

Split = Literal["train", "val", "test"]
Ending = Literal["done", "cut off", "refused", "timed out", "prompt too long"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    def __getitem__(self, name: str) -> Any:
        """Read a record like the JSON that it is stored as."""
        if name not in type(self).model_fields:
            raise KeyError(name)
        return getattr(self, name)


class Task(Record):
    id: str
    input: str
    expected: JsonValue = None
    split: Split | None = None
    group: str | None = None
    category: str | None = None
    columns: dict[str, JsonValue] = {}  # the row as the user wrote it, for their grader
    origin: str = ""  # file and row, for messages

    @property
    def unit(self) -> str:
        """Tasks that share a unit are one piece of evidence."""
        return f"group:{self.group}" if self.group else f"task:{self.id}"

    @property
    def content(self) -> dict[str, JsonValue]:
        return {**self.columns, "id": self.id, "input": self.input, "expected": self.expected}


class Usage(Record):
    input: int = 0  # includes cache reads and writes
    output: int = 0  # includes reasoning
    cache_read: int = 0
    cache_write: int = 0


class ToolCall(Record):
    id: str
    name: str
    arguments: dict[str, Any] | None  # None when the model did not write a JSON object


class Message(Record):
    role: Literal["user", "assistant", "tool"]
    text: str = ""
    calls: list[ToolCall] = []
    answers: str | None = None  # the id of the call that a tool message answers
    reasoning: str = ""
    # The reply in its provider's own form, by "api/model". Signed thinking must go back untouched.
    native: dict[str, list[dict[str, Any]]] = {}
    ending: Ending = "done"
    usage: Usage | None = None
    usd: float = 0
    seconds: float = 0


class Turn(Record):
    """One message of a role's conversation."""

    step: str
    message: Message
    system: str = ""  # with `tools`, what the model is given from this turn on
    tools: list[dict[str, Any]] = []
    files: str | None = None  # the workspace's tree after a tool call
    fresh_context: bool = False  # earlier turns are no longer sent to the model


class Attempt(Record):
    output: str
    cause: str | None = None  # why the reply is absent or incomplete
    reasoning: str = ""
    usage: Usage | None = None
    usd: float = 0
    seconds: float = 0


class Grade(Record):
    score: float
    feedback: str = ""
    error: str | None = None  # how the grader failed


class Edit(Record):
    """One try by the evolver."""

    parent: str
    candidate: str | None  # None when the try was sent back
    problems: list[str] = []
    explanation: str = ""
    files: str  # the writable workspace as the evolver left it
