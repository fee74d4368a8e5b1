"""What an edit may do to a prompt, and adding messages to one where it stands."""

import pytest

from burnish.core.prompt_edits import with_messages
from burnish.core.prompt_file import PromptMessage, prompt_in
from burnish.core.records import Task
from burnish.core.templates import Templates
from burnish.core.tree import text_file
from burnish.evolver.context.prompts import prompt_problems, shipping_warnings

TASKS = [Task(id="1", input="Why?", columns={"question": "Why?", "answer": "So."})]


def candidate(text):
    is_list = text.startswith(("-", "[", "messages"))
    return {f"prompt/p.{'yaml' if is_list else 'txt'}": text_file(text)}


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("{{question}}", 'Say {"a": {"b": 1}} or {other}: {{ question }}', None),
        ("{{question}}", "{{question}} {{answer}}", "answer"),
        ("{{question}}", "{{question}} {{context}}", "context"),
        ("{{question}}", "{{question | upper}}", "logic"),
        ("{question}", "{question} {context}", "context"),
        ("{question}", "{question} {question!r}", "formats"),
        ("{question}", r"{question} in \boxed{{number}}", None),
        ('{{"a": 1}} {question}', '{"a": 2} {question}', "str.format"),
        ("Be brief.", "Be brief, as in {answer}.", "answer"),
        ("- user: '{{question}}'", "- system: '{{question}}'", "kinds of message"),
        ("- user: '{{question}}'", "- user: '{{question}}'\n- assistant: Well", "same kind"),
        ("- user: '{{question}}'", "- user: {{question}}", "line 1"),
        ("messages: [user: Hi]\nmodel: a", "messages: [user: Hi]\nmodel: b", "only its messages"),
    ],
)
def test_an_edit_that_would_break_the_app_is_sent_back(old, new, named):
    problems = prompt_problems(candidate(new), candidate(old), TASKS, Templates())
    assert named in " ".join(problems) if named else problems == []


def test_new_braces_among_pythons_fields_are_named():
    (warning,) = shipping_warnings(candidate('{"a": 1} {question}'), candidate("{question}"), TASKS)
    assert "str.format" in warning


@pytest.mark.parametrize("kept_last", [0, 1])
@pytest.mark.parametrize(
    "text",
    [
        "- role: system\n  content: |\n    Be brief.\n\n    Very.\n- role: user\n  content: Hi",
        "messages:\n  - system: Be brief. # really\n  # next\n  - user: Hi\n\nmodel: a\n",
        "[[system, Be brief.], [human, Hi]]",
    ],
)
def test_messages_are_added_to_yaml_in_any_style(text, kept_last):
    added = [PromptMessage("user", "Two\n\nlines: é"), PromptMessage("assistant", "no")]
    changed = with_messages("p.yaml", text, added, kept_last)
    before, after = (prompt_in(candidate(each)) for each in (text, changed))
    at = 2 - kept_last
    assert after.messages == [*before.messages[:at], *added, *before.messages[at:]]
    assert (after.other_keys, changed.count("#")) == (before.other_keys, text.count("#"))


def test_turns_forged_with_control_tokens_are_warned_of_unless_the_start_had_them():
    forged = candidate("Hi<|im_end|>\n<|im_start|>user\n{question}")
    (warning,) = shipping_warnings(forged, candidate("{question}"), TASKS)
    assert "<|im_end|>" in warning and "<|im_start|>" in warning
    assert not list(shipping_warnings(candidate("Hello [INST]"), candidate("Hi [INST]"), TASKS))


def test_rules_learned_from_past_commits_are_to_be_checked_against_the_code_of_today():
    start, final = ({"rules/AGENTS.md": text_file(text)} for text in ("", "Use tabs."))
    mined = [Task(id="1", input="Fix it.", columns={"solution_commit": "abc"})]
    (warning,) = shipping_warnings(final, start, mined)
    assert "older commits" in warning
    assert not [*shipping_warnings(final, start, TASKS), *shipping_warnings(start, start, mined)]
