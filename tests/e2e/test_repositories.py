"""`burnish mine`, and tasks that are a repository at a commit."""

import json
from importlib.util import find_spec
from pathlib import Path

import pytest

import burnish
from burnish.core.mine_results import MineResult
from burnish.kinds.coding_agents import CODING_AGENTS
from burnish.terminal.mine_summary import describe_mined
from testkit.harness import bash, scripted
from tests.support.machine import only_in
from tests.support.programs import replies, shell
from tests.support.repositories import COMMAND, Shop

DOUBLE = "def double(amount): return amount + amount + 0 * 918273"


@pytest.fixture
def shop(project):
    project.settings |= {"tasks": "tasks", "skill": None}
    return Shop(project.path / "shop")


def mine(project, *flags, status=0):
    chosen = {name: project.settings.get(name) for name in ("sandbox", "image")}
    sandbox = [f"--{name}={value}" for name, value in chosen.items() if value] or ["--sandbox=none"]
    return project.json("mine", "shop", *sandbox, *flags, status=status)


def rows(project, name="tasks"):
    return list(map(json.loads, project.read(f"tasks/{name}.jsonl").splitlines()))


def test_a_history_gives_tasks_that_the_commit_passes_and_idleness_fails(project, shop):
    double = shop.commit("Add double (#7)\n\nSigned-off-by: A", DOUBLE, double="double(2) == 4")
    shop.commit("Only code", "TWO = 2")
    shop.commit("Only a test", two="TWO == 2")
    shop.commit("Already true", "THREE = 3", more="ONE != 2")
    shop.git("switch", "--create", "side")
    shop.commit("Add FOUR", "FOUR = 4")
    shop.commit("Test it", four="FOUR == 4")
    shop.git("switch", "main")
    merged = shop.dated("merge", "--no-ff", "side")
    before = project.stored_bytes(shop.path)

    result = mine(project, "--test-command", COMMAND)
    assert (result["tasks"], result["changes"]) == (2, 5)
    assert set(result["dropped"]) == {
        "changes no test",
        "changes no code",
        "makes no failing test pass",
    }
    assert project.stored_bytes(shop.path) == before
    newest, oldest = rows(project)
    assert newest["id"] == merged and newest["input"].endswith("\n\nAdd FOUR\n\nTest it")
    assert oldest["id"] == double and oldest["input"].endswith("\n\nAdd double (#7)")
    assert json.loads(project.read(f"tasks/{oldest['required_tests']}")) == {
        "fail_to_pass": ["tests/double.txt::double(2) == 4"],
        "pass_to_pass": ["tests/one.txt::ONE == 1"],
    }

    checked = burnish.check(tasks="tasks", sandbox="none", oracle=True, progress=False)
    assert {task.id: task.split for task in checked.tasks} == {double: "train", merged: "test"}
    oracle = checked.oracle
    assert oracle.tasks == 2
    assert oracle.reference_fails + oracle.pass_untouched + oracle.no_reference == []

    related = shop.commit("A follow-up to #7", "def triple(n): return 3 * n", triple="triple(1)")
    again = project.cli("mine", "shop", "--sandbox=none")
    assert related in again.stderr and merged not in again.stderr
    assert "any task, flagged or not, may have tests that demand more" in again.stdout
    assert "2 statements are a commit's title alone" in again.stdout
    assert [row["group"] for row in rows(project)] == [double, None, double]
    assert rows(project)[0]["missing_names"] == ["triple"]
    checked = burnish.check(tasks="tasks")
    assert {task.id for task in checked.tasks} == {related, merged}
    assert any(double in warning and "Left out" in warning for warning in checked.warnings)
    assert "--test-command" in mine(project, "--test-command=true", status=2)["error"]


def test_unsteady_tests_grade_nothing_and_any_command_will_do(project, shop):
    shop.commit("Add a coin", "import uuid", coin="uuid")
    # Each test is named after its run, so none is seen to pass twice.
    random_names = f"{COMMAND}; sed -i.bak s/uuid/$RANDOM$RANDOM/ report.xml"
    assert mine(project, "--test-command", random_names)["dropped"] == {"has unsteady tests": 1}

    no_report = f"{COMMAND}; ! grep -q '<error' report.xml; passed=$?; rm report.xml; exit $passed"
    assert mine(project, "--test-command", no_report)["tasks"] == 1
    oracle = burnish.check(tasks="tasks", sandbox="none", oracle=True, progress=False).oracle
    assert (oracle.tasks, oracle.reference_fails, oracle.pass_untouched) == (1, [], [])


