"""The table of results: python -m benchmarks.gains.tabulate [WORK]

It is computed from outcomes/JOB.csv, which says who solved each test task. Given the folder WORK,
those files are first written again from its runs.
"""

import argparse
import csv
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from burnish.core.stats import estimate
from burnish.core.text import normalize

OUTCOMES = Path(__file__).with_name("outcomes")
JOBS = ("eight-intents", "all-intents", "bookings")
RIVAL = "dspy"

Scores = dict[str, int]  # by task


def of_run(folder: Path, tasks: Iterable[str]) -> Scores:
    """What the run's result solved. The start solves nothing, so that is what it fixed."""
    test = json.loads((folder / "result.json").read_text(encoding="utf-8"))["test"]
    if test["baseline"] or test["missing"]:
        sys.exit(f"In {folder} the start solved a task or an attempt is missing.")
    return {task: int(task in test["fixed"]) for task in tasks}


def of_outputs(path: Path, answers: dict[str, str]) -> Scores:
    outputs = json.loads(path.read_text(encoding="utf-8"))["outputs"]
    return {
        task: int(normalize(outputs[task]) == normalize(answer)) for task, answer in answers.items()
    }


def record(work: Path, job: str) -> None:
    with (work / "tasks" / job / "tasks.csv").open(encoding="utf-8", newline="") as file:
        answers = {r["id"]: r["expected"] for r in csv.DictReader(file) if r["split"] == "test"}
    entrants = {
        "examples": of_run(work / "baselines" / f"{job}-examples", answers),
        RIVAL: of_outputs(work / "baselines" / f"{job}-dspy.json", answers),
        "host": of_run(work / "runs" / job, answers),
    }
    rows = [[task, *(scores[task] for scores in entrants.values())] for task in answers]
    with (OUTCOMES / f"{job}.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([["task", *entrants], *rows])


def show(job: str) -> None:
    with (OUTCOMES / f"{job}.csv").open(encoding="utf-8", newline="") as file:
        _, *columns = zip(*csv.reader(file), strict=True)
    entrants = {name: [*map(int, scores)] for name, *scores in columns}
    for name, scores in entrants.items():
        low, high, _ = estimate(scores, floor=0)
        solved = f"{fmean(scores):.1%} ({100 * low:.1f} to {100 * high:.1f})"
        lead = "" if name == RIVAL else difference(scores, entrants[RIVAL])
        print(f"| {job} | {name} | {solved} | {lead} |")


def difference(ours: list[int], theirs: list[int]) -> str:
    paired = [one - other for one, other in zip(ours, theirs, strict=True)]
    low, high, _ = estimate(paired)
    return f"{100 * fmean(paired):+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("work", nargs="?", type=Path)
    given = parser.parse_args()
    print("| Job | Entrant | Solved | Points over DSPy |\n|---|---|---|---|")
    for job in JOBS:
        if given.work:
            record(given.work, job)
        show(job)
