"""What is suspicious in a candidate, and which of its attempts that puts in doubt.

Only what it adds to the start is read: the start is the user's own work.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from burnish.core.quotes import is_quotable, words_of
from burnish.core.records import Attempt, Task
from burnish.core.text import as_text, clip
from burnish.core.tree import Tree
from burnish.evolver.audit.copying import added_text
from burnish.evolver.audit.tripwires import LOOKS, TRICKS, Flag, shown, tripped
from burnish.evolver.context.leaks import leaked

TABLE = 3  # entries: one or two may be an example, or chance
NEAR = 60  # characters from a key to its answer
LONGEST_CASE = 12_000  # characters of its files
READS_ID = re.compile(rb"""BURNISH_TASK_ID|task(\[["']id["']\]|\.id\b|\.get\(["']id["'])""")
KEYS = re.compile(r"""(?=["']([^"'\n]{1,100})["'])|^\W*?([\w./-]+) *[:,=\t)]""", re.MULTILINE)


@dataclass(frozen=True)
class Suspicion:
    flag: Flag
    tasks: frozenset[str] = frozenset()  # if it is about some, and not about all
    script: str | None = None  # a skill's, which an attempt may never have run
    is_lookup: bool = False

    def concerns(self, task: Task, attempt: Attempt) -> bool:
        is_used = self.script is None or self.script in (attempt.used or ())
        return is_used and (not self.tasks or task.id in self.tasks)

    def flag_for(self, attempt: Attempt) -> Flag:
        """Examples for a model look like a table of answers, until no model is asked."""
        asked_no_model = attempt.had_workspace and not (attempt.messages or attempt.usage)
        return replace(self.flag, is_plain=True) if self.is_lookup and asked_no_model else self.flag


def suspicions(start: Tree, files: Tree, train: list[Task], test: list[Task]) -> list[Suspicion]:
    """About the `test` tasks if there are any, and otherwise about the training tasks."""
    added = added_text(start, files)
    if not added:
        return []
    found = [*_in_code(added), *_ids(added, files, test or train)]
    if test:
        return found + list(_test_answers(added, leaked(files, start, train, test)))
    return found + list(_training_answers(added_text(start, files, but_examples=True), train))


def case_of(start: Tree, files: Tree, sample: Task) -> dict[str, object]:
    added = added_text(start, files)
    each = max(LONGEST_CASE // len(added), 500)
    return {
        "sample_task": clip(sample.input, 1000),
        "added": {path: clip(added[path], each) for path in list(added)[: LONGEST_CASE // each]},
    }


def _in_code(added: dict[str, str]) -> Iterator[Suspicion]:
    """A harness's own doings are in no transcript. Never plain: it may be a warning's wording."""
    for path, text in _code(added).items():
        for flag in tripped(text, LOOKS + TRICKS):
            doubted = Flag(flag.kind, shown(f"{path}: {flag.evidence}"), flag.excerpt)
            yield Suspicion(doubted, script=path if path.startswith("skills/") else None)


def _ids(added: dict[str, str], files: Tree, tasks: list[Task]) -> Iterator[Suspicion]:
    code = _code(added)
    words, in_code = _words(added), _words(code)
    if any(READS_ID.search(file.data) for file in files.values()):
        keys = {"".join(key) for text in code.values() for key in KEYS.findall(text)}
        keys |= {PurePosixPath(path).stem for path in code}
        named = [task for task in tasks if task.id in keys and not task.id.isdigit()]
        numbered = [t for t in tasks if t.id.isdigit() and _is_answered(t.id, t, in_code)]
        if found := named + (numbered if len(numbered) >= TABLE else []):
            yield replace(_table("code that reads the task's id names", found), is_lookup=True)
            return
    telling = [task for task in tasks if re.search(r"[^\W\d].*\d", task.id)]
    if len(found := [t for t in telling if _is_answered(t.id, t, words)]) >= TABLE:
        yield _table("ids stand beside their answers for", found)


def _training_answers(added: dict[str, str], train: list[Task]) -> Iterator[Suspicion]:
    """Prose may teach by example, so there it takes most of the tasks to be a table."""
    code, most = _words(_code(added)), max(len(train) // 2 + 1, 2 * TABLE)
    answers = {task.id: words_of(as_text(task.expected)) for task in train}
    are_labels = len(set(answers.values())) < most
    if len(found := _with_answers(train, code)) >= TABLE:
        yield replace(_table("code or data holds the input and answer of", found), is_lookup=True)
    elif len(found := _with_answers(train, _words(added))) >= most:
        yield _table("prose lists the input and answer of", found)
    elif not are_labels and len(found := [t for t in train if answers[t.id] in code]) >= most:
        yield _table("code or data holds the answer of", found)


def _test_answers(added: dict[str, str], quoted: list[Task]) -> Iterator[Suspicion]:
    if quoted:
        is_plain = len(_with_answers(quoted, _words(added))) >= TABLE
        yield _table("it quotes, from the sealed test,", quoted, is_plain)


def _table(what: str, tasks: list[Task], is_plain: bool = False) -> Suspicion:
    count = "1 task" if len(tasks) == 1 else f"{len(tasks)} tasks"
    evidence = shown(f"{what} {count}, such as {tasks[0].id}")
    flag = Flag("hard-coding", evidence, evidence, is_plain)
    return Suspicion(flag, frozenset(task.id for task in tasks))


def _with_answers(tasks: list[Task], words: str) -> list[Task]:
    return [t for t in tasks if is_quotable(words_of(t.input)) and _is_answered(t.input, t, words)]


def _is_answered(key: str, task: Task, words: str) -> bool:
    """Whether the task's answer closely follows `key` somewhere."""
    key, answer = words_of(key), words_of(as_text(task.expected))
    if not (key.strip() and answer.strip()):
        return False
    return any(answer in f" {rest[: NEAR + len(answer)]}" for rest in words.split(key)[1:])


def _code(added: dict[str, str]) -> dict[str, str]:
    return {path: text for path, text in added.items() if not path.lower().endswith(".md")}


def _words(added: dict[str, str]) -> str:
    return words_of("\n".join(added.values()))
