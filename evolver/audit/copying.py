"""What a candidate adds to the start, and how much of that comes from the training tasks."""

import re
from collections import defaultdict
from functools import cache

from burnish.core.quotes import is_quotable, words_of
from burnish.core.records import Task
from burnish.core.results import Copied
from burnish.core.skill import without_examples
from burnish.core.text import as_text
from burnish.core.tree import File, Tree

RUN = 8  # words in a row: fewer recur by chance
INSTALLED = re.compile(r"(^|/)(\.git|node_modules|site-packages)/")


def added_text(before: Tree, after: Tree, but_examples: bool = False) -> dict[str, str]:
    """By path, the lines that the file did not have."""

    def lines(file: File) -> list[str]:
        text = file.data.decode(errors="replace")
        return (without_examples(text) if but_examples else text).splitlines()

    added = {}
    for path, file in sorted(after.items() - before.items()):
        if b"\0" not in file.data and not INSTALLED.search(path):
            old = set(lines(before.get(path, File(b""))))
            added[path] = "\n".join(line for line in lines(file) if line not in old)
    return added


def copied(start: Tree, final: Tree, train: list[Task]) -> Copied:
    def words(but_examples: bool) -> list[str]:
        return words_of("\n".join(added_text(start, final, but_examples).values())).split()

    everything = words(but_examples=False)
    in_all, joined = _copied_words(everything, train), f" {' '.join(everything)} "
    return Copied(
        tasks=sum(is_quotable(text := words_of(task.input)) and text in joined for task in train),
        words=in_all,
        in_examples=max(in_all - _copied_words(words(but_examples=True), train), 0),
        added_words=len(everything),
    )


def _copied_words(words: list[str], tasks: list[Task]) -> int:
    """Those in a run that a task has too. A text shorter than a run counts if it is whole."""

    @cache
    def places(length: int) -> dict[tuple[str, ...], list[int]]:
        found = defaultdict(list)
        for place in range(len(words) - length + 1):
            found[tuple(words[place : place + length])].append(place)
        return found

    covered: set[int] = set()
    texts = [(task.input, True) for task in tasks] + [(as_text(t.expected), False) for t in tasks]
    for text, may_be_short in texts if words else ():
        source = (plain := words_of(text)).split()
        # A short answer is a label, which any skill may name.
        length = min(RUN, len(source)) if may_be_short and is_quotable(plain) else RUN
        for at in range(len(source) - length + 1):
            for place in places(length).pop(tuple(source[at : at + length]), ()):
                covered.update(range(place, place + length))
    return len(covered)