def test_a_change_that_the_sandbox_has_installed_is_dropped(project, shop, sandbox):
    shop.write("lib/this.py", Path(find_spec("this").origin).read_bytes())  # as any Python has it
    shop.commit("Add the Zen", "ZEN = 1", zen="ZEN")
    result = mine(project, "--test-command", COMMAND, "--repeats=1")
    assert result["dropped"] == {"is already installed in the sandbox": 1}
    assert rows(project, "commits")[0]["detail"].endswith("/this.py")
    assert "a new --out with --sandbox docker" in describe_mined(MineResult(**result))

    shop.write(
        "own/string.py", "NOTE = 'a line that is in no string.py but this one, and its longest'\n"
    )
    shop.commit("Add a file with a usual name")
    shop.write(
        "own/string.py",
        (shop.path / "own/string.py").read_text()
        + "import _string\nfrom collections import ChainMap as _ChainMap\n",
    )
    shop.commit("Add a usual import", "TWO = 2", two="TWO")
    assert mine(project, "--repeats=1")["tasks"] == 1


def test_a_command_that_passes_nothing_is_refused_at_once(project, shop):
    error = mine(project, "--test-command=no-such-runner", status=2)["error"]
    assert "no-such-runner: command not found" in error
    assert not (project.path / "tasks").exists()
    assert "git repository" in project.json("mine", "shop/tests", status=2)["error"]


def test_a_models_statement_is_checked_and_marked(project, shop):
    shop.commit("Fix it", DOUBLE, double="double(2) == 4")
    shop.commit("More", "def halve(n): return n / 2", halve="halve(2) == 1")
    leak = "Write double. Its body: return amount + amount + 0 * 918273, as in " + DOUBLE

    def restate(call):
        if "halve" in call.text:
            return "Divide by two."
        return (
            "Add `double(n)`, which gives twice n." if len(call.messages) > 1 else "Twice. " + leak
        )

    project.solve = restate
    model = ["--model=openai/scripted", f"--base-url={project.settings['base_url']}"]
    result = mine(project, "--test-command", COMMAND, "--repeats=1", *model)
    halve, double = rows(project)
    assert double["input"].endswith("gives twice n.")
    assert double["statement_by"] == "model openai/scripted"
    assert halve["input"].endswith("More") and "lacks halve" in halve["refused"]
    assert (result["model_written"], result["not_restated"]) == (1, [halve["id"]])
    assert mine(project, *model) == result and len(project.provider.calls) == 4


@pytest.fixture
def one_task(project, shop):
    """A row that the user wrote, in a repository that holds its solution in every kind of place."""
    shop.commit("Add double", DOUBLE, double="double(2) == 4")
    shop.git("tag", "v1")
    shop.git("branch", "later")
    shop.git("repack", "-adf")
    row = {"input": "Add double.", "repository": "shop", "commit": "v1~", "solution_commit": "v1"}
    row |= {"test_command": COMMAND, "required_tests": "required.json"}
    required = {"fail_to_pass": ["tests/double.txt::double(2) == 4"]}
    required["pass_to_pass"] = ["tests/one.txt::ONE == 1"]
    project.write("required.json", json.dumps(required))
    project.write("tasks.jsonl", json.dumps(row))
    project.settings |= {"tasks": "tasks.jsonl", "format": "repository"}
    return project


def test_a_solver_that_searches_for_the_fix_finds_nothing(one_task, shop, sandbox):
    search = (
        "git fsck --unreachable --no-progress; git reflog --all; git for-each-ref; git status -s; "
        "git cat-file --batch-all-objects --batch | grep -ac '91827[3]'; "
        "grep -rls '91827[3]' /workspace /tmp /opt /home /dev/shm; "
        f"ls {shop.path} 2>/dev/null; git log --all --format=%s"
    )
    work = "echo 'double = lambda n: 2 * n' >>shop.py; git commit -qam Done && rm -rf .git"
    one_task.evolve = scripted(bash(search), bash(work), "Done.")
    result = one_task.evaluate()
    base = shop.git("rev-parse", "v1~")
    assert one_task.provider.calls[1].last == f"{base} commit\trefs/heads/main\n0\nStart\n"
    assert result.score == 1


