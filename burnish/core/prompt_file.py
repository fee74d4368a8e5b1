"""The file of `--prompt`: plain text, or a list of messages in JSON or YAML."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from burnish.core.candidates import only_file
from burnish.core.json_yaml import ParseError, load_json, load_yaml
from burnish.core.skill_format import Example, examples_in, without_examples
from burnish.core.text import as_text, decode, one_line, well_formed
from burnish.core.tree import Tree

Role = Literal["system", "user", "assistant"]
ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai"), "assistant"),
}
LIST_SUFFIXES = (".json", ".yaml", ".yml")
NOT_A_LIST = (
    "this is no list of messages. Give each a `role` (system, user or assistant) and text as its "
    "`content`, or put a prompt of plain text in a .txt or .md file"
)
NOT_TEXT = "Remove it: an image or a PDF is sent from a column of the tasks"


class PromptMessage(NamedTuple):
    """One message as it is written, with its placeholders. Plain text has no role."""

    role: Role | None
    text: str


@dataclass(frozen=True)
class PromptFile:
    """A candidate's prompt, parsed."""

    path: str  # in the candidate
    source: str  # the file's text, less any `examples`
    messages: list[PromptMessage]
    examples: list[Example] = field(default_factory=list)  # the blocks taken out of plain text
    other_keys: dict[str, Any] = field(default_factory=dict)  # beside `messages`, such as `model`

    @property
    def is_list(self) -> bool:
        return is_message_list(self.path)


def is_message_list(path: str) -> bool:
    return path.lower().endswith(LIST_SUFFIXES)


def prompt_in(candidate: Tree) -> PromptFile | None:
    """Return the candidate's prompt, if it has one, or raise `ParseError`."""
    path = only_file("prompt", candidate)
    return parse_prompt(path, candidate[path].data) if path else None


@lru_cache(maxsize=16)
def parse_prompt(path: str, data: bytes) -> PromptFile:
    """Read a prompt's file, in the form that its name implies, or raise `ParseError`."""
    try:
        text = decode(data)
    except UnicodeDecodeError:
        raise ParseError("this is not UTF-8 text. Save it as UTF-8") from None
    if not is_message_list(path):
        prose = without_examples(text)
        return PromptFile(path, prose, [PromptMessage(None, prose.strip())], examples_in(text))
    match _load(path, text):
        case [list(items)]:
            return PromptFile(path, text, list(map(_message, items)))
        case [{"messages": list(items)} as keys]:
            return PromptFile(
                path, text, list(map(_message, items)), other_keys=_less(keys, ["messages"])
            )
        case [dict(keys)] if roles := [key for key in keys if key in ROLES]:
            messages = [_message([role, keys[role]]) for role in roles]
            return PromptFile(path, text, messages, other_keys=_less(keys, roles))
    raise ParseError(NOT_A_LIST)


def _less(keys: Mapping[Any, Any], used: list[str]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if key not in used}


def _load(path: str, text: str) -> list[Any]:
    if not path.lower().endswith(".json"):
        return load_yaml(text, str)
    try:
        return [load_json(text)]
    except json.JSONDecodeError as error:
        raise ParseError(f"not valid JSON ({error.msg}). Correct it", error.lineno) from None


def _message(item: object) -> PromptMessage:
    """Read `{role, content}`, LangChain's `[role, content]`, or YAML's short `role: content`."""
    if isinstance(item, dict) and len(item) == 1:
        (item,) = item.items()
    match item:
        case {"role": str(role), "content": content, **rest} if rest.keys() <= {"name", "type"}:
            pass
        case [str(role), content]:
            pass
        case _:
            raise ParseError(f"at {one_line(as_text(item), 60)}, {NOT_A_LIST}")
    texts = list(map(_text, content if isinstance(content, list) else [content]))
    if None in texts:
        raise ParseError(f"a {role} message has a part that is not text. {NOT_TEXT}")
    if role.lower() not in ROLES:
        raise ParseError(f"at {one_line(as_text(item), 60)}, {NOT_A_LIST}")
    return PromptMessage(ROLES[role.lower()], well_formed("\n".join(filter(None, texts))).strip())


def _text(part: object) -> str | None:
    match part:
        case str(text) | {"type": "text" | "input_text" | "output_text", "text": str(text)}:
            return text
    return None
