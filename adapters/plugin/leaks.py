"""Whether a plugin gives the solver an answer, or carries one task's text into another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from burnish.adapters.plugin.rows import Phrases, Row, files_at
from burnish.core.errors import some_of
from burnish.core.quotes import words_of
from burnish.core.tree import Tree
from burnish.skills import prompt

CONTEXT = 4  # characters before an answer that are taken as its field's mark
NEARLY_ALL = 0.8


def leaks(rows: list[Row], code: Tree, data: Tree) -> Iterator[str]:
    phrases = Phrases(rows)
    texts = {path: file.data.decode(errors="replace") for path, file in data.items()}
    # A file that holds several tasks holds their answers too.
    tables = {path for path, text in texts.items() if len(phrases.owners_in(text)) > 1}
    for row in rows:
        secret = [*files_at(row.secret_paths, data).values(), *(data[path] for path in tables)]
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
    tabled = "|".join(words_of(texts[path]) for path in tables)
    if lifted := [line for line in phrases.template if 0 < tabled.count(line) < len(rows) / 2]:
        yield prompt("adapter/spreads-a-task", line=lifted[0].strip())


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
