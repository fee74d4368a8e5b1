"""Reading a τ³ checkout. Running one takes the real package: see benchmarks/tau_banking.py."""

import json

import pytest

from burnish.adapters.formats import with_format_defaults
from burnish.adapters.formats.tau import BANKING
from burnish.core.config import resolve_settings
from burnish.core.errors import BadInput
from burnish.evolver.context.inputs import grader_for, read_inputs

TASKS = f"tau/{BANKING.as_posix()}/tasks"
LOST_CARD = "You left your card on a bus this morning, and you want it frozen before anyone uses it"
SCENARIOS = [
    f"{LOST_CARD}. Be calm.",
    "You would like to open a savings account for your niece.",
    f"{LOST_CARD}. Be rude.",
    "You were charged twice at a bakery, and want one charge back.",
    "You have moved house, and letters still go to the old address.",
]


@pytest.fixture
def checkout(project):
    project.write("tau/src/tau2/__init__.py", "")
    for number, scenario in enumerate(SCENARIOS):
        task = {
            "id": f"task_{number}",
            "user_scenario": {"instructions": scenario},
            "evaluation_criteria": {"actions": [{"name": f"act_{number}"}], "nl_assertions": None},
        }
        project.write(f"{TASKS}/task_{number}.json", json.dumps(task))
    return project


def read(path):
    settings = with_format_defaults(resolve_settings({}, {"tasks": path}))
    return read_inputs(settings, grader_for(settings), "check").tasks


def test_variants_of_a_scenario_share_a_group_and_the_input_gives_nothing_away(checkout):
    tasks = read("tau")
    assert [task.group for task in tasks] == ["task_0", None, "task_0", None, None]
    assert len({task.input for task in tasks}) == 1
    assert tasks[1].scenario == SCENARIOS[1]
    assert tasks[1].expected == {"actions": [{"name": "act_1"}]}
    assert [task.id for task in read(f"{TASKS}/task_3.json")] == ["task_3"]


def test_a_broken_task_is_named(checkout):
    checkout.write(f"{TASKS}/task_9.json", '{"id": "task_9"}')
    with pytest.raises(BadInput, match=r"task_9\.json .*evaluation_criteria"):
        read("tau")


def test_a_checkout_that_is_not_installed_is_refused_with_the_remedy(checkout):
    with pytest.raises(BadInput, match="uv sync --extra knowledge"):
        checkout.evaluate(tasks="tau")
    assert checkout.provider.calls == []


def test_an_edit_to_the_banks_documents_changes_the_grader(checkout):
    settings = with_format_defaults(resolve_settings({}, {"tasks": "tau"}))
    before = grader_for(settings).key
    checkout.write(f"tau/{BANKING.as_posix()}/documents/fees.json", "{}")
    assert grader_for(settings).key != before
