"""The user's graders, in real worker processes."""

import asyncio
import os
import sys
from contextlib import closing
from textwrap import dedent

import psutil
import pytest

import burnish
from burnish.core.config import resolve_settings
from burnish.core.errors import Unavailable
from burnish.core.records import Attempt, Task
from burnish.graders.load import load_grader
from testkit.project import wait_for
from testkit.provider import Fail

AWKWARD = "{x} $(id) `id` \" ' %PATH% \\n é漢\nsecond line"


def grade_with(grader, output="red", expected="red", **settings):
    task = Task(id="7", input="Colour?", expected=expected, columns={"level": "hard"})
    given = {"tasks": "unused", "grader": grader, "patience": 0} | settings
    with closing(load_grader(resolve_settings({}, given))) as loaded:
        return asyncio.run(loaded.grade(task, Attempt(output=output), runtime=None))


@pytest.fixture
def python(project):
    return lambda source: str(project.write("grader.py", dedent(source)))


@pytest.fixture
def command(python):
    return lambda source: f'cmd:"{sys.executable}" -X utf8 "{python(source)}"'


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_parameters_are_filled_by_name(python):
    grader = python("""
        from __future__ import annotations
        import dataclasses
        @dataclasses.dataclass
        class Helper:
            size: int
        async def check(trajectory, task, workspace, input, expected, *, output, scale=0.5):
            print("chatter")
            said = [task["id"], task["level"], input, expected, output, workspace]
            return {"score": scale, "feedback": [*said, trajectory["steps"][-1]["message"]]}
    """)
    grade = grade_with(f"{grader}:check", output="blue")
    assert grade.score == 0.5
    assert grade.feedback == str(["7", "hard", "Colour?", "red", "blue", None, "blue"])


@pytest.mark.parametrize(("value", "score"), [("True", 1), ("0.25", 0.25), ("numpy.True_", 1)])
def test_bools_and_numbers_are_scores(python, value, score):
    assert grade_with(python(f"import numpy\ndef grade(): return {value}")).score == score


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("return None", "it returned None"),
        ("return '1'", "it returned '1'"),
        ("return 7", "it returned 7"),
        ("return float('nan')", "it returned nan"),
        ("return {'points': 1}", "it returned {'points': 1}"),
        ("1 / 0", "ZeroDivisionError: division by zero (grader.py, line 4)"),
        ("sys.exit(0)", "SystemExit"),
        ("os._exit(1)", "its process died"),
        ("input()", "EOFError"),
    ],
)
def test_a_failing_grader_is_tried_twice_and_scores_zero(project, python, statement, cause):
    source = f"import os, sys\ndef grade():\n    os.mkdir(str(len(os.listdir())))\n    {statement}"
    grader, before = python(source), len(list(project.path.iterdir()))
    grade = grade_with(grader)
    assert grade.score == 0 and cause in grade.error
    assert len(list(project.path.iterdir())) == before + 2


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def grade(:", "SyntaxError"),
        ("import not_installed", "No module named 'not_installed'"),
        ("def score(output): ...", "no function `grade`"),
        ("def grade(prediction): ...", "asks for prediction"),
    ],
)
def test_a_grader_that_cannot_load_is_refused_before_any_call(project, python, source, cause):
    with pytest.raises(burnish.BadInput, match=cause):
        project.run(grader=python(source))
    assert not project.provider.calls


HANGING = """
    import os, pathlib, subprocess, sys
    def grade(output, expected, task):
        if task["id"] == "train-0":
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
            pathlib.Path(f"pid-{os.getpid()}-{child.pid}").touch()
            while True:
                pass
        return output == expected
"""


def hanging_pids(project):
    return [int(pid) for file in project.path.glob("pid-*") for pid in file.name.split("-")[1:]]


def test_a_hanging_grader_is_killed_with_its_children_and_the_run_ends(project, python):
    result = project.run(grader=python(HANGING), grader_timeout=2, rounds=1)
    assert (result.status, result.rounds[0].train_score) == ("finished", 2 / 12)
    assert "timed out after 2 s" in result.warnings[0]
    assert len(hanging_pids(project)) == 4
    wait_for(lambda: all(map(is_gone, hanging_pids(project))), seconds=10)


