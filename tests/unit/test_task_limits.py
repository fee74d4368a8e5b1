"""Files that are far too large or too deep are refused before they are expanded."""

import gzip
import zipfile

import pyarrow
import pyarrow.parquet
import pytest

from burnish import BadInput
from burnish.adapters.tables.tasks import read_tasks
from burnish.core.config import read_settings_file
from burnish.core.skill_format import problems_in
from burnish.core.tree import text_file


def aliases(levels, width):
    lines = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * width)}]" for n in range(1, levels))
    return "\n".join(["a0: &a0 [x]", *lines])


YAML = {
    "laughs": (aliases(30, 9), "aliases expand past the limit"),
    "chain": (aliases(1500, 1), "nested more than 100 deep"),
    "brackets": ("a: " + "[" * 30_000 + "]" * 30_000, "nested more than 100 deep"),
    "loop": ("a: &a [*a]", "names no anchor above it"),
}


@pytest.mark.parametrize(("text", "told"), YAML.values(), ids=YAML)
def test_yaml_is_bounded_wherever_it_is_read(folder, text, told):
    with pytest.raises(BadInput, match=rf"t.yaml, line \d+: .*{told}"):
        read_tasks(folder.write("t.yaml", text))
    with pytest.raises(BadInput, match=rf"burnish.yaml, line \d+: .*{told}"):
        read_settings_file(folder.write("burnish.yaml", text))
    (problem,) = problems_in({"skills/a/SKILL.md": text_file(f"---\n{text}\n---\n")})
    assert told in problem


def test_an_alias_may_be_shared_by_every_task(folder):
    rubric = "Be kind. " * 500
    rows = "".join(f"- {{input: q{n}, rubric: *r}}\n" for n in range(2000))
    tasks = read_tasks(folder.write("t.yaml", f"r: &r '{rubric}'\ntasks:\n{rows}")).tasks
    assert (len(tasks), tasks[-1].columns["rubric"]) == (2000, rubric)


@pytest.mark.parametrize("name", ["t.json", "t.jsonl"])
@pytest.mark.parametrize("depth", [150, 200_000])
def test_deep_json_is_refused(folder, name, depth):
    with pytest.raises(BadInput, match="nested more than 100 deep"):
        read_tasks(folder.write(name, f'{{"input": {"[" * depth}{"]" * depth}}}'))


def test_archives_that_unpack_too_far_are_refused(folder):
    folder.write("t.csv.gz", gzip.compress(b"a" * 2**24) * 65)
    with zipfile.ZipFile("t.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "a")
        archive.filelist[0].file_size = 2**30 + 1  # zipfile never unpacks more than is declared
    pyarrow.parquet.write_table(pyarrow.table({"input": pyarrow.nulls(2_000_001)}), "t.parquet")
    for name in ("t.csv.gz", "t.xlsx", "t.parquet"):
        with pytest.raises(BadInput, match=f"{name} holds more than"):
            read_tasks(folder.path / name)


def test_a_settings_file_from_windows_or_a_chat_is_read(folder):
    tasks = folder.write("data/t.csv", "input\na")
    text = "```yaml\r\ntasks: data\\t.csv\r\nbrief: 2024-03-05\r\nno_holdout: yes\r\n```\r\n"
    values = read_settings_file(folder.write("burnish.yaml", text.encode("utf-16")))
    assert (values["tasks"], values["brief"], values["no_holdout"]) == (tasks, "2024-03-05", True)
    with pytest.raises(BadInput, match="'budget' is given twice"):
        read_settings_file(folder.write("burnish.yaml", "budget: 1\nbudget: 100"))
