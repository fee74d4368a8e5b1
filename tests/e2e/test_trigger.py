"""`--trigger`: a description is tuned among its rivals, and tested like any other change."""

import json
import re

import pytest

from burnish import BadInput
from testkit.project import SKILL, SKILL_PATH
from testkit.provider import Say

TUNED = SKILL.replace("Name the colour.", "Name the colour, shade or tint.")


def choose(call):
    """Activates the skills whose description has the request's last word."""
    listed = re.findall(r"(?m)^- ([\w-]+): (.*)", call.system)
    names = [name for name, description in listed if call.last.split()[-1] in description]
    return Say("Let me see.", tools=[("activate_skill", {"name": name}) for name in names])


def writing(text, path=SKILL_PATH):
    return lambda call: (
        "Done."
        if call.messages[-1].role == "tool"
        else Say(tools=[("write_file", {"path": path, "text": text})])
    )


@pytest.fixture
def rivals(project):
    project.write("all/colours/SKILL.md", SKILL)
    project.write("all/sizes/SKILL.md", "---\nname: sizes\ndescription: Give the size.\n---\n")
    words = {"colour": True, "shade": True, "tint": True, "size": False, "price": False}
    queries = [
        {"query": f"Parcel {n}: its {w}", "should_trigger": words[w]}
        for w in words
        for n in range(10)
    ]
    project.write("queries.json", json.dumps(queries))
    project.settings |= {"tasks": "queries.json", "skill": "all", "trigger": "colours", "rounds": 1}
    project.provider.respond = lambda call: (
        choose if "activate_skill" in call.tools else project.evolve
    )(call)
    return project


def test_a_better_description_gets_a_sealed_verdict(rivals):
    rivals.evolve = writing(TUNED)
    result = rivals.run()
    assert (result.verdict, result.sealed, result.test.evolved) == ("improved", True, 1)
    assert result.test.broken == [] and len(result.test.fixed) == round(25 * result.test.gain)
    assert "expected true, got no skill" in rivals.read("run/workspace/evidence/round-1/summary.md")
    rivals.cli("apply", "run")
    assert rivals.read("all/colours/SKILL.md") == TUNED


def test_triggering_on_everything_is_charged_for(rivals):
    rivals.evolve = writing(TUNED.replace("tint", "tint, size or price"))
    assert rivals.run().test.broken


@pytest.mark.parametrize(
    "edit",
    [
        writing(TUNED + "More.\n"),
        writing(TUNED.replace("name:", "model: big\nname:")),
        writing("---\nname: sizes\ndescription: Never.\n---\n", "candidate/skills/sizes/SKILL.md"),
    ],
)
def test_nothing_else_may_change(rivals, edit):
    rivals.evolve = edit
    assert "Only the `description` of `colours`" in rivals.run().rounds[0].problems[0]


def test_a_failure_to_answer_is_not_a_correct_refusal(rivals):
    rivals.provider.respond = lambda call: Say("I can", ending="length")
    assert rivals.evaluate().score == 0


def test_a_wrong_name_or_label_is_refused(rivals):
    with pytest.raises(BadInput, match=r"--trigger colors .*colours, sizes"):
        rivals.run(trigger="colors")
    rivals.write("queries.csv", "query,should_trigger\nA shade,YES\nA size,maybe\n")
    with pytest.raises(BadInput, match=r"true or false.*queries\.csv, line 3\."):
        rivals.evaluate(tasks="queries.csv")
