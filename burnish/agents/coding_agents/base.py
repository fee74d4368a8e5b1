"""What Burnish must know about a coding agent: how to start it, and how to read what it prints."""

import contextlib
import json
import os
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, NamedTuple

from burnish.core.records import Message, Record, ToolCall, Usage
from burnish.core.settings import Role
from burnish.core.text import well_formed_json
from burnish.kinds.coding_agents import CODING_AGENTS
from burnish.sandbox.packages import NpmProgram

Event = dict[str, Any]

SKILL_FOLDER = re.compile(r"Base directory for this skill: (.+)")


class Session(Record):
    """A conversation that can be resumed, and all that the program says it has used so far."""

    id: str | None = None
    usage: Usage = Usage()
    usd: float = 0


class LaunchOptions(NamedTuple):
    role: Role
    session: str | None
    max_calls: int
    on_subscription: bool


@dataclass
class TurnOutput:
    """One turn."""

    session: Session
    messages: list[Message] = field(default_factory=list)
    activated: dict[str, str] = field(default_factory=dict)  # each skill's folder, by its name
    error: str | None = None

    @property
    def text(self) -> str:
        last = self.messages[-1] if self.messages else None
        return last.text if last and last.role == "assistant" and not last.calls else ""

    def update_session(self, **changes: object) -> None:
        self.session = self.session.model_copy(update=changes)

    def add_tool_use(self, call: ToolCall, result: str) -> None:
        self.messages.append(Message(role="assistant", calls=[call]))
        self.messages.append(Message(role="tool", text=result, answers=call.id))

    def note_activation(self, told: str) -> None:
        for folder in SKILL_FOLDER.findall(told):
            self.activated[folder.strip().rpartition("/")[2]] = folder.strip()


class CodingAgent(ABC):
    name: str
    package: NpmProgram
    instructions_file: str  # which it reads from its working directory
    skills_folder: str  # these two, in its home
    sessions_folder: str

    @abstractmethod
    def command(self, launch: LaunchOptions) -> str:
        """A bash script that takes the prompt as input. `$HOME` is new, and holds the skills."""

    @abstractmethod
    def login(self) -> dict[str, str]:
        """The variables that lead it to the user's own login."""

    @abstractmethod
    def _take(self, event: Event, reading: TurnOutput) -> None: ...

    def read(self, stream: str, earlier: Session) -> TurnOutput:
        """Lines that are cut, unknown or not JSON are passed over."""
        reading = TurnOutput(earlier)
        for line in stream.split("\n"):
            with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
                self._take(well_formed_json(json.loads(line)), reading)
        return reading


def coding_agent(name: str) -> CodingAgent:
    """Return the coding agent that --solver or --evolver names."""
    agent: CodingAgent = resolve_name(CODING_AGENTS[name].implementation)()
    return agent


def variables_among(*names: str) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}
