"""From a reply that describes an edit to the shell command that makes it. Nothing is run here."""

import json
import re
import shlex
from collections.abc import Collection
from pathlib import PurePosixPath

from burnish.core.text import digest
from burnish.core.tree import is_portable

FENCE = re.compile(r"(?ms)^ {0,3}(`{3,}|~{3,})([^\n`]*)\n(.*?)^ {0,3}\1[ \t]*$")
FILE_NAME = re.compile(r"[\w./-]*\w\.\w+")
SHELLS = ("bash", "sh", "shell", "zsh")
AREAS = ("harness/", "skills/")


def extract(text: str, files: Collection[str]) -> str | None:
    """`files` are the parent's paths. It reads calls left as text, commands, diffs and files."""
    if calls := _written_calls(text):
        return "\n".join(calls)
    commands, end = [], 0
    for block in FENCE.finditer(text):
        lead = text[end : block.start()].strip().rpartition("\n")[2]
        commands.append(_command(block[2].strip(), lead, block[3], files))
        end = block.end()
    return "\n".join(filter(None, commands)) or None


def prose_of(text: str) -> str:
    """What is left to say once the edit has been made."""
    return (text.partition("{")[0] if _written_calls(text) else FENCE.sub("", text)).strip()


def _written_calls(text: str) -> list[str]:
    commands = []
    for start in re.finditer(r'"command"\s*:\s*(?=")', text):
        try:
            commands.append(json.JSONDecoder(strict=False).raw_decode(text, start.end())[0])
        except ValueError:
            continue
    return commands if re.search(r'"name"\s*:\s*"bash"', text) else []


def _command(info: str, lead: str, body: str, files: Collection[str]) -> str | None:
    language = info.partition(" ")[0].lower()
    if language in ("diff", "patch") or re.match(r"diff --git |--- \S.*\n\+\+\+ ", body):
        return _patch(body, files)
    if language in SHELLS:
        return body.strip()
    named = (_resolve(name, files) for name in FILE_NAME.findall(f"{lead} {info}")[::-1])
    path = next(filter(None, named), None)
    if not path:
        return None
    folder, file = (shlex.quote(f"candidate/{p}") for p in (PurePosixPath(path).parent, path))
    return ("" if path in files else f"mkdir -p {folder} && ") + _fed(f"cat > {file}", body)


def _patch(body: str, files: Collection[str]) -> str | None:
    """Models miscount a hunk's lines, and start its paths anywhere."""

    def relocated(header: re.Match[str]) -> str:
        old, new = (
            f"{side}/candidate/{path}" if (path := _resolve(name, files)) else "/dev/null"
            for side, name in zip("ab", header.groups(), strict=True)
        )
        return f"--- {old}\n+++ {new}"

    body = re.sub(r"(?m)^(diff --git|index) .*\n", "", body)
    body, count = re.subn(r"(?m)^--- (\S+).*\n\+\+\+ (\S+).*$", relocated, body)
    return _fed("git apply --recount --unidiff-zero -", body) if count else None


def _resolve(name: str, files: Collection[str]) -> str | None:
    path = re.sub(r"^(\./|[ab]/|/workspace/)?(candidate/)?", "", name)
    if path.startswith(AREAS):
        return path if is_portable(path) else None
    matches = [file for file in files if file.endswith(f"/{path}")]
    return matches[0] if len(matches) == 1 else None


def _fed(command: str, body: str) -> str:
    end = f"EOF_{digest(body)[:8]}" if "EOF" in body.splitlines() else "EOF"
    return f"{command} <<'{end}'\n{body}{end}"
