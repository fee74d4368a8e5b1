"""`burnish skills`: the skills that lead a coding agent through the job."""

from importlib.resources import as_file, files
from pathlib import Path

from burnish.core.errors import BadInput
from burnish.core.tree import Tree, read_tree, write_tree

# The same under a project and under the user's home.
FOLDERS = {"claude-code": ".claude/skills", "codex": ".agents/skills", "opencode": ".agents/skills"}


def shipped_skills() -> dict[str, Tree]:
    with as_file(files("burnish.skills")) as folder:
        manifests = sorted(folder.glob("*/SKILL.md"))
        return {m.parent.name: read_tree(m.parent, skip=lambda _: False) for m in manifests}


def install_skills(home: Path, agents: list[str], force: bool) -> list[Path]:
    if unknown := [agent for agent in agents if agent not in FOLDERS]:
        raise BadInput(f"--agent {unknown[0]} is not known. Use {', '.join(FOLDERS)}.")
    wanted = {
        home / FOLDERS[agent] / name: skill
        for agent in agents or FOLDERS
        for name, skill in shipped_skills().items()
    }
    for place, skill in wanted.items():
        present = read_tree(place.resolve())
        differing = [
            path for path in skill if present.get(path, skill[path]).data != skill[path].data
        ]
        if differing and not force:
            raise BadInput(
                f"{place / differing[0]} differs from this release's. Pass --force to replace it."
            )
    for place, skill in wanted.items():
        write_tree(place, skill)
    return list(wanted)
