"""promptfoo's files run as they are, or the feature that cannot is named."""

import json

import pytest

from burnish import BadInput

CONFIG = """\
description: Parcels
prompts: ["file://prompt.txt"]
providers: [openai:gpt-4o]
defaultTest:
  vars: {thing: parcel}
  assert:
    - {type: not-icontains, value: SORRY}
tests:
  - vars: {colour: red}
    assert:
      - {type: equals, value: "{{ colour }}"}
      - {type: python, value: "len(output) == len(context['vars']['colour'])"}
  - vars: {colour: blue}
    assert:
      - {type: contains-any, value: [blue, navy], weight: 2}
      - {type: python, value: "file://check.py"}
  - vars: {colour: green}
    threshold: 0.5
    assert:
      - {type: is-json}
      - {type: llm-rubric, value: "It admits to not knowing {{ colour }}"}
  - file://more.csv
"""


def test_a_suite_runs_with_its_own_assertions(project):
    project.write("promptfooconfig.yaml", CONFIG)
    project.write("prompt.txt", "The {{thing}} has a {{colour}} label\n")
    project.write(
        "check.py", "def get_assert(output, context): return {'pass': False, 'reason': 'Hm'}"
    )
    project.write("more.csv", "colour,__expected\nred,red\namber,regex: ^am\n")
    solve = project.solve
    verdict = json.dumps({"findings": [{"passed": True}]})
    project.solve = lambda call: verdict if "not knowing green" in call.last else solve(call)
    result = project.evaluate(tasks="promptfooconfig.yaml")

    rows = json.loads(project.read("run/results/scores.json"))["tasks"]
    assert [row["scores"] for row in rows] == [[1], [0.25], [1], [1], [0.5]]
    trace = json.loads(project.read("run/results/traces/2.json"))
    assert trace["input"] == "The parcel has a blue label"
    assert trace["attempts"][0]["feedback"].endswith("Failed python file://check.py. Hm")
    assert "`providers` are not used" in result.warnings[0]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (
            "- vars: {q: a}\n  assert: [{type: javascript, value: x}]",
            "test 1.*the assertion `javascript`",
        ),
        ("- vars: {q: a}\n  assert: [{type: equals, value: x, transform: y}]", "`transform`"),
        ("- vars: {q: [a, b]}\n  assert: [{type: equals, value: x}]", r"list in `vars\.q`"),
        ("- vars: {q: a}\n  assert: []", "nothing to `assert`"),
        ("scenarios: []\ntests:\n- vars: {}\n  assert: []", "scenarios"),
        ("prompts: [a, b]\ntests:\n- vars: {}\n  assert: []", "other than one"),
        ("- vars: {q: a}\n  assert: [{type: contains, value: '{{p}}'}]", "comes out empty"),
        ("- vars: {q: a}\n  assert: [{type: is-json}]\n- file:///absent/*.yaml", "no file matches"),
    ],
)
def test_what_is_not_supported_is_named(project, text, named):
    with pytest.raises(BadInput, match=named):
        project.evaluate(tasks=project.write("tests.yaml", text))


@pytest.mark.parametrize("value", ["{cost: 1.50}", "file://answer.json"])
def test_an_object_is_compared_as_one(project, value):
    project.write("answer.json", '{"cost": 1.50}')
    project.solve = lambda call: '{"cost":1.5}'
    text = f"- vars: {{q: a}}\n  assert:\n  - type: equals\n    value: {value}\n"
    assert project.evaluate(tasks=project.write("tests.yaml", text)).score == 1


@pytest.mark.parametrize(
    ("assertion", "output", "score"),
    [
        ("{type: equals, value: 19.90}", "19.90", 1),
        ("{type: contains, value: 3.10}", "Python 3.12", 0),
        ("{type: contains-any, value: [3.10]}", "Python 3.12", 0),
        ("{type: equals, value: '{{rate}}'}", "0.00005", 1),
        ("{type: equals, value: {version: '3.10'}}", '{"version": "3.10"}', 1),
        ("{type: contains, value: 'file://a.json'}", 'It is {"rate":1e-5}', 1),
        ("{type: equals, value: 'file://a.json'}", '{"rate": 0.00001}', 1),
    ],
)
def test_a_number_stays_as_typed_wherever_text_is_compared(project, assertion, output, score):
    project.write("a.json", '{"rate":1e-5}')
    project.solve = lambda call: output
    text = f"- vars: {{rate: 0.00005}}\n  assert: [{assertion}]\n"
    assert project.evaluate(tasks=project.write("tests.yaml", text)).score == score


def test_a_csv_of_tests_is_recognised_and_its_other_assertions_are_named(project):
    tests = project.write("tests.csv", "question,__expected\nIt has a red label,contains: re\n")
    assert project.evaluate(tasks=tests).score == 1
    project.write("tests.csv", "question,__expected\nGo.,levenshtein(3): abc\n")
    with pytest.raises(BadInput, match="`levenshtein`"):
        project.evaluate(tasks=tests, out="other")


def test_ordinary_tasks_that_quote_its_keys_are_a_table(project):
    text = "- input: |\n    It has a red label\n    vars: {}\n    assert: []\n  expected: red\n"
    assert project.evaluate(tasks=project.write("tasks.yaml", text)).score == 1


def test_settings_that_fit_no_format_are_refused_in_words(project):
    assert (
        "needs a --solver"
        in project.cli("check", "--tasks=tasks.csv", "--pass-env=A", status=2).stderr
    )
    with pytest.raises(BadInput, match=r"--format promptfoo .*columns"):
        project.evaluate(format="promptfoo", input_column="input")
