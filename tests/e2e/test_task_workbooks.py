"""Workbooks and Hugging Face data sets, through `check`."""

import pytest

from tests.support.machine import require_package
from tests.support.task_rows import workbook


def test_sheets_give_splits_and_those_not_read_are_named(project):
    def hide(book):
        book["Old"].sheet_state = "hidden"

    sheets = {name: [["input", "expected"], [name, 1]] for name in ("Train", "Test", "Old")}
    workbook(project, hide, Notes=[["Read me"]], Blank=[], **sheets)
    checked = project.json("check", "--tasks=t.xlsx")
    assert [(t["input"], t["split"]) for t in checked["tasks"]] == [
        ("Train", "train"),
        ("Test", "test"),
    ]
    assert "not read: Notes, Old." in checked["warnings"][0]


@pytest.fixture
def labelled(monkeypatch, tmp_path):
    require_package("datasets")
    import datasets  # first, or it would stay offline for the tests that follow

    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_DATASETS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")

    features = datasets.Features(
        text=datasets.Value("string"), label=datasets.ClassLabel(names=["sad", "glad"])
    )
    rows = {
        "train": {"text": ["Yay", "Oh"], "label": [1, 0]},
        "test": {"text": ["Ow"], "label": [0]},
    }
    return datasets.DatasetDict(
        {split: datasets.Dataset.from_dict(own, features) for split, own in rows.items()}
    )


@pytest.mark.parametrize("tasks", ["saved", "snapshot", "snapshot/data"])
def test_a_data_set_keeps_its_splits_and_names_its_labels(project, labelled, tasks):
    labelled.save_to_disk("saved")
    (project.path / "snapshot/data").mkdir(parents=True)
    for split, rows in labelled.items():
        rows.to_parquet(f"snapshot/data/{split}-00000-of-00001.parquet")
    found = project.json("check", f"--tasks={tasks}")["tasks"]
    assert {(task["input"], task["expected"], task["split"]) for task in found} == {
        ("Yay", "glad", "train"),
        ("Oh", "sad", "train"),
        ("Ow", "sad", "test"),
    }


DECLARED = """\
dataset_info:
  features:
  - {name: question, dtype: string}
  - {name: answer, dtype: float64}
  - {name: topic, dtype: {class_label: {names: [spies, code]}}}
"""


@pytest.mark.parametrize("declared", ["", DECLARED])
def test_a_data_sets_csv_cells_stay_as_typed(project, labelled, declared):
    card = f"---\nconfigs:\n- config_name: default\n  data_files: train.csv\n{declared}---\n"
    project.write("set/README.md", card)
    project.write("set/train.csv", "question,answer,topic\nNone,007,0\n42,1.10,1\n")
    found = project.json("check", "--tasks=set")["tasks"]
    assert [(t["input"], t["expected"]) for t in found] == [("None", "007"), ("42", "1.10")]


def test_ids_may_start_again_in_each_split(project, labelled):
    labelled.map(lambda _, at: {"id": at}, with_indices=True).save_to_disk("saved")
    found = project.json("check", "--tasks=saved")["tasks"]
    assert [task["id"] for task in found] == ["train-0", "train-1", "test-0"]


@pytest.mark.subprocess
def test_a_name_on_the_hub_is_no_path_and_an_outage_is_no_fault_of_the_file(project, labelled):
    project.write("burnish.yaml", "tasks: hf:someone/moods")
    assert "hf:someone/moods could not be fetched" in project.cli("check", status=3).stderr


@pytest.mark.subprocess
def test_a_subset_is_named_after_a_colon(project, labelled):
    """The library takes a folder of that name for the hub's copy."""
    labelled["train"].to_json("someone/moods/few.jsonl")
    labelled["test"].to_json("someone/moods/one.jsonl")
    subsets = "".join(f"- config_name: {n}\n  data_files: {n}.jsonl\n" for n in ("few", "one"))
    project.write("someone/moods/README.md", f"---\nconfigs:\n{subsets}---\n")
    (task,) = project.json("check", "--tasks=hf:someone/moods:one")["tasks"]
    assert (task["id"], task["input"]) == ("1", "Ow")
