"""`verify`: a contract is written, holds, and fails only for a real regression."""

import json
import re
from collections import Counter
from xml.etree import ElementTree

import pytest

import burnish
from testkit.project import SKILL, solve
from testkit.provider import Fail

CONTRACT = "burnish-contract.json"
HOSTILE = "</testcase><b>&amp; [bold red]x[/] \x1b[2J\x07\x9b\uffff ]]>"


def verify(project, out, **settings):
    given = project.settings | {"rounds": None, "repeats": None, "out": out} | settings
    return burnish.verify(progress=False, **given)


def flags(project, out, **settings):
    return ["verify", *project.flags(rounds=None, repeats=None, out=out, **settings)]


@pytest.fixture
def written(project):
    """Of 16 tasks, the 8 red and green ones are promised."""
    project.write_tasks(train=16)
    project.write("colours/SKILL.md", SKILL + "RULE green\n")
    result = verify(project, "written", write=True)
    assert (result.verdict, result.tasks, result.uncovered) == ("written", 8, 8)
    assert len(project.provider.calls) == 16 * 3 + 8 * 6
    project.provider.calls.clear()
    return project


@pytest.mark.subprocess
def test_it_holds_and_then_names_what_an_edit_broke(written):
    assert "Parcel" not in written.read(CONTRACT) and "red" not in written.read(CONTRACT)
    assert written.json(*flags(written, "same", junit="ci/j.xml"))["verdict"] == "held"
    assert len(written.provider.calls) == 8 * 3
    assert ElementTree.parse("ci/j.xml").find("testsuite").attrib["failures"] == "0"

    # Gains elsewhere must not pay for the loss.
    written.write("colours/SKILL.md", SKILL + "RULE blue\nRULE amber\n")
    shown = written.cli(*flags(written, "edited", junit="ci/j.xml"), status=1).stdout
    green = ["train-1", "train-5", "train-9", "train-13"]
    assert re.findall(r"Broken +(\S+):", shown) == green
    cases = ElementTree.parse("ci/j.xml").findall(".//testcase[failure]")
    assert [case.get("name") for case in cases] == green and "no idea" in cases[0][0].text
    assert written.json("status", "edited")["broken"] == green


def test_text_stays_text_in_the_terminal_and_the_xml(project):
    row = {"id": f"id {HOSTILE}", "input": f"{HOSTILE} has a red label", "expected": "red"}
    project.settings["tasks"] = project.write("tasks.jsonl", json.dumps(row))
    verify(project, "written", write=True)
    project.solve = lambda call: HOSTILE + "\0"
    ran = project.cli(*flags(project, "check", junit="j.xml"), status=1)
    assert "[bold red]x[/]" in ran.stdout and not set("\x1b\x07\x9b") & set(ran.stdout + ran.stderr)
    (case,) = ElementTree.parse("j.xml").findall(".//testcase[failure]")
    assert "</testcase><b>&amp;" in case.get("name")
    assert case[0].text.count("</testcase><b>&amp; [bold red]x[/] \\u001b[2J") == 2


@pytest.mark.parametrize("good_calls", [0, 3], ids=["at first", "when tried again"])
def test_an_outage_is_neither_a_regression_nor_a_pass(written, good_calls):
    seen = Counter()

    def failing(call):
        seen[call.last] += 1
        if "Parcel 0 " not in call.last:
            return solve(call)
        return Fail(400) if seen[call.last] > good_calls else "no idea"

    written.solve = failing
    result = verify(written, "run", junit="j.xml", concurrency=1)
    assert (result.status, result.verdict) == ("paused", None)
    assert "missing" in ElementTree.parse("j.xml").find(".//error").get("message")

    result = written.resume(allow_missing=True)
    assert (result.verdict, result.missing > 0) == ("held", True)
    assert (ElementTree.parse("j.xml").find(".//skipped") is None) == bool(good_calls)


def test_the_cap_pauses_writing_and_resuming_buys_nothing_twice(project):
    project.write_tasks(train=8)
    result = verify(project, "run", write=True, max_attempts=30)
    assert result.status == "paused" and len(project.provider.calls) == 30
    assert not (project.path / CONTRACT).exists()
    needed = int(re.search(r"--max-attempts (\d+)", result.reason)[1])
    assert project.resume(max_attempts=needed).verdict == "written"
    assert len(project.provider.calls) == 8 * 3 + 2 * 6
    with pytest.raises(burnish.BadInput, match="new --out"):  # it would meet its own attempts
        verify(project, "run")


def test_a_task_may_be_renamed_but_not_changed_or_dropped(written):
    rows = written.read("tasks.csv")
    written.write("tasks.csv", rows.replace("train-", "row-"))
    assert verify(written, "renamed").checks[0].id == "row-0"
    written.write("tasks.csv", rows.replace("Parcel 4 ", "Box 4 "))
    with pytest.raises(burnish.BadInput, match="changed or removed: 'train-4'"):
        verify(written, "changed")


GOOD = '{"burnish_contract": 1, "model": "m", "pass_at": 1, "tasks": {"a": '
GOOD += '{"passed": 6, "attempts": 6, "fingerprint": "f"}}}'


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (None, "no contract at"),
        ("[]", "not a contract"),
        ("{\n<<<<<<< HEAD", "line 2"),
        (GOOD.replace('act": 1', 'act": 2'), "Upgrade"),
        (GOOD.replace('"passed": 6', '"passed": 7'), "tasks.a.*more than"),
        (GOOD.replace('"passed"', '"pased"'), "tasks.a.passed"),
        (GOOD.replace('"pass_at": 1', '"pass_at": 0.5'), "--pass-at 0.5"),
    ],
)
def test_a_bad_contract_is_refused_before_any_call(project, text, complaint):
    if text:
        project.write(CONTRACT, text)
    with pytest.raises(burnish.BadInput, match=complaint):
        verify(project, "run", pass_at=1)
    assert project.provider.calls == []


def test_writing_spares_other_files_and_promises_something(project):
    project.write_tasks(train=2)
    with pytest.raises(burnish.BadInput, match="would be lost"):
        verify(project, "a", write=True, contract="tasks.csv")
    with pytest.raises(burnish.BadInput, match="would be lost"):
        verify(project, "a", junit="tasks.csv")
    with pytest.raises(burnish.BadInput, match=r"No task .*--pass-at"):
        verify(project, "b", write=True, skill=None)
