"""The tool-using agent: ask the model, run its calls, repeat.

It holds no state of its own. Every message is recorded with the files as they stood after it,
so after a kill `work` is simply called again and goes on from the last completed step.
"""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import NamedTuple, Protocol

from burnish.agents.conversation import Conversation
from burnish.core.records import Message, ToolCall, Turn
from burnish.models.base import Request, Tool
from burnish.models.metered import MeteredModel
from burnish.models.prices import prompt_tokens
from burnish.sandbox.tunnel import TIMED_OUT
from burnish.skills import prompt

LARGEST_DEFAULT_CONTEXT = 128_000
COMPACT_AT = 0.7  # of the room that the context leaves beside a reply

OUT_OF_STEPS = "out of steps"
OUT_OF_TIME = TIMED_OUT


class Toolbox(Protocol):
    tools: list[Tool]

    async def use(self, name: str, arguments: dict[str, str], seconds_left: float) -> str:
        """Run one of `tools`, whose arguments have been checked."""


class AgentResult(NamedTuple):
    text: str
    cause: str | None  # a limit, or the ending of a reply that it could not go on from


@dataclass
class Agent:
    system: str
    model: MeteredModel
    toolbox: Toolbox
    conversation: Conversation
    compaction: str  # the role whose words ask for a summary
    max_seconds: float
    max_steps: float = math.inf
    snapshot: Callable[[], str | None] = lambda: None  # stores the files, and names them
    on_step: Callable[[], None] = lambda: None

    async def work(self, step: str, brief: str) -> AgentResult:
        """Work on the brief until done, or out of steps or time."""
        if not self.conversation.during(step):
            self.conversation.add(self._opening(step, brief))
        while True:
            for reply, call in self.conversation.unanswered:
                await self._use_tool(step, reply, call)
            last = self.conversation.context[-1]
            if last.role == "assistant" and last.ending != "cut off":
                return AgentResult(last.text, None if last.ending == "done" else last.ending)
            if len(self.conversation.replies(step)) >= self.max_steps:
                return AgentResult("", OUT_OF_STEPS)
            if self._seconds_left(step) <= 0:
                return AgentResult("", OUT_OF_TIME)
            if last.role == "assistant":
                self.conversation.say(step, prompt("cut-off"))
            if self._is_crowded():
                await self._compact(step, brief)
            elif stuck := await self._ask(step, brief):
                return stuck
            self.on_step()

    def request(self, messages: list[Message]) -> Request:
        return Request(self.system, messages, shared=len(messages), tools=self.toolbox.tools)

    async def _ask(self, step: str, brief: str) -> AgentResult | None:
        """An ending that asking again would repeat is returned, and a useless reply not kept."""
        context, earlier = self.conversation.context, self.conversation.replies(step)
        reply = await self.model.complete(self.request(context), self._seconds_left(step))
        if reply.ending == "prompt too long" and len(context) > 1:
            self.conversation.add(self._fresh_start(step, brief, summary=""))
            return None
        if reply.ending == "prompt too long" or (
            reply.ending in ("timed out", "refused") and not earlier
        ):
            return AgentResult(reply.text, reply.ending)
        self.conversation.add(Turn(step=step, message=reply))
        is_stuck = earlier and reply.ending == earlier[-1].ending == "cut off"
        return AgentResult(reply.text, "cut off") if is_stuck else None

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
        self.conversation.add(Turn(step=step, message=answer, files=self.snapshot()))

    def _is_crowded(self) -> bool:
        role, context = self.model.role, self.conversation.context
        listed = self.model.price.context_tokens or LARGEST_DEFAULT_CONTEXT
        window = role.context_tokens or min(listed, LARGEST_DEFAULT_CONTEXT)
        room = max(window - role.token_limit, window // 2)
        return len(context) > 1 and prompt_tokens(self.request(context)) > COMPACT_AT * room

    async def _compact(self, step: str, brief: str) -> None:
        asking = Message(role="user", text=prompt(f"{self.compaction}/compact"))
        request = self.request([*self.conversation.context, asking])
        reply = await self.model.complete(request, self._seconds_left(step))
        self.conversation.add(
            Turn(step=step, message=asking),
            Turn(step=step, message=reply),
            self._fresh_start(step, brief, reply.text),
        )

    def _fresh_start(self, step: str, brief: str, summary: str) -> Turn:
        text = prompt(f"{self.compaction}/after-compaction", summary=summary, brief=brief)
        return self._opening(step, text, fresh_context=True)

    def _opening(self, step: str, text: str, fresh_context: bool = False) -> Turn:
        return Turn(
            step=step,
            message=Message(role="user", text=text),
            system=self.system,
            tools=list(map(asdict, self.toolbox.tools)),
            fresh_context=fresh_context,
        )

    def _seconds_left(self, step: str) -> float:
        return self.max_seconds - sum(t.message.seconds for t in self.conversation.during(step))
