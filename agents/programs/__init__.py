"""Other makers' coding agents, driven headless."""

from burnish.agents.programs.base import Program
from burnish.agents.programs.claude_code import ClaudeCode
from burnish.agents.programs.codex import Codex
from burnish.agents.programs.opencode import OpenCode

PROGRAMS: dict[str, Program] = {p.name: p for p in (ClaudeCode(), Codex(), OpenCode())}
