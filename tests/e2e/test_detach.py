"""What an agent whose commands time out needs: a plan, a background run, and the next command."""

import shlex
import threading

import pytest

from testkit.project import SKILL, SKILL_PATH, solve, wait_for


def test_the_plan_spends_nothing_and_leaves_nothing(project):
    told = project.cli("run", *project.flags(price="1,1"), "--plan").stdout
    assert "up to 72" in told and "an estimated $" in told
    assert not project.provider.calls and not project.out.exists()


def test_the_plan_says_how_long_the_replies_are_that_it_prices(project):
    def plan(**settings):
        return project.cli("run", *project.flags(price="1,1", **settings), "--plan").stdout

    assert "(replies of 4,096 tokens)" in plan() and "(at the token limit)" in plan(max_tokens=9)
    assert "set --max-tokens" in plan() and "set --max-tokens" not in plan(max_tokens=9)


def test_the_plan_offers_nothing_that_the_cap_or_the_temperature_rules_out(project):
    def plan(**settings):
        return " ".join(project.cli("run", *project.flags(**settings), "--plan").stdout.split())

    assert "with --test-repeats 10" in plan() and "--test-repeats" not in plan(temperature=0)
    assert "as the cap allows" in plan(max_attempts=100) and "as the cap allows" not in plan()
    assert "may stop early" in plan(max_attempts=71) and "early" not in plan(max_attempts=72)


def test_the_plan_says_that_only_a_list_of_messages_can_gain_turns(project):
    project.write("p.txt", "Name the colour.")
    project.write("p.yaml", "- system: Name the colour.")
    plain, listed = (
        project.cli("run", *project.flags(prompt=name), "--plan").stdout
        for name in ("p.txt", "p.yaml")
    )
    assert "stays one message" in plain and "stays one message" not in listed


def test_status_says_when_one_slow_attempt_holds_up_the_rest(project, monkeypatch):
    monkeypatch.setattr("burnish.core.observer.STALL_SECONDS", 0.1)
    monkeypatch.setattr("burnish.core.observer.STALL_GAPS", 1)
    was_told = threading.Event()

    def slow_once(call):
        if "Parcel 0 " in call.last and not was_told.is_set():
            wait_for(lambda: "far longer than the others" in project.cli("status", "run").stdout)
            was_told.set()
        return solve(call)

    project.solve = slow_once
    assert project.run(rounds=1).status == "finished" and was_told.is_set()


@pytest.mark.subprocess
def test_following_next_leads_from_a_detached_run_to_the_applied_skill(project):
    release = threading.Event()
    project.solve = lambda call: ("Parcel 0 " not in call.last or release.wait()) and solve(call)
    try:
        result = project.json("run", *project.flags(evolver="host", rounds=1), "--detach")
        assert result["status"] == "running"
        assert project.json("resume", "run", "--detach")["status"] == "running"
        while not project.provider.calls:
            project.cli("status", "run", "--wait=1")
        progress = project.json("status", "run", "--wait=1")["progress"]
        assert (progress["phase"], progress["total"]) == ("Round 1/1: solving", 12)
    finally:
        release.set()

    commands = []
    while result.get("next"):
        if result["status"] == "waiting":
            project.write(f"{result['workspace']}/{SKILL_PATH}", SKILL + "RULE green\nRULE blue\n")
        _, *words = shlex.split(result["next"], posix="\\" not in result["next"])
        commands.append(words[0])
        result = project.json(*words)
    assert commands == ["status", "resume", "apply"]
    assert "RULE blue" in project.read("colours/SKILL.md")
    assert "training score 25.0%" in project.read("run/log.txt")


@pytest.mark.subprocess
def test_bad_input_comes_back_from_a_detached_run(project):
    project.write("random.py", "")  # which must not stand in for Python's own
    project.json("run", *project.flags(model=None), "--detach", status=2)
    failed = project.json("run", *project.flags(tasks="absent.csv"), "--detach", status=2)
    assert "Cannot read" in failed["error"] and "absent.csv" in failed["error"]
    assert project.json("eval", *project.flags(rounds=None), "--detach")["status"] != "paused"
    assert project.json("status", "run", "--wait=100")["score"] == 0.25


def test_the_answer_says_when_an_edit_was_sent_back(project):
    project.run(evolver="host", rounds=2)
    assert "Sent back Nothing in `candidate/` changed" in project.cli("resume", "run").stdout
    assert "Sent back" not in project.cli("resume", "run").stdout
