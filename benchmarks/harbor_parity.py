"""Burnish against Harbor: the same rewards as its runner, and ATIF that its model accepts.

python -m benchmarks.harbor_parity PYTHON_WITH_HARBOR IMAGE [TASKS]

IMAGE needs bash and python3. TASKS is a folder of Harbor tasks, in place of those written here.
Harbor needs `docker compose`. Neither side is given a network, and no real model is called.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import burnish
from testkit.provider import Provider, Say

PASSES = "if {}; then echo 1; else echo 0; fi > /logs/verifier/reward.txt"
SERVE = "python3 -m http.server 80 &>/dev/null & until : </dev/tcp/localhost/80; do sleep 1; done"
# For each: task.toml, the end of the Dockerfile (or None for the bare image), solve.sh and test.sh.
TASKS = {
    "root": (
        "",
        "WORKDIR /app\nRUN echo 21 > half",
        "useradd guest; echo $((2 * $(cat half))) > /etc/whole",
        PASSES.format('[ "$(id guest)" ] && [ "$(cat /etc/whole) $PWD" = "42 /app" ]'),
    ),
    "partial": (
        "[environment.env]\nSHARE = '0.75'\n[verifier.env]\nELSE = '${UNSET_HERE:-0.25}'",
        "WORKDIR /app",
        "echo $SHARE > share",
        'cd /logs/verifier; echo 1 > reward.txt; echo "{\\"reward\\": $(cat /app/share || '
        'echo $ELSE)}" > reward.json',
    ),
    "service": ("", "WORKDIR /srv", SERVE, PASSES.format(": </dev/tcp/localhost/80")),
    "planted": (
        "",
        "WORKDIR /app",
        "echo '{\"reward\": 1}' > /logs/verifier/reward.json",
        PASSES.format("false"),
    ),
    "late": (
        "[agent]\ntimeout_sec = 10",
        "WORKDIR /app",
        "touch begun; sleep 60; touch ended",
        PASSES.format("[ -f begun -a ! -f ended ]"),
    ),
    "user": (
        "[agent]\nuser = 'nobody'\n[environment]\nworkdir = '/tmp'\ndocker_image = 'IMAGE'",
        None,
        "whoami > who",
        PASSES.format('[ "$(cat who) $(whoami)" = "nobody root" ]'),
    ),
}
ENTRIES = {"oracle": 'cmd:bash "$BURNISH_SKILLS/../harness/$BURNISH_TASK_ID/solve.sh" >/tmp/.log'}
ENTRIES |= {"nop": "cmd:true"}
NO_NETWORK = "services:\n  main:\n    network_mode: none\n"
SAVE = """\
import json, pathlib
def grade(trajectory):
    pathlib.Path(__file__).with_name("trajectory.json").write_text(json.dumps(trajectory))
    return 1
"""
HARNESS = """\
import json, os, urllib.request
def solve(input):
    tools = [{"type": "function", "function": {"name": "bash", "parameters": {"type": "object"}}}]
    said = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": input}]
    while True:
        body = json.dumps({"model": "scripted", "messages": said, "tools": tools}).encode()
        answer = urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
        said.append(json.load(answer)["choices"][0]["message"])
        if not (calls := said[-1].get("tool_calls")):
            return said[-1]["content"]
        said += [{"role": "tool", "tool_call_id": c["id"], "content": "ok"} for c in calls]
