"""The user's files change only on `apply`, and nothing of theirs is lost."""

import subprocess

import pytest

from burnish import BadInput
from burnish.apply import apply, show_diff
from support.project import SKILL

TAUGHT = SKILL + "RULE green\n"


def finish_with(project, files, **settings):
    """A finished run whose candidate a host agent wrote. None deletes a file."""
    project.run(evolver="host", rounds=1, **settings)
    for path, text in files.items():
        written = project.write(f"run/workspace/candidate/skills/{path}", text or "")
        if text is None:
            written.unlink()
    assert project.resume().status == "finished"


def applied(project, candidate=None, to=None, force=False):
    return apply(project.out, candidate, to, force)


def test_apply_writes_and_removes_and_can_be_undone(project):
    project.write("colours/old.txt", "old")
    finish_with(
        project, {"colours/SKILL.md": TAUGHT, "colours/old.txt": None, "colours/new/a.txt": "a"}
    )
    project.write("colours/mine.txt", "added since")
    assert "To undo" in project.cli("apply", "run").stdout
    assert (project.read("colours/SKILL.md"), project.read("colours/new/a.txt")) == (TAUGHT, "a")
    assert not (project.path / "colours/old.txt").exists() and applied(project) == []

    applied(project, "start")
    assert (project.read("colours/SKILL.md"), project.read("colours/old.txt")) == (SKILL, "old")
    assert project.read("colours/mine.txt") == "added since"


def test_newer_edits_are_not_overwritten_without_force(project):
    finish_with(project, {"colours/SKILL.md": TAUGHT})
    project.write("colours/SKILL.md", SKILL + "My own line\n")
    with pytest.raises(BadInput, match="changed after the run began"):
        applied(project)
    applied(project, to=project.path / "copy")
    assert project.read("copy/colours/SKILL.md") == TAUGHT and "My own" in project.read(
        "colours/SKILL.md"
    )
    applied(project, force=True)
    assert project.read("colours/SKILL.md") == TAUGHT


def test_a_candidate_cannot_overwrite_what_the_run_never_read(project):
    project.write("colours/.env", "mine")
    finish_with(project, {"colours/SKILL.md": TAUGHT, "colours/.env": "theirs"})
    with pytest.raises(BadInput, match=r"overwrite \.env"):
        applied(project, force=True)
    assert (project.read("colours/.env"), project.read("colours/SKILL.md")) == ("mine", SKILL)


def test_a_plain_markdown_file_evolves_in_place(project):
    project.write("My Prompt.md", "RULE red\n")
    finish_with(project, {"my-prompt/SKILL.md": "RULE red\nRULE green\n"}, skill="My Prompt.md")
    applied(project)
    assert project.read("My Prompt.md") == "RULE red\nRULE green\n"


def test_a_folder_of_skills_gains_and_loses_skills_and_can_be_undone(project):
    project.write("all/colours/SKILL.md", SKILL)
    project.write("all/spare/SKILL.md", SKILL.replace("colours", "spare"))
    fresh = TAUGHT.replace("colours", "fresh")
    finish_with(project, {"fresh/SKILL.md": fresh, "spare/SKILL.md": None}, skill="all")

    def present():
        return sorted(path.parent.name for path in project.path.glob("all/*/SKILL.md"))

    applied(project)
    assert present() == ["colours", "fresh"]
    applied(project, "start")
    assert present() == ["colours", "spare"]


def test_with_no_starting_skill_apply_asks_where(project):
    finish_with(project, {"colours/SKILL.md": TAUGHT}, skill=None)
    with pytest.raises(BadInput, match="--to FOLDER"):
        applied(project)


def test_git_can_apply_the_diff(project):
    finish_with(project, {"colours/SKILL.md": TAUGHT.rstrip(), "colours/b.md": "new\n"})
    project.write("tree/skills/colours/SKILL.md", SKILL)
    patch = show_diff(project.out, None).encode()
    subprocess.run(["git", "apply"], input=patch, cwd="tree", check=True)
    assert project.read("tree/skills/colours/SKILL.md") == TAUGHT.rstrip()
