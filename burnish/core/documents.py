"""JSON and YAML as plain values, within limits that no file written for use comes near."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from burnish.core.text import MAX_UNZIPPED, one_line

DEEPEST = 100
TOO_DEEP = f"lists and objects are nested more than {DEEPEST} deep. Flatten them"
# A value that an alias repeats counts as its characters and this many more.
VALUE_SIZE = 100
MAX_GROWTH = 10_000  # times the text's length
YAML_REMEDY = "Put any text with a colon or a backslash in single quotes, and indent with spaces"
PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
PLAIN_TAGS = (None, "!", *(f"tag:yaml.org,2002:{kind}" for kind in ("str", "seq", "map")))


class Malformed(ValueError):
    """The cause and the remedy. The caller knows the file."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line

    def within(self, name: object) -> str:
        return f"{name}, line {self.line}: {self}." if self.line else f"{name}: {self}."


def unfenced(text: str) -> str:
    """Less the code fence that came along from a chat or a README. Lines keep their numbers."""
    fenced = re.fullmatch(r"(\s*)```\w*(\n.*\n)```\s*", text, re.DOTALL)
    return fenced[1] + fenced[2] if fenced else text


def _given_twice(key: object) -> str:
    return f"the key {one_line(str(key), 40)!r} is given twice. Remove one"


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(made := dict(pairs)) < len(pairs):
        raise Malformed(_given_twice(Counter(key for key, _ in pairs).most_common(1)[0][0]))
    return made


_JSON = json.JSONDecoder(object_pairs_hook=_object, strict=False)


def load_json(text: str) -> Any:
    """A fault of syntax is left a `JSONDecodeError`, since the text may be of another shape."""
    try:
        return _JSON.decode(text)
    except RecursionError:
        raise Malformed(TOO_DEEP) from None
    except (Malformed, json.JSONDecodeError):
        raise
    except ValueError:
        raise Malformed("a number has thousands of digits. Put it in quotes") from None


def as_written(text: str) -> object:
    """Keeps `no`, `007` and `1.10` as text, where YAML would change them."""
    if text in ("", "~"):
        return None
    if text[0] in "-0123456789" or text in ("true", "false", "null"):
        try:
            if json.dumps(value := json.loads(text), allow_nan=False) == text:
                return value
        except ValueError:
            pass
    return text


def as_yaml_has_it(text: str) -> object:
    """Numbers, booleans and null. Dates and the like stay text."""
    loader = yaml.SafeLoader("")
    tag = loader.resolve(yaml.ScalarNode, text, (True, False))  # type: ignore[no-untyped-call]
    if not tag.endswith(("int", "float", "bool", "null")):
        return text
    try:
        return loader.construct_object(yaml.ScalarNode(tag, text))
    except ValueError:
        return text


def load_yaml(text: str, unquoted: Callable[[str], object] = as_written) -> list[Any]:
    """Each document that is not empty."""
    try:
        return [found for found in _documents(text, unquoted) if found not in (None, "")]
    except (yaml.YAMLError, UnicodeEncodeError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = one_line(str(getattr(error, "problem", None) or error))
        line, remedy = mark.line + 1 if mark else None, YAML_REMEDY
        if "nesting depth" in cause:  # newer parsers look ahead, and so see it first
            raise Malformed(TOO_DEEP, line) from None
        if (at := text.find(":\u00a0")) >= 0:  # pasted from a web page, and invisible
            line, remedy = text.count("\n", 0, at) + 1, "Retype the no-break space after the colon"
        raise Malformed(f"not valid YAML ({cause}). {remedy}", line) from None


@dataclass
class _Open:
    """A list or mapping that has not ended yet."""

    start: Any
    size_before: int
    items: list[Any]
    height: int = 1  # how deep it goes, through aliases too


def _documents(text: str, unquoted: Callable[[str], object]) -> Iterator[Any]:
    """Built from the parser's events: PyYAML's own builder recurses and expands without limit."""
    stack: list[_Open] = []
    anchored: dict[str, tuple[Any, int, int]] = {}
    size, most = 0, min(MAX_GROWTH * len(text), MAX_UNZIPPED + len(text))
    events: Iterator[Any] = yaml.parse(text, PARSER)
    for event in events:
        before, height, line = size, 0, event.start_mark.line + 1
        if getattr(event, "tag", None) not in PLAIN_TAGS:
            raise Malformed(f"the YAML tag {event.tag} is not supported. Quote the value", line)
        if isinstance(event, yaml.ScalarEvent):
            is_key = stack and _is_mapping(stack[-1]) and len(stack[-1].items) % 2 == 0
            value = event.value if is_key or event.style or event.tag else unquoted(event.value)
            size += len(event.value) + VALUE_SIZE
        elif isinstance(event, yaml.CollectionStartEvent):
            stack.append(_Open(event, size, []))
            if len(stack) > DEEPEST:
                raise Malformed(TOO_DEEP, line)
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            ended = stack.pop()
            value = _mapping(ended) if _is_mapping(ended) else ended.items
            event, before, height = ended.start, ended.size_before, ended.height
            size += VALUE_SIZE
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchored:
                raise Malformed(f"*{event.anchor} names no anchor above it. Quote it", line)
            value, more, height = anchored[str(event.anchor)]
            if len(stack) + height > DEEPEST:
                raise Malformed(TOO_DEEP, line)
            if (size := size + more) > most:
                raise Malformed("its aliases expand past the limit on size. Use fewer", line)
        else:
            continue
        if event.anchor:
            anchored[event.anchor] = value, size - before, height
        if stack:
            stack[-1].items.append(value)
            stack[-1].height = max(stack[-1].height, height + 1)
        else:
            yield value


def _is_mapping(collection: _Open) -> bool:
    return isinstance(collection.start, yaml.MappingStartEvent)


def _mapping(ended: _Open) -> dict[str, Any]:
    own: dict[str, Any] = {}
    line = ended.start.start_mark.line + 1
    for key, value in zip(ended.items[::2], ended.items[1::2], strict=True):
        if not isinstance(key, str):
            raise Malformed("a key is not text. Quote any value that starts with {", line)
        if key in own:
            raise Malformed(_given_twice(key), line)
        own[key] = value
    merged = own.pop("<<", [])
    for other in merged if isinstance(merged, list) else [merged]:
        if not isinstance(other, dict):
            raise Malformed("`<<` merges only mappings. Give it the alias of one", line)
        own = other | own
    return own
