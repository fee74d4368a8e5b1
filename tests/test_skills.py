"""The shipped skills are valid and installable, and they and the docs name only real commands."""

import json
import os
import re
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
import skills_ref
import typer
from conftest import require

from burnish.agents.coding_agents.base import coding_agent
from burnish.cli.main import app
from burnish.core.tree import read_tree, under
from burnish.sandbox.choose import choose_backend
from burnish.sandbox.contract import SandboxSpec
from burnish.sandbox.software import Software

ROOT = Path(__file__).parents[1]
FOR_USERS = [
    "burnish",
    "burnish-benchmark",
    "burnish-first-tasks",
    "burnish-results",
    "burnish-train",
]
PAGES = [
    ROOT / "README.md",
    *ROOT.glob("docs/*.md"),
    *ROOT.glob("examples/*/README.md"),
    *ROOT.glob("skills/**/*.md"),
    *ROOT.glob("skills/**/*.yaml"),
]
OTHER_PROGRAMS = re.compile(
    r"\b(npx|pip|pipx|ray start|uv|jq|pytest|dev\.py|python -m|(?<=`)RUN) [^`\n|]*"
)


@pytest.mark.parametrize(
    "manifest", sorted(ROOT.glob("skills/**/SKILL.md")), ids=lambda p: p.parent.name
)
def test_the_reference_validator_accepts_it(manifest):
    assert skills_ref.validate(manifest.parent) == []


def commands(group=None, path=()):
    """Each command's flags, by its words."""
    group = group or typer.main.get_command(app)
    found = {path: {"--help", *(flag for option in group.params for flag in option.opts)}}
    for name, command in getattr(group, "commands", {}).items():
        found |= commands(command, (*path, name))
    return found


def unreal(text):
    """What a page's code mentions that the command line does not have."""
    real, text = commands(), OTHER_PROGRAMS.sub("", text.replace("\\\n", " "))
    problems = set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text)) - set().union(*real.values())
    for line in re.findall(r"(?m)(?:^ *|`)burnish ([^`\n#]*)", text):
        words = line.split()
        path = max((p for p in real if tuple(words[: len(p)]) == p), key=len)
        flags = {word.partition("=")[0] for word in words if word.startswith("--")}
        problems |= {f"{' '.join(path)} {flag}" for flag in flags - real[path]}
        if not path and not words[0].startswith("--"):
            problems.add(words[0])
    return problems


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_a_page_names_only_real_commands_flags_and_files(page):
    text = page.read_text(encoding="utf-8")
    assert unreal(text) == set()
    links = re.findall(r"\]\((?!http)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_that_check_can_fail():
    page = "`burnish rnu`, `--budgte 5`, and\n  burnish status RUN \\\n --undo"
    assert unreal(page) == {"rnu", "--budgte", "status --undo"}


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
        shutil.copytree(ROOT / folder, tmp_path / "source" / folder)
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
