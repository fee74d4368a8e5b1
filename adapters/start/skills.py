"""The user's skill folder, folder of skills or Markdown file, as a candidate's files."""

import re
from collections.abc import Collection
from pathlib import Path

from burnish.core.config import CONFIG_NAME
from burnish.core.errors import BadInput, some_of
from burnish.core.run_folder import is_run_folder
from burnish.core.skill import declared_name, not_text
from burnish.core.text import read_text
from burnish.core.tree import LITTER, TooLarge, Tree, read_file, read_tree, under

STANDARD_PARTS = {"SKILL.md", "references", "scripts", "assets"}
UNMISSED = LITTER - {".git"} | {CONFIG_NAME, ".gitkeep", ".dockerignore"}


def locate_skills(path: Path) -> dict[str, Path]:
    """Each skill's folder, or its lone Markdown file, by the name that it has in a candidate."""
    if not path.exists():
        raise BadInput(f"--skill {path} does not exist. Check the path, or start without one.")
    if path.is_file() or (path / "SKILL.md").is_file():
        places = [path]
    else:
        manifests = sorted(path.glob("*/SKILL.md")) or sorted(path.glob("skills/*/SKILL.md"))
        places = [manifest.parent for manifest in manifests]
    if not places:
        raise BadInput(
            f"--skill {path} holds no SKILL.md. Name a skill's folder, a folder of skills, or "
            "one Markdown file."
        )
    skills: dict[str, Path] = {}
    for place in places:
        name = _name(place)
        if name in skills:
            raise BadInput(f"{skills[name]} and {place} are both called {name}. Rename one.")
        skills[name] = place
    return skills


def is_skill_source(path: Path) -> bool:
    return path.suffix == ".md" or (path.is_dir() and any(path.rglob("SKILL.md")))


def read_skills(path: Path, private: Collection[Path]) -> Tree:
    tree: Tree = {}
    for name, place in locate_skills(path).items():
        tree |= under(f"skills/{name}", read_skill(place, private))
    if unreadable := not_text(tree):
        raise BadInput(f"In {path}, {unreadable[0]} is not UTF-8 text. Save it as UTF-8.")
    return tree


def read_skill(place: Path, private: Collection[Path]) -> Tree:
    if place.is_file():
        return {"SKILL.md": read_file(place)}
    evals = place / "evals"  # skill-creator's place for a skill's tasks
    private = {evals, *(path for path in private if not path.is_relative_to(evals))}
    if any(path.is_relative_to(place) for path in private - {evals}):
        # This is a project's folder too, where any other file might be an answer key.
        private = {*private, *(p for p in place.iterdir() if p.name not in STANDARD_PARTS)}
    return read_shared(place, private)


def read_references(paths: list[Path], private: Collection[Path]) -> Tree:
    tree: Tree = {}
    for path in paths:
        if not path.exists():
            raise BadInput(f"--reference {path} does not exist. Check the path.")
        if path in private:
            raise BadInput(f"--reference {path} would show the evolver the test. Leave it out.")
        is_file = path.is_file()
        files = (
            {path.name: read_file(path)}
            if is_file
            else under(path.name, read_shared(path, private))
        )
        if files.keys() & tree.keys():
            raise BadInput(f"Two --reference paths are called {path.name}. Rename one.")
        tree |= files
    return tree


def read_shared(
    folder: Path,
    private: Collection[Path],
    with_hidden: bool = False,
    only: set[Path] | None = None,
    dropped: list[Path] | None = None,
) -> Tree:
    """A folder less what no model may read: tasks, grader, settings, runs and hidden files.

    `dropped` gains what was left out and the user might miss.
    """

    def note(path: Path) -> None:
        is_missed = path not in private and path.name not in UNMISSED
        if dropped is not None and is_missed and not is_run_folder(path):
            dropped.append(path)

    def is_private(path: Path) -> bool:
        return path != folder and (
            (path.name.startswith(".") and not with_hidden)
            or (only is not None and path not in only)
            or path.name == CONFIG_NAME
            or path in private
            or path.resolve() in private
            or not path.resolve().is_relative_to(folder.resolve())
            or (path.is_dir() and (path.is_symlink() or is_run_folder(path)))
            or (path / "pyvenv.cfg").is_file()
        )

    try:
        return read_tree(folder, is_private, note)
    except (TooLarge, OSError) as error:
        raise BadInput(
            f"Cannot read {folder}: {error}. Give it a folder of its own, with only what the "
            "model needs."
        ) from None


def told_of(dropped: Collection[Path], home: Path) -> list[str]:
    """The warning, if there is cause for one."""
    names = sorted({p.relative_to(home) if p.is_relative_to(home) else p for p in dropped})
    told = (
        f"Left out of {home.name}: {some_of(name.as_posix() for name in names)}. If one is needed, "
        "put a real copy in place of a link, and give it a name that is not hidden and that "
        "Windows allows."
    )
    return [told] if names else []


def _name(place: Path) -> str:
    text = read_text(place if place.is_file() else place / "SKILL.md")
    label = place.parent.name if place.name == "SKILL.md" else place.stem
    slug = re.sub(r"[^a-z0-9]+", "-", label.lower())[:64].strip("-")
    return declared_name(text) or slug or "skill"
