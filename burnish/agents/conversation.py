"""An agent's one conversation. An evolver's is kept in the ledger, turn by turn."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from burnish.core.records import Message, ToolCall, Turn


@dataclass
class Conversation:
    """Turns in order. Each belongs to a step: a named piece of work, such as one edit."""

    turns: list[Turn] = field(default_factory=list)
    record: Callable[[Iterable[Turn]], None] = lambda turns: None  # stores new turns

    def add(self, *turns: Turn) -> None:
        """Record the turns, all or none, and append them."""
        self.record(turns)
        self.turns += turns

    def add_user_message(self, step: str, text: str) -> None:
        self.add(Turn(step=step, message=Message(role="user", text=text)))

    def during(self, step: str) -> list[Turn]:
        """Return the turns of one step."""
        return [turn for turn in self.turns if turn.step == step]

    def replies(self, step: str) -> list[Message]:
        """Return the model's messages in one step."""
        return [turn.message for turn in self.during(step) if turn.message.role == "assistant"]

    @property
    def context(self) -> list[Message]:
        """What the model is sent: everything since the last compaction."""
        start = max((i for i, turn in enumerate(self.turns) if turn.fresh_context), default=0)
        return [turn.message for turn in self.turns[start:]]

    @property
    def pending_calls(self) -> list[tuple[Message, ToolCall]]:
        """The calls of the last reply that have no result yet. Results follow in order."""
        for answered, message in enumerate(reversed(self.context)):
            if message.role != "tool":
                return [(message, call) for call in message.calls[answered:]]
        return []
