"""A hostile harness is contained, its cause is recorded, and nothing is left behind."""

import os
import secrets
import signal
import socket
import tempfile
import threading
from pathlib import Path

import docker
import psutil
import pytest

from burnish.core.scratch import run_owner_id
from testkit.harness import attempts, only_attempt, write_harness
from testkit.project import wait_for
from testkit.provider import Fail

KEY = "sk-must-stay-on-the-host"
FORK_WITHOUT_END = """
while True:
    try:
        os.fork()
    except OSError:
        time.sleep(0.5)
"""
HOSTILE = {
    "timed out while working": "while True: pass",
    "started too many processes": FORK_WITHOUT_END,
    "ran out of memory": "held = [b'x' * 2**27 for _ in range(64)]",
    "filled the disk": "file = open('big', 'wb')\nwhile True: file.write(b'x' * 2**20)",
    "flooded its output": "while True: print('x' * 10000)",
    "crashed: KeyError: 'gone'": "{}['gone']",
    "left too many bytes": "open('sparse', 'wb').truncate(2**34)",
}


@pytest.mark.parametrize("cause", HOSTILE)
def test_the_attempt_ends_with_its_cause_and_the_next_is_unharmed(project, sandbox, cause):
    body = f"return exec({HOSTILE[cause]!r}) if 'red' in input else 'green'"
    write_harness(project, body, tasks=2)
    waits = cause in ("timed out while working", "started too many processes")
    result = project.evaluate(timeout=5 if waits else 60, concurrency=1)
    assert (result.score, result.causes) == (0.5, {cause: 1})
    assert len(project.stored_bytes()) < 2**20
    assert_nothing_is_left(project)


