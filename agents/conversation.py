"""A role's one conversation, kept in the ledger turn by turn."""

from burnish.core.ledger import Ledger
from burnish.core.records import Message, ToolCall, Turn


class Conversation:
    def __init__(self, ledger: Ledger, role: str) -> None:
        self._ledger = ledger
        self._role = role
        self._turns = ledger.turns(role)

    def add(self, *turns: Turn) -> None:
        """All of the turns are recorded, or none."""
        self._ledger.add_turns(self._role, turns)
        self._turns += turns

    def during(self, step: str) -> list[Turn]:
        return [turn for turn in self._turns if turn.step == step]

    @property
    def cost_of_last_step(self) -> float:
        return sum(t.message.usd for t in self._turns if t.step == self._turns[-1].step)

    @property
    def context(self) -> list[Message]:
        """What the model is sent: everything since the last compaction."""
        start = max((at for at, turn in enumerate(self._turns) if turn.fresh_context), default=0)
        return [turn.message for turn in self._turns[start:]]

    @property
    def unanswered(self) -> list[tuple[Message, ToolCall]]:
        """The calls of the last reply that have no result yet. Results follow in order."""
        for answered, message in enumerate(reversed(self.context)):
            if message.role != "tool":
                return [(message, call) for call in message.calls[answered:]]
        return []
