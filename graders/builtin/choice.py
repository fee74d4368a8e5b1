"""The `choice` grader: the option that the output settles on."""

import re
import string

from burnish.core.records import Grade, Task
from burnish.core.text import as_text, normalize
from burnish.graders.builtin.text import Inline

LETTERS = string.ascii_uppercase
MARKUP = re.compile(r"[*_#$`\"]|\\(?:text\w*|math\w+)")
ALONE = r"[^\w\n]*([A-Za-z])[^\w\n]*"
# "a" and "I" are words too, and a small letter counts only where nothing follows it.
NAMED = (
    r"[\s:({\[]*(?:(?i:option|choice)\s+\(?)?\b"
    r"(?:(?![AI] (?!because|since)[a-z])([A-Z])\b|([a-z])(?=[).}]| *$))"
)
# From the surest sign of a choice to the weakest.
SIGNS = (
    rf"\A\s*{ALONE}\s*\Z",
    rf"\\boxed{NAMED}",
    rf"(?i:answer)(?i:\s+is|\s*:|\s*\n){NAMED}",
    rf"^{ALONE}\s*\Z",
    rf"\A\s*{ALONE}$",
    r"\b([A-Z])\)? is (?:the )?(?:correct|right|best)\b",
    rf"(?i:correct|right|best|my) (?i:choice|option)(?i:\s+is|\s*:){NAMED}",
    r"\A\s*\(?([A-Z])[.):](?![\s\S]*\n\s*\(?[A-Z][.):])",  # unless it goes through the options
)
HEDGE = re.compile(r"[).\]]?\s*(?:or|and|/|,)\s*\(?(?!I [a-z])[A-Z]\b")


class Choice(Inline):
    stored_name = "Choice"  # stored data: part of the key

    def lacks(self, task: Task) -> str | None:
        return None if _right_letter(task) else "a letter as its answer, or the text of a choice"

    def compare(self, output: str, task: Task) -> Grade:
        choices = _choices(task)
        said, by_text = _letter_said(output), _letter_for(output, choices)
        is_offered = said and LETTERS.index(said) < (len(choices) or len(LETTERS))
        chosen = said if is_offered and (len(output.strip()) < 4 or not by_text) else by_text
        if chosen == _right_letter(task):
            return Grade(score=1)
        told = f"It chose {chosen}." if chosen else 'No choice was found, such as "Answer: B".'
        return Grade(score=0, feedback=told)


def _choices(task: Task) -> list[str]:
    found = (
        value for name, value in task.columns.items() if normalize(name) in ("choices", "options")
    )
    listed = next(found, [])
    return list(map(as_text, listed[: len(LETTERS)])) if isinstance(listed, list) else []


def _letter_for(text: str, choices: list[str]) -> str | None:
    said = normalize(text).rstrip(".")
    same = (at for at, choice in enumerate(choices) if normalize(choice).rstrip(".") == said)
    return next((LETTERS[at] for at in same), None)


def _right_letter(task: Task) -> str | None:
    """A number is refused, since sets differ on whether the first choice is 0 or 1."""
    if not isinstance(task.expected, str):
        return None
    letter = re.fullmatch(ALONE, task.expected.strip())
    if letter and letter[1].isupper():
        return letter[1]
    return _letter_for(task.expected, _choices(task)) or (letter[1].upper() if letter else None)


def _letter_said(output: str) -> str | None:
    text = MARKUP.sub("", output.replace("<answer>", "answer: ").replace("</answer>", ""))
    for sign in SIGNS:
        if found := list(re.finditer(sign, text, re.MULTILINE)):
            is_hedged = HEDGE.match(text, found[-1].end())
            return None if is_hedged else "".join(found[-1].groups("")).upper()
    return None
