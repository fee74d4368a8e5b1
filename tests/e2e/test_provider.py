"""The loopback provider judges other tests, so the real SDKs judge it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import anthropic
import openai
import pytest

from testkit.provider import Drop, Fail, Provider, Say

APIS = ["chat", "responses", "messages"]
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}
TOOLS = {
    "chat": [{"type": "function", "function": {"name": "ls", "parameters": SCHEMA}}],
    "responses": [{"type": "function", "name": "ls", "parameters": SCHEMA, "strict": False}],
    "messages": [{"name": "ls", "input_schema": SCHEMA}],
}
EXTRAS = {
    "chat": {"max_completion_tokens": 20},
    "responses": {
        "max_output_tokens": 20,
        "store": False,
        "include": ["reasoning.encrypted_content"],
    },
    "messages": {"max_tokens": 20},
}
USER = {"role": "user", "content": "List the files."}
LOOK = Say("Looking.", tools=[("ls", {"path": "src"})], thinking="Use ls.")
REJECTED = (openai.BadRequestError, anthropic.BadRequestError)


@pytest.fixture
def provider():
    with Provider(lambda call: LOOK, key="made-up") as provider:
        yield provider


def ask(provider, api, history=(USER,), key="made-up", headers=None, **body):
    """Send a request. `body` overrides what the SDK would send, and `...` removes a key."""
    sdk = anthropic if api == "messages" else openai
    options = {"api_key": key, "max_retries": 0, "_strict_response_validation": True}
    request = {
        "model": "m",
        "input" if api == "responses" else "messages": list(history),
        "tools": TOOLS[api],
        "extra_body": {name: sdk.omit if value is ... else value for name, value in body.items()},
        "extra_headers": headers,
        **EXTRAS[api],
    }
    if api == "messages":
        with anthropic.Anthropic(base_url=provider.url, **options) as client:
            return client.messages.create(**request)
    with openai.OpenAI(base_url=provider.url + "/v1", **options) as client:
        return (client.chat.completions if api == "chat" else client.responses).create(**request)


def after_tool(provider, api):
    """A valid history: the question, the model's tool call, and the result."""
    reply = ask(provider, api).to_dict()
    if api == "chat":
        message = reply["choices"][0]["message"]
        result = {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": "a.py"}
        return [USER, message, result]
    if api == "responses":
        result = {"call_id": reply["output"][-1]["call_id"], "output": "a.py"}
        return [USER, *reply["output"], {"type": "function_call_output", **result}]
    result = {"type": "tool_result", "tool_use_id": reply["content"][-1]["id"], "content": "a.py"}
    return [USER, {"role": "assistant", "content": reply["content"]}, user(result)]


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def ending(api, reply):
    if api == "chat":
        return "refusal" if reply.choices[0].message.refusal else reply.choices[0].finish_reason
    if api == "messages":
        return reply.stop_reason
    if any(part.type == "refusal" for o in reply.output for part in getattr(o, "content", 0) or ()):
        return "refusal"
    return reply.incomplete_details.reason if reply.incomplete_details else reply.status


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    ("say", "endings"),
    [
        ("Hello.", ["stop", "completed", "end_turn"]),
        (Say(), ["stop", "completed", "end_turn"]),
        (LOOK, ["tool_calls", "completed", "tool_use"]),
        (Say(thinking="Hm", ending="length"), ["length", "max_output_tokens", "max_tokens"]),
        (Say("No.", ending="refusal"), ["refusal"] * 3),
    ],
)
def test_replies_pass_strict_validation(provider, api, say, endings):
    provider.respond = lambda call: say
    assert ending(api, ask(provider, api)) == endings[APIS.index(api)]


@pytest.mark.parametrize("api", APIS)
def test_tool_round_trip_with_thinking_outlives_the_server(provider, api):
    history = after_tool(provider, api)
    with Provider(lambda call: "Done.") as other:
        ask(other, api, history)
    [call] = other.calls
    assert (call.api, call.tools, call.max_tokens, call.last) == (api, ["ls"], 20, "a.py")
    assert call.messages == [("user", USER["content"]), ("assistant", "Looking."), ("tool", "a.py")]
    assert call.text == 'List the files.\nLooking.\n{"path": "src"}\na.py'


@pytest.mark.parametrize("api", APIS)
def test_usage_follows_each_apis_accounting(provider, api):
    provider.respond = lambda call: Say("long " * 100, cached=3)
    usage = ask(provider, api).usage
    assert provider.billed == [(provider.calls[0], 4, 20)]
    if api == "chat":
        assert (usage.prompt_tokens, usage.prompt_tokens_details.cached_tokens) == (4, 3)
    elif api == "responses":
        assert (usage.input_tokens, usage.input_tokens_details.cached_tokens) == (4, 3)
    else:
        assert (usage.input_tokens, usage.cache_read_input_tokens) == (1, 3)


