"""HumanEval through a harness: known answers first, then the starter with a real local model.

python -m benchmarks.humaneval HumanEval.jsonl.gz [SANDBOX [IMAGE]]
"""

import argparse
import gzip
import json
import tempfile
import time
from pathlib import Path

import burnish

REPLAY = "import json\ndef solve(task): return json.load(open('replies.json'))[task['id']]"


def score(name: str, folder: Path, settings: dict, replies: dict[str, str] | None = None) -> None:
    harness = None
    if replies is not None:
        (harness := folder / "harness").mkdir(exist_ok=True)
        (harness / "agent.py").write_text(REPLAY, encoding="utf-8")
        (harness / "replies.json").write_text(json.dumps(replies), encoding="utf-8")
    began = time.monotonic()
    result = burnish.evaluate(harness=harness, out=folder / name, **settings)
    passed = f"{round(result.score * result.tasks)} of {result.tasks}"
    seconds = time.monotonic() - began
    print(f"| {name} | {passed} | {result.missing} | {result.causes} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("sandbox", nargs="?")
    parser.add_argument("image", nargs="?")
    given = parser.parse_args()
    tasks = given.tasks.resolve()
    rows = [json.loads(line) for line in gzip.decompress(tasks.read_bytes()).splitlines()]
    settings = {
        "sandbox": given.sandbox,
        "image": given.image,
        "tasks": tasks,
        "solver": "harness",
        "model": "local/HuggingFaceTB/SmolLM2-135M-Instruct",
        "grader_timeout": 20,
        "concurrency": 16,
        "progress": False,
    }
    print("| Replies | Passed | Missing | Causes | Seconds |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, reply in {
            "the set's own": lambda row: row["canonical_solution"],
            "empty": lambda row: "",
            "empty bodies": lambda row: "    pass",
        }.items():
            score(name, Path(scratch), settings, {row["task_id"]: reply(row) for row in rows})
        score("the model's", Path(scratch), settings)
