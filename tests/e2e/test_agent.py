"""The agent's limits, compaction and file tools, and the evolvers that need no sandbox."""

import json
import shutil
import sys

import pytest

import burnish
from testkit.project import SKILL, SKILL_PATH, teach_with_file_tools
from testkit.provider import Fail, Say

TEACH = Say(tools=[("write_file", {"path": SKILL_PATH, "text": SKILL + "RULE green\n"})])


def scripted(*replies):
    remaining = iter(replies)
    return lambda call: next(remaining, "Done.")


def tool_results(project):
    return [turn.text for turn in project.evolver_calls[-1].messages if turn.role == "tool"]


@pytest.fixture(params=["chat", "responses", "messages"])
def any_api(request, project, monkeypatch):
    if request.param == "responses":
        monkeypatch.setenv("OPENAI_API_KEY", "made-up")
        monkeypatch.setenv("OPENAI_BASE_URL", project.settings.pop("base_url"))
    if request.param == "messages":
        project.settings["model"] = "anthropic/scripted"


def test_file_tools_cannot_leave_the_workspace(project):
    calls = [
        ("read_file", {"path": "../../tasks.csv"}),
        ("read_file", {"path": str(project.path / "tasks.csv")}),
        ("write_file", {"path": "candidate/../../../escaped", "text": "x"}),
        ("write_file", {"path": "evidence/round-1/summary.md", "text": "x"}),
        ("write_file", {"path": f"{SKILL_PATH}/below", "text": "x"}),
        ("delete_file", {"path": "evidence/round-1/summary.md"}),
        ("search", {"path": ".", "text": "test lot"}),
        ("bash", {"command": "touch escaped"}),
        ("search", {"path": "reference", "text": "PARCEL 11"}),
    ]
    project.evolve = scripted(Say(tools=calls), TEACH)
    assert project.run(rounds=1).sealed
    *refused, nothing, no_bash, found, _ = tool_results(project)
    assert all(result.startswith("[cannot") for result in refused) and nothing == "[no matches]"
    assert no_bash.startswith("Not run") and '"expected": "amber"' in found
    assert not list(project.path.rglob("escaped"))


