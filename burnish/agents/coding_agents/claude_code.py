"""Claude Code."""

import json
import shlex
from pathlib import Path

from burnish.agents.coding_agents.base import (
    CodingAgent,
    Event,
    LaunchOptions,
    TurnOutput,
    variables_among,
)
from burnish.core.records import Message, Usage
from burnish.models.remote.base import tool_call
from burnish.sandbox.packages import NpmProgram

TOOLS = "Bash,Read,Edit,Write,Glob,Grep,Skill"
SWITCHED_OFF = "NONESSENTIAL_TRAFFIC BUNDLED_SKILLS AUTO_MEMORY TERMINAL_TITLE BACKGROUND_TASKS"
OTHER_BUNDLED_SKILLS = {"skillOverrides": {"plugin-authoring": "off", "doctor": "off"}}
# The gateway does the waiting and retrying, and forwards no beta's header.
BEHIND_THE_GATEWAY = {
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
    "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS": "1",
    "CLAUDE_CODE_MODEL_CAPABILITIES": "-mid_conv_system",
    "CLAUDE_CODE_ATTRIBUTION_HEADER": "0",
    "API_TIMEOUT_MS": "3600000",
    "API_FORCE_IDLE_TIMEOUT": "0",
    "CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS": "3600000",
}


class ClaudeCode(CodingAgent):
    name = "claude-code"
    package = NpmProgram("claude", "@anthropic-ai/claude-code-{platform}@2.1.358", "@*/*/claude")
    instructions_file = "CLAUDE.md"
    skills_folder = ".claude/skills"
    sessions_folder = ".claude/projects"

    def command(self, launch: LaunchOptions) -> str:
        role = launch.role
        variables = {f"CLAUDE_CODE_DISABLE_{what}": "1" for what in SWITCHED_OFF.split()}
        flags = ["--print", "--output-format=stream-json", "--verbose", "--strict-mcp-config"]
        flags += [f"--model={role.public_name}", f"--max-turns={launch.max_calls}"]
        flags += ["--permission-mode=dontAsk", f"--tools={TOOLS}", f"--allowedTools={TOOLS}"]
        flags += ["--settings", json.dumps(OTHER_BUNDLED_SKILLS)]
        flags += [f"--resume={launch.session}"] if launch.session else []
        rest = ""
        if launch.on_subscription:
            # The login needs the real home, so its settings and skills are left out by a flag.
            variables["HOME"] = str(Path.home())
            variables |= {"ANTHROPIC_BASE_URL": role.base_url} if role.base_url else {}
            rest = ' --setting-sources=project --add-dir="$HOME"'
        else:
            variables |= BEHIND_THE_GATEWAY
            variables["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(role.token_limit)
            variables["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] = str(role.context_tokens or 128_000)
        assignments = [f"{name}={value}" for name, value in variables.items()]
        return "exec " + shlex.join(["env", *assignments, "claude", *flags]) + rest

    def login(self) -> dict[str, str]:
        return variables_among("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN")

    def _take(self, event: Event, reading: TurnOutput) -> None:
        if event["type"] == "system" and event["subtype"] == "init":
            reading.update_session(id=event["session_id"])
        elif event["type"] == "result":
            _take_result(event, reading)
        elif event["type"] == "assistant" and not event.get("is_api_error_message"):
            reading.messages += _reply(event["message"]["content"], reading)
        elif event["type"] == "user":
            for block in event["message"]["content"]:
                told = _text(block.get("content") or [block])
                if block["type"] == "tool_result":
                    reading.messages.append(
                        Message(role="tool", text=told, answers=block["tool_use_id"])
                    )
                else:
                    reading.messages.append(Message(role="user", text=told))
                    reading.note_activation(told)


def _reply(blocks: list[Event], reading: TurnOutput) -> list[Message]:
    """Each block of one reply comes as an event of its own."""
    goes_on = reading.messages and reading.messages[-1].role == "assistant"
    begun = reading.messages.pop() if goes_on else Message(role="assistant")
    calls = [tool_call(b["id"], b["name"], b["input"]) for b in blocks if b["type"] == "tool_use"]
    whole = {
        "text": begun.text + _text(blocks),
        "reasoning": begun.reasoning + "".join(block.get("thinking", "") for block in blocks),
        "calls": begun.calls + calls,
    }
    return [begun.model_copy(update=whole)]


def _take_result(event: Event, reading: TurnOutput) -> None:
    if event["is_error"]:
        reading.error = event.get("result") or "; ".join(event.get("errors") or [event["subtype"]])
    # Unlike `usage`, these two cover subagents, and every turn of a resumed conversation.
    if models := event["modelUsage"].values():
        usage = sum(map(_usage, models), Usage())
        reading.update_session(usage=usage, usd=event["total_cost_usd"])


def _usage(model: Event) -> Usage:
    read, written = model["cacheReadInputTokens"], model["cacheCreationInputTokens"]
    total = model["inputTokens"] + read + written
    return Usage(input=total, output=model["outputTokens"], cache_read=read, cache_write=written)


def _text(content: str | list[Event]) -> str:
    return content if isinstance(content, str) else "".join(b.get("text", "") for b in content)
