"""An agent's one conversation. An evolver's is kept in the ledger, turn by turn."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from burnish.core.records import Message, ToolCall, Turn


@dataclass
class Conversation:
    turns: list[Turn] = field(default_factory=list)
    record: Callable[[Iterable[Turn]], None] = lambda turns: None

    def add(self, *turns: Turn) -> None:
        """All of the turns are recorded, or none."""
        self.record(turns)
        self.turns += turns

    def say(self, step: str, text: str) -> None:
        self.add(Turn(step=step, message=Message(role="user", text=text)))

    def during(self, step: str) -> list[Turn]:
        return [turn for turn in self.turns if turn.step == step]

    def replies(self, step: str) -> list[Message]:
        return [turn.message for turn in self.during(step) if turn.message.role == "assistant"]

    @property
    def context(self) -> list[Message]:
        """What the model is sent: everything since the last compaction."""
        start = max((at for at, turn in enumerate(self.turns) if turn.fresh_context), default=0)
        return [turn.message for turn in self.turns[start:]]

    @property
    def unanswered(self) -> list[tuple[Message, ToolCall]]:
        """The calls of the last reply that have no result yet. Results follow in order."""
        for answered, message in enumerate(reversed(self.context)):
            if message.role != "tool":
                return [(message, call) for call in message.calls[answered:]]
        return []