@pytest.mark.skipif(os.name != "posix", reason="only POSIX ends a worker's children with it")
def test_a_hanging_grader_does_not_outlive_a_killed_run(project, python):
    process = project.spawn("run", *project.flags(grader=python(HANGING)))
    wait_for(lambda: hanging_pids(project))
    process.kill()
    process.communicate()
    wait_for(lambda: all(map(is_gone, hanging_pids(project))), seconds=10)


def test_a_broken_grader_stops_the_run_and_its_repair_costs_no_calls(project, python):
    project.write("helper.py", "def same(a, b): return a.equals(b)")
    grader = python(
        "import helper\ndef grade(output, expected): return helper.same(output, expected)"
    )
    with pytest.raises(burnish.BadInput, match=r"is broken.*AttributeError"):
        project.run(grader=grader)
    project.write("helper.py", "def same(a, b): return a == b")
    result = project.resume()
    assert (result.rounds[0].train_score, len(project.solver_calls)) == (0.25, 72)


def test_an_outage_behind_the_grader_is_missing_and_never_zero(project, python):
    grader = python(f"""
        import json, urllib.request
        def grade(output, expected):
            body = dict(model="judge", messages=[dict(role="user", content="Judge")])
            url = "{project.provider.url}/v1/chat/completions"
            urllib.request.urlopen(url, json.dumps(body).encode())
            return output == expected
    """)
    solve = project.solve
    project.solve = lambda call: Fail(429) if call.model == "judge" else solve(call)
    paused = project.evaluate(grader=grader)
    assert (paused.status, paused.score) == ("paused", None) and "429" in paused.reason
    project.solve = lambda call: "fine" if call.model == "judge" else solve(call)
    result = project.resume()
    assert (result.score, result.spent.attempts) == (0.25, 36)


def test_a_command_gets_the_output_as_data(command):
    grader = command("""
        import json, sys
        print("starting")
        print(json.dumps({"score": 1, "feedback": json.load(sys.stdin)["output"]}))
    """)
    assert grade_with(grader, output=AWKWARD).feedback == AWKWARD


@pytest.mark.parametrize(
    ("source", "score", "error"),
    [
        ("print(True)", 1, None),
        ("print(0.5)", 0.5, None),
        ("print(0); raise SystemExit(1)", 0, None),
        ("pass", 0, "printed no score"),
        ("print(1); raise SystemExit(9)", 0, "exited with 9"),
        ("print(1); raise KeyError('late')", 0, "KeyError"),
    ],
)
def test_a_command_prints_its_score(command, source, score, error):
    grade = grade_with(command(source))
    assert grade.score == score and (error in grade.error if error else grade.error is None)


def test_a_command_can_ask_to_be_tried_again(command):
    with pytest.raises(Unavailable):
        grade_with(command("raise SystemExit(75)"))


@pytest.mark.parametrize("lot", ["train", "test"])
def test_a_grader_mended_outside_its_source_leaves_no_zeros(project, python, lot):
    grader = python(f"""
        def grade(output, expected, input):
            if "{lot} lot" in input:
                open("credentials").close()
            return output == expected
    """)
    with pytest.raises(burnish.BadInput, match=r"is broken.*credentials"):
        project.run(grader=grader)
    project.write("credentials", "")
    assert (project.resume().test.gain, len(project.solver_calls)) == (0.5, 72)


def test_a_read_timeout_is_an_outage_and_a_childs_broken_pipe_is_not(python):
    silent_server = python("""
        import socket, urllib.request
        def grade():
            server = socket.create_server(("127.0.0.1", 0))
            urllib.request.urlopen(f"http://127.0.0.1:{server.getsockname()[1]}", timeout=0.1)
    """)
    with pytest.raises(Unavailable):
        grade_with(silent_server)
    assert grade_with(python("def grade(): raise BrokenPipeError")).score == 0


def test_a_grader_edited_while_in_use_is_noticed(project, python):
    grader = python("""
        import os, pathlib
        def grade():
            pathlib.Path(__file__).write_text("def grade(): return 1")
            os._exit(1)
    """)
    with pytest.raises(burnish.BadInput, match="edited while in use"):
        project.evaluate(grader=grader, concurrency=1)
