"""The `json` grader: the answer's fields, or a schema."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jsonschema import SchemaError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable

from burnish.core.errors import BadInput, some_of
from burnish.core.records import Grade, Task
from burnish.core.text import as_text, digest, normalize, one_line, read_text
from burnish.graders.builtin.text import Inline

MAX_STARTS = 200  # brackets that are tried as the start of a value
NO_JSON = Grade(score=0, feedback="The output holds no JSON object or list.")
ABSENT = object()


def json_in(text: str) -> Any:
    """The last whole object or list. One on lines of its own comes before one inside a sentence."""
    found: list[tuple[bool, bool, int, Any]] = []
    end = 0
    for start in [bracket.start() for bracket in re.finditer(r"[{\[]", text)][:MAX_STARTS]:
        if start < end:
            continue
        try:
            value, end = json.JSONDecoder().raw_decode(text, start)
        except json.JSONDecodeError as error:
            end = max(error.pos, _end_of_brackets(text, start))  # no part of a broken value counts
        except (ValueError, RecursionError):
            break
        else:
            stands_alone = not text[text.rfind("\n", 0, start) + 1 : start].strip()
            is_filled_object = isinstance(value, dict) and bool(value)
            found.append((stands_alone, is_filled_object, start, value))
    return max(found)[-1] if found else None


def _end_of_brackets(text: str, start: int) -> int:
    """Of what was meant for JSON. A bracket in prose ends at once."""
    if not re.match(r'[\[{\s]+"', text[start : start + 200]):
        return start
    depth = 0
    for token in re.finditer(r'"(?:[^"\\]|\\.)*"|[\[\]{}]', text[start:]):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if not depth:
            return start + token.end()
    return len(text)


class Fields(Inline):
    """The share of the answer's fields that are right. Others may be there too."""

    stored_name = "Fields"  # stored data: part of the key

    def lacks(self, task: Task) -> str | None:
        return None if json_in(as_text(task.expected)) else "a JSON object or list as its answer"

    def compare(self, output: str, task: Task) -> Grade:
        if (given := json_in(output)) is None:
            return NO_JSON
        leaves = list(_leaves(json_in(as_text(task.expected)), given, ""))
        wrong = [
            f"{path} is {'missing' if got is ABSENT else one_line(json.dumps(got), 60)}"
            for path, wanted, got in leaves
            if not _is_same(wanted, got)
        ]
        return Grade(score=1 - len(wrong) / len(leaves), feedback=some_of(wrong, 20))


def _leaves(wanted: Any, got: Any, path: str) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(wanted, dict) and wanted:
        for key, inner in wanted.items():
            theirs = got.get(key, ABSENT) if isinstance(got, dict) else ABSENT
            yield from _leaves(inner, theirs, f"{path}.{key}")
    else:
        yield path or "the list", wanted, got


def _is_same(wanted: Any, got: Any) -> bool:
    if isinstance(wanted, list) and isinstance(got, list):
        return len(wanted) == len(got) and all(map(_is_same, wanted, got))
    if isinstance(wanted, dict) and isinstance(got, dict):
        return all(_is_same(inner, got.get(key, ABSENT)) for key, inner in wanted.items())
    if isinstance(wanted, str) and isinstance(got, str):
        return normalize(wanted) == normalize(got)
    return wanted == got and isinstance(wanted, bool) == isinstance(got, bool)


class Schema(Inline):
    needs_expected = False

    def __init__(self, schema: Any, source: str) -> None:
        try:
            kind = validators.validator_for(schema)
            kind.check_schema(schema)
        except (SchemaError, TypeError) as error:
            cause = one_line(getattr(error, "message", str(error)))
            raise BadInput(f"{source} is no JSON schema ({cause}). Correct it.") from None
        # With an empty registry, a `$ref` to an address is never fetched.
        self._validator = kind(schema, registry=Registry())
        self.key = digest("schema", schema)

    def __reduce__(self) -> tuple[Any, ...]:
        return Schema, (self._validator.schema, "")  # a validator cannot be pickled

    @classmethod
    def from_file(cls, path: Path) -> "Schema":
        try:
            return cls(json.loads(read_text(path)), str(path))
        except ValueError as error:
            raise BadInput(f"{path} is not valid JSON ({error}). Correct it.") from None

    def compare(self, output: str, task: Task) -> Grade:
        given = json_in(output)
        return NO_JSON if given is None else self.check(given)

    def check(self, value: Any) -> Grade:
        try:
            errors = [
                f"{e.json_path}: {one_line(e.message)}" for e in self._validator.iter_errors(value)
            ]
        except (Unresolvable, RecursionError) as error:
            return Grade(score=0, error=f"the schema could not be applied: {one_line(str(error))}")
        return Grade(score=not errors, feedback=some_of(errors, 20))
