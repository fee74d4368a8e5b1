"""What is read of a project that is the harness: its files, its columns and its dependencies."""

import json

import pytest
from dulwich import porcelain

from burnish.adapters.start.harness import read_harness, without_by_products
from burnish.core.config import resolve_settings
from burnish.core.errors import BadInput
from burnish.core.tree import File, text_file
from burnish.evolver.context.editable import may_change
from burnish.evolver.context.inputs import grader_for, read_inputs
from burnish.sandbox.dependencies import Project
from testkit.project import Folder, task_text

ROWS = [
    {"input": task_text("one", n), "expected": f"c{n}", "copy": f"c{n}", "context": "Long ago."}
    for n in range(4)
]


@pytest.fixture
def app(tmp_path):
    folder = Folder(tmp_path.resolve())
    folder.write("tasks.jsonl", "\n".join(map(json.dumps, ROWS)))
    folder.write("agent.py", "def solve(input): ...")
    return folder


def read(app, rules=3, **given):
    settings = resolve_settings({}, {"tasks": "tasks.jsonl", "harness": str(app.path)} | given)
    return read_inputs(settings, grader_for(settings), "eval", rules=rules)


def names(inputs):
    return {path.removeprefix("harness/") for path in inputs.start}


def test_a_project_is_what_git_would_track_less_its_secrets(app):
    app.write(".gitignore", "*.log\n/cache/\n*.bin\n")
    app.write("data/.gitignore", "big.*\n")
    kept = ["prompts/system.md", "data/stock.csv", ".mcp.json", "cache/kept.bin"]
    left = ["run.log", "cache/x.json", "data/big.csv", ".notes", "node_modules/a/i.js", "prod.env"]
    for name in [*kept, *left, ".env"]:
        app.write(name, "x")
    app.write(".npmrc", "//host/:_authToken=abc")
    with porcelain.init(app.path) as repository:
        repository.get_worktree().stage([".mcp.json", "cache/kept.bin", ".env", ".npmrc"])
    inputs = read(app)
    assert names(inputs) == {"agent.py", *kept}
    assert "cache/x.json, data/big.csv" in "".join(inputs.warnings)
    assert names(read(app, rules=2)) == {"agent.py", "node_modules/a/i.js"}


def test_a_resume_passes_over_logs_and_results_but_not_over_a_changed_prompt():
    stored = {"agent.py": File(b"open('extra.md')"), "prompt.md": File(b"a"), "out": File(b"")}
    written = {name: File(b"x") for name in ("out", "result.json")}
    assert without_by_products(stored | written, stored) == stored
    for name in ("prompt.md", "extra.md", "new.py"):
        assert without_by_products(stored | {name: File(b"b")}, stored)[name].data == b"b"


def test_a_folder_that_its_repository_ignores_is_read_whole(app):
    porcelain.init(app.path).close()
    app.write(".gitignore", "scratch/\n")
    app.write("scratch/bot/package.json", "{}")
    app.write("scratch/bot/prompt.txt", "x")
    assert set(read_harness(app.path / "scratch/bot", [])) == {"package.json", "prompt.txt"}


def test_possible_answer_keys_stay_out_unless_the_harness_names_them(app):
    app.write("agent.py", "from bot import load\ndef solve(input): ...")
    app.write("bot/__init__.py", "load = open('labels.txt')")
    app.write("old_eval.py", "open('gold.json')")
    app.write("README.md", ROWS[0]["input"])
    app.write("last-results.md", json.dumps(ROWS))
    for name in ("labels.txt", "gold.json", "backup/tasks.xlsx", "bot/config/tasks.yaml"):
        app.write(name, "x")
    inputs = read(app)
    code = {"agent.py", "bot/__init__.py", "old_eval.py"}
    assert names(inputs) == {*code, "labels.txt", "README.md", "bot/config/tasks.yaml"}
    withheld, kept = (warning for warning in inputs.warnings if "suggests answers" in warning)
    assert all(name in withheld for name in ("backup/tasks.xlsx", "gold.json", "last-results.md"))
    assert "labels.txt" in kept


def test_columns_come_from_the_flag_and_the_signature_and_are_not_called_unsent(app):
    assert "`context`" in "".join(read(app).warnings)
    named = read(app, harness_columns="context")
    app.write("agent.py", "async def solve(input, task, *, context=None, model='small'): ...")
    for inputs in named, read(app):
        assert inputs.harness.columns == ["context"]
        assert "`context`" not in "".join(inputs.warnings)


@pytest.mark.parametrize("column", ["expected", "copy", "contxt"])
def test_the_answer_and_an_absent_column_are_refused(app, column):
    with pytest.raises(BadInput, match=f"harness.*{column}"):
        read(app, harness_columns=f"context, {column}")


def test_an_edit_may_not_change_what_is_installed(app):
    settings = resolve_settings({}, {"tasks": "tasks.jsonl", "harness": "."})
    assert not any(may_change(f"harness/{name}", settings) for name in ("package.json", "uv.lock"))
    assert may_change("harness/prompts/requirements.txt", settings)


