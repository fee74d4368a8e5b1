"""Checks that a plugin gives the solver no answer, and copies no task's text into another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import takewhile

from burnish.adapters.plugin.rows import PhraseIndex, Row, files_at, words_in
from burnish.core.errors import some_of
from burnish.core.tree import File, Tree
from burnish.skills import prompt

MARK_LENGTH = 4  # characters before an answer that are taken as its field's mark
NEARLY_ALL = 0.8
MAX_DISTANCE = 40  # characters between a question and its answer in a table
FIELD_START = re.compile(r"""[\n\t:=#>|"'(\[] *\Z""")  # punctuation that a field's value follows


def find_leaks(rows: list[Row], code: Tree, data: Tree) -> Iterator[str]:
    """Yield a message to the plugin's author for each kind of leak found."""
    phrases = PhraseIndex(rows)
    texts = {path: file.data.decode(errors="replace") for path, file in data.items()}
    # A file that holds several tasks holds their answers too.
    tables = {path for path, text in texts.items() if len(phrases.owners_in(text)) > 1}
    # Where answers are there to be looked up, only the questions mark such a file.
    questions = PhraseIndex(rows, with_answers=False)
    question_files = {data[path] for path in tables if len(questions.owners_in(texts[path])) > 1}
    answer_files = {data[path] for path in tables} | _short_answer_tables(rows, data)
    for row in rows:
        secret = set(files_at(row.secret_paths, data).values())
        secret |= question_files if row.answer_is_in_input else answer_files
        solver_files = files_at(row.files, data).items()
        if exposed := [name for name, file in solver_files if file.data and file in secret]:
            yield prompt("adapter/gives-an-answer-file", id=row.id, files=some_of(exposed))
            break
    if (mark := _answer_mark(rows)) is not None:
        yield prompt("adapter/gives-the-answer", mark=mark)
    quoted: set[str] = set()
    for file in code.values():
        quoted |= phrases.owners_in(file.data.decode(errors="replace"))
    if quoted:
        yield prompt("adapter/quotes-tasks", ids=some_of(sorted(quoted)))
    # A line in most inputs but in few of the data's rows was copied out of one task.
    table_words = "|".join(words_in(texts[path]) for path in tables)
    if copied := [line for line in phrases.template if 0 < table_words.count(line) < len(rows) / 2]:
        yield prompt("adapter/spreads-a-task", line=copied[0].strip())


def _short_answer_tables(rows: list[Row], data: Tree) -> set[File]:
    """Return files that answer nearly all tasks that get them, in texts too short to be quotes."""
    rows_by_file: dict[File, list[Row]] = defaultdict(list)
    for row in rows:
        for file in set(files_at(row.files, data).values()):
            rows_by_file[file].append(row)
    return {file for file, users in rows_by_file.items() if _is_answer_table(file, users)}


def _is_answer_table(file: File, rows: list[Row]) -> bool:
    """Return whether a file holds nearly every row's question together with its answer."""
    inputs = [words_in(row.input).split() for row in rows]
    if all(each == inputs[0] for each in inputs):
        return False
    words = words_in(file.data.decode(errors="replace"))
    # What all inputs begin and end with may be the plugin's own wording.
    head = _common_prefix_length(inputs)
    tail = _common_prefix_length([each[head:][::-1] for each in inputs])

    def is_answered(row: Row, question: list[str]) -> bool:
        whole = f" {' '.join(question)} "
        own = f" {' '.join(question[head : len(question) - tail])} "
        if whole in words:
            near = words
        elif words.count(own) == 1:
            before, _, after = words.partition(own)
            longest_answer = max(map(len, row.answers), default=0)
            near = f"{before[-MAX_DISTANCE:]} | {after[: MAX_DISTANCE + longest_answer]}"
        else:
            return False
        return any(answer.strip() and answer in near for answer in map(words_in, row.answers))

    return sum(map(is_answered, rows, inputs)) >= NEARLY_ALL * len(rows)


def _common_prefix_length(inputs: list[list[str]]) -> int:
    """Count the words with which all inputs begin."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*inputs, strict=False))))


def _answer_mark(rows: list[Row]) -> str | None:
    """Return what comes before the answer in nearly every input, as a field's name would.

    An answer may fairly be among the choices, or in a passage. But then nothing singles it out: it
    is not at the end, and no label that occurs only once leads to it.
    """
    marked: dict[str, dict[str, str]] = defaultdict(dict)  # each mark's answers, by task id
    for row in (row for row in rows if not row.answer_is_in_input):
        text = "\n" * MARK_LENGTH + row.input
        for answer in row.answers:
            for match in re.finditer(rf"(?<!\w){re.escape(answer)}(?!\w)", text):
                before = text[: match.start()]
                if FIELD_START.search(before[-MARK_LENGTH:]):
                    line_start = before[before.rfind("\n") :]
                    for mark in {before[-MARK_LENGTH:], line_start[-4 * MARK_LENGTH :]}:
                        marked[mark] |= {row.id: answer} if text.count(mark) == 1 else {}
                is_last = not re.search(r"\w", text[match.end() :])
                marked["the rest"] |= {row.id: answer} if is_last else {}
    counts = Counter(
        {mark: len(answers) for mark, answers in marked.items() if len(set(answers.values())) > 1}
    )
    return next((m for m, count in counts.most_common(1) if count >= NEARLY_ALL * len(rows)), None)
