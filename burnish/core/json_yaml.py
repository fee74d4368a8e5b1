"""Parsing JSON and YAML into plain values, with limits on depth and size.

The limits stop hostile files. No file that was written for real use comes near them.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from burnish.core.text import MAX_UNZIPPED, one_line

MAX_DEPTH = 100
TOO_DEEP = f"lists and objects are nested more than {MAX_DEPTH} deep. Flatten them"
# A value that an alias repeats counts as its characters and this many more.
VALUE_SIZE = 100
MAX_GROWTH = 10_000  # how many times its own length a text may expand to, through aliases
YAML_REMEDY = "Put any text with a colon or a backslash in single quotes, and indent with spaces"
PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
PLAIN_TAGS = (None, "!", *(f"tag:yaml.org,2002:{kind}" for kind in ("str", "seq", "map")))


class ParseError(ValueError):
    """Text that cannot be parsed. The message has the cause and the remedy, but not the file."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line

    def message_for(self, name: object) -> str:
        """Return the whole message, for the file of this name."""
        return f"{name}, line {self.line}: {self}." if self.line else f"{name}: {self}."


def strip_code_fence(text: str) -> str:
    """Strip a code fence that was copied from a chat or a README. Lines keep their numbers."""
    fenced = re.fullmatch(r"(\s*)```\w*(\n.*\n)```\s*", text, re.DOTALL)
    return fenced[1] + fenced[2] if fenced else text


def _duplicate_key_message(key: object) -> str:
    return f"the key {one_line(str(key), 40)!r} is given twice. Remove one"


def _json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ParseError(
            _duplicate_key_message(Counter(key for key, _ in pairs).most_common(1)[0][0])
        )
    return mapping


_JSON = json.JSONDecoder(object_pairs_hook=_json_object, strict=False)


def load_json(text: str) -> Any:
    """Parse JSON, raising `ParseError` for a duplicate key, deep nesting or a huge number.

    A syntax error stays a `JSONDecodeError`, since the caller may try another format.
    """
    try:
        return _JSON.decode(text)
    except RecursionError:
        raise ParseError(TOO_DEEP) from None
    except (ParseError, json.JSONDecodeError):
        raise
    except ValueError:
        raise ParseError("a number has thousands of digits. Put it in quotes") from None


def scalar_as_written(text: str) -> object:
    """Read an unquoted YAML value, converting it only if JSON would write it the same way.

    So `no`, `007` and `1.10` stay text, where YAML would change them.
    """
    if text in ("", "~"):
        return None
    if text[0] in "-0123456789" or text in ("true", "false", "null"):
        try:
            if json.dumps(value := json.loads(text), allow_nan=False) == text:
                return value
        except ValueError:
            pass
    return text


def scalar_by_yaml_rules(text: str) -> object:
    """Read an unquoted value by YAML's rules for numbers, booleans and null. Dates stay text."""
    loader = yaml.SafeLoader("")
    tag = loader.resolve(yaml.ScalarNode, text, (True, False))  # type: ignore[no-untyped-call]
    if not tag.endswith(("int", "float", "bool", "null")):
        return text
    try:
        return loader.construct_object(yaml.ScalarNode(tag, text))
    except ValueError:
        return text


def load_yaml(text: str, unquoted: Callable[[str], object] = scalar_as_written) -> list[Any]:
    """Parse YAML, and return each document that is not empty, or raise `ParseError`.

    `unquoted` converts each value that was written without quotes.
    """
    try:
        return [
            document for document in _build_documents(text, unquoted) if document not in (None, "")
        ]
    except (yaml.YAMLError, UnicodeEncodeError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = one_line(str(getattr(error, "problem", None) or error))
        line = mark.line + 1 if mark else None
        remedy = YAML_REMEDY
        if "nesting depth" in cause:  # newer parsers look ahead, and so see it first
            raise ParseError(TOO_DEEP, line) from None
        if (at := text.find(":\u00a0")) >= 0:  # pasted from a web page, and invisible
            line = text.count("\n", 0, at) + 1
            remedy = "Retype the no-break space after the colon"
        raise ParseError(f"not valid YAML ({cause}). {remedy}", line) from None


@dataclass
class _OpenCollection:
    """A list or mapping that has not ended yet."""

    start: Any  # the event that opened it
    size_before: int
    items: list[Any]  # of a mapping: keys and values by turns
    height: int = 1  # how deep it goes, through aliases too


def _build_documents(text: str, unquoted: Callable[[str], object]) -> Iterator[Any]:
    """Build each document from the parser's events, keeping count of its depth and size.

    PyYAML's own builder recurses and expands aliases without limit.
    """
    stack: list[_OpenCollection] = []
    anchored: dict[str, tuple[Any, int, int]] = {}  # each anchor's value, size and height
    size = 0
    max_size = min(MAX_GROWTH * len(text), MAX_UNZIPPED + len(text))
    events: Iterator[Any] = yaml.parse(text, PARSER)
    for event in events:
        size_before = size
        height = 0
        line = event.start_mark.line + 1
        if getattr(event, "tag", None) not in PLAIN_TAGS:
            raise ParseError(f"the YAML tag {event.tag} is not supported. Quote the value", line)
        if isinstance(event, yaml.ScalarEvent):
            is_key = stack and _is_mapping(stack[-1]) and len(stack[-1].items) % 2 == 0
            value = event.value if is_key or event.style or event.tag else unquoted(event.value)
            size += len(event.value) + VALUE_SIZE
        elif isinstance(event, yaml.CollectionStartEvent):
            stack.append(_OpenCollection(event, size, []))
            if len(stack) > MAX_DEPTH:
                raise ParseError(TOO_DEEP, line)
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            ended = stack.pop()
            value = _build_mapping(ended) if _is_mapping(ended) else ended.items
            event = ended.start  # which holds the anchor
            size_before = ended.size_before
            height = ended.height
            size += VALUE_SIZE
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchored:
                raise ParseError(f"*{event.anchor} names no anchor above it. Quote it", line)
            value, alias_size, height = anchored[str(event.anchor)]
            if len(stack) + height > MAX_DEPTH:
                raise ParseError(TOO_DEEP, line)
            size += alias_size
            if size > max_size:
                raise ParseError("its aliases expand past the limit on size. Use fewer", line)
        else:
            continue
        if event.anchor:
            anchored[event.anchor] = value, size - size_before, height
        if stack:
            stack[-1].items.append(value)
            stack[-1].height = max(stack[-1].height, height + 1)
        else:
            yield value


def _is_mapping(collection: _OpenCollection) -> bool:
    return isinstance(collection.start, yaml.MappingStartEvent)


def _build_mapping(ended: _OpenCollection) -> dict[str, Any]:
    """Pair up a mapping's keys and values, and apply its `<<` merges."""
    mapping: dict[str, Any] = {}
    line = ended.start.start_mark.line + 1
    for key, value in zip(ended.items[::2], ended.items[1::2], strict=True):
        if not isinstance(key, str):
            raise ParseError("a key is not text. Quote any value that starts with {", line)
        if key in mapping:
            raise ParseError(_duplicate_key_message(key), line)
        mapping[key] = value
    merged = mapping.pop("<<", [])
    for other in merged if isinstance(merged, list) else [merged]:
        if not isinstance(other, dict):
            raise ParseError("`<<` merges only mappings. Give it the alias of one", line)
        mapping = other | mapping
    return mapping