def test_packages_are_found_on_the_way_to_the_entry_or_in_it(app):
    app.write("package.json", "{}")
    app.write("backend/requirements.txt", "six")
    app.write("backend/agent.py", "def solve(input): ...")
    project = read(app, entry="./backend/agent.py").harness.project
    assert (project.folder, project.node) == ("backend", None)
    assert project.python.files["requirements.txt"].data == b"six"
    app.write("agent.py", '# /// script\r\n# dependencies = [\r\n#   "idna",\r\n# ]\r\n# ///\r\n')
    assert read(app).harness.project.python.files["requirements.txt"].data == b"idna"


def wanted(dev=False, command="", **texts):
    files = {name: text_file(t) if isinstance(t, str) else File(t) for name, t in texts.items()}
    python = Project.read(files, dev, command).python
    return python.files["requirements.txt"].data.decode().splitlines()


PYPROJECT = """
[project]
name = "Bot"
dependencies = ["six", "lib[fast]"]
optional-dependencies = {test = ["bot[cli]"], cli = ["click"], docs = ["mkdocs"]}
[dependency-groups]
dev = [{include-group = "lint"}, "pytest"]
lint = ["ruff"]
[tool.uv.sources]
lib = {workspace = true}
"""
LIBRARY = "[project]\nname = 'lib'\ndependencies = ['idna']\noptional-dependencies.fast = ['ujson']"
SETUP = "NEEDS = ['six>=1']\nexit('it was run')\nsetup(name='bot', install_requires=NEEDS)"
POETRY = """
[tool.poetry.dependencies]
python = "^3.11"
six = "^1.16"
rich = {version = "~13.2", extras = ["jupyter"]}
h11 = "^0.14.1"
"""


def test_a_projects_own_packages_are_replaced_by_what_they_need():
    files = {"pyproject.toml": PYPROJECT, "libs/one/pyproject.toml": LIBRARY}
    assert wanted(**files) == ["six", "idna", "ujson"]
    assert wanted(dev=True, **files) == ["six", "idna", "ujson", "click", "ruff", "pytest"]


@pytest.mark.parametrize(
    ("files", "lines"),
    [
        ({"setup.py": SETUP, "requirements.txt": "-e .  # itself\nidna"}, ["six>=1", "idna"]),
        ({"setup.cfg": "[options]\ninstall_requires =\n  six\n  idna"}, ["six", "idna"]),
        (
            {"requirements.txt": "six\r\n-r a/b.txt\r\n".encode("utf-16"), "a/b.txt": "h11"},
            ["six", "h11"],
        ),
        ({"requirements.txt": "six==1.16.0 \\\n  --hash=sha256:00\n  # via x"}, ["six==1.16.0"]),
        (
            {"requirements.txt": "git+https://example.org/a/b.git"},
            ["git+https://example.org/a/b.git"],
        ),
        (
            {"pyproject.toml": POETRY},
            ["six>=1.16,==1.*", "rich[jupyter]>=13.2,==13.2.*", "h11>=0.14.1,==0.14.*"],
        ),
    ],
)
def test_dependencies_are_read_without_running_anything(files, lines):
    assert wanted(**files) == lines


@pytest.mark.parametrize(
    ("command", "declared", "lines"),
    [
        ("pytest -q", "", ["pytest"]),
        ("cd lib && python -m pytest", "pytest-cov", ["pytest-cov", "pytest"]),
        ("pytest -q", "PyTest<8", ["PyTest<8"]),
        ("python run_pytest.py pytest.ini", "six", ["six"]),
    ],
)
def test_pytest_is_added_where_only_the_command_names_it(command, declared, lines):
    assert wanted(dev=True, command=command, **{"requirements.txt": declared}) == lines


@pytest.mark.parametrize(
    ("name", "text", "named"),
    [
        ("pyproject.toml", "[project", "pyproject.toml"),
        ("package.json", "{,}", "package.json"),
        ("package.json", '{"dependencies": {"a": "file:../a"}}', r"\.\./a"),
        ("requirements.txt", "-e ../shared", r"\.\./shared.*--requirements"),
        ("requirements.txt", "-r gone.txt", "gone.txt"),
    ],
)
def test_what_cannot_be_installed_is_named(name, text, named):
    with pytest.raises(BadInput, match=named):
        Project.read({name: text_file(text)})


def test_npm_is_shown_no_scripts_and_the_versions_of_pnpms_lock():
    manifest = {"scripts": {"prepare": "exit 1"}, "dependencies": {"ai": "^5"}}
    lock = "importers:\n  .:\n    dependencies:\n      ai: {version: 5.0.3(zod@4.1.0)}\n"
    files = {"package.json": text_file(json.dumps(manifest)), "pnpm-lock.yaml": text_file(lock)}
    shown = Project.read(files).node.files
    assert json.loads(shown["package.json"].data) == {"dependencies": {"ai": "5.0.3"}}
