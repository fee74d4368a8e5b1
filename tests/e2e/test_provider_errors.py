"""Providers word one failure in many ways, and each must reach its owner."""

import pytest

from burnish.core.errors import Paused, Unavailable
from burnish.models.base import ReplyLost
from testkit import wire_chat, wire_responses
from testkit.provider import Fail

WIRES = {"chat": wire_chat, "responses": wire_responses}


@pytest.mark.parametrize(
    ("api", "fault"),
    [
        ("messages", Fail(400, "You have reached your specified API usage limits.")),
        ("messages", Fail(400, "You have reached your specified workspace API usage limits.")),
        ("messages", Fail(400, "Your credit balance is too low to access the API.")),
        ("chat", Fail(429, code="enforced_spend_limit_reached")),
        ("responses", Fail(429, code="credit_balance_exhausted")),
        ("responses", Fail(429, code="project_spend_limit_exceeded")),
        ("responses", Fail(429, code="organization_usage_limit_exceeded")),
    ],
)
def test_a_spending_limit_pauses(ask, api, fault):
    with pytest.raises(Paused, match="spending limit"):
        ask(api, fault)


def test_a_task_that_is_echoed_in_an_error_is_no_unpaid_bill(ask):
    with pytest.raises(Unavailable):
        ask("chat", Fail(422, "Invalid input: 'What is my credit balance?'"))


@pytest.mark.parametrize(
    "said",
    [
        "However, the model's context length is only 8192 tokens",  # vLLM
        "The prompt is longer than the maximum model length of 8192",  # vLLM
        "The input (9000 tokens) is longer than the model's context length (8192)",  # SGLang
        "The number of tokens to keep is greater than the context length",  # LM Studio
        "The input token count (9000) exceeds the maximum number of tokens allowed",  # Gemini
        "This model's maximum prompt length is 8192",  # xAI
        "Please reduce the length of the messages or completion.",  # Groq
        "Input is too long for requested model.",  # Bedrock
        "Your input exceeds the context window of this model.",  # OpenAI
    ],
)
def test_a_full_context_is_known_by_any_servers_words(ask, said):
    assert ask("chat", Fail(400, said)).ending == "prompt too long"


@pytest.mark.parametrize(
    ("api", "fault"),
    [
        ("responses", Fail(400, code="cyber_policy")),
        ("responses", Fail(400, code="bio_policy")),
        ("responses", Fail(403, code="misalignment_policy_violation")),
        ("messages", Fail(400, "Output blocked by content filtering policy")),
    ],
)
def test_a_safety_block_is_a_refusal(ask, api, fault):
    assert ask(api, fault).ending == "refused"


@pytest.mark.parametrize("api", WIRES)
def test_an_error_under_a_200_keeps_its_owner(ask, api, monkeypatch):
    error = {"code": "bio_policy", "message": "No."}
    monkeypatch.setattr(WIRES[api], "reply", lambda *_: {"status": "failed", "error": error})
    reply = ask(api, "Hi")
    assert (reply.ending, reply.usage) == ("refused", None)  # so its worst case stays charged
    error["code"] = "server_error"
    with pytest.raises(ReplyLost, match="server_error"):
        ask(api, "Hi")


@pytest.mark.parametrize("told", ["nan", "inf", "soon"])
def test_a_senseless_retry_after_is_none(ask, told):
    with pytest.raises(Unavailable) as failure:
        ask("chat", Fail(429, headers={"Retry-After": told}))
    assert failure.value.retry_after == 0
