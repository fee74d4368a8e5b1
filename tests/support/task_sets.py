"""The smallest task set in each format. Each function writes one and returns its `tasks` setting.

Stored keys depend on these bytes, so add new sets and leave the old ones alone.
"""

import json

from testkit.project import COLOURS, task_text

NOT_OPENED = b"A workbook is opened only when it is graded."
SIZE = 4
PLUGIN = """\
import json
import scorer

def load(data):
    for row in json.loads((data / "set.json").read_text()):
        yield {"id": row["key"], "input": row["text"], "expected": row["truth"],
               "good_output": row["truth"]}

def grade(output, task):
    return scorer.marks(task["expected"], output)
"""


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def parcels():
    return [(n, task_text("only", n), COLOURS[n % 4]) for n in range(SIZE)]


def table(project):
    """Its rows suit every built-in grader, and use every kind of column."""
    project.write("given/label.txt", "Fragile\n")
    project.write("hidden/check.sh", "exit 0\n")
    row = {
        "id": "one",
        "input": "Count the caf\N{LATIN SMALL LETTER E WITH ACUTE}'s parcels.",
        "expected": "4",
        "category": "counting",
        "group": "depot",
        "expectations": ["It gives a number."],
        "files": ["given/label.txt"],
        "test_files": ["hidden/check.sh"],
        "weight": 1.5,
    }
    project.write("rows.jsonl", jsonl([row]))
    return "rows.jsonl"


def scenarios(project):
    row = {"id": "one", "input": "Hello.", "expected": "red", "user_scenario": "Ask for a colour."}
    project.write("talks.jsonl", jsonl([row]))
    return "talks.jsonl"


def gsm8k(project):
    rows = [{"question": text, "answer": f"Count.\n#### {n}"} for n, text, _ in parcels()]
    project.write("gsm/train.jsonl", jsonl(rows[:2]))
    project.write("gsm/test.jsonl", jsonl(rows[2:]))
    return "gsm"


def humaneval(project):
    rows = [
        {
            "task_id": f"f{n}",
            "prompt": f'def colour():\n    """{text}"""\n',
            "entry_point": "colour",
            "canonical_solution": f"    return {colour!r}\n",
            "test": f"def check(candidate):\n    assert candidate() == {colour!r}\n",
        }
        for n, text, colour in parcels()
    ]
    project.write("functions.jsonl", jsonl(rows))
    return "functions.jsonl"


def polyglot(project):
    files = {"solution": ["label.py"], "test": ["label_test.py"], "example": [".meta/example.py"]}
    for n, text, colour in parcels():
        test = (
            "import unittest, label\n"
            "class Label(unittest.TestCase):\n"
            f"    def test_it(self): self.assertEqual(label.COLOUR, {colour!r})\n"
        )
        for name, content in {
            ".docs/instructions.md": text,
            ".meta/config.json": json.dumps({"files": files}),
            ".meta/example.py": f"COLOUR = {colour!r}\n",
            "label.py": "COLOUR = None\n",
            "label_test.py": test,
        }.items():
            project.write(f"polyglot/python/exercises/practice/parcel-{n}/{name}", content)
    return "polyglot"


def locomo(project):
    samples = [
        {
            "sample_id": f"c{n}",
            "qa": [{"question": text, "answer": colour, "category": 4, "evidence": ["D1:1"]}],
            "conversation": {
                "speaker_a": "Ines",
                "session_1_date_time": "1 May",
                "session_1": [{"speaker": "Ines", "dia_id": "D1:1", "text": f"I sent {n}."}],
            },
        }
        for n, text, colour in parcels()
    ]
    project.write("locomo10.json", json.dumps(samples))
    return "locomo10.json"


