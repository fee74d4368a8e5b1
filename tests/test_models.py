"""Each client's requests and replies, against a server that rejects what its provider would."""

import asyncio
import json
import socket

import pytest

from burnish import BadInput
from burnish.agents.models.base import ReplyLost, Request
from burnish.agents.models.connect import connect
from burnish.agents.prices import prices_for
from burnish.core.config import resolve
from burnish.core.errors import Unavailable
from burnish.core.records import Message, Usage
from burnish.core.settings import Role
from burnish.core.skill import Example, with_examples
from support.project import SKILL, solve
from support.provider import Drop, Fail, Provider, Say

APIS = ["chat", "responses", "messages"]
HELLO = Request("Be brief.", [Message(role="user", text="Hello " * 50)], shared=0)


@pytest.fixture
def ask(provider, monkeypatch):
    def call(api, reply, name="scripted", **options):
        provider.respond = lambda call: reply
        monkeypatch.setenv("OPENAI_API_KEY", "made-up")
        monkeypatch.setenv("OPENAI_BASE_URL", provider.url + "/v1")
        model = f"{'anthropic' if api == 'messages' else 'openai'}/{name}"
        base_url = None if api == "responses" else provider.url + "/v1"

        async def once():
            client = connect(Role(model=model, base_url=base_url, **options))
            try:
                return await client.complete(HELLO, timeout=60)
            finally:
                await client.close()

        return asyncio.run(once())

    return call


@pytest.mark.parametrize("api", APIS)
def test_usage_counts_cached_tokens_once(ask, provider, api):
    reply = ask(api, Say("Hi", thinking="Think first", cached=40))
    ((_, read, written),) = provider.billed
    assert (reply.text, reply.usage) == ("Hi", Usage(input=read, output=written, cache_read=40))


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(("sent", "ending"), [("length", "cut off"), ("refusal", "refused")])
def test_endings_have_one_name(ask, api, sent, ending):
    assert ask(api, Say("Hi", ending=sent)).ending == ending


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("fault", [Fail(429), Fail(529), Drop(), Drop(half=True)])
def test_the_sdk_never_retries_behind_the_meter(ask, provider, api, fault):
    with pytest.raises(Unavailable):
        ask(api, fault)
    assert len(provider.calls) == 1


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("fault", [Drop(), Drop(half=True)])
def test_a_request_that_was_read_may_have_been_billed(ask, api, fault):
    with pytest.raises(ReplyLost):
        ask(api, fault)


@pytest.mark.parametrize("api", APIS)
def test_a_request_that_was_never_sent_was_not(ask, provider, api):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        provider.url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(Unavailable, match="did not answer") as failure:
            ask(api, "Hi")
    assert not isinstance(failure.value, ReplyLost)


@pytest.mark.parametrize("api", APIS)
def test_a_proxy_is_used_unless_the_host_is_exempt(ask, provider, api, monkeypatch):
    with Provider(lambda call: "") as proxy:  # it knows no route by a whole address
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert ask(api, "Hi").text == "Hi"
        monkeypatch.setenv("no_proxy", "other.example")
        with pytest.raises(BadInput, match=f"POST {provider.url}/v1/"):
            ask(api, "Hi")


@pytest.mark.parametrize("api", APIS)
def test_sampling_options_are_sent_only_when_set(ask, provider, api):
    ask(api, "Hi")
    ask(api, "Hi", temperature=0, max_tokens=77, extra_body={"top_p": 0.5})
    ask(api, "Hi", reasoning_effort="low")
    plain, tuned, reasoning = provider.calls
    assert "temperature" not in plain.body and '"low"' in json.dumps(reasoning.body)
    assert (tuned.body["temperature"], tuned.body["top_p"], tuned.max_tokens) == (0, 0.5, 77)


def test_a_long_limit_does_not_need_streaming(ask):
    assert ask("messages", "Hi", max_tokens=64_000).text == "Hi"


def test_a_reasoning_model_gets_the_limit_under_the_name_it_asks_for(ask, provider):
    assert ask("chat", "Hi", name="a-reasoner", max_tokens=9).text == "Hi"
    assert provider.calls[0].body["max_completion_tokens"] == 9
    assert "max_tokens" in provider.malformed.pop()


def test_inline_thinking_is_not_part_of_the_answer(ask):
    reply = ask("chat", "<think>Red, surely.</think>\n\nred")
    assert (reply.reasoning, reply.text) == ("Red, surely.", "red")
    assert ask("chat", Say("<think>Red, or", ending="length")).text == ""


def test_anthropic_is_told_to_cache_the_shared_examples_and_the_conversation(project):
    project.write("colours/SKILL.md", with_examples(SKILL, [Example("a", "b"), Example("c", "d")]))
    project.run(model="anthropic/scripted", rounds=1)

    def marked(call):
        blocks = call.body["system"] + [b for m in call.body["messages"] for b in m["content"]]
        return [block.get("text", block["type"]) for block in blocks if "cache_control" in block]

    assert marked(project.solver_calls[0]) == ["RULE red", "d"]
    first, second = map(marked, project.evolver_calls[:2])
    assert second == [*first, "tool_result"]  # however many blocks lie between


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("gpt-5.5", []),
        ("gpt-35", []),
        ("gpt-5.6-x", ["RULE red", "c"]),
        ("gpt-6", ["RULE red", "c"]),
    ],
)
def test_openai_is_given_breakpoints_where_it_needs_them(project, monkeypatch, name, marked):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    monkeypatch.setenv("OPENAI_BASE_URL", project.settings.pop("base_url"))
    project.write("colours/SKILL.md", with_examples(SKILL, [Example("a", "b"), Example("c", "d")]))
    assert project.evaluate(model=f"openai/{name}").score == 0.25
    (call, *_) = project.solver_calls
    lists = [item["content"] for item in call.body["input"] if isinstance(item["content"], list)]
    assert [part["text"] for (part,) in lists if part["prompt_cache_breakpoint"]] == marked
    assert [turn.text for turn in call.messages[:-1]] == list("abcd")


def test_a_listed_model_is_priced_with_its_cache_rate(project):
    project.solve = lambda call: Say(solve(call), cached=10)
    result = project.evaluate(model="openai/gpt-4o")
    bill = sum(
        (read - 10) * 2.5 + 10 * 1.25 + wrote * 10 for _, read, wrote in project.provider.billed
    )
    assert result.spent.usd == pytest.approx(bill / 1e6)


def test_price_goes_to_the_model_that_has_none():
    roles = {"solver": Role(model="openai/gpt-4o"), "evolver": Role(model="vllm/mine")}
    prices = prices_for(roles, resolve({}, {"tasks": "unused", "price": "7,9"}))
    assert [price.of(Usage(output=10**6)) for price in prices.values()] == [10, 9]


def test_a_key_goes_only_to_its_own_role(project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    monkeypatch.setenv("MY_KEY", "for-the-evolver")
    evolver = {
        "model": "openai/big",
        "base_url": project.settings["base_url"],
        "key_variable": "MY_KEY",
    }
    project.run(model="vllm/small", roles={"evolver": evolver}, rounds=1)
    sent = {(call.model, call.headers["authorization"]) for call in project.provider.calls}
    assert sent == {("small", "Bearer none"), ("big", "Bearer for-the-evolver")}


def test_a_missing_key_is_named_before_any_call(project):
    with pytest.raises(BadInput, match="Set the variable ANTHROPIC_API_KEY"):
        project.run(evolver="anthropic/any")
    assert not project.provider.calls
