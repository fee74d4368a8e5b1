"""What one attempt said and did, as it is stored."""

from dataclasses import dataclass, field

from burnish.core.records import Message
from burnish.core.text import one_line

MAX_NOTES = 20


@dataclass
class Transcript:
    """An attempt's messages, and short notes on anything unusual that it did."""

    messages: list[Message] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _last_call: list[object] = field(default_factory=list)
    _replies_by_call_id: dict[str, Message] = field(default_factory=dict)

    def note(self, text: str) -> None:
        """Add a note of one line, unless it is a repeat or there are too many."""
        text = one_line(text, 200)
        if text not in self.notes and len(self.notes) < MAX_NOTES:
            self.notes.append(text)

    def add(self, *messages: Message) -> None:
        """Append messages, without the provider's own form of them."""
        self.messages += [message.model_copy(update={"native": {}}) for message in messages]

    def add_call(self, sent: list[Message], reply: Message) -> None:
        """Append a model call. One that goes on from the last adds only what is new."""
        this_call = [_comparable(message) for message in (*sent, reply)]
        known = len(self._last_call)
        continues = this_call[:known] == self._last_call
        new_messages = sent[known:] if continues else sent
        self.add(*new_messages, reply)
        self._last_call = this_call
        self._replies_by_call_id |= {call.id: reply for call in reply.calls}

    def with_reasoning(self, sent: list[Message]) -> list[Message]:
        """Put back the signed thinking that a harness on another API could not carry."""

        def restored(message: Message) -> Message:
            reply = self._replies_by_call_id.get(message.calls[0].id) if message.calls else None
            if reply is None or _comparable(reply) != _comparable(message):
                return message
            return message.model_copy(update={"native": reply.native, "reasoning": reply.reasoning})

        return list(map(restored, sent))


def _comparable(message: Message) -> object:
    """Return the parts of a message that stay the same when a harness sends it back."""
    return message.role, message.text.strip(), message.calls
