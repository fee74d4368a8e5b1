"""Merging two edits, and reading a role's answer."""

import pytest

from burnish.core.tree import text_file
from burnish.evolver.edit.answers import read_answer
from burnish.evolver.edit.merging import in_conflict, merged
from burnish.evolver.strategies.darwinx import Review


def merge(path, *texts):
    files = merged(*({} if text is None else {path: text_file(text)} for text in texts))
    return files[path].data.decode() if files else None


@pytest.mark.parametrize(
    ("base", "one", "other", "expected"),
    [
        ("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"),
        ("a\nb\nc\n", "b\nc\n", "a\nb\nc\nd", "b\nc\nd\n"),
        ("a\nb\n", "A\nb\nc\n", "A\nb\n", "A\nb\nc\n"),
        ("a\n", None, "a\n", None),
        ("a\n", None, "b\n", "b\n"),
    ],
)
@pytest.mark.parametrize("path", ["agent.py", "SKILL.md"])
def test_edits_that_do_not_clash_are_both_kept(path, base, one, other, expected):
    assert merge(path, base, one, other) == merge(path, base, other, one) == expected


def test_a_clash_adds_up_in_markdown_and_is_marked_in_code():
    assert merge("SKILL.md", "a\n", "a\nb\n", "a\nc\n") == "a\nb\nc\n"
    code = merge("agent.py", "a\n", "a\nb\n", "a\nc\n")
    assert code == "a\n<<<<<<< one\nb\n=======\nc\n>>>>>>> other\n"
    assert in_conflict({"agent.py": text_file(code)}) == ["agent.py"]


@pytest.mark.parametrize("base", [None, "---\nname: s\ndescription: old\n---\n"])
def test_a_merged_skill_has_one_description(base):
    one, other = (f"---\nname: s\ndescription: {word}\n---\n{word}\n" for word in ("one", "two"))
    assert merge("SKILL.md", base, one, other) == one + "two\n"


def test_an_answer_is_the_last_valid_object_whatever_surrounds_it():
    text = """Use {braces}. {"verdict": "promote", "reason": "a"} No, rather:
    ```json
    {"verdict": "revert", "reason": "b {c}"}
    ```
    {"note": 1}"""
    assert read_answer(Review, text) == Review(verdict="revert", reason="b {c}")


@pytest.mark.parametrize(
    ("text", "problem"),
    [("Promote it.", "no JSON object"), ('{"verdict": "promote"}', "reason: Field required")],
)
def test_an_invalid_answer_is_told_what_is_wrong(text, problem):
    with pytest.raises(ValueError, match=problem):
        read_answer(Review, text)