def test_a_command_evolver_is_refused_without_a_sandbox(project):
    with pytest.raises(burnish.BadInput, match=r"No sandbox.*Docker.*--sandbox none"):
        project.run(evolver="cmd:true")
    assert not project.provider.calls


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("bash"), reason="needs bash")
def test_sandbox_none_runs_without_keys_and_is_not_sealed(project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-on-the-host")
    command = f"cmd:echo RULE green $OPENAI_API_KEY >> {SKILL_PATH}; sleep 600"
    result = project.run(evolver=command, sandbox="none", rounds=1, evolver_timeout=2)
    assert project.read("run/best/skills/colours/SKILL.md") == SKILL + "RULE green\n"
    assert not result.sealed and "--sandbox none" in result.unsealed_because[0]


def test_the_step_limit_ends_a_round_and_the_conversation_stays_valid(project, any_api):
    project.evolve = lambda call: TEACH
    result = project.run(evolver_steps=3, rounds=2)
    assert len(project.evolver_calls) == 3 * 3 and "3 steps" in result.rounds[0].explanation


def test_odd_replies_leave_a_conversation_that_the_provider_accepts(project, any_api):
    wipe = [("delete_file", {"path": SKILL_PATH})]
    project.evolve = scripted(
        Say(tools=wipe, thinking="Hmm", ending="length"),
        Say(" ", tools=[("write_file", {"path": 7}), ("read_file", {"path": SKILL_PATH})]),
        Say(None, thinking="Hmm", ending="length"),
        Say(None),
        TEACH,
    )
    assert project.run(rounds=1).test.evolved == 0.5
    cut_off, wrong_arguments, still_there, _ = tool_results(project)
    assert "cut off" in cut_off and "write_file(path, text)" in wrong_arguments
    assert still_there == SKILL


def test_broken_json_arguments_are_answered_and_not_fatal(project):
    project.evolve = scripted(Say(tools=[("write_file", '{"path": ')]), TEACH)
    assert project.run(rounds=1).test.evolved == 0.5


def test_an_evolver_that_is_always_cut_off_stops_the_run(project):
    project.evolve = lambda call: Say(None, thinking="Hmm", ending="length")
    with pytest.raises(burnish.BadInput, match=r"Raise `roles.evolver.max_tokens`"):
        project.run()


def test_a_crowded_context_is_compacted_into_a_summary(project, any_api):
    def reader(call):
        if "nearly full" in call.last:
            return "Green is what fails."
        if "Green is what fails." in call.messages[0].text:
            return teach_with_file_tools(call)
        return Say(tools=[("read_file", {"path": "evidence/round-1/summary.md"})], thinking="Hmm")

    project.evolve = reader
    result = project.run(rounds=1, roles={"evolver": {"context_tokens": 5000, "max_tokens": 500}})
    assert result.test.evolved == 0.5
    assert max(read for call, read, _ in project.provider.billed) < 4500
    assert len(project.evolver_calls[-1].messages) == 3


def test_an_overflow_starts_afresh_from_the_notes(project):
    note = Say(tools=[("write_file", {"path": "notes/n", "text": "try green"})])
    overflow = Fail(400, "This model's maximum context length is 9 tokens")
    project.evolve = scripted(
        note, overflow, Say(tools=[("read_file", {"path": "notes/n"})]), TEACH
    )
    project.run(rounds=1)
    assert "Round 1 of 1" in project.evolver_calls[2].messages[0].text
    assert tool_results(project) == ["try green", "[written]"]


def test_pass_fail_feedback_shows_no_answer_comment_or_partial_score(project):
    rows = [f"Parcel {n} has a red label,secret-{n},hint-{n % 2}" for n in range(12)]
    project.write("tasks.csv", "\n".join(["input,expected,category", *rows]))
    project.write("grader.py", "def grade(expected): return {'score': .375, 'feedback': expected}")
    for feedback in ("full", "pass-fail"):
        project.run(grader="grader.py", feedback=feedback, evolver="host", out=feedback)
        shown = project.stored_bytes(f"{feedback}/workspace")
        for giveaway in (b"secret-", b"hint-", b"0.375", b"37.5"):
            assert (giveaway in shown) == (feedback == "full")


def test_a_host_agent_is_handed_each_round_and_its_edit_is_checked(project):
    skill = f"run/workspace/{SKILL_PATH}"
    waiting = project.json("run", *project.flags(evolver="host"))
    assert (waiting["status"], waiting["workspace"]) == ("waiting", str(project.out / "workspace"))
    assert "evidence/round-1/" in waiting["brief"]
    assert b"test lot" not in project.stored_bytes("run/workspace")

    project.write(skill, SKILL.replace("Name the colour.", "a: b"))
    assert "not valid YAML" in project.resume().brief
    project.write(skill, SKILL + "RULE green\n")
    project.write("run/workspace/notes/plan.md", "blue is next")
    project.write("run/workspace/explanation.md", "Green was missing.")
    assert "Round 2 of 2" in project.resume().brief
    assert project.read("run/workspace/notes/plan.md") == "blue is next"

    project.write(skill, SKILL + "RULE green\nRULE blue\n")
    result = project.json("resume", "run")
    assert (result["verdict"], result["sealed"]) == ("improved", False)
    assert result["rounds"][0]["explanation"] == "Green was missing."
    assert "host agent" in result["spent"]["unmetered"][-1] and len(project.solver_calls) == 72


@pytest.mark.skipif(sys.platform == "win32", reason="makes a symbolic link")
def test_a_link_left_in_the_host_workspace_is_not_followed(project):
    project.run(evolver="host", rounds=1)
    (project.out / "workspace/candidate/skills/colours/all.csv").symlink_to(
        project.path / "tasks.csv"
    )
    assert "Nothing in `candidate/` changed" in project.resume().brief


def test_examples_are_picked_from_failures_and_replayed_as_turns(project):
    def imitate(call):
        shown = {turn.text for turn in call.messages if turn.role == "assistant"} | {"red"}
        return next((colour for colour in shown if f" {colour} " in call.last), "no idea")

    project.solve = imitate
    result = project.run(evolver="examples")
    assert (result.test.baseline, result.test.evolved, result.sealed) == (0.25, 1, True)
    call = max(project.solver_calls, key=lambda call: len(call.messages))
    assert call.system == "RULE red" and not project.evolver_calls
    answers = project.read("run/workspace/reference/training-answers.jsonl").splitlines()
    failures = {
        r["input"]: r["expected"] for r in map(json.loads, answers) if r["expected"] != "red"
    }
    texts = [turn.text for turn in call.messages[:-1]]
    assert dict(zip(texts[::2], texts[1::2], strict=True)).items() <= failures.items()


def test_examples_needs_the_answers(project):
    with pytest.raises(burnish.BadInput, match="--feedback full"):
        project.run(evolver="examples", feedback="pass-fail")
