"""What one attempt said and did, as it is stored."""

from dataclasses import dataclass, field

from burnish.core.records import Message
from burnish.core.text import one_line

MAX_NOTES = 20


@dataclass
class Transcript:
    messages: list[Message] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _conversation: list[object] = field(default_factory=list)
    _by_call: dict[str, Message] = field(default_factory=dict)

    def note(self, what: str) -> None:
        what = one_line(what, 200)
        if what not in self.notes and len(self.notes) < MAX_NOTES:
            self.notes.append(what)

    def add(self, *messages: Message) -> None:
        self.messages += [message.model_copy(update={"native": {}}) for message in messages]

    def add_call(self, sent: list[Message], reply: Message) -> None:
        """A call that goes on from the last one adds only what is new."""
        known, now = self._conversation, [_gist(message) for message in (*sent, reply)]
        self.add(*sent[len(known) if now[: len(known)] == known else 0 :], reply)
        self._conversation = now
        self._by_call |= {call.id: reply for call in reply.calls}

    def with_reasoning(self, sent: list[Message]) -> list[Message]:
        """Put back the signed thinking that a harness on another API could not carry."""

        def restored(message: Message) -> Message:
            reply = self._by_call.get(message.calls[0].id) if message.calls else None
            if reply is None or _gist(reply) != _gist(message):
                return message
            return message.model_copy(update={"native": reply.native, "reasoning": reply.reasoning})

        return list(map(restored, sent))


def _gist(message: Message) -> object:
    return message.role, message.text.strip(), message.calls
