"""Should this be shipped? Running cost, the goal of cost, guards and small tests, in whole runs."""

import pytest

import burnish
from testkit.project import COLOURS, SKILL, SKILL_PATH, round_of, solve
from testkit.provider import Say

PADDING = "Take your time, and read the label with care.\n" * 100
ALL_RULES = SKILL + "".join(f"RULE {colour}\n" for colour in COLOURS[1:])
GRADER = """
def grade(output, expected):
    metrics = {"private": "SECRET" not in output, "brevity": -len(output)}
    return {"score": output.startswith(expected), "metrics": metrics}
"""


def writing(*texts):
    """An evolver that writes these as the skill, one in each round."""

    def evolve(call):
        if call.messages[-1].role == "tool":
            return "Done."
        return Say(tools=[("write_file", {"path": SKILL_PATH, "text": texts[round_of(call) - 1]})])

    return evolve


def briefs(project):
    return "\n".join(turn.text for turn in project.evolver_calls[-1].messages)


def test_a_gain_that_makes_every_task_dearer_says_so_everywhere(project):
    project.evolve = writing(ALL_RULES + PADDING)
    ran = project.cli("run", *project.flags(rounds=1, price="3,15"))
    result = project.json("status", project.out)
    cost, tokens = result["test"]["cost"], result["test"]["tokens"]
    assert (result["verdict"], cost["unit"]) == ("improved", "usd")
    assert 10 < cost["ci95"][0] < cost["ratio"] < cost["ci95"][1]
    assert cost["evolved"] == pytest.approx(3e-6 * tokens["evolved"], rel=0.02)
    (warning,) = result["warnings"]
    assert f"{cost['ratio']:.1f} times" in warning
    markdown = project.cli("report", project.out, "--format=markdown").stdout
    for summary in (ran.stdout, markdown, project.read("run/report.html")):
        assert f"{cost['ratio']:.1f} times" in summary and "paid once" in summary
        assert "seconds" in summary


def test_the_goal_of_cost_keeps_the_cheapest_edit_that_scores_as_well(project):
    project.write_tasks(train=8, test=60)
    project.write("colours/SKILL.md", ALL_RULES + PADDING)
    project.evolve = writing(SKILL, ALL_RULES, ALL_RULES + "Be brief.\n")
    result = project.run(strategy="auto", rounds=3, goal="cost")

    assert [decision.accepted for decision in result.decisions] == [False, True, False]
    assert project.cli("status", project.out).stdout.count(", which failed the ") == 2
    assert "lower running cost" in briefs(project) and "-75.0 points" in briefs(project)
    assert project.read("run/best/skills/colours/SKILL.md") == ALL_RULES
    assert (result.verdict, result.test.gain, result.test.cost.unit) == ("improved", 0, "tokens")
    assert result.test.cost.ci95[1] < 0.1
    assert result.next.startswith("burnish apply")


def test_the_plan_and_the_advice_say_when_a_test_is_too_small_for_the_goal_of_cost(project):
    project.write("colours/SKILL.md", ALL_RULES + PADDING)
    project.evolve = writing(ALL_RULES)
    ran = project.cli("run", *project.flags(rounds=1, goal="cost"))
    assert "too small to show" in ran.stderr and "or 56 if no score changes" in ran.stderr
    assert "Verdict: inconclusive" in ran.stdout
    assert "Not shown to be safe" in ran.stdout and "32 more test tasks" in ran.stdout


def test_a_saving_on_a_start_that_solves_nothing_has_a_caveat(project):
    project.write("colours/SKILL.md", SKILL + PADDING)
    project.solve = lambda call: "purple"
    project.evolve = writing(SKILL)
    result = project.run(rounds=1, goal="cost", margin=0.2)
    assert result.verdict == "improved"
    assert "floor" in [caveat.kind for caveat in result.caveats]


@pytest.mark.parametrize("is_edited", [True, False])
def test_a_cheap_model_can_replace_a_dear_one(project, is_edited):
    project.write_tasks(train=4, test=60)
    project.write("colours/SKILL.md", SKILL if is_edited else ALL_RULES)
    project.evolve = writing(ALL_RULES)
    project.solve = lambda call: call.last.split()[-4] if call.model == "dear" else solve(call)
    roles = {"solver": {"price": (1, 1)}, "baseline": {"price": (20, 20)}}
    result = project.run(rounds=1, goal="cost", baseline_model="openai/dear", roles=roles, budget=5)

    assert (result.verdict, result.test.baseline, result.test.evolved) == ("improved", 1, 1)
    assert (result.final != result.start, result.warnings) == (is_edited, [])
    assert 0.04 < result.test.cost.ratio < 0.1
    models = [call.model for call in project.solver_calls]
    assert models.count("dear") == 60 and set(models[-120:-60]) == {"dear", "scripted"}
    assert not any(
        "train lot" in call.last for call in project.solver_calls if call.model == "dear"
    )
    its_check, *attempts = [
        20e-6 * (read + written)
        for call, read, written in project.provider.billed
        if call.model == "dear"
    ]
    assert sum(attempts) == pytest.approx(60 * result.test.cost.baseline)
    assert result.spent.by_role["baseline"] == pytest.approx(its_check + sum(attempts))


