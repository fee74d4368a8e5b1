"""promptfoo's test files. Its prompt's template makes the input, and `--model` is the provider."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jinja2 import TemplateError
from jinja2.sandbox import SandboxedEnvironment

from burnish.adapters.base import Format
from burnish.adapters.promptfoo.assertions import Assertions, from_cell, not_numbers, unsupported_in
from burnish.adapters.tables.attachments import Keep
from burnish.adapters.tables.rows import read_rows
from burnish.adapters.tables.tasks import TaskSet
from burnish.core.documents import Malformed, as_written, load_yaml
from burnish.core.errors import BadInput, some_of
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.text import as_text, one_line, read_text
from burnish.graders.base import Grader

FILE = "file://"
UNDERSTOOD = {"description", "vars", "assert", "threshold", "metadata"}
NOT_OURS = {"description", "outputPath", "sharing", "tags", "evaluateOptions", "commandLineOptions"}
LARGEST_SNIFFED = 2**20

Test = dict[str, Any]


class Promptfoo(Format):
    name = "promptfoo"

    def recognises(self, path: Path) -> bool:
        if path.suffix not in (".yaml", ".yml", ".json", ".csv") or not path.is_file():
            return False
        with path.open("rb") as file:
            head = file.read(LARGEST_SNIFFED)
        if path.suffix == ".csv":
            return b"__expected" in head.partition(b"\n")[0]
        if b"assert" not in head or path.name.startswith("promptfooconfig"):
            return path.name.startswith("promptfooconfig")
        try:
            document = _document(path)
        except BadInput:
            return False
        tests = document.get("tests") if isinstance(document, dict) else document
        return isinstance(tests, list) and any(isinstance(t, dict) and "vars" in t for t in tests)

    def read(self, settings: Settings, grader: Grader, keep: Keep) -> TaskSet:
        return Suite(settings.tasks).reading

    def grader(self, settings: Settings) -> Grader:
        return Assertions(Suite(settings.tasks).reading.tasks, settings)


class Suite:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.reading = TaskSet(private={path})
        document = [path.name] if path.suffix == ".csv" else _document(path)
        config = document if isinstance(document, dict) else {"tests": document}
        if unknown := config.keys() - {"prompts", "providers", "tests", "defaultTest", *NOT_OURS}:
            raise self._unsupported(path.name, unknown)
        if "providers" in config:
            self.reading.warnings.append("promptfoo's `providers` are not used: --model is.")
        template = self._template(config.get("prompts"))
        (default,) = self._tests(config.get("defaultTest") or [{}])
        for number, test in enumerate(self._tests(config.get("tests") or []), 1):
            self.reading.tasks.append(self._task(number, default, test, template))
        if not self.reading.tasks:
            raise BadInput(f"{path} has no `tests`. Add some.")

    def _task(self, number: int, default: Test, test: Test, template: str | None) -> Task:
        origin = f"{self._path.name}, test {number}"
        given = self._mapping(default.get("vars")) | self._mapping(test.get("vars"))
        values = {name: self._text(value) for name, value in given.items()}
        listed = [*(default.get("assert") or []), *(test.get("assert") or [])]
        expanded = {f"the list in `vars.{n}`" for n, v in values.items() if isinstance(v, list)}
        unknown = (default.keys() | test.keys()) - UNDERSTOOD | expanded | unsupported_in(listed)
        unknown |= not_numbers(default | test)
        if unknown:
            raise self._unsupported(origin, unknown)
        if not any(each.get("weight", 1) for each in listed):
            raise BadInput(f"{origin} has nothing to `assert`, so it cannot fail. Add something.")

        def rendered(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(rendered, value))
            try:
                is_text = isinstance(value, str)
                return (
                    SandboxedEnvironment().from_string(value).render(values) if is_text else value
                )
            except (TemplateError, TypeError, ArithmeticError) as error:
                raise BadInput(f"{origin}: cannot fill in {one_line(value)!r} ({error}).") from None

        def filled(each: Test) -> Test:
            if "value" not in each or each["type"].endswith("python"):
                return each
            value = rendered(self._value(each))
            is_empty = "" in (value if isinstance(value, list) else [value])
            if is_empty and not each["type"].endswith(("equals", "json")):
                raise BadInput(
                    f"{origin}: the value {one_line(as_text(each['value']))!r} comes out empty, "
                    "so it checks nothing. Correct it, or give the variable a value."
                )
            return each | {"value": value}

        checks = list(map(filled, listed))
        named = [f"{n}: {as_text(v)}" if len(values) > 1 else as_text(v) for n, v in values.items()]
        text = rendered(template) if template else "\n\n".join(named)
        if not text.strip():
            raise BadInput(f"{origin} gives an empty input. Give it `vars`.")
        threshold = test.get("threshold", default.get("threshold"))
        columns = json.loads(
            json.dumps({"vars": values, "assert": checks, "threshold": threshold}, default=str)
        )
        return Task(id=str(number), input=text, columns=columns, origin=origin)

    def _template(self, prompts: Any) -> str | None:
        listed = prompts if isinstance(prompts, list) else [prompts]
        if not prompts:
            return None
        raw = (
            listed[0].get("raw") or listed[0].get("id")
            if isinstance(listed[0], dict)
            else listed[0]
        )
        if isinstance(raw, str) and re.fullmatch(r"[\w./-]{1,200}\.\w+", raw):
            raw = FILE + raw  # the older way to name a file
        is_plain = isinstance(raw, str) and (
            not raw.startswith(FILE) or raw.endswith((".txt", ".md"))
        )
        if len(listed) > 1 or not is_plain or "\n---\n" in (text := self._text(raw)):
            raise self._unsupported(self._path.name, {"`prompts` other than one of plain text"})
        return str(text)

    def _tests(self, listed: Any) -> Iterator[Test]:
        for entry in listed if isinstance(listed, list) else [listed]:
            if isinstance(entry, dict):
                yield entry
                continue
            pattern = str(entry).removeprefix(FILE)
            named = Path(pattern)
            home = self._path.parent / named.anchor  # which is the root, if the path is absolute
            rest = str(named.relative_to(named.anchor))
            if not (paths := sorted(home.glob(rest)) if "*" in rest else [home / rest]):
                raise BadInput(f"{self._path.name}: no file matches {pattern}. Correct it.")
            for path in paths:
                self.reading.private.add(path.resolve())
                if path.suffix == ".csv":
                    yield from (_from_row(row.values) for row in read_rows(path, lambda _: True))
                elif path.suffix == ".jsonl":
                    yield from (row.values for row in read_rows(path, lambda _: True))
                elif path.suffix in (".yaml", ".yml", ".json") and path != self._path:
                    yield from self._tests(_document(path))
                else:
                    raise self._unsupported(self._path.name, {f"tests from {pattern}"})

    def _mapping(self, given: Any) -> dict[str, Any]:
        if not isinstance(given or {}, dict):
            raise self._unsupported(self._path.name, {"`vars` that are not a mapping"})
        return dict(given or {})

    def _value(self, assertion: Test) -> Any:
        """As typed, unless the assertion takes an object or a list, which a file may hold."""
        given, kind = assertion["value"], assertion["type"]
        text = held = self._text(given)
        is_json = kind.endswith(("equals", "json"))
        is_data_file = text is not given and not given.endswith((".txt", ".md"))
        if is_data_file and (is_json or kind.endswith(("any", "all"))):
            held = _document(self._path.parent / given.removeprefix(FILE))
        if not isinstance(held, dict | list):
            return text
        return _with_numbers(held) if is_json else held

    def _text(self, value: Any) -> Any:
        if not (isinstance(value, str) and value.startswith(FILE)):
            return value
        path = self._path.parent / value.removeprefix(FILE)
        if path.suffix not in (".txt", ".md", ".json", ".yaml", ".yml"):
            raise self._unsupported(self._path.name, {f"a value from {path.name}"})
        self.reading.private.add(path.resolve())
        return read_text(path).strip()

    def _unsupported(self, origin: str, features: set[str]) -> BadInput:
        return BadInput(
            f"{origin}: Burnish does not support {some_of(sorted(features))} in promptfoo's files. "
            "Remove it, or use `burnish adapt`."
        )


def _document(path: Path) -> Any:
    try:
        return next(iter(load_yaml(read_text(path), _unquoted)), None)
    except Malformed as fault:
        raise BadInput(fault.within(path)) from None


class _Numeral(str):
    """An unquoted 1.50: text where text is compared, and a number within JSON."""


def _unquoted(text: str) -> object:
    is_numeral = re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?", text)
    value = as_written(text)
    return _Numeral(text) if is_numeral and isinstance(value, str) else value


def _with_numbers(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_numbers(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_with_numbers, value))
    return float(value) if isinstance(value, _Numeral) else value


def _from_row(cells: dict[str, str]) -> Test:
    test: Test = {"vars": {name: cell for name, cell in cells.items() if not name.startswith("__")}}
    test["assert"] = [
        from_cell(c) for name, c in cells.items() if name.startswith("__expected") and c
    ]
    special = {
        n[2:]: c for n, c in cells.items() if n.startswith("__") and c and "expected" not in n
    }
    return test | {name.partition(":")[0]: cell for name, cell in special.items()}


FORMAT = Promptfoo()
