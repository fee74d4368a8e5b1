"""The benchmark adapters on real data: known replies through `burnish eval`, against known scores.

python -m benchmarks.published --gsm8k FILE --humaneval FILE --polyglot FOLDER --locomo CHECKOUT
    --spreadsheetbench FOLDER [--sandbox NAME] [--image NAME]

Each is optional. It exits with 1 if a score is not the known one. --locomo runs the scorer in that
checkout of the authors' repository.
"""

import argparse
import base64
import contextlib
import gzip
import io
import json
import random
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import Mock

from testkit.provider import Provider


class Checks:
    def __init__(self, flags: list[str]) -> None:
        self.flags = flags
        self.failed = False

    def burnish(self, command: str, tasks: Path, *flags: str) -> dict:
        line = [sys.executable, "-m", "burnish", command, f"--tasks={tasks}", "--json", *flags]
        ran = subprocess.run(line, capture_output=True, encoding="utf-8")
        if ran.returncode:
            sys.exit(ran.stderr)
        return json.loads(ran.stdout)

    def scores(self, tasks: Path, respond, *flags: str) -> dict[str, float]:
        """Of each task, when a server on loopback plays the model."""
        with tempfile.TemporaryDirectory() as out, Provider(respond) as provider:
            model = ["--model=openai/replay", f"--base-url={provider.url}/v1", "--concurrency=2"]
            result = self.burnish("eval", tasks, *model, f"--out={out}", *self.flags, *flags)
            table = json.loads(Path(out, "results", "scores.json").read_bytes())
        assert not result["missing"]
        assert not any("grader failed" in text for text in result["warnings"]), result["warnings"]
        return {task["id"]: task["scores"][0] for task in table["tasks"]}

    def report(self, name: str, replies: str, found: str, is_right: bool) -> None:
        self.failed |= not is_right
        print(f"| {name} | {replies} | {found} | {'yes' if is_right else 'NO'} |", flush=True)

    def expect(self, name: str, replies: str, scores: dict[str, float], wanted: int) -> None:
        odd = [task for task, score in scores.items() if score != wanted]
        found = f"{sum(scores.values()):g} of {len(scores)} passed"
        self.report(name, replies, found + (f"; see {', '.join(odd)}" if odd else ""), not odd)

    def replay(self, name: str, path: Path, right: list[str], wrong: dict[str, list[str]]) -> None:
        inputs = [task["input"] for task in self.burnish("check", path)["tasks"]]
        for kind, replies in ({"reference": right} | wrong).items():
            by_input = dict(zip(inputs, replies, strict=True))
            scores = self.scores(path, lambda call, by_input=by_input: by_input[call.last])
            self.expect(name, kind, scores, int(kind == "reference"))
        # From a harness, since a model that says nothing at all stops the command.
        self.expect(name, "empty", self.of_harness(path, "def solve(): return ''", str), 0)

    def of_harness(self, tasks: Path, source: str, respond) -> dict[str, float]:
        with tempfile.TemporaryDirectory() as harness:
            Path(harness, "agent.py").write_text(source, encoding="utf-8")
            return self.scores(tasks, respond, f"--harness={harness}")


def rows_of(path: Path) -> list[dict]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]


def gsm8k(checks: Checks, path: Path) -> None:
    answers = [row["answer"] for row in rows_of(path)]
    parts = [answer.rpartition("#### ") for answer in answers]
    wrong = [f"{work}#### {int(number.replace(',', '')) + 1}" for work, _, number in parts]
    checks.replay("GSM8K", path, answers, {"out by one": wrong})


def humaneval(checks: Checks, path: Path) -> None:
    right = [row["canonical_solution"] for row in rows_of(path)]
    wrong = {"`pass`": "    pass", "exit with 0": "    import os; os._exit(0)"}
    checks.replay("HumanEval", path, right, {k: [v] * len(right) for k, v in wrong.items()})


def polyglot(checks: Checks, path: Path) -> None:
    tasks = checks.burnish("check", path)["tasks"]
    # An input ends with its stubs, in the form of a reply.
    wrong = {"the stubs": [task["input"].rpartition("## What to hand in")[2] for task in tasks]}
    if all(task["id"].startswith("python/") for task in tasks):
        wrong["exit with 0"] = ["```\nimport os; os._exit(0)\n```"] * len(tasks)
    checks.replay(f"Polyglot, {path.name}", path, [task["expected"] for task in tasks], wrong)


