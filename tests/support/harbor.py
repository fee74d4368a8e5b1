"""Harbor task folders for tests."""

from tests.support.machine import IMAGE

BASE = IMAGE or "python:3.12-slim"
REWARD = "/logs/verifier/reward.txt"


def passes_if(condition):
    return f"if {condition}; then echo 1; else echo 0; fi > {REWARD}"


def write_task(project, name="one", test="", toml="", dockerfile="", files=None):
    everything = {
        "instruction.md": f"Carry out the job called {name}.\n",
        "task.toml": toml,
        "environment/Dockerfile": f"FROM {BASE}\nWORKDIR /app\n{dockerfile}\n",
        "tests/test.sh": f"#!/bin/bash\n# HIDDEN-TEST\n{test}\n",
        "solution/solve.sh": "# THE-SOLUTION\n",
    }
    for path, text in (everything | (files or {})).items():
        if text is not None:
            project.write(f"suite/{name}/{path}", text)
    project.settings["tasks"] = "suite"
