"""Whether an edit is a candidate: new, valid, within what may change, and able to start."""

from fnmatch import fnmatchcase

from burnish.agents.solvers.base import Solver
from burnish.core.candidates import Candidate
from burnish.core.errors import BadInput, some_of
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.skill import apart_from_description, problems_in
from burnish.core.tree import Tree
from burnish.evolver.edit.merging import in_conflict
from burnish.skills import prompt

AREAS = ("skills", "harness")


async def problems_with(
    child: Candidate, parent: Candidate, solver: Solver, train: list[Task]
) -> list[str]:
    if child == parent:
        return [prompt("unchanged")]
    if not child.files:
        return [prompt("emptied")]
    changed = sorted({path for path, _ in child.files.items() ^ parent.files.items()})
    if frozen := [path for path in changed if not may_change(path, solver.settings)]:
        return [prompt("frozen", paths=some_of(frozen, 20))]
    if conflicts := sorted(set(in_conflict(child.files)).intersection(changed)):
        return [prompt("in-conflict", paths=some_of(conflicts, 20))]
    # The evolver does not answer for the flaws that it was given.
    inherited = problems_in(parent.files)
    if problems := [p for p in problems_in(child.files) if p not in inherited]:
        return problems
    if (name := solver.settings.trigger) and (
        apart_from_description(child.files, name) != apart_from_description(parent.files, name)
    ):
        return [prompt("only-the-description", name=name)]
    why = await solver.why_it_cannot_start(child, train, must_run=True)
    return [prompt("did-not-start", why=why)] if why else []


def may_change(path: str, settings: Settings) -> bool:
    """--editable narrows only the areas that it names."""
    area = path.partition("/")[0]
    if area == "harness" and settings.solver != "harness":
        return False
    editable = [glob for glob in in_full(settings.editable, settings) if glob.startswith(area)]
    is_frozen = _matches(path, in_full(settings.frozen, settings))
    return not is_frozen and (not editable or _matches(path, editable))


def in_full(globs: list[str], settings: Settings) -> list[str]:
    """One that names no area starts in the harness, or else in each skill."""
    home = "harness" if settings.solver == "harness" else "skills/*"
    tidy = [glob.replace("\\", "/").removeprefix("./").strip("/") for glob in globs]
    return [glob if glob.partition("/")[0] in AREAS else f"{home}/{glob}" for glob in tidy]


def require_matches(start: Tree, settings: Settings) -> None:
    """A mistyped --frozen would protect nothing."""
    for written, glob in zip(settings.frozen, in_full(settings.frozen, settings), strict=True):
        if glob not in AREAS and not any(_matches(path, [glob]) for path in start):
            raise BadInput(
                f"--frozen {written} matches none of: {some_of(start, 12) or 'no files'}."
            )


def _matches(path: str, globs: list[str]) -> bool:
    """`*` crosses folders, and a folder stands for everything in it."""
    forms = [form for glob in globs for form in (glob, f"{glob}/*")]
    return any(fnmatchcase(path, form.replace("**/", "*")) for form in forms)
