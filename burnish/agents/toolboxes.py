"""What an agent can do to its workspace: bash in a sandbox, or file tools that run nothing."""

from typing import Any

from burnish.core.text import clip
from burnish.core.tree import MAX_BYTES, File, Tree, is_portable, size_of
from burnish.models.base import Tool
from burnish.sandbox.contract import CommandResult, SandboxLost, SandboxSpec
from burnish.sandbox.persistent import PersistentSandbox
from burnish.skills import prompt, tool_descriptions

COMMAND_TIMEOUT = 120


def tools_named(role: str, *names: str) -> list[Tool]:
    def tool(name: str, described: dict[str, Any]) -> Tool:
        arguments = described["arguments"]
        properties = {key: {"type": "string", "description": arguments[key]} for key in arguments}
        schema = {"type": "object", "properties": properties, "required": list(arguments)}
        return Tool(name, described["description"], schema)

    return [tool(name, tool_descriptions(role)[name]) for name in names]


def as_result(finished: CommandResult, timeout: float) -> str:
    output, exit_code = finished
    if exit_code is None:
        return f"{output}\n[stopped after {timeout:.0f} s]"
    return f"{output}\n[exit status {exit_code}]" if exit_code or not output else output


class Bash:
    def __init__(self, persistent: PersistentSandbox) -> None:
        self.tools = tools_named("evolver", "bash")
        self._persistent = persistent

    @property
    def files(self) -> Tree:
        return self._persistent.files

    def load(self, read_only: Tree, writable: Tree) -> None:
        self._persistent.load(read_only, writable)

    async def use(self, name: str, arguments: dict[str, str], seconds_left: float) -> str:
        timeout = min(COMMAND_TIMEOUT, seconds_left)
        try:
            return as_result(await self._persistent.run(arguments["command"], timeout), timeout)
        except SandboxLost:
            return prompt("sandbox-lost")

    def close(self) -> None:
        self._persistent.close()


class FileTools:
    """The workspace is held in memory, so no path can lead out of it."""

    def __init__(self, spec: SandboxSpec) -> None:
        self.tools = tools_named(
            "evolver", "list_files", "read_file", "search", "write_file", "delete_file"
        )
        self.files: Tree = {}
        self._spec = spec
        self._read_only: Tree = {}

    def load(self, read_only: Tree, writable: Tree) -> None:
        self._read_only, self.files = read_only, writable

    async def use(self, name: str, arguments: dict[str, str], seconds_left: float) -> str:
        path = arguments["path"].removeprefix("/workspace").removeprefix("./").strip("/")
        found = {
            at: file.data.decode(errors="replace")
            for at, file in sorted((self._read_only | self.files).items())
            if path in ("", ".", at) or at.startswith(path + "/")
        }
        if name == "write_file":
            result = self._write(path, File(arguments["text"].encode()))
        elif name == "delete_file" and path in self.files:
            self.files = {at: file for at, file in self.files.items() if at != path}
            result = "[deleted]"
        elif name == "read_file" and path in found:
            result = found[path] or "[empty]"
        elif name == "list_files":
            result = "\n".join(found) or "[no files]"
        elif name == "search":
            result = _search(found, arguments["text"]) or "[no matches]"
        else:
            result = f"[cannot {name.replace('_', ' ')} {path}]"
        return clip(result, self._spec.output)

    def _write(self, path: str, file: File) -> str:
        folder, _, rest = path.partition("/")
        clashes = any(path.startswith(at + "/") or at.startswith(path + "/") for at in self.files)
        if folder not in self._spec.writable or not is_portable(rest) or clashes:
            return f"[cannot write {path}; writable folders: {', '.join(self._spec.writable)}]"
        files = self.files | {path: file}
        if size_of(files) > MAX_BYTES:
            return "[the workspace is full]"
        self.files = files
        return "[written]"

    def close(self) -> None:
        """There is nothing to release."""


def _search(texts: dict[str, str], wanted: str) -> str:
    return "\n".join(
        f"{path}:{number}: {line}"
        for path, text in texts.items()
        for number, line in enumerate(text.splitlines(), 1)
        if wanted.casefold() in line.casefold()
    )
