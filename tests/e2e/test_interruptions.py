"""Faults at awkward moments: the start, the end of a batch, and the very end."""

import errno
import itertools
import json
import os
import sys
from collections import Counter

import psutil
import pytest

from burnish.evolver import result as outcome
from testkit.project import solve, task_text
from testkit.provider import Fail

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
JUDGE = """
import json, urllib.request
def grade(output, expected):
    body = dict(model="judge", messages=[dict(role="user", content="Judge")])
    urllib.request.urlopen("{}/v1/chat/completions", json.dumps(body).encode())
    return output == expected
"""


def down_between(first, last, model="scripted"):
    calls = itertools.count(1)

    def respond(call):
        if call.model == model and first <= next(calls) <= last:
            return Fail(503, "Down for repairs")
        return "Fine." if call.model == "judge" else solve(call)

    return respond


def answered(project, model="scripted"):
    return sum(call.model == model and not call.tools for call, *_ in project.provider.billed)


@pytest.mark.parametrize("model", ["scripted", "judge"])
def test_an_outage_in_a_batchs_last_attempt_pauses_before_the_evolver_acts(project, model):
    project.write("judge.py", JUDGE.format(project.provider.url))
    project.solve = down_between(12, 1000, model)
    paused = project.run(grader="judge.py")
    assert (paused.status, project.evolver_calls) == ("paused", []) and "503" in paused.reason

    project.solve = down_between(0, 0)
    assert project.resume().rounds[0].train_score == 3 / 12
    assert answered(project) == answered(project, "judge") == 72


def test_an_outage_that_has_ended_by_then_costs_one_attempt_and_leaves_no_gap(project):
    project.solve = down_between(12, 12)
    result = project.run()
    assert (result.rounds[0].train_score, result.spent.attempts) == (3 / 12, 72 + 1)
    assert "missing" not in project.read("run/workspace/evidence/round-1/summary.md")


def test_a_task_that_is_rejected_for_good_is_not_asked_again(project):
    rejected = task_text("train", 0)
    project.solve = lambda call: Fail(400) if call.last == rejected else solve(call)
    assert project.run().verdict == "improved"
    assert set(Counter((call.system, call.last) for call in project.solver_calls).values()) == {1}


def leave_no_room(pid=None):
    psutil.Process(pid).rlimit(psutil.RLIMIT_FSIZE, (0, 0))


@ON_LINUX
@pytest.mark.parametrize("command", ["run", "eval"])
def test_a_full_disk_pauses_and_goes_on_pausing_until_there_is_room(project, command):
    def fill(call):
        if len(project.solver_calls) > 5:
            leave_no_room(process.pid)
        return solve(call)

    project.solve = fill
    flags = project.flags(rounds=2 if command == "run" else None, concurrency=1)
    process = project.spawn(command, *flags, "--json")
    stdout, stderr = process.communicate(timeout=500)
    assert process.returncode == 3 and "Traceback" not in stderr
    assert "disk seems to be full" in json.loads(stdout)["reason"]

    project.solve = solve
    again = project.cli("resume", "run", status=3, preexec_fn=leave_no_room)
    assert "disk seems to be full" in again.stderr
    result = project.resume()
    assert result.status == "finished"
    assert len(project.solver_calls) == {"run": 72, "eval": 36}[command] + 1


@ON_LINUX
def test_a_disk_that_is_full_from_the_start_is_not_taken_for_damage(project):
    refused = project.cli("run", *project.flags(), status=3, preexec_fn=leave_no_room)
    assert "disk seems to be full" in refused.stderr
    assert project.run().verdict == "improved"


def test_no_room_for_the_result_is_a_pause_and_the_test_is_not_bought_again(project, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(outcome, "replace_tree", full)
        paused = project.run()
    assert (paused.status, paused.verdict) == ("paused", None) and "No space" in paused.reason
    assert project.resume().verdict == "improved" and len(project.solver_calls) == 72


@pytest.mark.parametrize("earlier", [None, "The run is paused"])
def test_a_kill_between_the_result_and_the_report_is_made_good(project, earlier):
    project.run()
    (project.out / "report.html").unlink()
    if earlier:
        os.utime(project.write("run/report.html", earlier), (10**9, 10**9))
    project.resume()
    assert "<title>Improved" in project.read("run/report.html")
