"""`eval` of a `local/` model beside plain `generate`.

    python -m benchmarks.speed.local_model [TASKS]

The skill is 500 tokens of worked examples, and the tasks are the help desk example's. Burnish's
time is the whole of `evaluate`, which loads the model; that of `generate` is for generating only.
"""

import argparse
import csv
import json
import time
from importlib.resources import files

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import burnish
from benchmarks.speed.rig import SKILL, note, project, row
from burnish.core.skill_format import Example, with_examples

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
INSTRUCTION = "Name the queue for the message."
SKILL_TOKENS, REPLY_TOKENS, BATCH = 500, 16, 16
ALONE = 12  # of the tasks are also timed one at a time

tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")


def chat(examples: list[Example], *asked: str) -> str:
    messages = [{"role": "system", "content": INSTRUCTION}]
    for example in examples:
        messages += [{"role": "user", "content": example.input}]
        messages += [{"role": "assistant", "content": example.output}]
    messages += [{"role": "user", "content": text} for text in asked]
    return tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)


def plainly(model, prompts: list[str], batch: int) -> tuple[list[str], float]:
    """The answers, and the seconds for each."""
    began, answers = time.perf_counter(), []
    for start in range(0, len(prompts), batch):
        given = tokenizer(prompts[start : start + batch], return_tensors="pt", padding=True)
        output = model.generate(**given, max_new_tokens=REPLY_TOKENS, do_sample=False)
        answers += tokenizer.batch_decode(
            output[:, given.input_ids.shape[1] :], skip_special_tokens=True
        )
    return answers, (time.perf_counter() - began) / len(prompts)


def by_burnish(examples: list[Example], asked: list[Example]) -> tuple[list[str], float]:
    tasks = [{"id": str(n), "input": a.input, "expected": a.output} for n, a in enumerate(asked)]
    skill = with_examples(f"{SKILL.rpartition('---')[0]}---\n\n{INSTRUCTION}\n", examples)
    with project(tasks, skill) as folder:
        began = time.perf_counter()
        burnish.evaluate(
            tasks=folder / "tasks.json",
            skill=folder / "colours",
            model=f"local/{MODEL}",
            max_tokens=REPLY_TOKENS,
            out=folder / "run",
            progress=False,
        )
        seconds = (time.perf_counter() - began) / len(tasks)
        traces = (folder / f"run/results/traces/{task['id']}.json" for task in tasks)
        return [json.loads(t.read_bytes())["attempts"][0]["output"] for t in traces], seconds


def main(count: int) -> None:
    table = files("burnish.examples").joinpath("helpdesk/tasks.csv").read_text(encoding="utf-8")
    rows = [Example(*cells) for cells in list(csv.reader(table.splitlines()))[1:]]
    examples: list[Example] = []
    while (tokens := len(tokenizer.encode(chat(examples)))) < SKILL_TOKENS:
        examples.append(rows.pop())
    prompts = [chat(examples, task.input) for task in rows[:count]]

    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32).eval()
    plainly(model, ["Warming up"], 1)
    ours, seconds = by_burnish(examples, rows[:count])
    alone, seconds_alone = plainly(model, prompts[:ALONE], 1)
    batched, seconds_batched = plainly(model, prompts, BATCH)
    note(
        f"{tokens} tokens of skill, {torch.get_num_threads()} threads. Seconds a task: "
        f"{seconds:.2f}; plainly, {seconds_alone:.2f} alone and {seconds_batched:.2f} batched"
    )
    for how, theirs, their_seconds, target in (
        ("one at a time", alone, seconds_alone, 5),
        ("batched", batched, seconds_batched, 2),
    ):
        same, ratio = sum(map(str.__eq__, ours, theirs)), their_seconds / seconds
        row(
            f"`local/` beside `generate`, {how}",
            f"{target} times, 99% the same",
            f"{ratio:.1f} times, {same} of {len(theirs)} the same",
            ratio >= target and same >= 0.99 * len(theirs),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("tasks", nargs="?", type=int, default=100)
    given = parser.parse_args()
    main(given.tasks)
