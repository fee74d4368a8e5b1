"""`--grader host`: the user's coding agent judges, and skill-creator's evals run as they are."""

import json

import pytest

from burnish import BadInput
from testkit.harness import bash, scripted, write_rows
from testkit.project import SKILL, task_text
from testkit.provider import Fail


def cases(project):
    return sorted(project.out.glob("judging/cases/*"))


def judge(project, passes):
    for case in cases(project):
        grading = json.loads((case / "grading.json").read_bytes())
        for finding in grading["expectations"]:
            finding |= {"passed": passes(case, finding["text"]), "evidence": "I looked."}
        (case / "grading.json").write_text(json.dumps(grading), encoding="utf-8")


def names_a_colour(case, expectation):
    return expectation == "It is short." or (case / "reply.txt").read_bytes() != b"no idea"


@pytest.fixture
def prose(project):
    expectations = ["It names the colour.", "It is short."]
    rows = [
        {"input": task_text(split, n), "expectations": expectations, "split": split}
        for split, size in (("train", 4), ("test", 24))
        for n in range(size)
    ]
    write_rows(project, *rows)
    project.settings |= {"grader": "host", "rounds": 3}
    return project


def test_a_run_waits_for_the_judge_who_cannot_tell_whose_work_it_is(prose):
    result, waits = prose.run(), []
    while result.status == "waiting":
        assert (result.waiting_for, result.workspace) == ("judge", str(prose.out / "judging"))
        waits.append(len(cases(prose)))
        assert (b"test lot" in prose.stored_bytes("run/judging")) == (len(waits) == 4)
        assert result.final[:8].encode() not in prose.stored_bytes("run/judging")
        judge(prose, names_a_colour)
        result = prose.resume()

    # The same reply to the same task is judged once.
    assert waits == [4, 1, 1, 24 + 18] and not cases(prose)
    assert (result.verdict, result.test.baseline, result.test.evolved) == ("improved", 0.625, 1)
    assert "the judge was a host agent" in result.unsealed_because[0]
    assert len(prose.solver_calls) == 3 * 4 + 2 * 24
    assert "Not met: It names the colour. I looked." in prose.read(
        "run/workspace/evidence/round-1/summary.md"
    )


@pytest.mark.parametrize(
    ("written", "told"),
    [
        (None, "expectations.0.passed: Input should be a valid boolean"),
        ("{", "Invalid JSON"),
        ('{"expectations": [{"text": "It is short.", "passed": true}]}', "Keep exactly these"),
    ],
)
def test_an_unfinished_grading_is_handed_back_and_never_scored(prose, written, told):
    prose.evaluate(split="train")
    blank = (cases(prose)[0] / "grading.json").read_text(encoding="utf-8")
    judge(prose, names_a_colour)
    case = cases(prose)[0]
    prose.write(case / "grading.json", written or blank)
    assert prose.json("resume", "run")["status"] == "waiting" and cases(prose) == [case]
    assert told in prose.read(case / "problem.txt")
    assert prose.json("status", "run")["waiting_for"] == "judge"


def test_a_task_with_nothing_to_judge_by_is_refused(project):
    write_rows(project, {"input": "Go.", "expectations": []})
    with pytest.raises(BadInput, match=r"needs `expectations`.*tasks\.jsonl, line 1"):
        project.evaluate(grader="host")


def test_a_skills_own_evals_run_and_the_judge_gets_the_files(project, sandbox):
    asked = {
        "id": 1,
        "prompt": "Shout it.",
        "expected_output": "A loud file",
        "files": ["evals/files/in.txt"],
    }
    evals = {"skill_name": "colours", "evals": [asked | {"assertions": ["out.txt is in capitals"]}]}
    project.write("colours/evals/evals.json", json.dumps(evals))
    project.write("colours/evals/files/in.txt", "quiet")
    project.write("colours/forms.md", "part of the skill")
    project.evolve = scripted(bash("tr a-z A-Z < in.txt > out.txt; ls ../skills/colours"), "Done.")
    project.evaluate(tasks="colours/evals/evals.json", grader="host", solver="agent")

    assert project.provider.calls[-1].last == "SKILL.md\nforms.md\n"
    (case,) = cases(project)
    assert (project.read(case / "given/in.txt"), project.read(case / "made/out.txt")) == (
        "quiet",
        "QUIET",
    )
    assert "A loud file" in project.read(case / "task.md")
    judge(project, lambda case, expectation: True)
    assert project.resume().score == 1 and project.read("colours/SKILL.md") == SKILL


def test_what_was_bought_before_the_cap_ran_out_is_still_judged(prose):
    prose.settings |= {"rounds": 1, "price": "1,1", "max_tokens": 9}
    prose.run()
    judge(prose, names_a_colour)
    steady = prose.solve
    prose.solve = lambda call: Fail(503) if "test lot" in call.last else steady(call)
    spent = prose.resume().spent.attempts
    prose.solve = steady
    assert prose.resume(max_attempts=spent + 44, allow_missing=True).status == "waiting"
    judge(prose, names_a_colour)
    assert prose.resume(allow_missing=True).test.missing == 4
