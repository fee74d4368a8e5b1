"""The solver with bash, its skills, and the simulated user."""

import json

import pytest

from testkit.harness import attempts, bash, only_attempt, scripted, write_harness, write_rows
from testkit.project import SKILL
from testkit.provider import Fail, Say

ACTIVATE = Say(tools=[("activate_skill", {"name": "colours"})])


@pytest.fixture
def agent(project):
    project.settings |= {"solver": "agent", "skill": "all"}
    project.write("all/colours/SKILL.md", SKILL)
    project.write("all/colours/scripts/name.sh", "echo red")
    project.write("all/colours/references/shades.md", "crimson")
    project.write("all/sizes/SKILL.md", "---\nname: sizes\ndescription: Measure.\n---\nUse a ruler")
    project.write_tasks(train=1)
    return project


def test_skills_are_disclosed_step_by_step_and_their_use_is_recorded(agent, sandbox):
    agent.evolve = scripted(ACTIVATE, bash("bash ../skills/colours/scripts/name.sh"), "red")
    attempt = only_attempt(agent)

    first, activated, ran = agent.provider.calls
    assert "- colours: Name the colour.\n- sizes: Measure." in first.system
    assert "RULE" not in first.text and "name.sh" not in first.text
    assert "RULE red" in activated.last and "scripts/name.sh" in activated.last
    assert "crimson" not in ran.text and "ruler" not in ran.text and ran.last == "red\n"
    assert attempt.used == ["skills/colours/SKILL.md", "skills/colours/scripts/name.sh"]


def test_the_evidence_tells_never_triggered_from_did_not_help(agent, sandbox):
    agent.write_tasks(train=4, test=2)
    agent.evolve = scripted(ACTIVATE, "red")
    agent.run(evolver="host")
    summary = agent.read("run/workspace/evidence/round-1/summary.md")
    assert "skills/colours/SKILL.md: in 4 of 4 attempts, of which 1 passed" in summary
    assert "skills/sizes/SKILL.md: never used" in summary
    trace = json.loads(agent.read("run/workspace/evidence/round-1/traces/train-1.json"))
    assert trace["attempts"][0]["messages"][1]["calls"][0]["name"] == "activate_skill"


def test_an_agent_that_never_stops_is_graded_on_what_it_left(agent, sandbox):
    agent.write("grader.py", "def grade(workspace): return (workspace / 'made').exists()")
    agent.evolve = lambda call: bash("touch made")
    result = agent.evaluate(attempt_calls=3, grader="grader.py")
    assert (result.score, result.causes, len(agent.provider.calls)) == (1, {"out of calls": 1}, 3)


def test_an_outage_part_way_is_missing(agent, sandbox):
    agent.evolve = scripted(bash("true"), Fail(500))
    assert agent.evaluate().missing == 1 and not attempts(agent)


SCENARIO = "Your parcel is amber, which you say only when asked."


@pytest.mark.parametrize("solver", ["chat", "agent", "harness"])
def test_any_solver_talks_to_a_simulated_user_and_never_sees_the_scenario(project, sandbox, solver):
    write_rows(
        project, {"input": "Name my parcel.", "expected": "amber", "user_scenario": SCENARIO}
    )
    players = {
        "customer": lambda call: "It is amber." if call.last == "Which?" else "[END]",
        "scripted": lambda call: "amber" if call.last == "It is amber." else "Which?",
    }
    project.provider.respond = lambda call: players[call.model](call)
    customer = {"model": "openai/customer", "base_url": project.settings["base_url"]}
    result = project.evaluate(solver=solver, roles={"user": customer}, price="1,1")

    assert result.score == 1 and result.spent.by_role["user"] > 0
    assert result.spent.usd == pytest.approx(project.billed(1e-6))
    told = [(call.model, SCENARIO in call.text) for call in project.provider.calls]
    assert told == [("scripted", False), ("customer", True)] * 2
    spoken = [message.text for message in attempts(project)[0].messages]
    assert spoken[-4:] == ["Name my parcel.", "Which?", "It is amber.", "amber"]


def test_the_simulated_users_outage_is_missing(project, sandbox):
    write_harness(project, "try: user('Which?')\nexcept OSError: return 'a guess'", "user")
    write_rows(
        project, {"input": "Name my parcel.", "expected": "amber", "user_scenario": SCENARIO}
    )
    project.solve = lambda call: Fail(503)
    assert project.evaluate().missing == 1
