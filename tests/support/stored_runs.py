"""Run folders as earlier releases left them, in `tests/compat/runs/`. Never make one again.

After raising `SCHEMA_VERSION`, add the new pair. They record the working directory, so use one
that is empty and whose path says nothing of you, where no sandbox is at hand:

    PYTHONPATH=CHECKOUT python -m tests.support.stored_runs
"""

import json
import shutil
from pathlib import Path

from burnish.core.ledger import SCHEMA_VERSION
from testkit.project import COLOURS, SKILL, SKILL_PATH, Project
from testkit.provider import Fail, Provider, Say

RUNS = Path(__file__).parents[1] / "compat" / "runs"


def teach(call):
    """The Nth brief of a conversation teaches colour N, however the briefs are worded."""
    if call.messages[-1].role == "tool":
        return f"Taught one more colour. {json.dumps({'action': 'keep'})}"
    briefs = sum(turn.role == "user" for turn in call.messages)
    rules = "".join(f"RULE {colour}\n" for colour in COLOURS[1 : briefs + 1])
    return Say(tools=[("write_file", {"path": SKILL_PATH, "text": SKILL + rules})])


def fail_half_way_through_round_two(call):
    return Fail(503) if "RULE blue" in call.text else teach(call)


def store(project, status, evolve, **settings):
    project.evolve, project.out = evolve, project.path / status
    assert project.run(price="1,1", **settings).status == status
    shutil.make_archive(RUNS / f"format-{SCHEMA_VERSION}-{status}", "zip", project.out)


if __name__ == "__main__":
    with Provider(None) as provider:
        project = Project(Path.cwd(), provider)
        store(project, "finished", teach, strategy="evo2", rounds=1)
        store(project, "paused", fail_half_way_through_round_two, strategy="evoskill", rounds=3)
