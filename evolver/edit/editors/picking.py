"""Which failures make the best worked examples, and in what order. No model is involved."""

import math
import re
from collections import Counter, defaultdict
from statistics import fmean

from burnish.core.records import Task
from burnish.core.text import as_text, digest, normalize

MAX_COMPARED = 300  # every pair of these is compared
OTHER_ANSWER = 0.1  # how much similarity counts between tasks whose answers differ


class ExamplePicker:
    """Compares tasks by the cosine of their character n-grams, weighted by rarity."""

    def __init__(self, tasks: list[Task]) -> None:
        self._tasks = _sample(tasks)
        self._answers = {task.id: normalize(as_text(task.expected)) for task in tasks}
        ngrams = {task.id: _ngrams(task.input) for task in tasks}
        holders = Counter(ngram for found in ngrams.values() for ngram in found)
        self._vectors: dict[str, dict[str, float]] = {}
        for task_id, found in ngrams.items():
            weights = {f: math.log(1 + len(tasks) / holders[f]) for f in found}
            length = math.hypot(*weights.values())
            self._vectors[task_id] = {f: weight / length for f, weight in weights.items()}

    def pick(self, failing: list[Task], shown: list[Task], count: int) -> list[Task]:
        """Pick failures one by one: each time, the one most like those that no example is like."""
        failing = _sample(failing)
        similarity = {a.id: [self._similarity(a, b) for b in failing] for a in failing + shown}
        covered = [
            max((similarity[t.id][at] for t in shown), default=0) for at in range(len(failing))
        ]

        def gain(task: Task) -> float:
            return sum(
                max(new - old, 0) for new, old in zip(similarity[task.id], covered, strict=True)
            )

        picked: list[Task] = []
        while failing and len(picked) < count:
            picked.append(best := max(failing, key=gain))
            failing = [task for task in failing if task is not best]
            covered = list(map(max, covered, similarity[best.id]))
        return picked

    def arrange(self, picked: list[Task]) -> list[Task]:
        """Order the examples: cycle through the answers, and end on the most distinct one.

        A small model tends to repeat the last answer that it saw, most of all for a task that
        resembles the last example.
        """
        by_answer = defaultdict(list)
        for task in picked:
            by_answer[self._answers[task.id]].append(task)
        places: dict[str, tuple[float, ...]] = {}
        for answer, alike in by_answer.items():
            own = [task for task in self._tasks if self._answers[task.id] == answer] or alike
            others = [task for task in self._tasks if self._answers[task.id] != answer]
            resemblance = fmean([self._cosine(a, b) for a in own for b in others] or [0])
            places |= {task.id: (cycle, resemblance) for cycle, task in enumerate(alike)}
        return sorted(picked, key=lambda task: places[task.id], reverse=True)

    def _similarity(self, a: Task, b: Task) -> float:
        cosine = self._cosine(a, b)
        return 1 + cosine if self._answers[a.id] == self._answers[b.id] else OTHER_ANSWER * cosine

    def _cosine(self, a: Task, b: Task) -> float:
        one = self._vectors[a.id]
        other = self._vectors[b.id]
        # fsum, because the order of a set must not change the last digit and so the choice.
        return math.fsum(one[ngram] * other[ngram] for ngram in one.keys() & other.keys())


def _ngrams(text: str) -> list[str]:
    """Return the runs of four characters within words, which see past endings and typos."""
    words = (f" {word} " for word in re.findall(r"\w+", normalize(text)))
    return sorted({word[at : at + 4] for word in words for at in range(max(len(word) - 3, 1))})


def _sample(tasks: list[Task]) -> list[Task]:
    return sorted(tasks, key=lambda task: digest(task.input))[:MAX_COMPARED]