@pytest.mark.parametrize("api", APIS)
def test_failures(provider, api):
    sdk = anthropic if api == "messages" else openai
    with pytest.raises(sdk.AuthenticationError):
        ask(provider, api, key="wrong")
    provider.respond = lambda call: Fail(429, "Slow down.", headers={"retry-after": 7})
    with pytest.raises(sdk.RateLimitError, match="Slow down") as caught:
        ask(provider, api)
    assert caught.value.response.headers["retry-after"] == "7"
    for drop in (Drop(), Drop(half=True)):
        provider.respond = lambda call, drop=drop: drop
        with pytest.raises(sdk.APIConnectionError):
            ask(provider, api)
    assert (len(provider.calls), provider.billed, provider.malformed) == (3, [], [])


def test_requests_overlap(provider):
    everyone = threading.Barrier(8, timeout=30)
    provider.respond = lambda call: str(everyone.wait())
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: ask(provider, "chat"), range(8)))
    assert len(provider.billed) == 8


MARK = {"type": "ephemeral"}
BAD_REQUESTS = [
    *((api, {"colour": "red"}, "colour") for api in APIS),
    *((api, {"model": ...}, "model") for api in APIS),
    *((api, {"history": [{"role": "robot", "content": "Hi"}]}, "role") for api in APIS),
    *((api, {"tools": TOOLS[APIS[i - 1]]}, "tools") for i, api in enumerate(APIS)),
    ("chat", {"max_tokens": 5}, "at the same time"),
    ("chat", {"model": "reasoner", "max_tokens": 5, "max_completion_tokens": ...}, "instead"),
    ("chat", {"temperature": 0.5, "reasoning_effort": "low"}, "temperature"),
    ("chat", {"history": [USER, {"role": "assistant", "content": None}, USER]}, "got null"),
    ("responses", {"temperature": 0.5, "reasoning": {"effort": "low"}}, "temperature"),
    ("responses", {"history": [user(text("Hi"))]}, "content[0].type"),
    ("messages", {"temperature": 0.5, "thinking": {"type": "adaptive"}}, "temperature"),
    ("messages", {"headers": {"anthropic-version": anthropic.omit}}, "anthropic-version"),
    ("messages", {"history": [user(text(" \n"))]}, "non-whitespace"),
    ("messages", {"history": [user()]}, "non-empty content"),
    ("messages", {"history": [{"role": "assistant", "content": "Hi"}, USER]}, "first message"),
    ("messages", {"history": [USER, {"role": "assistant", "content": "Hi"}]}, "prefill"),
    ("messages", {"history": [user(*[text("Hi", cache_control=MARK)] * 5)]}, "Found 5"),
]


@pytest.mark.parametrize(("api", "changes", "complaint"), BAD_REQUESTS)
def test_malformed_requests_are_rejected(provider, api, changes, complaint):
    with pytest.raises(REJECTED):
        ask(provider, api, **changes)
    assert complaint in provider.malformed[0]
    assert not provider.calls


# Each damages the history from `after_tool` in place.
BAD_HISTORIES = [
    ("chat", lambda h: h.insert(2, USER), "must be followed by tool messages"),
    ("chat", lambda h: h.pop(1), "must be a response"),
    ("chat", lambda h: h[1]["tool_calls"][0]["function"].update(arguments={}), "arguments"),
    ("responses", lambda h: h.pop(), "No tool output"),
    ("responses", lambda h: h.pop(3), "No tool call"),
    ("responses", lambda h: h[3].update(arguments={}), "arguments"),
    ("responses", lambda h: h.pop(1), "required 'reasoning' item"),
    ("responses", lambda h: h[1].pop("encrypted_content"), "not persisted"),
    ("responses", lambda h: h[1].update(encrypted_content="x"), "could not be verified"),
    ("messages", lambda h: h[2].update(USER), "without `tool_result`"),
    ("messages", lambda h: h[1]["content"].pop(), "unexpected `tool_use_id`"),
    ("messages", lambda h: h[2]["content"].insert(0, text("Hi")), "must come first"),
    ("messages", lambda h: h[1]["content"][2].update(input="{}"), "content.2.input"),
    ("messages", lambda h: h[1]["content"][2].update(caller=None), "content.2.caller"),
    ("messages", lambda h: h[1]["content"][0].update(cache_control=MARK), "0.cache_control"),
    ("messages", lambda h: h[1]["content"][0].update(thinking="Edited."), "signature"),
    ("messages", lambda h: h[1]["content"].pop(0), "cannot be modified"),
    ("messages", lambda h: h[1]["content"].reverse(), "cannot be modified"),
]


@pytest.mark.parametrize(("api", "damage", "complaint"), BAD_HISTORIES)
def test_damaged_histories_are_rejected(provider, api, damage, complaint):
    history = after_tool(provider, api)
    damage(history)
    with pytest.raises(REJECTED):
        ask(provider, api, history)
    assert complaint in provider.malformed[0]


def test_tool_blocks_need_tools(provider):
    with pytest.raises(REJECTED, match="must define `tools`"):
        ask(provider, "messages", after_tool(provider, "messages"), tools=...)
