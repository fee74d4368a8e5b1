"""The tool-using agent: ask the model, run its calls, repeat.

It holds no state of its own. Every message is recorded with the files as they stood after it,
so after a kill `work` is simply called again and goes on from the last completed step.
"""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass

from burnish.agents.conversation import Conversation
from burnish.agents.metered import MeteredModel
from burnish.agents.models.base import Request
from burnish.agents.prices import prompt_tokens
from burnish.agents.toolboxes import Toolbox
from burnish.core.candidates import Repository
from burnish.core.errors import BadInput, Paused
from burnish.core.records import Message, ToolCall, Turn
from burnish.core.tree import Tree
from burnish.skills import prompt

LARGEST_DEFAULT_CONTEXT = 128_000
IN_CONFIG = "in burnish.yaml and resume with --config burnish.yaml"
COMPACT_AT = 0.7  # of the room that the context leaves beside a reply


@dataclass
class Agent:
    system: str
    model: MeteredModel
    toolbox: Toolbox
    conversation: Conversation
    repository: Repository
    most_steps: int
    most_seconds: float
    on_step: Callable[[], None]

    async def work(self, step: str, brief: str, read_only: Tree, writable: Tree) -> str:
        """Work on the brief until done or out of steps or time. Returns the closing words."""
        if not self.conversation.during(step):
            self.conversation.add(self._opening(step, brief))
        saved = [turn.files for turn in self.conversation.during(step) if turn.files]
        self.toolbox.load(read_only, self.repository.load(saved[-1]).files if saved else writable)

        while True:
            for reply, call in self.conversation.unanswered:
                await self._use_tool(step, reply, call)
            last = self.conversation.context[-1]
            if last.role == "assistant" and last.ending != "cut off":
                return last.text
            if len(self._replies(step)) >= self.most_steps:
                return f"[stopped at the limit of {self.most_steps} steps]"
            if self._seconds_left(step) <= 0:
                return f"[stopped at the limit of {self.most_seconds:g} seconds]"
            if last.role == "assistant":
                nudge = Message(role="user", text=prompt("cut-off"))
                self.conversation.add(Turn(step=step, message=nudge))
            if self._is_crowded():
                await self._compact(step, brief)
            else:
                await self._ask(step, brief)
            self.on_step()

    def request(self, messages: list[Message]) -> Request:
        return Request(self.system, messages, shared=len(messages), tools=self.toolbox.tools)

    async def _ask(self, step: str, brief: str) -> None:
        context, earlier = self.conversation.context, self._replies(step)
        reply = await self.model.complete(self.request(context), self._seconds_left(step))
        who = f"The {self.model.name}, {self.model.role.model},"
        if reply.ending == "prompt too long":
            if len(context) == 1:
                raise BadInput(
                    f"{who} has no room for its first message. Lower `roles.{self.model.name}."
                    f"max_tokens` {IN_CONFIG}, or use a model with a longer context."
                )
            self.conversation.add(self._fresh_start(step, brief, summary=""))
            return
        if reply.ending in ("timed out", "refused") and not earlier:
            raise Paused(f"{who} {reply.ending} at its first step.")
        self.conversation.add(Turn(step=step, message=reply))
        if earlier and reply.ending == earlier[-1].ending == "cut off":
            raise BadInput(
                f"{who} was cut off twice in a row at {self.model.role.token_limit} tokens. "
                f"Raise `roles.{self.model.name}.max_tokens` {IN_CONFIG}."
            )

    async def _use_tool(self, step: str, reply: Message, call: ToolCall) -> None:
        began, seconds_left = time.monotonic(), self._seconds_left(step)
        tool = next((tool for tool in self.toolbox.tools if tool.name == call.name), None)
        given = call.arguments or {}
        if reply.ending != "done" or seconds_left <= 0:
            result = prompt("not-run", cut_off=reply.ending == "cut off")
        elif not tool or not all(
            isinstance(given.get(a), str) for a in tool.parameters["required"]
        ):
            result = prompt("bad-call", tools=self.toolbox.tools)
        else:
            result = await self.toolbox.use(call.name, given, seconds_left)
        answer = Message(
            role="tool", text=result, answers=call.id, seconds=time.monotonic() - began
        )
        files = self.repository.save(self.toolbox.files).id
        self.conversation.add(Turn(step=step, message=answer, files=files))

    def _is_crowded(self) -> bool:
        role, context = self.model.role, self.conversation.context
        listed = self.model.price.context_tokens or LARGEST_DEFAULT_CONTEXT
        window = role.context_tokens or min(listed, LARGEST_DEFAULT_CONTEXT)
        room = max(window - role.token_limit, window // 2)
        return len(context) > 1 and prompt_tokens(self.request(context)) > COMPACT_AT * room

    async def _compact(self, step: str, brief: str) -> None:
        asking = Message(role="user", text=prompt("compact"))
        request = self.request([*self.conversation.context, asking])
        reply = await self.model.complete(request, self._seconds_left(step))
        self.conversation.add(
            Turn(step=step, message=asking),
            Turn(step=step, message=reply),
            self._fresh_start(step, brief, reply.text),
        )

    def _fresh_start(self, step: str, brief: str, summary: str) -> Turn:
        text = prompt("after-compaction", summary=summary, brief=brief)
        return self._opening(step, text, fresh_context=True)

    def _opening(self, step: str, text: str, fresh_context: bool = False) -> Turn:
        return Turn(
            step=step,
            message=Message(role="user", text=text),
            system=self.system,
            tools=list(map(asdict, self.toolbox.tools)),
            fresh_context=fresh_context,
        )

    def _replies(self, step: str) -> list[Message]:
        return [t.message for t in self.conversation.during(step) if t.message.role == "assistant"]

    def _seconds_left(self, step: str) -> float:
        return self.most_seconds - sum(t.message.seconds for t in self.conversation.during(step))
