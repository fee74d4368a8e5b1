"""Published benchmarks, on small fixtures in their layouts."""

import gzip
import json

import pytest

from burnish.core.errors import BadInput
from testkit.harness import bash, scripted, write_harness


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def graded(project, **settings):
    """Each task's first attempt, as the evolver would read it."""
    assert project.evaluate(skill=None, **settings).status == "finished"
    traces = (json.loads(file.read_bytes()) for file in project.out.glob("results/traces/*.json"))
    return {trace["id"]: trace["attempts"][0] for trace in traces}


def scores(attempts):
    return {name: attempt["score"] for name, attempt in attempts.items()}


def sent(project):
    return [
        json.dumps([call.system, *(m.text for m in call.messages)])
        for call in project.provider.calls
    ]


def test_gsm8k_keeps_its_splits_and_is_graded_by_the_final_number(project):
    def problem(count):
        return {"question": f"Pack {count} tens?", "answer": f"{count} * 10.\n#### {count * 10:,}"}

    project.write("gsm/train.jsonl", jsonl(problem(120), problem(3)))
    project.write("gsm/train_socratic.jsonl", jsonl(problem(120), problem(3)))
    project.write("gsm/test.jsonl", jsonl(problem(7)))
    checked = project.json("check", "--tasks=gsm")
    assert [task["split"] for task in checked["tasks"]] == ["train", "train", "test"]
    assert "train_socratic.jsonl" in checked["warnings"][0]

    project.solve = lambda call: "With 3 or 120 tens, that makes $1200."
    assert scores(graded(project, tasks="gsm")) == {"train-1": 1, "train-2": 0, "test-1": 0}


def function(name):
    return {
        "task_id": name,
        "prompt": f'import math\n\ndef double(n):\n    """Twice n ({name})."""\n',
        "entry_point": "double",
        "canonical_solution": "    return n + n  # REFERENCE\n",
        "test": "def check(candidate):\n    assert candidate(4) == 8, 'HIDDEN'\n",
    }


def test_humaneval_runs_the_hidden_check_to_its_end(project, sandbox):
    whole = "from __future__ import annotations\ndef double(n):\n    return math.floor(2 * n)\n"
    replies = {
        "body": "    return 2 * n",
        "whole": f"So:\n```py\n{whole}if __name__ == '__main__': 1/0\n```\nOr\n```\ndouble()\n```",
        "wrong": "    return n",
        "exits": "    import os; os._exit(0)",
        "quits": "    raise SystemExit(0)",
    }
    project.write("set.jsonl.gz", gzip.compress(jsonl(*map(function, replies)).encode()))
    project.solve = lambda call: next(v for k, v in replies.items() if f"({k})" in call.last)
    attempts = graded(project, tasks="set.jsonl.gz")
    assert scores(attempts) == {"body": 1, "whole": 1, "wrong": 0, "exits": 0, "quits": 0}
    assert "AssertionError: HIDDEN" in attempts["wrong"]["feedback"]
    assert "exited before" in attempts["exits"]["feedback"]
    assert not any("HIDDEN" in text or "REFERENCE" in text for text in sent(project))


def test_a_benchmarks_rows_keep_the_users_split_and_group(project):
    marks = [{"Split": "test"}] * 3 + [{"split": "train", "group": 7}] + [{"group": 7}] * 4
    rows = [function(f"f{n}") | mark for n, mark in enumerate(marks)]
    project.write("set.jsonl", jsonl(*rows))
    tasks = project.json("check", "--tasks=set.jsonl")["tasks"]
    assert [task["split"] for task in tasks] == ["test"] * 3 + ["train"] * 5
    project.write("set.jsonl", jsonl(rows[0] | {"Split": "held"}))
    assert "the split is 'held'" in project.cli("check", "--tasks=set.jsonl", status=2).stderr


def test_without_a_sandbox_humaneval_is_refused_before_any_call(project):
    project.write("set.jsonl", jsonl(function("one")))
    with pytest.raises(BadInput, match="No sandbox"):
        project.evaluate(tasks="set.jsonl")
    assert project.provider.calls == []


