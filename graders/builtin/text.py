"""Built-in graders that compare the output's text with the answer's."""

import string
from abc import abstractmethod
from collections import Counter

import regex

from burnish.agents.runtime import TaskRuntime
from burnish.core.cells import unflattened
from burnish.core.errors import BadInput
from burnish.core.records import Attempt, Grade, Task
from burnish.core.text import as_text, digest, normalize, one_line
from burnish.graders.base import Grader

LONGEST_MATCH = 2  # seconds
# Scripts that are written without spaces show no word's edge.
LETTER = r"[\w--[_\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
WITHIN = rf"(?<={LETTER}){LETTER}|(?<=\d)[.,]\d|(?<=\d[.,]|(?<!\w)-)\d"


class Inline(Grader):
    """Quick and safe enough to run in Burnish's own process."""

    needs_expected = True

    def __init__(self, argument: str = "") -> None:
        self.argument = argument
        self.key = digest(self.stored_name, 1, argument)

    def lacks(self, task: Task) -> str | None:
        has_blanks = isinstance(task.expected, list) and not all(
            map(str.strip, answers_of(task) or [""])
        )
        return "a list of answers with no blanks" if self.needs_expected and has_blanks else None

    @abstractmethod
    def compare(self, output: str, task: Task) -> Grade: ...

    async def grade(self, task: Task, attempt: Attempt, runtime: TaskRuntime) -> Grade:
        return self.compare(attempt.output, task)


def answers_of(task: Task) -> list[str]:
    if isinstance(task.expected, list):
        return list(map(as_text, task.expected))
    # A table's cell may list phrases. One such as [1, 2] is more likely the answer itself.
    cell = unflattened(task.expected)
    if isinstance(cell, list) and cell and all(isinstance(e, str) and e.strip() for e in cell):
        return cell
    return [as_text(task.expected)]


def holds(text: str, phrase: str) -> bool:
    """As whole words and numbers: "no" is not in "know", nor 5 in 0.5."""
    words = r"\s+".join(map(regex.escape, _plain(phrase).split()))
    return bool(regex.search(rf"(?V1)(?!{WITHIN}){words}(?!{WITHIN})", _plain(text)))


def _plain(text: str) -> str:
    return normalize(text).translate(str.maketrans("\u2018\u2019\u201c\u201d\u2212", "''\"\"-"))


class Contains(Inline):
    stored_name = "Contains"  # stored data: part of the key

    def __init__(self, argument: str = "") -> None:
        if argument not in ("", "any"):
            raise BadInput("Write --grader contains, or contains:any for one of several answers.")
        super().__init__(argument)

    def compare(self, output: str, task: Task) -> Grade:
        wanted = answers_of(task)
        absent = [phrase for phrase in wanted if not holds(output, phrase)]
        if not absent or (self.argument == "any" and absent != wanted):
            return Grade(score=1)
        return Grade(score=0, feedback=f"The output lacks {', '.join(map(repr, absent))}.")


class Matches(Inline):
    """With no pattern, the answer is the pattern. A pattern's group must equal the answer."""

    stored_name = "Matches"  # stored data: part of the key

    def __init__(self, argument: str = "") -> None:
        super().__init__(argument)
        if problem := _invalid(argument):
            raise BadInput(
                f"--grader regex:{argument} is no valid pattern ({problem}). Correct it."
            )
        self.needs_expected = not argument or regex.compile(argument).groups > 0

    def lacks(self, task: Task) -> str | None:
        is_invalid = not self.argument and any(map(_invalid, answers_of(task)))
        return "a valid regular expression as its answer" if is_invalid else super().lacks(task)

    def compare(self, output: str, task: Task) -> Grade:
        patterns = [self.argument] if self.argument else answers_of(task)
        return max((self._against(p, output, task) for p in patterns), key=lambda g: g.score)

    def _against(self, pattern: str, output: str, task: Task) -> Grade:
        try:
            found = list(regex.finditer(pattern, output, timeout=LONGEST_MATCH))
        except TimeoutError:
            return Grade(score=0, error=f"the pattern took over {LONGEST_MATCH} s")
        if not found:
            return Grade(score=0, feedback=f"Nothing in the output matches {pattern}")
        if not (self.argument and self.needs_expected):
            return Grade(score=1)
        taken = found[-1][1] or ""
        if normalize(taken) in map(normalize, answers_of(task)):
            return Grade(score=1)
        return Grade(score=0, feedback=f"The last match of {pattern} gives {one_line(taken)!r}.")


def _invalid(pattern: str) -> str | None:
    try:
        regex.compile(pattern)
    except regex.error as error:
        return str(error)
    return None


class TokenF1(Inline):
    """As SQuAD counts it: blind to case, punctuation and articles, against the best answer."""

    stored_name = "TokenF1"  # stored data: part of the key

    def compare(self, output: str, task: Task) -> Grade:
        given = _tokens(output)

        def f1(wanted: Counter[str]) -> float:
            size = given.total() + wanted.total()
            return 2 * (given & wanted).total() / size if size else 1

        best = max(map(_tokens, answers_of(task)), key=f1)
        parts = {"Missing": best - given, "Extra": given - best}
        told = [f"{name}: {one_line(' '.join(words))}." for name, words in parts.items() if words]
        return Grade(score=f1(best), feedback=" ".join(told))


def _tokens(text: str) -> Counter[str]:
    words = regex.sub(rf"[\p{{P}}{regex.escape(string.punctuation)}]", "", normalize(text)).split()
    return Counter(word for word in words if word not in ("a", "an", "the"))
