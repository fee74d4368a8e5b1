"""`diff` and `apply`: the one place where the user's files change."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from burnish.adapters.start.harness import read_harness
from burnish.adapters.start.skills import locate_skills, read_skill
from burnish.core.candidates import short
from burnish.core.errors import BadInput, some_of
from burnish.core.hazards import hazards
from burnish.core.results import RunResult
from burnish.core.run_folder import read_folder, stored_settings
from burnish.core.skill import skills_in
from burnish.core.tree import Tree, diff, inside, read_file
from burnish.evolver.context.manifest import require_manifest
from burnish.evolver.result import current_run
from burnish.project.undo import Files, undo_last, write_undoably

HARNESS = "/harness"  # among the skills' names, and like none of them

ELSEWHERE = "Say where to put it with --to FOLDER."

Parts = dict[str, Tree]


def show_diff(run: Path, wanted: str | None) -> str:
    result = current_run(run)
    with read_folder(run) as folder:
        trees = (folder.repository.load(c).files for c in (result.start, _pick(result, wanted)))
        return diff(*trees)


@dataclass(frozen=True)
class Proposal:
    """What `apply` would do. Nothing has been written."""

    run: Path
    result: RunResult
    files: Files
    diff: str
    hazards: list[str]
    doubt: str | None  # why the user must be asked

    @property
    def replays_examples(self) -> bool:
        return "+<worked-example>" in self.diff and stored_settings(self.run)["solver"] == "chat"

    def carry_out(self) -> list[Path]:
        with read_folder(self.run) as folder:
            return write_undoably(folder, self.files)


def propose(run: Path, wanted: str | None, to: Path | None, force: bool) -> Proposal:
    """A candidate over the files that the run started from, or into `to`."""
    result, settings = current_run(run), stored_settings(run)
    chosen = _pick(result, wanted)
    is_worse = result.verdict == "worse" and chosen == result.final
    if not force and (is_worse or not (result.status == "finished" or wanted)):
        why = "the candidate tested worse" if is_worse else "the run has no verdict yet"
        raise BadInput(f"Not applied: {why}. Pass --force to apply it anyway.")
    with read_folder(run) as folder:
        trees = {c: folder.repository.load(c).files for c in _candidates(result).values()}
        private = require_manifest(folder).private
    known = {candidate: _parts(tree) for candidate, tree in trees.items()}
    parts = known[chosen]
    places = (
        _places_in(to.resolve(), parts) if to else _homes(settings, known, chosen, result.start)
    )

    files: Files = {}
    for name, place in places.items():
        present = _present(name, place, private, settings)
        files |= _changes(place, present, parts.get(name, {}), known, force)
        always = set.intersection(*(set(each.get(name, ())) for each in known.values()))
        if (removed := sorted(always - present.keys())) and not (force or to):
            raise _changed_since(removed, place)
    is_doubtful = result.verdict == "inconclusive" and chosen == result.final and not force
    start, candidate = trees[result.start], trees[chosen]
    doubt = "The test could not tell this candidate from the start." if is_doubtful else None
    if Path(settings["out"]) != run.resolve() and not (to or force):
        doubt = f"The run has moved, and this writes to {some_of(places.values())}. {doubt or ''}"
    return Proposal(
        run,
        result,
        files,
        diff(start, candidate),
        hazards(start, candidate),
        doubt and doubt.strip(),
    )


def undo(run: Path, force: bool) -> list[Path]:
    with read_folder(run) as folder:
        return undo_last(folder, force)


def _changes(
    place: Path, present: Tree, wanted: Tree, known: dict[str, Parts], force: bool
) -> Files:
    # Whatever some candidate holds can be got back. Anything else is the user's newer work.
    ours = {item for each in known.values() for part in each.values() for item in part.items()}
    our_paths = {path for path, _ in ours}
    stale = [path for path in present if path in our_paths and path not in wanted]
    new = dict(wanted.items() - present.items())
    edited = [p for p in [*stale, *new] if p in present and (p, present[p]) not in ours]
    if edited and not force:
        raise _changed_since(edited, place)
    if place.is_file():  # a skill or a harness that is one file
        return dict(zip([place], new.values(), strict=False))
    unread = [p for p in new if p not in present and os.path.lexists(place / p)]
    hidden = [
        p for p in unread if not (place / p).is_file() or (p, read_file(place / p)) not in ours
    ]
    # A link to a folder was never read, and could lead anywhere.
    hidden += [p for p in new if not (place / p).resolve().is_relative_to(place.resolve())]
    if hidden:
        raise BadInput(
            f"Not applied: it would overwrite {some_of(hidden)} in {place}, which the run "
            "never read. Write the candidate elsewhere with --to FOLDER."
        )
    return {place / path: new.get(path) for path in [*stale, *new]}


def _changed_since(paths: list[str], place: Path) -> BadInput:
    return BadInput(
        f"Not applied: {some_of(paths)} in {place} changed after the run began. "
        "Write the candidate elsewhere with --to FOLDER, or overwrite with --force."
    )


def _candidates(result: RunResult) -> dict[str, str]:
    named = {"start": result.start}
    for number, edits in groupby(result.rounds, lambda edit: edit.round):
        made = [edit.candidate for edit in edits if edit.candidate]
        named |= {f"round-{number}{f'-{n}' * (n > 1)}": each for n, each in enumerate(made, 1)}
    return named if result.final in named.values() else named | {"warm-start": result.final}


def _pick(result: RunResult, wanted: str | None) -> str:
    if wanted is None:
        return result.final
    named = _candidates(result)
    for name, candidate in named.items():
        if name in (wanted, f"round-{wanted}") or (
            len(wanted) > 3 and candidate.startswith(wanted)
        ):
            return candidate
    choices = ", ".join(f"{name} ({short(candidate)})" for name, candidate in named.items())
    raise BadInput(f"There is no candidate {wanted}. Choose from: {choices}.")


def _parts(candidate: Tree) -> Parts:
    harness = inside("harness", candidate)
    return skills_in(candidate) | ({HARNESS: harness} if harness else {})


def _places_in(folder: Path, parts: Parts) -> dict[str, Path]:
    return {name: folder / name.lstrip("/") for name in parts}


def _homes(
    settings: dict[str, Any], known: dict[str, Parts], chosen: str, start: str
) -> dict[str, Path]:
    """Where each part came from. One that came from nowhere needs no place unless it changed."""
    skills = {name: files for name, files in known[chosen].items() if name != HARNESS}
    harness, places = known[chosen].get(HARNESS), {}
    if settings["skill"]:
        names = {name for parts in known.values() for name in parts}
        places = _places(Path(settings["skill"]), skills, names)
    elif skills or not harness:
        raise BadInput(f"This run started from no skill. {ELSEWHERE}")
    if harness and settings["harness"]:
        home = places[HARNESS] = Path(settings["harness"])
        if home.is_file() and list(harness) != [home.name]:
            raise BadInput(f"The candidate has outgrown {home}. {ELSEWHERE}")
    elif harness != known[start].get(HARNESS):
        raise BadInput(f"This run started from the starter harness. {ELSEWHERE}")
    return places


def _places(source: Path, skills: dict[str, Tree], known: set[str]) -> dict[str, Path]:
    """Where each skill goes. A skill that the candidate dropped has a place too, to be emptied."""
    located = locate_skills(source)
    if source not in located.values():
        home = next(iter(located.values())).parent
        dropped = {name: located[name] for name in known if name in located}
        return dropped | {name: located.get(name, home / name) for name in skills}
    if len(skills) == 1:
        ((name, files),) = skills.items()
        if source.is_dir() or list(files) == ["SKILL.md"]:
            return {name: source}
    raise BadInput(f"The candidate has outgrown {source}. {ELSEWHERE}")


def _present(name: str, place: Path, private: Collection[Path], settings: dict[str, Any]) -> Tree:
    if not place.exists():
        return {}
    if name != HARNESS:
        return read_skill(place, private)
    return read_harness(place, [*private, *map(Path, filter(None, [settings["skill"]]))])
