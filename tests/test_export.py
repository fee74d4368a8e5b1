"""What the evolver was sent and what it answered can be had again from the run folder."""

import json

import pytest

from burnish import BadInput
from burnish.trainer.export import export_sft


def test_each_row_is_a_call_as_the_model_got_it_with_its_training_effect(project):
    project.run()
    project.cli("export", "run", "--format", "sft", "--out", "data.jsonl")
    rows = [json.loads(line) for line in project.read("data.jsonl").splitlines()]

    assert [row["reward"] for row in rows] == [0.25, 0.25, None, None]
    for row, call in zip(rows, project.evolver_calls, strict=True):
        assert [m["content"] for m in row["prompt"]] == [
            m["content"] for m in call.body["messages"]
        ]
        assert row["tools"] == call.body["tools"]
    assert (
        "RULE green" in rows[0]["completion"][0]["tool_calls"][0]["function"]["arguments"]["text"]
    )
    assert "test lot" not in project.read("data.jsonl")


def test_a_run_whose_evolver_could_read_the_test_is_refused(project):
    project.run(reference=project.write("copy.txt", project.read("tasks.csv")))
    with pytest.raises(BadInput, match="is not sealed"):
        export_sft([project.out], project.path / "data.jsonl")
