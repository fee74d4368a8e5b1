"""The `numeric` grader: the output's final number is within a tolerance of the answer."""

import re
from collections.abc import Callable
from fractions import Fraction

from burnish.core.errors import BadInput
from burnish.core.records import Grade, Task
from burnish.core.text import as_text
from burnish.graders.builtin.text import Inline

DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,400})(?:\.\d{1,400})?|\.\d{1,400}"
# A minus counts only where it cannot be a hyphen, or part of a range.
NUMBER = re.compile(
    rf"((?<![\w)])-)?[$€£]?(?<![\d.])({DIGITS})([eE][-+]?\d{{1,3}}\b|/[1-9]\d{{0,9}})?"
)
MARKED = re.compile(
    r"\\boxed\{|####(?= *\S*\d\S* *$)|(?i:\banswer\b[\s*]*(?:is\b|[:=]))", re.MULTILINE
)
STATEMENT = re.compile(
    r"[^\d]*.*?(?=[.!;,](?:\s|$)|\n|$|\([^()]*=|\b(?:because|since|when|where|if)\b)"
)
BOXED = re.compile(r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*(?=\})")
SYMBOL = r"(?:\^(?!\{?(?:\\circ|\\text|st|nd|rd|th))|\\(?:sqrt|pi|[dt]?frac)|[√π]|\}\{)"
JOINT = r"(?:[\d{}).,*/+\u00d7 -]|(?<! )\(|\\times|\\cdot){0,40}"
# A number joined to a symbol is only a part of the value. A word or an aside parts them.
SYMBOL_BEFORE, SYMBOL_AFTER = re.compile(rf"{SYMBOL}{JOINT}$"), re.compile(JOINT + SYMBOL)
HEDGE = re.compile(r"\W{0,3}\bor\b\W{1,4}\d")
NOTATION: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"\u2212|(?<!\d)\u2013": "-",
    r"\{,\}|,\\!|\\,": ",",
    r"\\(?=[$%])|(?<=[a-z}])\^\{?[23]\}?": "",  # the latter, in units of area and volume
    r"(?<=\d) *(?:\\times|\\cdot|[x*\u00d7]) *10\^(?:\{([-+]?\d+)\}|([-+]?\d+))": r"e\1\2",
    r"(\\[dt]?frac\{)-": r"-\1",
    r"(\d*)\\[dt]?frac\{(\d{1,9})\}\{(\d{1,9})\}": lambda found: _as_fraction(*found.groups()),
    r"(?<![\d.,/])(\d{1,9}) ([1-9])/([2-9]|16)\b": lambda found: _as_fraction(*found.groups()),
}
ROUNDING = Fraction(1, 10**9)


class Numeric(Inline):
    stored_name = "Numeric"  # stored data: part of the key

    def __init__(self, argument: str = "") -> None:
        super().__init__(argument)
        self._is_relative = argument.endswith("%") or not argument
        try:
            given = Fraction(argument.removesuffix("%")) if argument else ROUNDING * 100
        except (ValueError, ZeroDivisionError):
            raise BadInput("Write a tolerance as --grader numeric:0.01 or numeric:1%.") from None
        self._tolerance = abs(given) / (100 if self._is_relative else 1)

    def lacks(self, task: Task) -> str | None:
        answer = as_text(task.expected)
        is_alone = len(NUMBER.findall(answer)) == 1 and not re.search(SYMBOL, _plain(answer))
        is_one = (is_alone or MARKED.search(answer)) and final_number(answer)
        return None if is_one else "one number as its answer, with a point for decimals"

    def compare(self, output: str, task: Task) -> Grade:
        given, wanted = final_number(output), final_number(as_text(task.expected))
        assert wanted
        if not given:
            return Grade(score=0, feedback="The output settles on no number.")
        room = self._tolerance * (abs(wanted[1]) if self._is_relative else 1)
        if abs(given[1] - wanted[1]) <= room:
            return Grade(score=1)
        return Grade(score=0, feedback=f"Its final number was read as {given[0][:40]}.")


def final_number(text: str) -> tuple[str, Fraction] | None:
    """The one that it marks as its answer, or else the last of all: its text and value."""
    text = _plain(text)
    found = [None, *NUMBER.finditer(text)][-1]
    if marks := list(MARKED.finditer(text)):
        start = marks[-1].end()
        in_box = marks[-1][0].endswith("{") and BOXED.match(text, start)
        statement = in_box or STATEMENT.match(text, start)
        end = statement.end() if statement else start
        start = max(start, text.rfind("=", start, end))
        found = NUMBER.search(text, start) or found
        if found and (
            SYMBOL_BEFORE.search(text, start, min(found.start(), end))
            or SYMBOL_AFTER.match(text, found.end(), end)
            or HEDGE.match(text, found.end())
        ):
            return None
    if not found:
        return None
    sign, digits, rest = found.groups("")
    number = Fraction(sign + digits.replace(",", "") + ("" if rest.startswith("/") else rest))
    return found[0], number / int(rest[1:]) if rest.startswith("/") else number


def _plain(text: str) -> str:
    for written, plain in NOTATION.items():
        text = re.sub(written, plain, text)
    return text


def _as_fraction(whole: str, above: str, below: str) -> str:
    return f"{int(whole[:9] or 0) * int(below) + int(above)}/{below}"
