"""A caveat stands beside the verdict wherever that is shown, and makes `apply` ask."""

from testkit.harness import write_harness
from testkit.project import SKILL, solve
from testkit.provider import Say


def test_replies_that_were_cut_off_are_counted_beside_the_gain_that_they_explain(project):
    project.write_tasks(train=4, test=20)
    project.solve = lambda call: (
        Say("It is", ending="length") if solve(call) == "no idea" else solve(call)
    )
    result = project.run()
    assert result.verdict == "improved"
    (caveat,) = result.caveats
    assert "15 of the start's 20" in caveat.text and "5 of the result's" in caveat.text
    assert "--max-tokens" in caveat.text
    assert result.warnings[0] == caveat.text

    scored = project.evaluate(out="scored")
    assert any("18 of 24 were cut off" in warning for warning in scored.warnings)


def test_a_class_that_collapses_is_in_every_summary_and_apply_asks(project):
    rows = [
        f"Payment {n},{'fraud' if n % 8 == 0 else 'ok'},{'train' if n < 8 else 'test'}"
        for n in range(48)
    ]
    project.write("tasks.csv", "\n".join(["input,expected,split", *rows]))
    project.solve = lambda call: "ok" if "RULE green" in call.system else "fraud"
    ran = project.cli("run", *project.flags(rounds=1))
    assert "Verdict: improved" in ran.stdout and "it asks about the caution" in ran.stdout

    project.cli("report", project.out, "--format=markdown", "--out=summary.md")
    collapse = "fraud fell from 100.0% to 0.0% on 5 tasks"
    assert ran.stdout.count(collapse) == 1
    assert collapse in project.read("summary.md")
    assert collapse in project.read("run/report.html")
    assert collapse in project.json("status", project.out)["warnings"][0]

    assert collapse in project.cli("apply", project.out, status=2).stderr
    assert project.read("colours/SKILL.md") == SKILL
    project.cli("apply", project.out, "--yes")
    assert project.read("colours/SKILL.md") != SKILL


def test_a_harness_that_stops_calling_the_model_is_not_credited_to_it(project, sandbox):
    write_harness(project, "return ask(input)", tasks=0)
    project.write_tasks(train=2, test=8)
    rules = "def solve(input): return input.split()[-4]"
    ran = project.cli(
        "run", *project.flags(rounds=1, evolver=f"cmd:echo '{rules}' > candidate/harness/agent.py")
    )
    assert "1 to 0 model calls per attempt" in ran.stdout
    result = project.json("status", project.out)
    assert result["test"]["calls"] == {"baseline": 1, "evolved": 0}
    assert [caveat["kind"] for caveat in result["caveats"]] == ["calls"]
    markdown = project.cli("report", project.out, "--format=markdown").stdout
    assert "harness with no model calls" in markdown
