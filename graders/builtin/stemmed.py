"""LoCoMo's grader: F1 over word stems, with its authors' rule for each kind of question."""

import string
from collections import Counter
from functools import lru_cache
from statistics import fmean

import regex

from burnish.core.records import Grade, Task
from burnish.core.text import as_text, one_line
from burnish.graders.builtin.text import TextGrader

ABSTENTIONS = ("not mentioned", "no information available")
NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


class StemmedF1Grader(TextGrader):
    """Scores the overlap of word stems with the answer, or abstention on adversarial questions."""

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
        if task.category == "open-domain":  # what follows a semicolon is the answer's reason
            answer = answer.partition(";")[0]
        # A list's items are matched one by one, and spare ones cost nothing.
        is_list = task.category == "multi-hop"
        actual = list(map(self._stems, output.split(",") if is_list else [output]))
        expected = list(map(self._stems, answer.split(",") if is_list else [answer]))
        score = fmean(max(_f1(part, item) for part in actual) for item in expected)
        all_actual = sum(actual, Counter[str]())
        all_expected = sum(expected, Counter[str]())
        gaps = {
            "Missing stems": all_expected - all_actual,
            "Extra stems": all_actual - all_expected,
        }
        notes = [f"{name}: {one_line(' '.join(stems))}." for name, stems in gaps.items() if stems]
        return Grade(score=score, feedback=" ".join(notes) if score < 1 else "")

    def _stems(self, text: str) -> Counter[str]:
        words = regex.sub(r"\b(?:an?|and|the)\b", " ", text.lower().translate(NO_PUNCTUATION))
        return Counter(map(self._stem, words.split()))


def _f1(actual: Counter[str], expected: Counter[str]) -> float:
    shared = (actual & expected).total()
    return 2 * shared / (actual.total() + expected.total()) if shared else 0