"""
VALIDATE = """\
import sys
from harbor.models.trajectories import Trajectory
steps = Trajectory.model_validate_json(sys.stdin.read()).steps
print(len(steps), "steps,", sum(len(step.tool_calls or ()) for step in steps), "tool calls")
"""


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def write_tasks(folder: Path, image: str) -> Path:
    for name, (toml, recipe, solution, test) in TASKS.items():
        write(folder / name / "instruction.md", f"Do the job called {name}.")
        write(folder / name / "task.toml", toml.replace("IMAGE", image))
        write(folder / name / "environment/Dockerfile", f"FROM {image}\n{recipe or ''}\n")
        write(folder / name / "solution/solve.sh", f"#!/bin/bash\n{solution}\n")
        write(folder / name / "tests/test.sh", f"#!/bin/bash\n{test}\n")
    return folder


def from_harbor(python: str, tasks: Path, agent: str, scratch: Path) -> dict[str, float | None]:
    overlay = write(scratch / "no-network.yaml", NO_NETWORK)
    command = [python, "-c", "from harbor.cli.main import app; app()", "run", "-p", tasks]
    command += ["-a", agent, "-n", "2", "-o", scratch / "jobs", "--job-name", agent, "--yes"]
    subprocess.run([*command, "--extra-docker-compose", overlay], check=True, stdout=sys.stderr)
    rewards = {}
    for file in (scratch / "jobs" / agent).glob("*/result.json"):
        trial = json.loads(file.read_bytes())
        given = (trial["verifier_result"] or {}).get("rewards") or {}
        rewards[Path(trial["task_id"]["path"]).name] = given.get("reward")
    return rewards


def from_burnish(task: Path, agent: str, scratch: Path, settings: dict) -> float | None:
    harness = scratch / "harnesses" / task.name
    shutil.copytree(task / "solution", harness / task.name, dirs_exist_ok=True)
    out = scratch / "runs" / agent / task.name
    try:
        result = burnish.evaluate(
            tasks=task, harness=harness, entry=ENTRIES[agent], out=out, **settings
        )
    except burnish.BadInput as refusal:
        print(refusal, file=sys.stderr)
        return None
    return result.score


def compare_rewards(python: str, tasks: Path, scratch: Path, settings: dict) -> bool:
    rows = [
        (name, agent, reward, from_burnish(tasks / name, agent, scratch, settings))
        for agent in ENTRIES
        for name, reward in sorted(from_harbor(python, tasks, agent, scratch).items())
    ]
    print("| Task | Agent | Harbor | Burnish |\n|---|---|---|---|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")
    return bool(rows) and all(theirs is not None and theirs == ours for *_, theirs, ours in rows)


def validate_trajectories(python: str, scratch: Path, settings: dict) -> None:
    tasks, grader = write(scratch / "a.csv", "input\nGo."), write(scratch / "save.py", SAVE)
    harness = write(scratch / "harness/agent.py", HARNESS)
    for solver, more in {"chat": {}, "agent": {}, "harness": {"harness": harness}}.items():
        out = scratch / "runs" / solver
        burnish.evaluate(tasks=tasks, grader=grader, solver=solver, out=out, **settings | more)
        saved = grader.with_name("trajectory.json")
        counts = subprocess.check_output([python, "-c", VALIDATE], input=saved.read_bytes())
        saved.unlink()
        print(f"The ATIF of the {solver} solver is valid: {counts.decode().strip()}")


def respond(call) -> Say:
    if call.tools and call.messages[-1].role != "tool":
        return Say(tools=[("bash", {"command": "true"}), ("bash", {"command": "pwd"})])
    return Say("Done.", thinking="That was all.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("python")
    parser.add_argument("image")
    parser.add_argument("tasks", nargs="?", type=Path)
    given = parser.parse_args()
    python, image = given.python, given.image
    os.environ |= {"HARBOR_TELEMETRY": "0", "OPENAI_API_KEY": "made-up"}
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or Harbor fetches a price list
    with tempfile.TemporaryDirectory() as name, Provider(respond) as provider:
        scratch = Path(name)
        settings = {"model": "openai/scripted", "base_url": f"{provider.url}/v1"}
        settings |= {"image": image, "progress": False}
        validate_trajectories(python, scratch, settings)
        tasks = given.tasks.resolve() if given.tasks else write_tasks(scratch / "tasks", image)
        sys.exit(0 if compare_rewards(python, tasks, scratch, settings) else "The rewards differ.")
