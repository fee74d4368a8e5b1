"""Whether a plugin gives the solver an answer, or carries one task's text into another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import takewhile

from burnish.adapters.plugin.rows import Phrases, Row, files_at, words_in
from burnish.core.errors import some_of
from burnish.core.tree import File, Tree
from burnish.skills import prompt

CONTEXT = 4  # characters before an answer that are taken as its field's mark
NEARLY_ALL = 0.8
NEAR = 40  # characters between a question and its answer in a table


def leaks(rows: list[Row], code: Tree, data: Tree) -> Iterator[str]:
    phrases = Phrases(rows)
    texts = {path: file.data.decode(errors="replace") for path, file in data.items()}
    # A file that holds several tasks holds their answers too.
    tables = {path for path, text in texts.items() if len(phrases.owners_in(text)) > 1}
    # Where answers are there to be looked up, only the questions mark such a file.
    questions = Phrases(rows, with_answers=False)
    asking = {data[path] for path in tables if len(questions.owners_in(texts[path])) > 1}
    telling = {data[path] for path in tables} | _short_tables(rows, data)
    for row in rows:
        secret = set(files_at(row.secret_paths, data).values())
        secret |= asking if row.answer_is_in_input else telling
        given = files_at(row.files, data).items()
        if shown := [name for name, file in given if file.data and file in secret]:
            yield prompt("adapter/gives-an-answer-file", id=row.id, files=some_of(shown))
            break
    if (mark := _answer_mark(rows)) is not None:
        yield prompt("adapter/gives-the-answer", mark=mark)
    if quoted := set().union(
        *(phrases.owners_in(f.data.decode(errors="replace")) for f in code.values())
    ):
        yield prompt("adapter/quotes-tasks", ids=some_of(sorted(quoted)))
    tabled = "|".join(words_in(texts[path]) for path in tables)
    if lifted := [line for line in phrases.template if 0 < tabled.count(line) < len(rows) / 2]:
        yield prompt("adapter/spreads-a-task", line=lifted[0].strip())


def _short_tables(rows: list[Row], data: Tree) -> set[File]:
    """Files that answer nearly all the tasks that get them, in texts too short to be quotes."""
    given: dict[File, list[Row]] = defaultdict(list)
    for row in rows:
        for file in set(files_at(row.files, data).values()):
            given[file].append(row)
    return {file for file, users in given.items() if _is_table(file, users)}


def _is_table(file: File, rows: list[Row]) -> bool:
    inputs = [words_in(row.input).split() for row in rows]
    if all(each == inputs[0] for each in inputs):
        return False
    words = words_in(file.data.decode(errors="replace"))
    # What all inputs begin and end with may be the plugin's own wording.
    head = _shared_start(inputs)
    tail = _shared_start([each[head:][::-1] for each in inputs])

    def is_answered(row: Row, asked: list[str]) -> bool:
        whole, own = (f" {' '.join(part)} " for part in (asked, asked[head : len(asked) - tail]))
        if whole in words:
            near = words
        elif words.count(own) == 1:
            before, _, after = words.partition(own)
            near = f"{before[-NEAR:]} | {after[: NEAR + max(map(len, row.answers), default=0)]}"
        else:
            return False
        return any(answer.strip() and answer in near for answer in map(words_in, row.answers))

    return sum(map(is_answered, rows, inputs)) >= NEARLY_ALL * len(rows)


def _shared_start(inputs: list[list[str]]) -> int:
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*inputs, strict=False))))


def _answer_mark(rows: list[Row]) -> str | None:
    """What comes before the answer in nearly every input, as a field's name would.

    An answer may fairly be among the choices, or in a passage. But then nothing singles it out:
    it is not at the end, and no label that occurs only once leads to it.
    """
    marked: dict[str, dict[str, str]] = defaultdict(dict)
    for row in (row for row in rows if not row.answer_is_in_input):
        text = "\n" * CONTEXT + row.input
        for answer in row.answers:
            for found in re.finditer(rf"(?<!\w){re.escape(answer)}(?!\w)", text):
                before, is_last = text[: found.start()], not re.search(r"\w", text[found.end() :])
                marks = {before[-CONTEXT:], before[before.rfind("\n") :][-4 * CONTEXT :]}
                is_field = re.search(r"""[\n\t:=#>|"'(\[] *\Z""", before[-CONTEXT:])
                for mark in marks if is_field else ():
                    marked[mark] |= {row.id: answer} if text.count(mark) == 1 else {}
                marked["the rest"] |= {row.id: answer} if is_last else {}
    counts = Counter({mark: len(by) for mark, by in marked.items() if len(set(by.values())) > 1})
    return next((m for m, count in counts.most_common(1) if count >= NEARLY_ALL * len(rows)), None)
