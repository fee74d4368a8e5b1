"""Chat messages, logs, multiple choice and task folders, through to what the solver is sent."""

import json
import os

import pytest

from burnish import BadInput
from burnish.adapters.formats import formats
from testkit.harness import bash, only_attempt, scripted, write_rows
from tests.support.task_rows import CITIES, chat


def test_a_shared_greeting_does_not_join_conversations_into_one(project):
    write_rows(project, *(chat("Hi", "Hello", f"Order {n}?", "Sent") for n in range(8)))
    checked = project.json("check", "--tasks=tasks.jsonl", "--grader=rubric:It helps")
    assert [task["split"] for task in checked["tasks"]].count("test") == 4
    assert "8 replies to openings" in checked["warnings"][0]


def test_a_log_is_played_as_a_scenario_and_judged_with_no_answer(project):
    def respond(call):
        if "You play a person" in call.system:
            assert "It is 007" in call.system and "LOGGED" not in call.system
            return "[END]" if "Monday" in call.last else "007"
        if "It gives a day" in call.last:
            return json.dumps({"findings": [{"passed": "assistant: Monday" in call.last}]})
        assert "It is 007" not in str(call.messages) and "LOGGED" not in str(call.messages)
        return "Monday" if call.last == "007" else "Number?"

    project.solve = respond
    write_rows(project, {"messages": chat("Parcel?", "LOGGED", "It is 007", "LOGGED")})
    assert project.evaluate(format="scenarios", grader="rubric:It gives a day").score == 1
    with pytest.raises(BadInput, match=r"no conversation in tasks\.csv"):
        project.evaluate(format="scenarios", tasks="tasks.csv", out="other")


@pytest.mark.parametrize(("answers", "score"), [((0, 1), 0.5), ((2, 2, 3), 2 / 3)])
def test_the_choice_grader_works_on_numbered_answers(project, answers, score):
    rows = [{"q": f"Q{at}", "choices": CITIES, "answer": n} for at, n in enumerate(answers)]
    write_rows(project, *rows)
    project.solve = lambda call: "Answer: B" if "B. Paris" in call.last else "?"
    assert project.evaluate(grader="choice", input_column="q").score == pytest.approx(score)


def test_task_folders_give_text_and_splits(project):
    project.write("set/train/007/Prompt.md", "Open?\r\n".encode("utf-16"))
    project.write("set/train/007/expected/answer.txt", "1.10\n")
    project.write("set/test/b/input.txt", "Sum?")
    project.write("set/test/b/expected.json", '{"sum": 3}')
    project.write("set/notes/plan.md", "Later")
    checked = project.json("check", "--tasks=set")
    assert [tuple(task.values()) for task in checked["tasks"]] == [
        ("test/b", "Sum?", {"sum": 3}, "test"),
        ("train/007", "Open?", "1.10", "train"),
    ]
    assert "are not tasks: notes" in checked["warnings"][0]
    project.write("set/test/b/task.toml", "")
    assert not formats()["folders"].recognises(project.path / "set")


def test_a_task_folder_gives_the_solver_its_files_and_no_answer(project, sandbox):
    given = ["data/in.csv", "input.txt"]
    kept_back = [
        "expected.txt",
        "solution.py",
        "data/answers.csv",
        "tests/t.py",
        ".key",
        "data/.env",
        "data/.meta/example.py",
        "rubric.md",
    ]
    for name in ["instruction.md", *given, *kept_back]:
        project.write(f"set/a/{name}", "text")
    project.provider.respond = scripted(bash("find . -type f | sort"), "text")
    attempt = only_attempt(project, tasks="set", solver="agent")
    listing = next(message.text for message in attempt.messages if message.role == "tool")
    assert [word[2:] for word in listing.split() if word.startswith("./")] == given


@pytest.mark.skipif(os.name != "posix", reason="links, and a name that Windows forbids")
def test_what_a_task_folder_loses_is_named(project):
    for name in ("instruction.md", "expected.txt", "repo/.env", "10:00.log", ".DS_Store"):
        project.write(f"set/a/{name}", "text")
    (project.path / "set/a/in.csv").symlink_to(project.path / "tasks.csv")
    told = " ".join(project.json("check", "--tasks=set", "--solver=agent")["warnings"])
    assert "set: a/repo/.env. " in told and "set: a/10:00.log, a/in.csv. " in told


def test_a_named_answer_is_found_or_refused(project):
    project.write("set/a/instruction.md", "Sum?")
    project.write("set/a/correct.txt", "3")
    project.write("set/a/meta.json", '{"label": "easy", "result": "4"}')
    for name, answer in (("Correct.txt", "3"), ("result", "4")):
        (task,) = project.json("check", "--tasks=set", f"--expected-column={name}")["tasks"]
        assert task["expected"] == answer
    told = project.cli("check", "--tasks=set", "--expected-column=right", status=2).stderr
    assert "is no file" in told and "correct.txt" in told


def test_an_answer_file_is_a_path_only_to_a_grader_that_can_open_it(project):
    project.write("set/a/instruction.md", "Tabulate.")
    project.write("set/a/expected.csv", "a,b\r\n1,2\r\n")
    project.solve = lambda call: "a,b\n1,2"
    assert project.evaluate(tasks="set").score == 1
    project.write("own.py", "def grade(expected):\n    return expected == 'a/expected.csv'")
    assert project.evaluate(tasks="set", grader="own.py", out="own").score == 1
    project.write("set/a/expected.csv", b"\x89PNG\0")
    assert "compares text" in project.cli("check", "--tasks=set", status=2).stderr


@pytest.mark.parametrize(
    ("grader", "expected"),
    [
        pytest.param("math", "4", marks=pytest.mark.needs("math_verify")),
        ("rubric:It runs main.py", "4"),
        ("1*exact + 1*f1", "4"),
        ("1*exact + 1*cmd:echo 1", "a/expected.csv"),
        ("test:true", "a/expected.csv"),
    ],
)
def test_each_grader_says_whether_it_opens_files(project, grader, expected):
    project.write("set/a/instruction.md", "Sum?")
    project.write("set/a/expected.csv", "4")
    (task,) = project.json("check", "--tasks=set", f"--grader={grader}")["tasks"]
    assert task["expected"] == expected


def test_a_scenario_says_that_it_drops_the_system_message(project):
    system = {"role": "system", "content": "It ships Monday."}
    write_rows(project, {"messages": [system, *chat("When?", "Soon")]})
    flags = "--tasks=tasks.jsonl", "--format=scenarios", "--grader=rubric:It helps"
    assert "system message is left out" in project.json("check", *flags)["warnings"][0]