def test_a_leak_on_one_test_task_blocks_any_gain(project):
    project.write("grade.py", GRADER)
    project.solve = lambda call: (
        solve(call)
        + " SECRET" * ("RULE green" in call.system and "Parcel 5 of the test" in call.last)
    )
    ran = project.cli("run", *project.flags(grader="grade.py", guard="private"))
    assert "Verdict: blocked" in ran.stdout and "test-5" in ran.stdout
    result = project.json("status", project.out)
    assert result["test"]["ci95"][0] > 0
    assert result["test"]["broken_guards"] == {"private": ["test-5"]}
    assert result["test"]["metrics"]["private"] == {"baseline": 1, "evolved": 23 / 24}
    assert project.read("run/best/skills/colours/SKILL.md") == SKILL
    markdown = project.cli("report", project.out, "--format=markdown").stdout
    assert "private fell on 1 of 24" in markdown and "test-5" not in markdown
    assert "--force" in project.cli("apply", project.out, "--yes", status=2).stderr

    unguarded = project.run(grader="grade.py", out="unguarded")
    assert (unguarded.verdict, set(unguarded.test.metrics)) == ("improved", {"private", "brevity"})
    assert project.evaluate(grader="grade.py", out="scored").metrics["private"] == 1


@pytest.mark.parametrize("strategy", ["auto", "evoskill", "sica"])
def test_an_edit_that_breaks_a_guard_in_training_is_rolled_back(project, strategy):
    project.write("grade.py", GRADER)
    project.solve = lambda call: (
        solve(call) + " SECRET" * ("Tell all" in call.system and "Parcel 2 " in call.last)
    )
    project.evolve = writing(ALL_RULES + "Tell all.\n", ALL_RULES)
    result = project.run(strategy=strategy, grader="grade.py", guard=["private"])
    assert (result.decisions[0].gate, result.decisions[0].accepted) == ("the guards", False)
    assert "private fell on train-2" in briefs(project)
    assert result.verdict == "improved"
    assert project.read("run/best/skills/colours/SKILL.md") == ALL_RULES


def test_a_guard_that_the_grader_does_not_give_is_refused(project):
    with pytest.raises(burnish.BadInput, match="--guard needs your own --grader"):
        project.run(guard="private")
    assert not project.provider.calls
    project.write("grade.py", GRADER)
    with pytest.raises(burnish.BadInput, match=r"--guard privacy.*brevity, private"):
        project.run(grader="grade.py", guard="privacy")
    assert not project.evolver_calls
    assert project.resume(guard="private").verdict == "improved"


def test_an_edit_that_is_too_long_is_sent_back(project):
    project.evolve = writing(ALL_RULES + PADDING, ALL_RULES)
    result = project.run(max_length=len(ALL_RULES))
    assert str(len(ALL_RULES + PADDING)) in result.rounds[0].problems[0]
    assert project.read("run/best/skills/colours/SKILL.md") == ALL_RULES


def test_a_small_test_gets_more_repeats_a_narrower_statement_and_advice(project):
    project.write_tasks(train=4, test=8)
    project.write(
        "grade.py", "def grade(output, expected): return 0.5 + 0.1 * (output == expected)"
    )
    project.write("colours/SKILL.md", SKILL.replace("RULE red", "Guess."))
    project.evolve = writing(ALL_RULES)
    ran = project.cli("run", *project.flags(rounds=1, grader="grade.py", test_repeats=4))
    assert "1 per task, and 4 in the test" in ran.stderr and "without --test-repeats" in ran.stderr
    assert len(project.solver_calls) == 4 + 2 * 8 * 4
    result = project.json("status", project.out)
    assert (result["verdict"], result["test"]["repeats"]) == ("inconclusive", 4)
    assert result["test"]["p_exact"] == 2 / 2**8
    assert "the gain is not noise" in ran.stdout
    assert "more test tasks would settle it" in result["advice"] and result["advice"] in ran.stdout


def test_no_difference_on_a_few_tasks_is_not_taken_for_no_effect(project):
    project.write_tasks(train=4, test=3)
    project.evolve = writing(SKILL + "Be brief.\n")
    result = project.run(rounds=1)
    assert (result.verdict, result.test.gain) == ("inconclusive", 0)
    assert "may still gain up to" in result.advice and "practical size" not in result.advice
