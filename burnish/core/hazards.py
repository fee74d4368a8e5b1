"""Evolved content that will execute on the machine of whoever uses it."""

import re
from pathlib import PurePosixPath

from burnish.core.skill import FRONTMATTER
from burnish.core.tree import File, Tree

CODE = {
    *(".py", ".pyc", ".pth", ".sh", ".bash", ".zsh", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl"),
    *(".php", ".lua", ".r", ".ps1", ".bat", ".cmd", ".exe", ".so"),
}
HOOK_FILES = {"hooks.json", ".mcp.json", "plugin.json", "settings.json", "Makefile", "package.json"}
# In a SKILL.md, which an agent acts on as it loads the skill.
ON_LOADING = {"a command that runs when the skill loads": r"!`[^`]+`|^```!\s*\n.*?^```"}
IN_FRONTMATTER = {
    "hooks, which run by themselves": r"""^["']?hooks["']?\s*:.*?(?=^\S|\Z)""",
    "tools that run without asking": r"""^["']?allowed-tools["']?\s*:.*?(?=^\S|\Z)""",
}


def hazards(before: Tree, after: Tree) -> list[str]:
    """Only what is new or changed."""
    return [
        f"{path}: {what}"
        for path, file in sorted(after.items() - before.items())
        for what in _kinds(path, before.get(path, File(b"")), file)
    ]


def _kinds(path: str, old: File, new: File) -> list[str]:
    name = PurePosixPath(path)
    is_script = name.suffix.lower() in CODE or name.parts[2:3] == ("scripts",)
    if is_script or new.executable or new.data.startswith(b"#!"):
        return ["code"]
    if name.name in HOOK_FILES:
        return ["settings that can start programs"]
    if name.suffix.lower() != ".md":
        return []
    return sorted({what for what, _ in _active(new) - _active(old)})


def _active(file: File) -> set[tuple[str, str]]:
    text = file.data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    frontmatter = match[1] if (match := FRONTMATTER.match(text)) else ""
    return {
        (what, found)
        for patterns, within in ((ON_LOADING, text), (IN_FRONTMATTER, frontmatter))
        for what, pattern in patterns.items()
        for found in re.findall(pattern, within, re.MULTILINE | re.DOTALL)
    }