@pytest.mark.parametrize(
    ("rows", "flags", "told"),
    [
        ([function("a"), {"task_id": "b"}], [], "set.jsonl, line 2: `prompt`"),
        ([function("a"), function("a")], [], "more than once: set.jsonl, line 1, line 2"),
        ([function("a")], ["--format=humaneval", "--input-column=test"], "no columns to name"),
    ],
)
def test_a_damaged_copy_is_refused_with_its_row(project, rows, flags, told):
    project.write("set.jsonl", jsonl(*rows))
    said = project.cli("check", "--tasks=set.jsonl", *flags, status=2).stderr
    assert told in " ".join(said.split())


RIGHT = "def double(n):\n    return 2 * n\n"
TEST = """\
import unittest
from twice import double
class Hidden(unittest.TestCase):
    def test_four(self):
        self.assertEqual(double(4), 8)
"""


def write_exercise(project, slug, language="python"):
    files = {"solution": ["twice.py"], "test": ["twice_test.py"], "example": [".meta/example.py"]}
    for name, text in {
        ".docs/instructions.md": f"Double it ({slug}).",
        ".docs/instructions.append.md": "Return a number.",
        ".meta/config.json": json.dumps({"files": files}),
        ".meta/example.py": RIGHT,
        ".approaches/best.md": RIGHT,
        "twice.py": "def double(n):\n    pass\n",
        "twice_test.py": TEST,
    }.items():
        project.write(f"polyglot/{language}/exercises/practice/{slug}/{name}", text)


def test_polyglot_takes_a_solution_from_a_reply(project, sandbox):
    replies = {
        "named": f"**twice.py**\n```python\n{RIGHT}```\nA demo:\n```\n{'print(1)' * 20}\n```",
        "bare": f"```\n{RIGHT}```",
        "exits": "```\nimport os; os._exit(0)\n```",
        "skips": "```\nimport unittest\ndef double(n): raise unittest.SkipTest\n```",
        "prose": "Multiply by two.",
    }
    for slug in replies:
        write_exercise(project, slug)
    project.solve = lambda call: next(v for k, v in replies.items() if f"({k})" in call.last)
    found = scores(graded(project, tasks="polyglot"))
    assert found == {f"python/{slug}": slug in ("named", "bare") for slug in replies}
    assert all("Return a number." in text and "2 * n" not in text for text in sent(project))


@pytest.mark.parametrize(("body", "score"), [("2 * n", 1), ("n", 0)])
def test_polyglot_hides_the_tests_and_takes_only_the_solutions_files(project, sandbox, body, score):
    write_exercise(project, "one")
    work = f"find . -type f; echo 'def double(n): return {body}' >twice.py; echo 1/0 >unittest.py"
    project.provider.respond = scripted(bash(work), "Done.")
    assert scores(graded(project, tasks="polyglot", solver="agent")) == {"python/one": score}
    assert project.provider.calls[-1].messages[-1].text.split() == ["./twice.py"]


def test_polyglot_groups_languages_and_names_a_missing_toolchain(project, sandbox):
    for language in ("python", "javascript"):
        for slug in "abcd":
            write_exercise(project, slug, language)
            project.write(f"polyglot/{language}/exercises/practice/{slug}/twice.py", language)
    splits = [task["split"] for task in project.json("check", "--tasks=polyglot")["tasks"]]
    assert splits[:4] == splits[4:] and len(set(splits)) == 2
    with pytest.raises(BadInput, match=r"jest \(for javascript\)"):
        project.evaluate(tasks="polyglot")
    assert project.provider.calls == []


def write_locomo(project, *questions):
    def turn(text, **more):
        return [{"speaker": "Ines", "dia_id": "D1:1", "text": text, **more}]

    conversation = {
        "speaker_a": "Ines",
        "session_10_date_time": "9 June",
        "session_10": turn("Sold the kayak.", blip_caption="a red boat"),
        "session_2_date_time": "1 May",
        "session_2": turn("Bought a kayak."),
    }
    qa = [{"evidence": ["D1:1"], **question} for question in questions]
    sample = {"qa": qa, "conversation": conversation, "observation": "HINT", "sample_id": "c1"}
    project.write("locomo10.json", json.dumps([sample]))


