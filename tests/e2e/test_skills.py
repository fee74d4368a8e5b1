"""Each way to install the skills finds every one for users, once, and no other."""

import json
import os
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from burnish.agents.coding_agents.base import coding_agent
from burnish.core.tree import read_tree, under
from burnish.sandbox.choose import choose_backend
from burnish.sandbox.contract import SandboxSpec
from burnish.sandbox.software import Software
from tests.support.machine import CHECKOUT, require

FOR_USERS = [
    "burnish",
    "burnish-benchmark",
    "burnish-first-tasks",
    "burnish-results",
    "burnish-train",
]


def installed(folder):
    return sorted(path.parent.name for path in Path(folder).glob("*/SKILL.md"))


def test_install_serves_the_project_or_the_user_and_keeps_their_edits(project):
    project.cli("skills", "install")
    assert installed(".claude/skills") == installed(".agents/skills") == FOR_USERS
    assert (project.path / ".claude/skills/burnish/references/install.md").exists()
    project.cli("skills", "install")

    project.write(".agents/skills/burnish/SKILL.md", "mine")
    assert "--force" in project.cli("skills", "install", status=2).stderr
    assert project.read(".agents/skills/burnish/SKILL.md") == "mine"

    home = os.environ | dict.fromkeys(["HOME", "USERPROFILE"], str(project.path / "home"))
    project.cli("skills", "install", "--user", "--agent=codex", env=home)
    assert installed("home/.agents/skills") == FOR_USERS and not installed("home/.claude/skills")


@pytest.fixture
def source(tmp_path):
    """What a clone holds, of the folders in which an installer could find a skill."""
    for folder in ("skills", "examples", ".claude-plugin"):
        shutil.copytree(CHECKOUT / folder, tmp_path / "source" / folder)
    return tmp_path / "source"


@pytest.mark.slow
def test_npx_skills_finds_those_for_users_and_no_role(source, tmp_path):
    require(not shutil.which("npx") and "npx is not installed")
    command = [shutil.which("npx"), "--yes", "skills@1.5.18", "add", str(source), "--yes", "--copy"]
    quiet = os.environ | {"DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}
    subprocess.run([*command, "--agent", "claude-code"], env=quiet, check=True, capture_output=True)
    assert installed(".claude/skills") == FOR_USERS


@pytest.mark.slow
def test_claude_code_installs_the_plugin_and_lists_the_same(project, sandbox, source):
    require(not shutil.which("npm") and "npm is not installed")
    environment = Software(sandbox["image"], packages=(coding_agent("claude-code").package,))
    backend = choose_backend(sandbox["sandbox"], environment, "tests", print)
    with closing(backend.start(SandboxSpec(("source",), output=10**5))) as box:
        box.put(under("source", read_tree(source)))
        output, status = box.run(
            "export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1; claude plugin validate source && "
            "claude plugin marketplace add ./source && claude plugin install burnish@burnish && "
            "claude --print --output-format=stream-json --verbose hello | head -1",
            120,
        )
    assert status == 0, output
    listed = json.loads(output.splitlines()[-1])["skills"]
    assert (
        sorted(s.removeprefix("burnish:") for s in listed if s.startswith("burnish")) == FOR_USERS
    )
