"""Prose expectations, and a judge's findings on them, in skill-creator's shape."""

import re
from itertools import pairwise
from statistics import fmean

from pydantic import BaseModel, StrictBool

from burnish.core.records import Grade, Task
from burnish.core.text import as_text, clip, normalize
from burnish.graders.base import LONGEST_FEEDBACK

COLUMNS = ("expectations", "assertions", "rubric")
BULLET = r"(?:[-*+]|\d+[.)]) +"
BETWEEN_BLOCKS = rf"(?m)(?<!:)\n\s*\n|^(?={BULLET})|^(#+ .*)|^(?=\S.*:[*_]* *\n\s*{BULLET})"
NEEDED = "`expectations`, or an answer in prose"


class Finding(BaseModel):
    text: str
    passed: StrictBool
    evidence: str = ""


class Grading(BaseModel):
    expectations: list[Finding]

    @property
    def grade(self) -> Grade:
        missed = [f"Not met: {f.text} {f.evidence}" for f in self.expectations if not f.passed]
        score = fmean(finding.passed for finding in self.expectations)
        return Grade(score=score, feedback=clip("\n".join(missed), LONGEST_FEEDBACK))


def lines_of(listed: object) -> list[str]:
    if isinstance(listed, str) and re.search(rf"(?m)^(?:{BULLET}|#+ )", listed):
        return items_in(listed)
    lines = listed if isinstance(listed, list) else as_text(listed).split("\n")
    texts = [as_text(line.get("text", line) if isinstance(line, dict) else line) for line in lines]
    return [re.sub(r"^[-*] ", "", text.strip()) for text in texts if text.strip()]


def items_in(markdown: str) -> list[str]:
    """List items and paragraphs, each after what leads in to it, which may be "It must not:"."""
    text = re.sub(r"(?m)^[-=*_]{3,}\s*$", "", markdown)
    blocks = [" ".join(b.split()) for b in re.split(BETWEEN_BLOCKS, text) if b and b.strip()]
    items, lead_in = [], ""
    headings: dict[int, str] = {}  # by level
    for words, following in pairwise([*blocks, ""]):
        heading = "".join(headings.values())
        if bullet := re.match(BULLET, words):
            items.append(heading + lead_in + words[bullet.end() :])
        elif title := re.fullmatch(r"(#+) (.*?):?", words):
            above = {level: each for level, each in headings.items() if level < len(title[1])}
            headings, lead_in = above | {len(title[1]): f"{title[2]}: "}, ""
        elif re.match(BULLET, following):
            lead_in = f"{words} "
        else:
            items.append(heading + words)
            lead_in = ""
    return items


def listed_in(task: Task) -> list[str]:
    return lines_of(
        next((v for name, v in task.columns.items() if normalize(name) in COLUMNS), None)
    )


def expectations_of(task: Task) -> list[str]:
    return listed_in(task) or list(filter(None, [as_text(task.expected).strip()]))
