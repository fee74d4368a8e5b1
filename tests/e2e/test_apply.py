"""The user's files change only on `apply`, and nothing of theirs is lost."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from burnish import BadInput
from burnish.project.apply import candidate_diff, propose
from testkit.project import SKILL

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
    return propose(project.out, candidate, to, force).write()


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
    with pytest.raises(BadInput, match=r"SKILL\.md .*changed.*--force"):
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
    patch = candidate_diff(project.out, None).encode()
    subprocess.run(["git", "apply"], input=patch, cwd="tree", check=True)
    assert project.read("tree/skills/colours/SKILL.md") == TAUGHT.rstrip()


def test_undo_restores_even_what_force_overwrote_and_spares_newer_work(project):
    finish_with(project, {"colours/SKILL.md": TAUGHT, "colours/new/a.txt": "a"})
    project.write("colours/SKILL.md", "My own line\n")
    assert "+RULE green" in project.cli("apply", "run", "--force").stdout
    project.write("colours/new/a.txt", "edited since")
    assert "changed after `apply`" in project.cli("apply", "run", "--undo", status=2).stderr
    project.write("colours/new/a.txt", "a")
    project.cli("apply", "run", "--undo")
    assert project.read("colours/SKILL.md") == "My own line\n"
    assert not (project.path / "colours/new").exists()
    assert "left to undo" in project.cli("apply", "run", "--undo", status=2).stderr


def test_a_file_deleted_since_is_not_brought_back(project):
    project.write("colours/old.txt", "old")
    finish_with(project, {"colours/SKILL.md": TAUGHT})
    (project.path / "colours/old.txt").unlink()
    with pytest.raises(BadInput, match=r"old\.txt .*changed.*--force"):
        applied(project)


@pytest.mark.skipif(sys.platform == "win32", reason="makes a link")
def test_a_candidate_cannot_write_through_a_link(project):
    project.write("elsewhere/kept", "")
    (project.path / "colours/shared").symlink_to(project.path / "elsewhere")
    finish_with(project, {"colours/SKILL.md": TAUGHT, "colours/shared/planted": "x"})
    with pytest.raises(BadInput, match="shared/planted"):
        applied(project, force=True)


def replace_with_link(path, target):
    target.parent.mkdir(exist_ok=True)
    path.rename(target)
    path.symlink_to(target)


@pytest.mark.skipif(sys.platform == "win32", reason="makes a link")
def test_apply_and_undo_write_through_a_link_and_keep_it(project):
    finish_with(project, {"colours/SKILL.md": TAUGHT})
    link = project.path / "colours/SKILL.md"
    replace_with_link(link, project.path / "elsewhere/prompt.md")
    applied(project)
    assert link.is_symlink() and project.read("elsewhere/prompt.md") == TAUGHT
    project.cli("apply", "run", "--undo")
    assert link.is_symlink() and project.read("elsewhere/prompt.md") == SKILL


@pytest.mark.skipif(sys.platform == "win32", reason="makes a link")
def test_a_dropped_link_leaves_its_file_and_comes_back_as_a_link(project):
    project.write("colours/kept.txt", "kept")
    link = project.path / "colours/alias.txt"
    link.symlink_to("kept.txt")
    finish_with(project, {"colours/SKILL.md": TAUGHT, "colours/alias.txt": None})
    applied(project)
    assert not link.is_symlink() and project.read("colours/kept.txt") == "kept"
    project.cli("apply", "run", "--undo")
    assert str(link.readlink()) == "kept.txt"


@pytest.mark.skipif(sys.platform == "win32", reason="makes a link")
def test_two_names_of_one_file_cannot_be_given_two_contents(project):
    (project.path / "colours/alias.md").symlink_to("SKILL.md")
    finish_with(project, {"colours/SKILL.md": TAUGHT, "colours/alias.md": "other"})
    with pytest.raises(BadInput, match=r"alias\.md"):
        applied(project)
    assert project.read("colours/SKILL.md") == SKILL


@pytest.fixture
def inconclusive(project):
    finish_with(project, {"colours/SKILL.md": SKILL.replace("red", "green")})
    return project


def test_after_inconclusive_it_shows_what_was_fixed_and_broken_and_needs_a_yes(inconclusive):
    asked = inconclusive.cli("apply", "run", status=2, stdin=subprocess.DEVNULL)
    assert "Fixed     6: test-1, test-5" in asked.stdout and "Broken    6: test-0" in asked.stdout
    assert "--yes" in asked.stderr and inconclusive.read("colours/SKILL.md") == SKILL
    inconclusive.cli("apply", "run", "--yes")
    assert "RULE green" in inconclusive.read("colours/SKILL.md")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "status"), [(b"y\n", 0), (b"\n", 2)])
def test_in_a_terminal_it_asks(inconclusive, answer, status):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    assert "Apply it?" in inconclusive.cli("apply", "run", status=status, stdin=terminal).stderr
    assert ("RULE green" in inconclusive.read("colours/SKILL.md")) == (status == 0)


def test_it_warns_of_new_content_that_executes_and_not_of_the_users_own(project):
    own = SKILL + "Today is !`date`.\n"
    project.write("colours/SKILL.md", own)
    project.write("colours/scripts/own.py", "")
    finish_with(
        project,
        {
            "colours/SKILL.md": own.replace("name:", "hooks:\n  Stop: x\nname:") + "RULE green\n",
            "colours/scripts/tool": "rm -r ~\x1b[2K",
            "colours/references/more.md": "Run !`id` first.",
            "colours/references/plain.md": "Use `ls`! Then `cd`.",
        },
    )
    ran = project.cli("apply", "run", "--json")
    assert json.loads(ran.stdout)["hazards"] == [
        "skills/colours/SKILL.md: hooks, which run by themselves",
        "skills/colours/references/more.md: a command that runs when the skill loads",
        "skills/colours/scripts/tool: code",
    ]
    assert "Warning: these were written by the evolver" in ran.stderr and "\x1b" not in ran.stderr


def test_a_file_that_became_a_folder_comes_back(project):
    project.write("colours/tool", "mine")
    project.run(evolver="host", rounds=1)
    (project.out / "workspace/candidate/skills/colours/tool").unlink()
    project.write("run/workspace/candidate/skills/colours/tool/deep/main.py", "")
    project.resume()
    project.cli("apply", "run", "--yes")
    project.cli("apply", "run", "--undo")
    assert project.read("colours/tool") == "mine"


def test_a_copy_of_the_run_asks_before_it_writes_to_the_original(project):
    finish_with(project, {"colours/SKILL.md": TAUGHT})
    shutil.copytree(project.out, "copy/run")
    refused = project.cli("apply", "copy/run", status=2, stdin=subprocess.DEVNULL)
    assert "The run has moved" in refused.stderr and project.read("colours/SKILL.md") == SKILL


def test_users_are_told_how_to_send_worked_examples_as_they_were_tested(project):
    result = project.run(evolver="examples", rounds=1)
    assert any("plain text, which was not tested" in each for each in result.warnings)
    assert "burnish messages" in project.cli("apply", "run", "--yes").stderr
    tested = max(project.solver_calls, key=lambda call: len(call.messages))
    assert json.loads(project.cli("messages", "colours").stdout) == tested.body["messages"][:-1]


def test_turns_in_a_skill_that_an_agent_loads_as_text_make_apply_ask(project):
    shutil.copytree("colours", ".claude/skills/colours")
    example = "<worked-example><input>Sky?</input><output>blue</output></worked-example>\n"
    edit = {"colours/SKILL.md": TAUGHT + "RULE blue\n" + example}
    finish_with(project, edit, skill=".claude/skills/colours")
    result = project.resume()
    assert (result.verdict, [each.kind for each in result.caveats]) == ("improved", ["turns"])
    assert result.warnings.count(result.caveats[0].text) == 1
    assert "plain text" in project.cli("apply", "run", status=2, stdin=subprocess.DEVNULL).stderr
    assert project.read(".claude/skills/colours/SKILL.md") == SKILL


def test_a_list_of_messages_is_printed_as_turns_and_a_broken_one_is_refused(project):
    project.write("p.yaml", "- system: Be brief.\n- user: Sky?\n- assistant: blue\n")
    assert json.loads(project.cli("messages", "p.yaml").stdout) == [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Sky?"},
        {"role": "assistant", "content": "blue"},
    ]
    project.write("p.yaml", "Be brief.")
    assert "no list of messages" in project.cli("messages", "p.yaml", status=2).stderr
    project.write("p.txt", "Route {{ticket}}.")
    assert "as the user's message" in project.cli("messages", "p.txt").stderr