def longmemeval(project):
    instances = [
        {
            "question_id": f"q{n}",
            "question_type": "multi-session",
            "question": text,
            "answer": colour,
            "question_date": "2023/07/01 (Sat) 10:00",
            "haystack_dates": ["2023/06/09 (Fri) 09:00"],
            "haystack_session_ids": ["answer_1"],
            "haystack_sessions": [[{"role": "user", "content": f"I sent {n}."}]],
            "answer_session_ids": ["answer_1"],
        }
        for n, text, colour in parcels()
    ]
    project.write("long.json", json.dumps(instances))
    return "long.json"


def promptfoo(project):
    """With a Python assertion and a judged one, which both go into its grader's key."""
    project.write("check.py", "def get_assert(output, context): return output != 'no idea'\n")
    tests = [
        {
            "vars": {"text": text},
            "assert": [
                {"type": "equals", "value": colour},
                {"type": "python", "value": "file://check.py"},
                {"type": "llm-rubric", "value": "It names a colour."},
            ],
        }
        for _, text, colour in parcels()
    ]
    config = {"prompts": ["{{text}}"], "providers": ["openai:gpt-4o"], "tests": tests}
    project.write("promptfooconfig.yaml", json.dumps(config))
    return "promptfooconfig.yaml"


def workbooks(project):
    project.write("answer.xlsx", NOT_OPENED)
    project.write("books.jsonl", jsonl([{"input": "Fill B1.", "expected": "answer.xlsx"}]))
    return "books.jsonl"


def spreadsheetbench(project):
    question = {"id": 7, "instruction": "Fill B1.", "spreadsheet_path": "spreadsheet/7"}
    question |= {"instruction_type": "Cell", "answer_position": "B1"}
    project.write("sb/dataset.json", json.dumps([question]))
    project.write("sb/spreadsheet/7/1_7_input.xlsx", NOT_OPENED)
    project.write("sb/spreadsheet/7/1_7_answer.xlsx", NOT_OPENED + b" Filled.")
    return "sb"


def spreadsheetbench2(project):
    question = {"id": "one", "instruction": "Fill B1.", "answer_position": "'S'!B1"}
    question["spreadsheet_path"] = "spreadsheet/one/input.xlsx"
    question["golden_response_path"] = "spreadsheet/one/golden.xlsx"
    project.write("sb2/Template/dataset.json", json.dumps([question]))
    project.write("sb2/Template/spreadsheet/one/input.xlsx", NOT_OPENED)
    project.write("sb2/Template/spreadsheet/one/golden.xlsx", NOT_OPENED + b" Filled.")
    return "sb2"


def harbor(project):
    for name, content in {
        "instruction.md": "Label the parcel.\n",
        "task.toml": "",
        "environment/Dockerfile": "FROM python:3.12-slim\nWORKDIR /app\n",
        "tests/test.sh": "#!/bin/bash\necho 1 > /logs/verifier/reward.txt\n",
    }.items():
        project.write(f"suite/one/{name}", content)
    return "suite"


def tau(project):
    task = {
        "id": "task_1",
        "user_scenario": {"instructions": "You want your card frozen."},
        "evaluation_criteria": {"actions": [{"name": "freeze"}], "nl_assertions": None},
    }
    project.write("tau/src/tau2/__init__.py", "VERSION = 1\n")
    project.write("tau/.venv/bin/python", "")
    project.write("tau/data/tau2/domains/banking_knowledge/tasks/task_1.json", json.dumps(task))
    return "tau"


def inspect(project):
    source = (
        "from inspect_ai import Task, task\n"
        "from inspect_ai.dataset import Sample\n"
        "from inspect_ai.scorer import match\n\n"
        "@task\n"
        "def colours():\n"
        "    return Task(dataset=[Sample(input='Which colour?', target='red')], scorer=match())\n"
    )
    project.write("suite.py", source)
    return "suite.py"


def write_benchmark(project):
    """Data in `bench` and a grader in `theirs`, which `PLUGIN` adapts."""
    rows = [{"key": n, "text": text, "truth": colour} for n, text, colour in parcels()]
    project.write("bench/set.json", json.dumps(rows))
    project.write("theirs/scorer.py", "def marks(truth, guess):\n    return truth == guess\n")
