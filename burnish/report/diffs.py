"""A change, file by file, cut to a size that a page can hold."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from burnish.core.text import clip
from burnish.core.tree import Tree, diff

LONGEST_LINE = 2000
TAGS = {"+": "ins", "-": "del", " ": "span"}


class Line(NamedTuple):
    tag: str
    text: str


@dataclass(frozen=True)
class FileDiff:
    path: str
    added: int
    removed: int
    lines: list[Line]
    left_out: int


def file_diffs(before: Tree, after: Tree, room: int) -> list[FileDiff]:
    """Every changed file is named and counted, and their lines share `room` characters."""
    paths = [path for path in sorted(before | after) if before.get(path) != after.get(path)]
    return [_file_diff(path, before, after, room // len(paths)) for path in paths]


def _file_diff(path: str, before: Tree, after: Tree, room: int) -> FileDiff:
    old, new = ({path: tree[path]} if path in tree else {} for tree in (before, after))
    text = re.split(r"\r?\n", diff(old, new))[:-1]
    # Past the two names and the first hunk's numbers, unless it is the one line for a binary file.
    body = [line for line in text[3:] or text if not line.startswith("\\")]
    lines = []
    for line in body or ["It is empty, or only its permissions changed."]:
        if room < 0:
            break
        tag = TAGS.get(line[0], "i")
        said = "⋯" if line[0] == "@" else line if tag == "i" else clip(line[1:], LONGEST_LINE)
        lines.append(Line(tag, said or " "))
        room -= len(said) + 20
    added, removed = (sum(line[0] == sign for line in body) for sign in "+-")
    return FileDiff(path, added, removed, lines, max(len(body) - len(lines), 0))