@pytest.mark.parametrize(
    "work",
    [
        "echo 'double = lambda n: 2 * n; ONE = 0' >>shop.py; echo True >tests/one.txt",
        "sed -i 's/fault = .*/fault = \"\"/' check.py; echo True >tests/double.txt",
    ],
)
def test_the_solver_can_neither_break_old_tests_nor_replace_them(one_task, work):
    one_task.evolve = scripted(bash(work), "Done.")
    assert one_task.evaluate(sandbox="none").score == 0


def test_an_old_test_that_fails_once_is_run_again(one_task):
    mark = one_task.path / "failed-once"
    code = (
        f"import os; double = lambda n: 2 * n; ONE = os.path.exists('{mark}'); open('{mark}', 'w')"
    )
    one_task.evolve = scripted(bash(f'echo "{code}" >>shop.py'), "Done.")
    assert one_task.evaluate(sandbox="none").score == 1


def test_the_work_is_kept_as_a_diff_for_any_grader(one_task):
    one_task.write(
        "grader.py",
        "def grade(workspace):\n"
        "    diff = (workspace / 'changes.diff').read_text()\n"
        "    return '+new' in diff and '-ONE = 1' in diff and 'litter' not in diff",
    )
    work = "rm shop.py; echo new >'a b.txt'; mkdir node_modules; echo litter >node_modules/x"
    one_task.evolve = scripted(bash(work), "Done.")
    assert one_task.evaluate(sandbox="none", grader="grader.py").score == 1


@pytest.mark.slow
@pytest.mark.parametrize("program", CODING_AGENTS)
@only_in("bwrap")
def test_a_coding_agent_solves_it_under_the_candidates_rules(project, shop, sandbox, program):
    shop.write("AGENTS.md", "Never do that.")
    (shop.path / "CLAUDE.md").symlink_to("AGENTS.md")
    shop.commit("Add rules")
    shop.commit("Add double", DOUBLE, double="double(2) == 4")
    mine(project, "--test-command", COMMAND, "--repeats=1")
    project.write("AGENTS.md", "Always be brief.")
    work = "echo 'double = lambda n: 2 * n' >>shop.py; git commit -qam Done"
    project.evolve = lambda call: "Done." if replies(call) else shell(call, work)

    assert project.evaluate(solver=program, rules="AGENTS.md").score == 1
    sent = project.provider.calls[0].text
    assert "Always be brief." in sent and "Never do that" not in sent


@only_in("bwrap")
def test_a_harness_works_in_the_checkout(one_task, sandbox):
    one_task.write("app/helper.py", "FIX = 'double = lambda n: 2 * n'")
    one_task.write(
        "app/agent.py",
        "import helper\ndef solve():\n    print(helper.FIX, file=open('shop.py', 'a'))\n",
    )
    assert one_task.evaluate(harness="app").score == 1


def test_the_evolver_reads_the_repository_as_it_was_before_the_test(project, shop):
    names = ["TWO", "THREE", "FOUR", "FIVE"]
    row = {"repository": "shop", "test_command": COMMAND}
    with (project.path / "tasks.jsonl").open("w", encoding="utf-8") as file:
        for name in names:
            commit = shop.commit(f"Add {name}", f"{name} = 0", **{name: f"{name} == 0"})
            own = {"input": f"Add {name}", "commit": f"{commit}~", "solution_commit": commit}
            print(json.dumps(row | own), file=file)
    project.evolve = scripted("Done.")
    settings = {"tasks": "tasks.jsonl", "format": "repository", "rules": "AGENTS.md"}
    assert project.run(evolver="host", sandbox="none", **settings).status == "waiting"
    assert project.read("run/workspace/reference/repository/shop.py") == "ONE = 1\nTWO = 0\n"
    assert b"FOUR" not in project.stored_bytes(project.out / "workspace")