@pytest.mark.needs("nltk")
def test_locomo_scores_each_kind_of_question_by_its_own_rule(project):
    cases = [
        (1, "rowing, chess", "Go, the chess, rows and sails", (1 + 2 / 3) / 2),
        (2, 2022, "In 2022.", 2 / 3),
        (3, "Likely no; she sold it", "likely no", 1),
        (4, "rowing, chess", "chess, go, rows", 0.8),
        (5, None, "That is NOT mentioned.", 1),
        (5, None, "A canoe", 0),
    ]
    asked = [{"question": f"{n}?", "category": c[0], "answer": c[1]} for n, c in enumerate(cases)]
    write_locomo(project, *asked)
    project.solve = lambda call: cases[int(call.last[0])][2]
    found = {a["output"]: a["score"] for a in graded(project, tasks="locomo10.json").values()}
    assert found == pytest.approx({reply: score for *_, reply, score in cases})


@pytest.mark.needs("nltk")
def test_a_chat_model_is_shown_the_memory_which_no_task_holds(project):
    write_locomo(project, {"question": "What?", "category": 4, "answer": "a kayak"})
    project.solve = lambda call: "kayak"
    assert project.evaluate(tasks="locomo10.json").score == 1
    (call,) = project.provider.calls
    parts = ["1 May", "Ines: Bought", "9 June", "a red boat", "RULE red"]
    assert sorted(parts, key=call.system.index) == parts and "HINT" not in call.system
    assert "Bought" not in project.cli("check", "--tasks=locomo10.json", "--json").stdout


def instance(name, kind="multi-session"):
    return {
        "question_id": name,
        "question_type": kind,
        "question": "How many boats?",
        "answer": 2,
        "question_date": "2023/07/01 (Sat) 10:00",
        "haystack_dates": ["2023/06/09 (Fri) 09:00", "2023/05/01 (Mon) 09:00"],
        "haystack_session_ids": ["answer_1", "filler"],
        "haystack_sessions": [
            [{"role": "user", "content": "A second boat.", "has_answer": True}],
            [{"role": "user", "content": "My first boat."}],
        ],
        "answer_session_ids": ["answer_1"],
    }


@pytest.mark.needs("ijson")
def test_longmemeval_asks_the_judge_by_the_type_of_question(project):
    kinds = {"q1": "temporal-reasoning", "q1_abs": "temporal-reasoning", "q2": "multi-session"}
    project.write("long.json", json.dumps([instance(*pair) for pair in kinds.items()]))

    def respond(call):
        if "findings" not in call.system:
            return "Two."
        return json.dumps({"findings": [{"passed": "cannot be answered" not in call.last}]})

    project.solve = respond
    assert sorted(scores(graded(project, tasks="long.json")).values()) == [0, 1, 1]
    judged = [call.last for call in project.provider.calls if "findings" in call.system]
    assert sum("out by one" in text for text in judged) == 1
    assert all('"reference": "2"' in text and "first boat" not in text for text in judged)


@pytest.mark.needs("ijson")
def test_a_harness_gets_the_memory_as_files_and_no_hint(project, sandbox):
    project.write("long.json", json.dumps([instance("q1_abs")]))
    body = "return json.dumps([task, input, [open(name).read() for name in task['files']]])"
    write_harness(project, body, "input, task", tasks=0)
    (attempt,) = graded(project, tasks="long.json", grader="regex:first boat.*second boat").values()
    assert attempt["score"] == 1
    assert not any(hint in attempt["output"] for hint in ("_abs", "answer_1", "has_answer"))


@pytest.mark.needs("ijson")
def test_a_cut_off_download_of_longmemeval_is_refused(project):
    project.write("long.json", json.dumps([instance("q1"), instance("q2")])[:-50])
    assert "long.json as JSON" in " ".join(
        project.cli("check", "--tasks=long.json", status=2).stderr.split()
    )


@pytest.mark.needs("nltk")
def test_a_skill_evolves_on_locomo_and_is_tested_on_whole_conversations(project):
    write_locomo(project, *({"question": q, "category": 4, "answer": "kayak"} for q in "AB"))
    sample = project.read("locomo10.json")[1:-1]
    copies = [sample.replace("c1", f"c{n}").replace("Ines", f"Ines {n}") for n in range(6)]
    project.write("locomo10.json", f"[{','.join(copies)}]")
    project.solve = lambda call: "kayak" if "RULE green" in call.system else "canoe"
    test = project.run(tasks="locomo10.json", rounds=1).test
    assert (test.baseline, test.evolved) == (0, 1)
    splits = [task["split"] for task in project.json("check", "--tasks=locomo10.json")["tasks"]]
    assert splits[::2] == splits[1::2]
