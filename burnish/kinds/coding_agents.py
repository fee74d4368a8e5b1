"""Other makers' coding agents. Each row here is also a solver and an evolver."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CodingAgentKind:
    """Where a coding agent's code is, and what it can log in to."""

    implementation: str  # a subclass of `CodingAgent`
    logins: tuple[str, ...]  # the providers that its subscription can be for


CODING_AGENTS = {
    "claude-code": CodingAgentKind(
        "burnish.agents.coding_agents.claude_code:ClaudeCode", logins=("anthropic",)
    ),
    "codex": CodingAgentKind("burnish.agents.coding_agents.codex:Codex", logins=("openai",)),
    "opencode": CodingAgentKind(
        "burnish.agents.coding_agents.opencode:OpenCode", logins=("anthropic", "openai")
    ),
}
