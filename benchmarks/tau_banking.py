"""Run τ³ banking through its own package and grader, against a scripted model on loopback.

    python -m benchmarks.tau_banking CHECKOUT [TASK_ID ...]

The model first performs each task's reference actions, as agent and as customer, and then does
nothing. Without ids, every task is run.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import burnish
from burnish.adapters.formats.tau import BANKING
from testkit.provider import Provider, Say

SKILL = "Greet the customer by name."


class Script:
    """Both sides of one conversation at a time. Each side passes until it is its turn to act."""

    def __init__(self, tasks: list[dict], acts: bool) -> None:
        self.tasks, self.acts = tasks, acts
        self.actions: list[dict] = []
        self.criteria: list[str] = []

    def __call__(self, call):
        if call.model == "judge":
            verdict = {"metExpectation": self.acts, "reasoning": "Scripted."}
            return json.dumps(
                {"results": [{"expectedOutcome": c} | verdict for c in self.criteria]}
            )
        side = "assistant" if call.model == "agent" else "user"
        assert (SKILL in call.system) == (side == "assistant")
        if side == "user" and len(call.messages) == 1:
            self._begin(call)
            return "Hello."
        assert side == "user" or self.scenario not in call.text
        if not self.actions:
            return "###STOP###" if side == "user" else "Is that all?"
        if self.actions[0].get("requestor", "assistant") != side:
            return "Go ahead."
        action = self.actions.pop(0)
        return Say(tools=[(action["name"], action["arguments"])])

    def _begin(self, call) -> None:
        def scenario(task: dict) -> list[str]:
            return task["user_scenario"]["instructions"].split()

        told = " ".join(call.system.split())
        fitting = [task for task in self.tasks if " ".join(scenario(task)) in told]
        task = max(fitting, key=lambda task: len(scenario(task)))
        self.scenario = task["user_scenario"]["instructions"]
        self.actions = list(task["evaluation_criteria"]["actions"]) if self.acts else []
        self.criteria = task["evaluation_criteria"].get("nl_assertions") or []


def score(path: Path, acts: bool) -> str:
    files = sorted(path.glob("task_*.json")) if path.is_dir() else [path]
    script = Script([json.loads(file.read_bytes()) for file in files], acts)
    with Provider(script) as provider, tempfile.TemporaryDirectory() as folder:
        skill = Path(folder, "greeting.md")
        skill.write_text(
            f"---\nname: greeting\ndescription: Greet.\n---\n{SKILL}", encoding="utf-8"
        )
        names = {"solver": "agent", "user": "customer", "judge": "judge"}
        roles = {
            role: {"model": f"vllm/{name}", "base_url": f"{provider.url}/v1"}
            for role, name in names.items()
        }
        result = burnish.evaluate(
            tasks=path, skill=skill, roles=roles, out=Path(folder, "run"), concurrency=1, patience=0
        )
    if result.score is None or provider.malformed:
        sys.exit(f"{result}\n{provider.malformed}")
    calls = {name: sum(call.model == name for call in provider.calls) for name in names.values()}
    return f"{result.score:.3f} on {result.tasks} tasks, {result.missing} missing; calls {calls}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("task_ids", nargs="*", default=[])
    given = parser.parse_args()
    tasks = given.checkout.resolve() / BANKING / "tasks"
    for path in [tasks / f"{name}.json" for name in given.task_ids] or [tasks]:
        print(f"{path.name}, reference actions: {score(path, acts=True)}", flush=True)
        print(f"{path.name}, nothing: {score(path, acts=False)}", flush=True)
