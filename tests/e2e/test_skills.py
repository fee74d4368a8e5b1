"""Each way to install the skills finds every one for users, once, and no other."""

import io
import json
import os
import re
import shutil
import subprocess
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from burnish.agents.coding_agents.base import load_coding_agent
from burnish.core.tree import File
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
    return sorted(path.parent.name for path in Path(folder).rglob("SKILL.md"))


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
    """What a clone of the working tree holds, with its links as links."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = subprocess.run(command, cwd=CHECKOUT, capture_output=True, encoding="utf-8")
    require(listed.returncode and "this is no git checkout")
    clone = tmp_path / "source"
    for name in listed.stdout.split("\0")[:-1]:
        if os.path.lexists(CHECKOUT / name):
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, clone / name, follow_symlinks=False)
    return clone


@pytest.mark.slow
def test_npx_skills_finds_each_for_users_once_and_no_role(source):
    require(not shutil.which("npx") and "npx is not installed")
    quiet = os.environ | {"DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1", "NO_COLOR": "1"}

    def add(*flags):
        command = [shutil.which("npx"), "--yes", "skills@1.5.18", "add", source, *flags]
        return subprocess.check_output(command, env=quiet, encoding="utf-8")

    assert sorted(re.findall(r"(?m)^\W+(burnish[\w-]*)$", add("--list"))) == FOR_USERS
    add("--yes", "--copy", "--agent", "claude-code")
    assert installed(".claude/skills") == FOR_USERS


@pytest.mark.slow
def test_claude_code_installs_the_plugin_and_lists_the_same(project, sandbox, source):
    require(not shutil.which("npm") and "npm is not installed")
    environment = Software(sandbox["image"], packages=(load_coding_agent("claude-code").package,))
    backend = choose_backend(sandbox["sandbox"], environment, "tests", print)
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
        tar.add(source, "source")  # since `put` takes no links
    with closing(backend.start(SandboxSpec(("source",), output=10**5))) as box:
        box.put({"source/clone.tar": File(archive.getvalue())})
        output, status = box.run(
            "tar -xf source/clone.tar && rm source/clone.tar && test -L source/burnish/skills && "
            "export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 && "
            "claude plugin validate source && "
            "claude plugin marketplace add ./source && claude plugin install burnish@burnish && "
            "claude --print --output-format=stream-json --verbose hello | head -1",
            120,
        )
    assert status == 0, output
    listed = json.loads(output.splitlines()[-1])["skills"]
    assert (
        sorted(s.removeprefix("burnish:") for s in listed if s.startswith("burnish")) == FOR_USERS
    )
