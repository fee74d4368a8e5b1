"""Processor time to read many tasks, beside the bare library's read of the same file.

python -m benchmarks.loading [--tasks 100000]
"""

import argparse
import csv
import json
import tempfile
import time
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import yaml

from burnish.adapters.formats import format_of
from burnish.core.candidates import tree_id
from burnish.core.settings import Settings
from burnish.graders.builtin.exact import ExactGrader

BARE = {
    "csv": lambda path: list(csv.DictReader(path.read_text(encoding="utf-8").splitlines())),
    "jsonl": lambda path: list(map(json.loads, path.read_text(encoding="utf-8").splitlines())),
    "json": lambda path: json.loads(path.read_bytes()),
    "parquet": lambda path: pyarrow.parquet.read_table(path).to_pylist(),
    "yaml": lambda path: yaml.load(path.read_bytes(), yaml.CSafeLoader),
    "xlsx": lambda path: list(openpyxl.load_workbook(path, read_only=True).active.values),
}


def write_all(folder: Path, count: int) -> None:
    rows = [
        {"id": f"t{n}", "input": f"Parcel {n} is late, again. Which desk?", "expected": f"d{n % 9}"}
        for n in range(count)
    ]
    grid = [list(rows[0]), *(list(row.values()) for row in rows)]
    with (folder / "t.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(grid)
    (folder / "t.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    (folder / "t.json").write_text(json.dumps(rows), encoding="utf-8")
    (folder / "t.yaml").write_text(yaml.dump(rows, Dumper=yaml.CSafeDumper), encoding="utf-8")
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), folder / "t.parquet")
    book = openpyxl.Workbook()
    for cells in grid:
        book.active.append(cells)
    book.save(folder / "t.xlsx")


def as_burnish_does(path: Path) -> list:
    settings = Settings(tasks=path)
    return format_of(settings).read(settings, ExactGrader(), tree_id).tasks


def seconds(read, path: Path, count: int) -> float:
    start = time.process_time()
    assert len(read(path)) >= count
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=100_000)
    count = parser.parse_args().tasks
    with tempfile.TemporaryDirectory() as scratch:
        write_all(Path(scratch), count)
        print("format   burnish  library  ratio")
        for kind, bare in BARE.items():
            path = Path(scratch, f"t.{kind}")
            ours, theirs = seconds(as_burnish_does, path, count), seconds(bare, path, count)
            print(f"{kind:8} {ours:6.2f}s {theirs:7.2f}s {ours / theirs:6.1f}", flush=True)


if __name__ == "__main__":
    main()
