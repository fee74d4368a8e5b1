"""Workbooks, Parquet files and Hugging Face data sets."""

import datetime
import decimal

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from burnish import BadInput
from burnish.adapters.tables.tasks import read_tasks


def workbook(project, adjust=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    adjust(book)
    book.save(project.path / "t.xlsx")
    return project.path / "t.xlsx"


@pytest.mark.parametrize(
    ("value", "number_format", "text", "doubt"),
    [
        ("007", "General", "007", None),
        (7, "000", "007", None),
        (1.1, "0.00", "1.10", None),
        (0.1 + 0.2, "General", "0.3", None),
        (1e-7, "General", "0.0000001", None),
        (12.0, "General", "12", None),
        (0.155, "0.0%", "15.5%", None),
        (-1200.5, '"$"#,##0.00', "-$1,200.50", None),
        (-1200, "#,##0_);[Red](#,##0)", "(1,200)", None),
        (-3, "0;[Red]0", "-3", None),
        (5, r"#,##0.00\ [$€-407]", "5.00 €", None),
        (5, '_("$"* #,##0.00_);_("$"* (#,##0.00);_("$"* "-"??_);_(@_)', "$5.00", None),
        (2.675, "0.00", "2.68", "B2 holds 2.675 and shows it rounded"),
        (0.5, "# ?/?", "0.5", "not supported"),
        (1500, "0.00E+00", "1500", "not supported"),
        (True, "General", "TRUE", None),
        ("#N/A", "General", "#N/A", "B2 holds the error"),
        (datetime.date(2024, 3, 5), "mm-dd-yy", "2024-03-05", None),
        (datetime.datetime(2024, 3, 5, 9, 30), "m/d/yy h:mm", "2024-03-05 09:30", None),
        (datetime.time(9, 30), "h:mm:ss", "09:30:00", None),
    ],
)
def test_a_cell_is_read_as_it_is_shown(project, value, number_format, text, doubt):
    def adjust(book):
        book["S"]["B2"].number_format = number_format

    reading = read_tasks(workbook(project, adjust, S=[["input", "expected"], ["q", value]]))
    assert reading.tasks[0].expected == text
    assert [doubt in warning for warning in reading.warnings] == [True] * bool(doubt)


def test_titles_gaps_and_merged_cells(project):
    rows = [
        [None, "Questions for the desk"],
        [],
        [None, " Topic", "Question ", "ANSWER"],
        [None, "tea", "Green?", "no"],
        [None, None, "Two\nlines?"],
        [],
        [None, None, "Milk?", "yes"],
    ]

    def merge(book):
        book["S"].merge_cells("B1:D1")
        book["S"].merge_cells("B4:B5")

    tasks = read_tasks(workbook(project, merge, S=rows)).tasks
    assert [(t.category, t.input, t.expected) for t in tasks] == [
        ("tea", "Green?", "no"),
        ("tea", "Two\nlines?", ""),
        (None, "Milk?", "yes"),
    ]
    assert tasks[2].origin == "t.xlsx, sheet S, row 7"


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


def test_a_formula_that_was_never_calculated_is_not_an_empty_answer(project):
    with pytest.raises(BadInput, match="sheet S: the formula in B2 has no stored result"):
        read_tasks(workbook(project, S=[["input", "expected"], ["q", "=1+1"]]))


def test_parquet_values_become_plain_and_binary_columns_are_named(project):
    columns = {
        "input": ["q"],
        "expected": pyarrow.array([0.1], pyarrow.float32()),
        "day": [datetime.date(2024, 3, 5)],
        "price": [decimal.Decimal("1.10")],
        "image": [{"bytes": b"\x89PNG", "path": "a.png"}],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), "t.parquet")
    reading = read_tasks(project.path / "t.parquet")
    (task,) = reading.tasks
    assert task.columns == {"input": "q", "expected": 0.1, "day": "2024-03-05", "price": "1.10"}
    assert "`image` holds binary data" in reading.warnings[0]


@pytest.fixture
def labelled(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_DATASETS_CACHE", str(tmp_path / "cache"))
    import datasets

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


def test_a_name_on_the_hub_is_no_path_and_an_outage_is_no_fault_of_the_file(project, labelled):
    project.write("burnish.yaml", "tasks: hf:someone/moods")
    assert "hf:someone/moods could not be fetched" in project.cli("check", status=3).stderr


def test_a_subset_is_named_after_a_colon(project, labelled):
    """The library takes a folder of that name for the hub's copy."""
    labelled["train"].to_json("someone/moods/few.jsonl")
    labelled["test"].to_json("someone/moods/one.jsonl")
    subsets = "".join(f"- config_name: {n}\n  data_files: {n}.jsonl\n" for n in ("few", "one"))
    project.write("someone/moods/README.md", f"---\nconfigs:\n{subsets}---\n")
    (task,) = project.json("check", "--tasks=hf:someone/moods:one")["tasks"]
    assert (task["id"], task["input"]) == ("1", "Ow")
