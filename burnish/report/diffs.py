"""A change, file by file, cut to a size that a page can hold."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from burnish.core.text import clip
from burnish.core.tree import Tree, diff

MAX_LINE_LENGTH = 2000
HTML_TAGS = {"+": "ins", "-": "del", " ": "span"}


class DiffLine(NamedTuple):
    """One line of a diff, and the HTML element that shows it."""

    tag: str
    text: str


@dataclass(frozen=True)
class FileDiff:
    """The change to one file. The counts are of the whole change, even if lines are left out."""

    path: str
    added: int
    removed: int
    lines: list[DiffLine]
    left_out: int  # lines that did not fit


def file_diffs(before: Tree, after: Tree, room: int) -> list[FileDiff]:
    """Return a diff for every changed file. Their lines share `room` characters equally."""
    paths = [path for path in sorted(before | after) if before.get(path) != after.get(path)]
    return [_file_diff(path, before, after, room // len(paths)) for path in paths]


def _file_diff(path: str, before: Tree, after: Tree, room: int) -> FileDiff:
    old, new = ({path: tree[path]} if path in tree else {} for tree in (before, after))
    text = re.split(r"\r?\n", diff(old, new))[:-1]
    # Skip the two names and the first hunk's numbers. A binary file has one line, which stays.
    body = [line for line in text[3:] or text if not line.startswith("\\")]
    lines = []
    for line in body or ["It is empty, or only its permissions changed."]:
        if room < 0:
            break
        tag = HTML_TAGS.get(line[0], "i")
        if line[0] == "@":
            content = "⋯"
        elif tag == "i":
            content = line
        else:
            content = clip(line[1:], MAX_LINE_LENGTH)
        lines.append(DiffLine(tag, content or " "))
        room -= len(content) + 20  # with the markup around it
    added, removed = (sum(line[0] == sign for line in body) for sign in "+-")
    return FileDiff(path, added, removed, lines, max(len(body) - len(lines), 0))
