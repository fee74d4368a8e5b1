"""DSPy's few-shot optimisers, on the order that with_dspy.py sends: peer_dspy.py OUT.json

Every choice is made on training rows. The test's inputs come without their answers.
"""

import difflib
import json
import math
import os
import re
import sys
from collections import Counter
from pathlib import Path
from random import Random

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or it fetches a price list

import dspy
import numpy as np
from dspy.adapters.base import Prompt
from dspy.lm15 import Message

SHARES = (0.4, 0.7, 1)  # of the pool, as demonstrations
LABELLED_ONLY, BOOTSTRAPPED = -2, 0  # the random search's names for two of its candidates
NEIGHBOURS = (1, 3, 6)
THREADS = 32


class BareTurns(dspy.Adapter):
    """Demonstrations as plain turns. DSPy's own field markers would use up the token limit."""

    def __init__(self, labels: list[str]) -> None:
        super().__init__()
        self.labels = labels

    def format(self, signature, demos, inputs) -> Prompt:
        turns = [
            turn
            for demo in demos
            for turn in (Message.user(demo["message"]), Message.assistant(demo["answer"]))
        ]
        return Prompt((*turns, Message.user(inputs["message"])), signature.instructions)

    def parse(self, signature, completion: str) -> dict[str, str]:
        nearest = difflib.get_close_matches(completion.strip(), self.labels, n=1, cutoff=0)
        return {"answer": nearest[0] if nearest else completion.strip()}


class TfIdf:
    """Words and their 3- to 5-letter pieces. A trained embedder would be a second model."""

    def __init__(self, texts: list[str]) -> None:
        held_by = Counter(term for text in texts for term in self.terms(text))
        self.place = {term: at for at, term in enumerate(held_by)}
        self.rarity = np.log((1 + len(texts)) / (1 + np.array([*held_by.values()]))) + 1

    @staticmethod
    def terms(text: str) -> Counter[str]:
        words = [f" {word} " for word in re.findall(r"\w+", text.removeprefix("message: ").lower())]
        pieces = [w[at : at + n] for w in words for n in (3, 4, 5) for at in range(len(w) - n + 1)]
        return Counter(words + pieces)

    def __call__(self, texts: list[str]) -> np.ndarray:
        vectors = np.zeros((len(texts), len(self.place)), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for term, count in self.terms(text).items():
                if (at := self.place.get(term)) is not None:
                    vector[at] = (1 + math.log(count)) * self.rarity[at]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)


class Calls(dspy.utils.BaseCallback):
    def __init__(self) -> None:
        self.ids: list[str] = []

    def on_lm_start(self, call_id, instance, inputs) -> None:
        self.ids.append(call_id)


def is_right(example, prediction, trace=None) -> bool:
    return example.answer.casefold() == prediction.answer.casefold()


def examples(rows: list[dict[str, str]]) -> list[dspy.Example]:
    return [
        dspy.Example(message=row["input"], answer=row["expected"]).with_inputs("message")
        for row in rows
    ]


def predictor(instructions: str) -> dspy.Predict:
    return dspy.Predict(dspy.Signature("message -> answer", instructions))


def balanced(train: list[dspy.Example]) -> list[dspy.Example]:
    """Shuffled, so that any opening stretch holds the answers equally often."""
    seen, ranked = Counter[str](), []
    for example in Random(0).sample(train, len(train)):
        seen[example.answer] += 1
        ranked.append((seen[example.answer], example))
    return [example for _, example in sorted(ranked, key=lambda pair: pair[0])]


def fixed_prompts(instructions: str, train: list[dspy.Example]):
    """Half of the rows are the pool of demonstrations, and half score the candidates."""
    ordered, half = balanced(train), len(train) // 2
    for size in (round(share * half) for share in SHARES):
        search = dspy.BootstrapFewShotWithRandomSearch(
            is_right,
            max_bootstrapped_demos=2,
            max_labeled_demos=size,
            num_candidate_programs=1,
            num_threads=THREADS,
        )
        best = search.compile(
            predictor(instructions),
            trainset=ordered[:half],
            valset=ordered[half:],
            restrict=[LABELLED_ONLY, BOOTSTRAPPED],
            labeled_sample=False,
        )
        for found in best.candidate_programs:
            kind = "labelled" if found["seed"] == LABELLED_ONLY else "bootstrapped and labelled"
            yield f"{size} {kind} demonstrations", found["score"], found["program"]


def retrieving(instructions: str, train: list[dspy.Example], pool: list[dspy.Example], vectorizer):
    # The list of labels is left out, since the neighbours name the few that matter.
    student = predictor(instructions.partition("\n\n")[0])
    evaluate = dspy.Evaluate(devset=train, metric=is_right, num_threads=THREADS)
    for k in NEIGHBOURS:
        optimiser = dspy.KNNFewShot(k, pool, vectorizer, max_bootstrapped_demos=0)
        program = optimiser.compile(student)
        yield f"{k} nearest demonstrations", evaluate(program).score, program


def main(order: dict, out: Path) -> None:
    train, pool, calls = examples(order["train"]), examples(order["labelled"]), Calls()
    dspy.configure_cache(enable_disk_cache=False, enable_memory_cache=False)
    dspy.configure(
        lm=dspy.LM("openai/solver", "chat", api_base=order["url"], api_key="none", timeout=3600),
        # Where our entrant is a program, DSPy's may also mend a misspelt label.
        adapter=BareTurns(sorted({example.answer for example in pool})),
        callbacks=[calls],
    )
    if pool:
        vectorizer = dspy.Embedder(TfIdf([e.message for e in pool]), caching=False)
        tried = list(retrieving(order["instructions"], train, pool, vectorizer))
    else:
        tried = list(fixed_prompts(order["instructions"], train))
    attempts = len(calls.ids)
    if attempts > order["attempts"]:
        sys.exit(f"DSPy made {attempts} attempts, and {order['attempts']} are allowed.")
    chosen, _, program = max(tried, key=lambda candidate: candidate[1])

    test = [dspy.Example(message=text).with_inputs("message") for text in order["test"].values()]
    predictions = program.batch(test, num_threads=THREADS, timeout=0)
    result = {
        "dspy": dspy.__version__,
        "attempts": attempts,
        "training_scores": {name: score for name, score, _ in tried},
        "chosen": chosen,
        "outputs": {id_: p.answer for id_, p in zip(order["test"], predictions, strict=True)},
    }
    out.write_text(json.dumps(result, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main(json.load(sys.stdin), Path(sys.argv[1]))
