"""LoCoMo's grader: F1 over word stems, with its authors' rule for each kind of question."""

import string
from collections import Counter
from functools import lru_cache
from statistics import fmean

import regex

from burnish.core.records import Grade, Task
from burnish.core.text import as_text, one_line
from burnish.graders.builtin.text import Inline

ABSTENTIONS = ("not mentioned", "no information available")
NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


class StemmedF1(Inline):
    stored_name = "StemmedF1"  # stored data: part of the key

    def __init__(self) -> None:
        from nltk.stem.porter import PorterStemmer

        super().__init__()
        self._stem = lru_cache(maxsize=2**16)(PorterStemmer().stem)

    def compare(self, output: str, task: Task) -> Grade:
        answer = as_text(task.expected)
        if task.category == "adversarial":
            if any(phrase in output.lower() for phrase in ABSTENTIONS):
                return Grade(score=1)
            return Grade(score=0, feedback=f'It should have said "{answer}".')
        if task.category == "open-domain":  # the rest is the reason for it
            answer = answer.partition(";")[0]
        # A list's items are matched one by one, and spare ones cost nothing.
        is_list = task.category == "multi-hop"
        given, wanted = (
            list(map(self._stems, text.split(",") if is_list else [text]))
            for text in (output, answer)
        )
        score = fmean(max(_f1(part, item) for part in given) for item in wanted)
        said, needed = (sum(parts, Counter[str]()) for parts in (given, wanted))
        stems = {"Missing stems": needed - said, "Extra stems": said - needed}
        told = [f"{name}: {one_line(' '.join(found))}." for name, found in stems.items() if found]
        return Grade(score=score, feedback=" ".join(told) if score < 1 else "")

    def _stems(self, text: str) -> Counter[str]:
        words = regex.sub(r"\b(?:an?|and|the)\b", " ", text.lower().translate(NO_PUNCTUATION))
        return Counter(map(self._stem, words.split()))


def _f1(given: Counter[str], wanted: Counter[str]) -> float:
    shared = (given & wanted).total()
    return shared and 2 * shared / (given.total() + wanted.total())
