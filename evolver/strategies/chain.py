"""A baseline with no agent: one call reflects, one rewrites, and a validation score decides."""

from pydantic import BaseModel

from burnish.core.candidates import Candidate
from burnish.core.records import Task
from burnish.core.scores import Scores
from burnish.core.tree import File, is_portable, overlaid
from burnish.evolver.strategies.interface import Brief, Search
from burnish.skills import prompt

VALIDATION_SHARE = 1 / 3  # of the training tasks, if none is marked `val`


class Lessons(BaseModel):
    lessons: list[str]


class Rewrite(BaseModel):
    files: dict[str, str]
    explanation: str = ""


async def chain(search: Search) -> None:
    train, validation = _split(search)
    for _ in search.rounds():
        parent = search.kept
        if not (child := await rewrite(search, parent, await search.evaluate(parent, train))):
            continue
        before = (await search.evaluate(parent, validation)).mean or 0
        after = (await search.evaluate(child, validation)).mean or 0
        reason = f"it scored {after:.1%} on {len(validation)} tasks, and its parent {before:.1%}"
        if search.decide(child, "validation", after > before, reason, score=after, parent=before):
            search.keep(child)


async def rewrite(search: Search, parent: Candidate, scores: Scores) -> Candidate | None:
    def call(mode: str, **values: object) -> Brief:
        text = prompt(f"strategies/chain-{mode}", **values)
        return Brief(text, role="rewriter", mode=mode, alone=True, single_call=True)

    if not (learned := await search.ask(Lessons, parent, scores, call("reflect"))):
        return await search.edit(parent, scores, Brief(alone=True))
    brief = call("rewrite", lessons=learned.lessons)
    if not (answer := await search.ask(Rewrite, parent, scores, brief)):
        return None
    written = {path.removeprefix("candidate/"): text for path, text in answer.files.items()}
    files = {
        path: parent.files.get(path, File(b""))._replace(data=text.encode(errors="replace"))
        for path, text in written.items()
        if is_portable(path)
    }
    return await search.offer(parent, overlaid(parent.files, files), answer.explanation)


def _split(search: Search) -> tuple[list[Task], list[Task]]:
    units = list(dict.fromkeys(task.unit for task in search.tasks))
    if search.validation or len(units) < 2:
        return search.tasks, search.validation or search.tasks
    held = set(search.random("split").sample(units, max(int(VALIDATION_SHARE * len(units)), 1)))
    return [t for t in search.tasks if t.unit not in held], [
        t for t in search.tasks if t.unit in held
    ]
