"""Chat Completions, from the server's side."""

import json
import secrets
import time
from collections.abc import Iterator

from burnish.agents.gateway.calls import Body, Call, Event, Refused, refuse_hosted_tool
from burnish.core.records import Message, Usage
from burnish.models.base import Request
from burnish.models.chat_format import chat_messages
from burnish.models.remote.base import tool_call

NAME = "chat"
FORWARDED = frozenset(
    {"messages", "tools", "tool_choice", "parallel_tool_calls", "response_format", "stop", "seed"}
    | {"top_p", "top_k", "frequency_penalty", "presence_penalty", "logit_bias", "logprobs"}
    | {"top_logprobs", "reasoning_effort", "verbosity", "prompt_cache_key"}
)
FINISH_REASONS = {"cut off": "length", "refused": "content_filter"}


def read(body: Body) -> Call:
    if body.get("n") not in (None, 1):
        raise Refused("`n` must be 1; make several calls instead")
    stop = body.get("stop") or []
    call = Call(
        max_tokens=body.get("max_completion_tokens") or body.get("max_tokens"),
        stop=[stop] if isinstance(stop, str) else stop,
    )
    for entry in body["messages"]:
        made = [(c["id"], c["function"]) for c in entry.get("tool_calls") or []]
        call.messages.append(
            Message(
                role="system" if entry["role"] == "developer" else entry["role"],
                text=call.text_of(entry.get("content")),
                calls=[tool_call(id_, used["name"], used["arguments"]) for id_, used in made],
                answers=entry.get("tool_call_id"),
            )
        )
    for tool in body.get("tools") or []:
        if tool["type"] != "function":
            raise refuse_hosted_tool(tool["type"])
        call.offer(tool["function"], "parameters")

    choice, form = body.get("tool_choice"), body.get("response_format") or {"type": "text"}
    if isinstance(choice, dict) or choice == "required":
        call.must_call = choice["function"]["name"] if isinstance(choice, dict) else ""
    if form["type"] != "text":
        call.answer_schema = form.get("json_schema", {}).get("schema", {})
    return call


def write(reply: Message, model: str) -> Body:
    usage, (said,) = reply.usage or Usage(), chat_messages(Request("", [reply], 0), json.dumps)
    reason = FINISH_REASONS.get(reply.ending, "tool_calls" if reply.calls else "stop")
    return {
        "id": f"chatcmpl-{secrets.token_hex(12)}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": model,
        "choices": [{"index": 0, "message": said, "finish_reason": reason}],
        "usage": {
            "prompt_tokens": usage.input,
            "completion_tokens": usage.output,
            "total_tokens": usage.input + usage.output,
        },
    }


def events(reply: Body, asked: Body) -> Iterator[Event]:
    (choice,) = reply["choices"]
    chunk = reply | {"object": "chat.completion.chunk", "usage": None}
    delta = dict(choice["message"])
    if calls := delta.pop("tool_calls", None):
        delta["tool_calls"] = [{"index": index} | call for index, call in enumerate(calls)]
    for part in (
        {"delta": {"role": delta.pop("role"), "content": ""}},
        {"delta": delta, "logprobs": choice.get("logprobs")},
        {"delta": {}, "finish_reason": choice["finish_reason"]},
    ):
        yield None, chunk | {"choices": [{"index": 0, "finish_reason": None} | part]}
    if (asked.get("stream_options") or {}).get("include_usage"):
        yield None, chunk | {"choices": [], "usage": reply.get("usage")}
    yield None, "[DONE]"
