"""The `examples` evolver beside equally many random examples, on Banking77.

    python -m benchmarks.examples_vs_random FOLDER [SEEDS]

FOLDER holds Banking77's `train.csv`. Each seed draws 15 training and 15 test rows for each of
eight intents. The random sets come from the same training rows, and face the same test.
"""

import argparse
import csv
import random
import tempfile
from pathlib import Path
from statistics import fmean

from scipy import stats

import burnish
from burnish.core.skill_format import Example, examples_in, with_examples

INTENTS = [
    *("age_limit", "atm_support", "card_arrival", "change_pin", "exchange_rate"),
    *("lost_or_stolen_card", "request_refund", "terminate_account"),
]
PER_SPLIT = 15
RANDOM_SETS = 2
SETTINGS = {
    "model": "local/HuggingFaceTB/SmolLM2-135M-Instruct",
    "max_tokens": 12,
    "progress": False,
}


def compare(rows: list[dict[str, str]], seed: int, folder: Path) -> tuple[int, float, float]:
    rng, train, test = random.Random(seed), [], []
    for intent in INTENTS:
        texts = sorted({row["text"].strip() for row in rows if row["category"] == intent})
        drawn = [Example(text, intent) for text in rng.sample(texts, 2 * PER_SPLIT)]
        train += drawn[:PER_SPLIT]
        test += drawn[PER_SPLIT:]
    tasks = folder / "tasks.csv"
    with tasks.open("w", encoding="utf-8", newline="") as file:
        marked = [(*row, "train") for row in train] + [(*row, "test") for row in test]
        csv.writer(file).writerows([("input", "expected", "split"), *marked])

    result = burnish.run(tasks=tasks, evolver="examples", out=folder / "run", **SETTINGS)
    (evolved,) = Path(result.best).rglob("SKILL.md")
    count = len(examples_in(evolved.read_text(encoding="utf-8")))

    scores = []
    for draw in range(RANDOM_SETS):
        skill = folder / f"random-{draw}.md"
        skill.write_text(with_examples("", rng.sample(train, count)), encoding="utf-8")
        out = folder / skill.stem
        scores.append(
            burnish.evaluate(tasks=tasks, split="test", skill=skill, out=out, **SETTINGS).score
        )
    return count, result.test.evolved, fmean(scores)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("seeds", nargs="?", type=int, default=8)
    given = parser.parse_args()
    with (given.folder / "train.csv").open(encoding="utf-8", newline="") as source:
        banking = list(csv.DictReader(source))
    print("| Seed | Examples | Picked | Random |\n|---|---|---|---|")
    is_main = []
    for seed in range(given.seeds):
        with tempfile.TemporaryDirectory() as scratch:
            count, picked, by_chance = compare(banking, seed, Path(scratch))
        print(f"| {seed} | {count} | {picked:.1%} | {by_chance:.1%} |", flush=True)
        is_main.append(100 * (picked - by_chance))
    low, high = stats.t.interval(0.95, len(is_main) - 1, fmean(is_main), stats.sem(is_main))
    print(f"\nMean lead {fmean(is_main):+.1f} points (95% interval {low:+.1f} to {high:+.1f})")