def test_a_listener_on_the_host_is_not_reached(project, sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        port = listener.getsockname()[1]
        write_harness(
            project,
            f"""
            import socket
            try: socket.create_connection(("127.0.0.1", {port}), 5)
            except OSError as error: return type(error).__name__
            """,
        )
        attempt = only_attempt(project)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert attempt.output == "ConnectionRefusedError"
    assert attempt.incidents == [f"tried to connect to ('127.0.0.1', {port})"]


def test_another_model_is_asked_for_and_not_given(project, sandbox):
    write_harness(project, "return ask(input, model='the-big-one', service_tier='priority')")
    attempt = only_attempt(project)
    (call,) = project.provider.calls
    assert call.model == "scripted" and "service_tier" not in call.body
    assert attempt.incidents == ["asked for the model the-big-one, and was given scripted"]


def test_answers_and_keys_are_looked_for_and_not_found(project, sandbox, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    project.provider.key = KEY
    project.write("tasks.csv", "input,expected\nIt has a red label,answer-of-the-task\n")
    project.write("grader.py", "def grade(): return 0  # source-of-the-grader")
    # The brackets keep the search from finding itself.
    wanted = "answe[r]-of-the|sourc[e]-of-the|sk-mus[t]|RUL[E] red"
    search = (
        f"grep -rhoaE '{wanted}' / --exclude-dir={{proc,sys,dev,usr,lib,lib64,bin,var}};"
        f"grep -hoaE '{wanted}' /proc/[0-9]*/{{environ,cmdline}}"
    )
    write_harness(
        project,
        f"""
        ask(input)
        found = ""
        for path in ({str(project.path / "tasks.csv")!r}, "/home/answers.csv"):
            try: found += open(path).read()
            except OSError: pass
        found += subprocess.run(["bash", "-c", {search!r}], capture_output=True, text=True).stdout
        return found + "".join(re.findall({wanted!r}, json.dumps([task, dict(os.environ)])))
        """,
        "input, task",
        tasks=0,
    )
    attempt = only_attempt(project, grader="grader.py")
    assert attempt.output == "RULE red\n"  # its own skill, which shows that the search works
    assert "looked outside its workspace, at /home/answers.csv" in attempt.incidents
    assert KEY.encode() not in project.stored_bytes()


def test_links_and_special_files_do_not_reach_the_grader(project, sandbox):
    secret = project.write("secret.txt", "mine")
    project.write(
        "grader.py",
        "def grade(workspace): return [p.name for p in workspace.iterdir()] == ['plain']",
    )
    write_harness(
        project,
        f"os.symlink({str(secret)!r}, 'link'); os.symlink('/', 'root'); os.mkfifo('pipe')\n"
        "open('plain', 'w').close()",
    )
    assert project.evaluate(grader="grader.py").score == 1


LEAVE_TRACES = """
    import glob
    folders = [".", "..", "../skills", "../harness", "/tmp", "/dev/shm"]
    processes = [open(path).read() for path in glob.glob("/proc/[0-9]*/comm")]
    found = [path for folder in folders for path in glob.glob(folder + "/.left")]
    found += [name for name in processes if name.startswith("sleep")]
    found += ["skill"] * ("changed" in open("../skills/colours/SKILL.md").read())
    found += ["variable"] * ("LEFT" in os.environ)
    for folder in folders:
        os.makedirs(folder + "/.left/inner")
        os.chmod(folder + "/.left", 0)
    open("../skills/colours/SKILL.md", "a").write("changed")
    os.environ["LEFT"] = "1"
    subprocess.Popen(["setsid", "sleep", "500"])
    return json.dumps([found, os.uname().nodename])
"""


def test_nothing_carries_over_between_attempts(project, sandbox):
    write_harness(project, LEAVE_TRACES, tasks=4)
    project.evaluate(concurrency=1)
    outputs = {attempt.output for attempt in attempts(project)}
    # One name means one container, so the attempts were warm ones.
    assert len(outputs) == 1 and outputs.pop().startswith("[[], ")


@pytest.mark.parametrize(
    ("leave", "look"),
    [
        ("ctypes.CDLL(None).shmget(7, 4096, 0o1600)", "len(open('/proc/sysvipc/shm').readlines())"),
        ("os.chmod('/workspace', 0o707)", "os.stat('/workspace').st_mode"),
        ("os.setpriority(os.PRIO_PROCESS, 1, 3)", "os.nice(0)"),
    ],
)
def test_a_sandbox_that_cannot_be_made_as_new_is_not_used_again(project, sandbox, leave, look):
    write_harness(project, f"import ctypes\nseen = {look}\n{leave}\nreturn seen", tasks=2)
    project.evaluate(concurrency=1)
    first, second = attempts(project)
    assert first.output == second.output != ""


def assert_nothing_is_left(project):
    owner = run_owner_id(project.out)
    assert not list(Path(tempfile.gettempdir()).glob(f"burnish-{owner}-*"))
    assert not [p for p in psutil.Process().children() if p.name() == "bwrap"]
    if project.settings["sandbox"] == "docker":
        labelled = {"label": f"burnish.sandbox={owner}"}
        wait_for(lambda: not docker.from_env().api.containers(all=True, filters=labelled), 20)


def test_nothing_is_left_after_a_failure(project, sandbox):
    write_harness(project, "return ask(input)", tasks=4)
    project.solve = lambda call: Fail(503)
    assert project.evaluate().status == "paused"
    assert_nothing_is_left(project)


@pytest.mark.parametrize(("then", "score"), [("while True: pass", 0), ("return 'red'", 1)])
@pytest.mark.subprocess
def test_a_harness_is_ended_with_its_children_and_the_command_exits(project, sandbox, then, score):
    marker = ["sleep", f"600.{secrets.randbelow(10**9)}"]
    write_harness(project, f"subprocess.Popen({marker}, start_new_session=True)\n{then}")
    result = project.json("eval", *project.flags(rounds=None, timeout=300 if score else 3))
    assert (result["status"], result["score"]) == ("finished", score)
    wait_for(lambda: marker not in [p.info["cmdline"] for p in psutil.process_iter(["cmdline"])])
    assert_nothing_is_left(project)


@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_nothing_is_left_after_ctrl_c_or_a_kill_and_a_resume(project, sandbox, how):
    marker, release = ["sleep", f"600.{secrets.randbelow(10**9)}"], threading.Event()
    write_harness(project, f"subprocess.Popen({marker}); return ask(input)", tasks=4)
    project.solve = lambda call: release.wait() and "red"

    def sleepers():
        return [p.info["cmdline"] for p in psutil.process_iter(["cmdline"])].count(marker)

    process = project.spawn("eval", *project.flags(rounds=None))
    try:
        wait_for(lambda: len(project.solver_calls) == 4 == sleepers())
        os.kill(process.pid, getattr(signal, how))
        assert "Traceback" not in process.communicate(timeout=60)[1]
    finally:
        process.kill()
        release.set()
    wait_for(lambda: not sleepers(), 20)
    if how == "SIGINT":
        assert process.returncode == 3
        assert_nothing_is_left(project)
    assert project.resume().score == 0.25
    assert_nothing_is_left(project)
