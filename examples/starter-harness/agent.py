"""A harness to start from: the skills as the system prompt, the task and its files as the message.

It needs no packages. Any SDK that reads OPENAI_BASE_URL or ANTHROPIC_BASE_URL works as well.
"""

import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

LONGEST_FILE = 20_000  # characters shown of each of the task's files


def solve(input: str, task: dict[str, Any], skills: Path, user: Any) -> str:
    messages = [{"role": "user", "content": "\n\n".join([input, *map(show, task["files"])])}]
    if system := "\n\n".join(map(instructions, sorted(skills.glob("*/SKILL.md")))):
        messages.insert(0, {"role": "system", "content": system})
    reply = ask(messages)
    while said := user(reply):  # None at once, unless the task has a simulated user
        messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": said}]
        reply = ask(messages)
    return reply


def instructions(skill: Path) -> str:
    return re.sub(r"(?s)\A\s*---\n.*?\n---\n", "", skill.read_text(encoding="utf-8-sig")).strip()


def show(name: str) -> str:
    text = Path(name).read_text(encoding="utf-8", errors="replace")
    return f"{name}:\n{'[not text]' if chr(0) in text else text[:LONGEST_FILE]}"


def ask(messages: list[dict[str, str]]) -> str:
    body = json.dumps({"model": os.environ["BURNISH_MODEL"], "messages": messages}).encode()
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    with urlopen(Request(url, body, {"Content-Type": "application/json"})) as answer:
        return json.load(answer)["choices"][0]["message"]["content"] or ""
