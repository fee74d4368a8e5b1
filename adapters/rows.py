"""CSV, JSONL, JSON and YAML files as rows that know where they came from."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from burnish.core.errors import BadInput, some_of
from burnish.core.text import as_text, one_line, read_text, well_formed

DELIMITERS = ",;\t|"
MOST_TITLE_ROWS = 20
LIST_KEYS = ("tasks", "data", "examples", "rows", "items", "records", "questions")

IsHeader = Callable[[list[str]], bool]


class Row(NamedTuple):
    origin: str
    values: dict[str, Any]


def kind_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_rows(path: Path, is_header: IsHeader) -> list[Row]:
    """The rows of a file, less the blank ones."""
    reader = READERS.get(kind_of(path))
    if reader is None and path.exists():
        raise BadInput(
            f"{path}: tasks are read from {', '.join(READERS)} files. Save it as one of those."
        )
    text = read_text(path)
    assert reader
    rows = []
    for place, values in reader(path.name, text, is_header):
        origin = f"{path.name}, {place}"
        if not isinstance(values, dict):
            raise BadInput(
                f"{origin}: a task must be an object with named fields, such as `input` and "
                f"`expected`, and this is {one_line(json.dumps(values), 60)}."
            )
        if any(as_text(value).strip() for value in values.values()):
            # NaN is how data frames write a blank.
            plain = json.loads(well_formed(as_text(values)), parse_constant=lambda _: None)
            rows.append(Row(origin, plain))
    return rows


Entries = Iterator[tuple[str, object]]


def _table(name: str, text: str, is_header: IsHeader) -> Entries:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text).readlines()
    delimiter, skipped = _find_header(lines, is_header)
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True, strict=True)
    header: list[str] = []
    line = skipped + 1
    try:
        for cells in reader:
            stripped = [cell.strip() for cell in cells]
            if not header:
                header = stripped
                if twice := {column for column in header if column and header.count(column) > 1}:
                    raise BadInput(f"{name}: two columns are called {some_of(twice)}. Rename one.")
            elif any(stripped[len(header) :]):
                raise BadInput(
                    f"{name}, line {line}: {len(cells)} cells under {len(header)} columns. "
                    f"Put double quotes around any text that holds {delimiter!r}."
                )
            elif stripped != header:  # joined files repeat it
                padded = stripped + [""] * len(header)
                yield f"line {line}", {c: v for c, v in zip(header, padded, strict=False) if c}
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise BadInput(
            f'{name}, line {line}: {error}. Close every quoted cell, and double a " inside one.'
        ) from None


def _find_header(lines: list[str], is_header: IsHeader) -> tuple[str, int]:
    """The delimiter and the header's line. Only narrower lines, such as a title, lie above it."""
    options = [(False, 0, 0, 0, ",")]
    for delimiter in DELIMITERS:
        widest_above = 0
        for number, line in enumerate(lines[:MOST_TITLE_ROWS]):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if (width := sum(bool(cell.strip()) for cell in cells)) > widest_above:
                widest_above = width
                options.append((is_header(cells), min(width, 2), -number, width, delimiter))
    *_, number, _, delimiter = max(options, key=lambda option: option[:-1])
    return delimiter, -number


def _json_lines(name: str, text: str, is_header: IsHeader) -> Entries:
    if text.lstrip().startswith("["):
        yield from _json(name, text, is_header)
        return
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield f"line {number}", json.loads(line)
            except json.JSONDecodeError as error:
                raise BadInput(
                    f"{name}, line {number}: not valid JSON ({error.msg}, column {error.colno}). "
                    "Write one whole object on each line."
                ) from None


def _json(name: str, text: str, is_header: IsHeader) -> Entries:
    try:
        return _items(name, json.loads(text), is_header)
    except json.JSONDecodeError as error:
        if not text.strip() or (error.msg == "Extra data" and text.lstrip().startswith("{")):
            return _json_lines(name, text, is_header)
        raise BadInput(
            f"{name}, line {error.lineno}: not valid JSON ({error.msg}, column {error.colno}). "
            "Correct it there."
        ) from None


class _AsWritten(yaml.BaseLoader):
    """Keeps answers such as `no`, `007` and `1.10` as text, where YAML would change them."""

    def construct_scalar(self, node: Any) -> Any:
        if node.style is None:
            if node.value in ("", "~"):
                return None
            try:
                if json.dumps(value := json.loads(node.value), allow_nan=False) == node.value:
                    return value
            except ValueError:
                pass
        return node.value


def _yaml(name: str, text: str, is_header: IsHeader) -> Entries:
    try:
        documents = [d for d in yaml.load_all(text, _AsWritten) if d is not None]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        raise BadInput(
            f"{name}{place}: not valid YAML ({getattr(error, 'problem', error)}). "
            "Quote any text that holds a colon, and indent with spaces."
        ) from None
    return _items(name, documents[0] if len(documents) == 1 else documents, is_header)


def _items(name: str, document: object, is_header: IsHeader) -> Entries:
    """A list of tasks, an object that holds such a list, tasks by id, or a single task."""
    if isinstance(document, dict) and not is_header([str(key) for key in document]):
        lists = {key: value for key, value in document.items() if isinstance(value, list)}
        named = [key for key in lists if key in LIST_KEYS] or list(lists)
        if lists and lists.keys() <= {"train", "val", "validation", "dev", "test"}:
            document = [
                {"split": split, **item} if isinstance(item, dict) else item
                for split, items in lists.items()
                for item in items
            ]
        elif len(named) == 1:
            document = lists[named[0]]
        elif named:
            raise BadInput(f"{name} holds several lists: {some_of(named)}. Call one `tasks`.")
        elif all(isinstance(item, dict) for item in document.values()):
            document = [{"id": key, **item} for key, item in document.items()]
    for number, item in enumerate(document if isinstance(document, list) else [document], 1):
        yield f"item {number}", item


READERS: dict[str, Callable[[str, str, IsHeader], Entries]] = {
    ".csv": _table,
    ".tsv": _table,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".json": _json,
    ".yaml": _yaml,
    ".yml": _yaml,
}
