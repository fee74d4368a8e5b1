"""OpenAI's Responses API, from the server's side."""

import json
import secrets
import time
from collections.abc import Iterator

from burnish.agents.gateway.calls import Body, Call, Event, Refused, refuse_hosted_tool
from burnish.core.records import Message, Usage
from burnish.models.remote.base import tool_call

NAME = "responses"
FORWARDED = frozenset(
    {"input", "instructions", "tools", "tool_choice", "parallel_tool_calls", "text", "top_p"}
    | {"top_logprobs", "reasoning", "include", "truncation", "prompt_cache_key"}
)
CLIENT_TOOLS = ("custom", "local_shell", "apply_patch")  # run by the caller
INCOMPLETE = {"cut off": "max_output_tokens", "refused": "content_filter"}


def recall(body: Body, earlier: dict[str, list[Body]]) -> Body:
    """Nothing is stored at the provider, so `previous_response_id` is served from this attempt."""
    items, previous = body["input"], body.get("previous_response_id")
    items = [{"role": "user", "content": items}] if isinstance(items, str) else items
    if body.get("conversation") or body.get("prompt") or (previous and previous not in earlier):
        raise Refused("nothing is kept between attempts, so send the conversation in `input`")
    recalled = body | {"input": earlier.get(previous or "", []) + items}
    if body.get("tools"):
        recalled["include"] = sorted({*(body.get("include") or []), "reasoning.encrypted_content"})
    return recalled


def read(body: Body) -> Call:
    call = Call(max_tokens=body.get("max_output_tokens"))
    if body.get("instructions"):
        call.messages.append(Message(role="system", text=body["instructions"]))
    for item in body["input"]:
        _add(call, item)
    for tool in body.get("tools") or []:
        if tool["type"] == "function":
            call.offer(tool, "parameters")
        elif tool["type"] in CLIENT_TOOLS:
            call.untranslatable.add(tool["type"])
        else:
            raise refuse_hosted_tool(tool["type"])

    choice, form = body.get("tool_choice"), (body.get("text") or {}).get("format")
    if isinstance(choice, dict) or choice == "required":
        call.must_call = choice.get("name", "") if isinstance(choice, dict) else ""
    if form and form["type"] != "text":
        call.answer_schema = form.get("schema", {})
    return call


def _add(call: Call, item: Body) -> None:
    kind, messages = item.get("type") or "message", call.messages
    if kind == "message":
        role = "system" if item["role"] == "developer" else item["role"]
        messages.append(Message(role=role, text=call.text_of(item["content"])))
    elif kind == "function_call":
        follows_words = messages and messages[-1].role == "assistant"
        reply = messages.pop() if follows_words else Message(role="assistant")
        made = tool_call(item["call_id"], item["name"], item["arguments"])
        messages.append(reply.model_copy(update={"calls": [*reply.calls, made]}))
    elif kind == "function_call_output":
        result = call.text_of(item["output"])
        messages.append(Message(role="tool", text=result, answers=item["call_id"]))
    elif kind.startswith(CLIENT_TOOLS):
        call.untranslatable.add(kind)
    elif kind != "reasoning":
        raise Refused(f"an input item of type `{kind}` refers to something at the provider")


def write(reply: Message, model: str) -> Body:
    def item(prefix: str, **fields: object) -> Body:
        return {"id": f"{prefix}_{secrets.token_hex(12)}", "status": "completed", **fields}

    usage, reason = reply.usage or Usage(), INCOMPLETE.get(reply.ending)
    text = {"type": "output_text", "text": reply.text, "annotations": []}
    said = item("msg", type="message", role="assistant", content=[text])
    calls = [
        item("fc", type="function_call", call_id=c.id, name=c.name)
        | {"arguments": json.dumps(c.arguments or {})}
        for c in reply.calls
    ]
    return item(
        "resp",
        object="response",
        created_at=int(time.time()),
        model=model,
        status="incomplete" if reason else "completed",
        incomplete_details=reason and {"reason": reason},
        output=[said, *calls] if reply.text or not calls else calls,
        parallel_tool_calls=True,
        tool_choice="auto",
        tools=[],
        usage={
            "input_tokens": usage.input,
            "input_tokens_details": {"cached_tokens": usage.cache_read},
            "output_tokens": usage.output,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": usage.input + usage.output,
        },
    )


def events(reply: Body, asked: Body) -> Iterator[Event]:
    for number, (kind, data) in enumerate(_steps(reply)):
        yield f"response.{kind}", {"type": f"response.{kind}", "sequence_number": number, **data}


def _steps(reply: Body) -> Iterator[tuple[str, Body]]:
    begun: Body = reply | {"status": "in_progress", "output": [], "usage": None}
    yield "created", {"response": begun}
    yield "in_progress", {"response": begun}
    for index, item in enumerate(reply["output"]):
        at = {"output_index": index, "item_id": item.get("id")}
        emptied: dict[str, Body] = {"message": {"content": []}, "function_call": {"arguments": ""}}
        started = item | emptied.get(item["type"], {})
        yield "output_item.added", {"output_index": index, "item": started}
        if item["type"] == "function_call":
            whole = {"name": item["name"], "arguments": item["arguments"]}
            yield "function_call_arguments.delta", at | {"delta": item["arguments"]}
            yield "function_call_arguments.done", at | whole
        for place, part in enumerate(item["content"] if item["type"] == "message" else []):
            within = at | {"content_index": place}
            key = "text" if part["type"] == "output_text" else "refusal"
            yield "content_part.added", within | {"part": part | {key: ""}}
            yield f"{part['type']}.delta", within | {"delta": part[key], "logprobs": []}
            yield f"{part['type']}.done", within | {key: part[key], "logprobs": []}
            yield "content_part.done", within | {"part": part}
        yield "output_item.done", {"output_index": index, "item": item}
    yield reply["status"], {"response": reply}
