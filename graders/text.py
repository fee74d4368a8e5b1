"""Built-in graders that compare the output's text with the answer's."""

import re
import string
from abc import abstractmethod
from collections import Counter

import regex

from burnish.agents.workplace import Workplace
from burnish.core.errors import BadInput
from burnish.core.records import Attempt, Grade, Task
from burnish.core.text import as_text, digest, fold, one_line
from burnish.graders.base import Grader

LONGEST_MATCH = 2  # seconds
LETTERS = string.ascii_uppercase
# From the surest sign of a choice to the weakest. Each captures letters, in capitals or bracketed.
SAYS_CHOICE = (
    r"\A\W*([A-Za-z])\W*\Z",
    r"\\boxed\{(?:\\text\{)?\W*([A-Z])\b",
    r"(?i:answer|choice|option)(?i:\s+is|\s*:)[\s:*_]*(?:\(([a-z])\)|[(\[]?([A-Z])\b(?! [a-z]{3}))",
    r"\A[\s*_]*\(?([A-Z])[.):]",
)


class Inline(Grader):
    """Quick and safe enough to run in Burnish's own process."""

    needs_expected = True

    def __init__(self, argument: str = "") -> None:
        self.argument = argument
        self.key = digest(type(self).__name__, 1, argument)

    @abstractmethod
    def compare(self, output: str, task: Task) -> Grade: ...

    async def grade(self, task: Task, attempt: Attempt, workplace: Workplace) -> Grade:
        return self.compare(attempt.output, task)


def answers_of(task: Task) -> list[str]:
    listed = task.expected if isinstance(task.expected, list) else [task.expected]
    return list(map(as_text, listed))


def holds(text: str, phrase: str) -> bool:
    """As whole words, so that "no" is not in "know". Scripts without spaces have no such edge."""
    edge = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
    words = r"\s+".join(map(regex.escape, fold(phrase).split()))
    inside_a_word = rf"(?<={edge})(?={edge})"
    pattern = rf"(?V1)(?!{inside_a_word}){words}(?!{inside_a_word})"
    return bool(regex.search(pattern, fold(text)))


class Contains(Inline):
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

    def __init__(self, argument: str = "") -> None:
        super().__init__(argument)
        if problem := _invalid(argument):
            raise BadInput(
                f"--grader regex:{argument} is no valid pattern ({problem}). Correct it."
            )
        self.needs_expected = not argument or regex.compile(argument).groups > 0

    def lacks(self, task: Task) -> str | None:
        is_invalid = not self.argument and _invalid(as_text(task.expected))
        return "a valid regular expression as its answer" if is_invalid else None

    def compare(self, output: str, task: Task) -> Grade:
        pattern = self.argument or as_text(task.expected)
        try:
            found = list(regex.finditer(pattern, output, timeout=LONGEST_MATCH))
        except TimeoutError:
            return Grade(score=0, error=f"the pattern took over {LONGEST_MATCH} s")
        if not found:
            return Grade(score=0, feedback=f"Nothing in the output matches {pattern}")
        if not (self.argument and self.needs_expected):
            return Grade(score=1)
        taken = found[-1][1] or ""
        if fold(taken) in map(fold, answers_of(task)):
            return Grade(score=1)
        return Grade(score=0, feedback=f"The last match of {pattern} gives {one_line(taken)!r}.")


def _invalid(pattern: str) -> str | None:
    try:
        regex.compile(pattern)
    except regex.error as error:
        return str(error)
    return None


class Choice(Inline):
    def lacks(self, task: Task) -> str | None:
        return None if _right_letter(task) else "a letter as its answer, or the text of a choice"

    def compare(self, output: str, task: Task) -> Grade:
        chosen = _letter_for(output, _choices(task)) or _letter_said(output)
        if chosen == _right_letter(task):
            return Grade(score=1)
        said = f"It chose {chosen}." if chosen else 'No choice was found, such as "Answer: B".'
        return Grade(score=0, feedback=said)


def _choices(task: Task) -> list[str]:
    listed = next(
        (v for name, v in task.columns.items() if fold(name) in ("choices", "options")), []
    )
    return list(map(as_text, listed)) if isinstance(listed, list) else []


def _letter_for(text: str, choices: list[str]) -> str | None:
    same = (at for at, choice in enumerate(choices[:26]) if fold(choice) == fold(text).rstrip("."))
    return next((LETTERS[at] for at in same), None)


def _right_letter(task: Task) -> str | None:
    """A number is refused, since sets differ on whether the first choice is 0 or 1."""
    answer = as_text(task.expected)
    letter = re.fullmatch(SAYS_CHOICE[0], answer)
    if letter and letter[1].isupper():
        return letter[1]
    is_text = isinstance(task.expected, str)
    return (_letter_for(answer, _choices(task)) if is_text else None) or (
        letter[1].upper() if letter else None
    )


def _letter_said(output: str) -> str | None:
    for pattern in SAYS_CHOICE:
        if found := list(re.finditer(pattern, output)):
            is_hedged = re.match(
                r"[).\]]?\s*(?:or|and|/|,)\s*\(?[A-Z]\b", output[found[-1].end() :]
            )
            return None if is_hedged else "".join(found[-1].groups("")).upper()
    return None


class TokenF1(Inline):
    """As SQuAD counts it: blind to case, punctuation and articles, against the best answer."""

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
    words = regex.sub(rf"[\p{{P}}{regex.escape(string.punctuation)}]", "", fold(text)).split()
    return Counter(word for word in words if word not in ("a", "an", "the"))
