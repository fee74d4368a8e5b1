"""Chat messages, logs, multiple choice and task folders, through to what the solver is sent."""

import json
import os

import pytest

from burnish import BadInput
from burnish.adapters.formats import formats
from burnish.adapters.tables.tasks import ReadOptions, read_files, read_tasks
from support.harness import bash, only_attempt, scripted, write_rows


def chat(*texts):
    return [
        {"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)
    ]


def read(project, *rows, **manner):
    write_rows(project, *rows)
    return read_files(project.path / "tasks.jsonl", ReadOptions(**manner)).tasks


@pytest.mark.parametrize(
    "row",
    [
        {"input": chat("Open?"), "ideal": "no"},
        {"input": json.dumps(chat("Open?")), "ideal": "no"},
        {"input": repr(chat("Open?")), "ideal": "no"},
        {"messages": chat("Open?", "no")},
        {"messages": chat("Open?", "no"), "category": "hours"},
        {"messages": chat("Open?", "no, as logged"), "expected": "no"},
        {"messages": chat([{"type": "text", "text": "Open?"}], "no")},
        {"prompt": chat("Open?"), "completion": chat("", "no")[1:]},
        {"conversations": [{"from": "human", "value": "Open?"}, {"from": "gpt", "value": "no"}]},
    ],
)
def test_messages_give_the_task_that_plain_text_would(project, row):
    assert [(t.id, t.input, t.expected) for t in read(project, row)] == [("1", "Open?", "no")]


def test_a_category_is_the_answer_only_in_a_file_with_no_other(project):
    lacking = {"question": "Open?", "category": "hours"}
    assert read(project, lacking)[0].expected == "hours"
    assert read(project, lacking, lacking | {"answer": "no"})[0].expected is None


def test_a_list_of_tasks_is_found_beside_a_title_and_a_second_is_named(project):
    suite = {"task": "hours", "examples": [{"input": "Open?"}], "more": [{"input": "Shut?"}]}
    reading = read_tasks(project.write("suite.json", json.dumps(suite)))
    assert [task.input for task in reading.tasks] == ["Open?"]
    assert "To use `more` too" in reading.warnings[0]


def test_a_system_message_is_kept_and_an_image_is_refused(project):
    system = {"role": "system", "content": "Be brief."}
    assert read(project, {"input": [system, *chat("Open?")]})[0].input == "Be brief.\n\nOpen?"
    with pytest.raises(BadInput, match="line 1: a message has a part of type 'image_url'"):
        read(project, {"input": chat([{"type": "image_url", "image_url": {}}])})
    with pytest.raises(BadInput, match="line 1: nothing is asked"):
        read(project, {"messages": chat(None, "no")})


def test_each_logged_reply_is_a_task_that_sees_only_what_came_before(project):
    logs = {"a": ["Parcel?", "Number?", "007", "Monday.", "Thanks"], "b": ["Refund?", "Done."]}
    lines = [f"{name},{m['role']},{m['content']}" for name in logs for m in chat(*logs[name])]
    by_message = project.write("log.csv", "\n".join(["Conversation ID,Role,Content", *lines]))
    by_conversation = read(project, *({"id": n, "messages": chat(*logs[n])} for n in logs))
    for tasks in (read_tasks(by_message).tasks, by_conversation):
        assert [(task.id, task.input, task.expected) for task in tasks] == [
            ("a.1", "Parcel?", "Number?"),
            ("a.2", "user: Parcel?\n\nassistant: Number?\n\nuser: 007", "Monday."),
            ("b", "Refund?", "Done."),
        ]
        assert tasks[0].unit == tasks[1].unit != tasks[2].unit


def test_a_tool_call_is_context_and_never_an_answer(project):
    call = {"role": "assistant", "content": None, "tool_calls": [{"function": {"name": "track"}}]}
    asked, replied = chat("Parcel?", "Monday.")
    (task,) = read(project, {"messages": [asked, call, {"role": "tool", "content": "7"}, replied]})
    assert task.expected == "Monday." and "track" in task.input and task.input.endswith("tool: 7")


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


CITIES = ["Rome", "Paris", "Oslo"]


@pytest.mark.parametrize(
    "row",
    [
        {"choices": CITIES, "answer": "B"},
        {"options": repr(CITIES), "answer": "paris"},
        {"options": ["A) Rome", "B) Paris", "C) Oslo"], "answer": "B"},
        {"options": dict(zip("ABC", CITIES, strict=True)), "answer": "Paris"},
        {"choices": {"text": CITIES, "label": ["1", "2", "3"]}, "answerKey": "2"},
        {"A": "Rome", "B": "Paris", "C": "Oslo", "D": "", "answer": "Paris"},
        {"Option 1": "Rome", "Option 2": "Paris", "Option 3": "Oslo", "answer": "B"},
        {"question": "France?\n\nA. Rome\nB. Paris\nC. Oslo", "choices": CITIES, "answer": "B"},
    ],
)
def test_options_are_lettered_however_they_are_written(project, row):
    (task,) = read(project, {"question": "France?"} | row, is_choice=True)
    assert (task.input, task.expected) == ("France?\n\nA. Rome\nB. Paris\nC. Oslo", "B")


@pytest.mark.parametrize(("answers", "score"), [((0, 1), 0.5), ((2, 2, 3), 2 / 3)])
def test_the_choice_grader_works_on_numbered_answers(project, answers, score):
    rows = [{"q": f"Q{at}", "choices": CITIES, "answer": n} for at, n in enumerate(answers)]
    write_rows(project, *rows)
    project.solve = lambda call: "Answer: B" if "B. Paris" in call.last else "?"
    assert project.evaluate(grader="choice", input_column="q").score == pytest.approx(score)


@pytest.mark.parametrize(("choices", "answer"), [(CITIES, 1), ([5, 0, 9], 0)])
def test_a_number_that_could_mean_two_options_is_refused(project, choices, answer):
    with pytest.raises(BadInput, match=r"line 1: the answer .* more than one option"):
        read(project, {"question": "Q", "choices": choices, "answer": answer}, is_choice=True)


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
        ("math", "4"),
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
