"""The keys under which attempts and grades are stored. With other keys, a stored run is refused,
or buys its attempts again."""

import json

import pytest

from burnish.agents.runtime import TaskRuntime
from burnish.agents.solvers.base import Solver
from testkit.provider import Say
from tests.support import task_sets
from tests.support.golden import assert_golden, query, stored_inputs
from tests.support.machine import with_needs

GRADERS = [
    "exact",
    "contains",
    "contains:any",
    "regex",
    r"regex:(\d+)",
    "numeric",
    "numeric:0.5",
    "choice",
    "f1",
    "json",
    "json:schema.json",
    "math",
    "rubric",
    "rubric:It is polite.",
    "host",
    "test:sh check.sh",
    "cmd:sh score.sh",
    "grader.py",
    "grader.py:other",
    "0.7*f1 + 0.3*contains",
]
PROGRAMS = ["claude-code", "codex", "opencode"]
AGENT = {"solver": "agent"}
SURROUNDINGS = {"image": "example/image:1", "requirements": "requirements.txt"}
JUDGE = {"model": "openai/judge", "temperature": 0.5, "base_url": "http://127.0.0.1:9/v1"}

# By name: the task set, and the settings.
SETUPS = {
    "chat": (None, {}),
    "chat, tuned": (None, {"max_tokens": 99, "temperature": 0.5, "timeout": 30}),
    "chat with a simulated user": (task_sets.scenarios, {}),
    "trigger": (None, {"trigger": "colours"}),
    "trigger, by an agent": (None, AGENT | {"trigger": "colours"}),
    "agent": (task_sets.table, AGENT),
    "agent, opened": (None, AGENT | SURROUNDINGS | {"allow_host": "example.org"}),
    "harness": (None, {"harness": "agent.py"}),
    "harness with a command": (None, {"harness": "agent.py", "entry": "cmd:python agent.py"}),
    "harness with two models": (None, {"harness": "agent.py", "allow_model": "openai/other"}),
    **{name: (None, {"solver": name}) for name in PROGRAMS},
    "a judge of its own": (
        None,
        {"grader": "rubric", "judge_repeats": 3, "roles": {"judge": JUDGE}},
    ),
    "a score range": (None, {"grader": "grader.py", "score_range": "100,0"}),
    "hidden tests in an image": (None, AGENT | SURROUNDINGS | {"grader": "test:sh score.sh"}),
    "workbook": (task_sets.workbooks, AGENT | {"grader": "workbook"}),
    "workbook in an image": (task_sets.workbooks, AGENT | SURROUNDINGS | {"grader": "workbook:B1"}),
    "gsm8k": (task_sets.gsm8k, {}),
    "humaneval": (task_sets.humaneval, {}),
    "polyglot": (task_sets.polyglot, {}),
    "locomo": (task_sets.locomo, {}),
    "longmemeval": (task_sets.longmemeval, {}),
    "promptfoo": (task_sets.promptfoo, {}),
    "spreadsheetbench": (task_sets.spreadsheetbench, AGENT),
    "spreadsheetbench2": (task_sets.spreadsheetbench2, AGENT),
    "harbor, agent": (task_sets.harbor, {}),
    "harbor, harness": (task_sets.harbor, {"harness": "agent.py"}),
    **{f"harbor, {name}": (task_sets.harbor, {"solver": name}) for name in PROGRAMS},
    "tau": (task_sets.tau, {}),
    "inspect": (task_sets.inspect, {}),
}


class SolverMade(Exception):
    pass


@pytest.fixture
def keys(project, monkeypatch):
    """Start an evaluation and stop it once it has a solver, before any sandbox or installation."""
    project.write_tasks(train=1)
    project.write("schema.json", '{"type": "object"}')
    project.write("score.sh", "echo 1\n")
    project.write("rules.py", "BEST = 1\n")
    project.write("grader.py", "import rules\ndef grade(output): return 1\nother = grade\n")
    project.write("agent.py", "def solve(input): return 'red'\n")
    project.write("requirements.txt", "six==1.16.0\n")
    make = Solver.__init__

    def make_and_stop(solver, *arguments, **options):
        make(solver, *arguments, **options)
        raise SolverMade(solver.key)

    async def prepare_nothing(*_):
        return []

    monkeypatch.setattr(Solver, "__init__", make_and_stop)
    monkeypatch.setattr(
        TaskRuntime, "prepare", prepare_nothing
    )  # polyglot looks for its tools first

    def of(**settings):
        with pytest.raises(SolverMade) as made:
            project.evaluate(**settings)
        inputs = stored_inputs(project.out)
        return {"solver": str(made.value), "grader": inputs["grader"], "start": inputs["start"]}

    return of


@pytest.mark.parametrize("grader", with_needs(GRADERS))
def test_a_graders_key(project, keys, grader):
    expected = {"choice": "A", "json": {"parcels": 4}}.get(grader, "4")
    row = {"input": "Count.\nA. 4\nB. 5", "expected": expected, "expectations": ["It counts."]}
    project.write("rows.jsonl", json.dumps(row))
    assert_golden("grader-keys", keys(tasks="rows.jsonl", grader=grader)["grader"], grader)


@pytest.mark.parametrize(
    "name",
    [
        *with_needs(name for name in SETUPS if name != "inspect"),
        pytest.param("inspect", marks=[pytest.mark.slow, pytest.mark.needs("inspect_ai")]),
    ],
)
def test_the_keys_and_the_first_task_of_a_setup(project, keys, name):
    write, settings = SETUPS[name]
    if "trigger" in settings:
        project.write("tasks.csv", "query,should_trigger\nWhich colour is it?,true\n")
    found = keys(**settings, tasks=write(project) if write else "tasks.csv")
    if write:
        task = stored_inputs(project.out)["given"][0]
        del task["origin"]  # for messages alone, and may hold a path
        found["task"] = {field: value for field, value in task.items() if value is not None}
    assert_golden("setup-keys", found, name)


@pytest.mark.parametrize("tasks", with_needs(["plain", "table", "scenarios", "locomo"]))
def test_the_keys_of_attempts_and_their_grades(project, tasks):
    project.write_tasks(train=2)
    project.solve = lambda call: "red [END]"
    source = "tasks.csv" if tasks == "plain" else getattr(task_sets, tasks)(project)
    assert project.evaluate(tasks=source, repeats=2).status == "finished"
    rows = query(
        project.out,
        "SELECT task, repeat, candidate, key, grader FROM attempts JOIN grades ON attempt = key "
        "ORDER BY task, repeat",
    )
    assert_golden("attempt-keys", [" ".join(map(str, row)) for row in rows], tasks)


@pytest.mark.parametrize(
    ("api", "dialect"),
    [
        ("chat", "ChatCompletions/scripted"),
        ("responses", "Responses/scripted"),
        ("messages", "AnthropicMessages/scripted"),
    ],
)
def test_the_name_under_which_thinking_is_stored(ask, api, dialect):
    reply = ask(api, Say(tools=[("look", {})], thinking="Let me see."))
    assert list(json.loads(reply.model_dump_json())["native"]) == [dialect]