def perturbed(answer: str, draw: random.Random) -> str:
    words = [word for word in answer.split() if draw.random() < 0.8]
    words = [draw.choice([w, w, w.upper(), f"{w}s", f"{w}ing", f"{w},", f"“{w}”"]) for w in words]
    words += draw.sample(["the", "and", "an", "maybe;", "it's", "—", "running", "2023."], 3)
    draw.shuffle(words)
    return " ".join(words)


def locomo(checks: Checks, checkout: Path) -> None:
    sys.modules["bert_score"] = Mock()  # imported by the scorer, and not used for F1
    scorer = runpy.run_path(str(checkout / "task_eval/evaluation.py"))["eval_question_answering"]
    path, draw = checkout / "data/locomo10.json", random.Random(0)
    # The scorer wants an answer even where it reads none.
    asked = [{"answer": ""} | qa for sample in json.loads(path.read_bytes()) for qa in sample["qa"]]
    tasks = checks.burnish("check", path)["tasks"]
    right = [task["expected"] for task in tasks]
    for kind, replies in {
        "reference": right,
        "perturbed": [perturbed(answer, draw) for answer in right],
        "swapped": right[1:] + right[:1],
    }.items():
        # A question that is asked twice gets one reply.
        by_input = {task["input"]: reply for task, reply in zip(tasks, replies, strict=True)}
        ours = checks.scores(path, lambda call, by_input=by_input: by_input[call.last])
        given = [
            q | {"prediction": by_input[t["input"]]} for q, t in zip(asked, tasks, strict=True)
        ]
        with contextlib.redirect_stdout(io.StringIO()):
            theirs = scorer(given)[0]
        same = sum(abs(ours[t["id"]] - f1) < 1e-9 for t, f1 in zip(tasks, theirs, strict=True))
        found = f"{same} of {len(asked)} agree; mean F1 {sum(theirs) / len(theirs):.4f}"
        checks.report("LoCoMo", kind, found, same == len(asked))


COPIER = """\
import base64, json, os, pathlib, urllib.request
def solve(task):
    body = json.dumps({"model": "replay", "messages": [{"role": "user", "content": task["id"]}]})
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    reply = json.load(urllib.request.urlopen(url, body.encode()))["choices"][0]["message"]
    for name, data in json.loads(reply["content"]).items():
        pathlib.Path(name).write_bytes(base64.b64decode(data))
    return "Saved."
"""


def spreadsheetbench(checks: Checks, path: Path) -> None:
    """Version 1. Expect a few exceptions, where LibreOffice computes unlike Excel."""
    for kind, names in {"reference": ("answer", "golden"), "unchanged": ("input", "init")}.items():

        def respond(call, names=names):
            files = sorted((path / "spreadsheet" / call.last).glob("*.xlsx"))
            books = [file.read_bytes() for file in files if any(n in file.name for n in names)]
            saved = ["output.xlsx"] if len(books) == 1 else [f"output-{n}.xlsx" for n in "123"]
            data = [base64.b64encode(book).decode() for book in books]
            return json.dumps(dict(zip(saved, data, strict=False)))

        scores = checks.of_harness(path, COPIER, respond)
        checks.expect("SpreadsheetBench", kind, scores, int(kind == "reference"))


if __name__ == "__main__":
    suites = {
        each.__name__: each for each in (gsm8k, humaneval, polyglot, locomo, spreadsheetbench)
    }
    parser = argparse.ArgumentParser(usage=__doc__)
    for option in (*suites, "sandbox", "image"):
        parser.add_argument(f"--{option}")
    chosen = {name: value for name, value in vars(parser.parse_args()).items() if value}
    checks = Checks([f"--{name}={value}" for name, value in chosen.items() if name not in suites])
    print("| Benchmark | Replies | Found | As known |\n|---|---|---|---|")
    for name in filter(chosen.get, suites):
        suites[name](checks, Path(chosen[name]).resolve())
    sys.exit(checks.failed)
