"""OpenCode. The sandbox gets version 2, and the user's own may be version 1."""

import json
import shlex
from pathlib import Path
from typing import Any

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

SWITCHED_OFF = "AUTOUPDATE LSP_DOWNLOAD"
DENIED_TOOLS = ("webfetch", "websearch", "question", "task")
BUNDLED_SKILLS = ("opencode", "report", "customize-opencode")
GATEWAY = "the-gateway"  # its address is known only inside the sandbox
STANDALONE = "$(opencode --version | grep -q '^1\\.' || echo --standalone)"


class OpenCode(CodingAgent):
    name = "opencode"
    package = NpmProgram("opencode", "@opencode/cli-{platform}@2.2.5", "@*/*/bin/opencode")
    instructions_file = "AGENTS.md"
    skills_folder = ".config/opencode/skills"
    sessions_folder = ".local/share/opencode"

    def command(self, launch: LaunchOptions) -> str:
        role = launch.role
        skills = {"*": "allow"} | dict.fromkeys(BUNDLED_SKILLS, "deny")
        permission = {"*": "allow", "skill": skills} | dict.fromkeys(DENIED_TOOLS, "deny")
        config: dict[str, Any] = {"share": "disabled", "permission": permission}
        config |= dict.fromkeys(("snapshot", "lsp", "formatter"), False)
        variables = [f"OPENCODE_DISABLE_{what}=1" for what in SWITCHED_OFF.split()]
        provider = role.provider if launch.on_subscription else "burnish"
        limit = {"context": role.context_tokens or 128_000, "output": role.token_limit}
        models = {"models": {role.public_name: {"limit": limit}}}
        if not launch.on_subscription:
            sdk = (
                "@ai-sdk/anthropic" if role.provider == "anthropic" else "@ai-sdk/openai-compatible"
            )
            # The gateway answers only once a reply is whole, and OpenCode would wait 5 minutes.
            options = {"baseURL": GATEWAY, "apiKey": "none", "headerTimeout": False}
            config["provider"] = {provider: {"npm": sdk, "options": options} | models}
            variables += ["OPENCODE_DISABLE_MODELS_FETCH=1", "npm_config_offline=true"]
        elif role.base_url:
            config["provider"] = {provider: {"options": {"baseURL": role.base_url}} | models}
        written = shlex.quote(json.dumps(config)).replace(GATEWAY, "'$OPENAI_BASE_URL'")
        flags = ["--auto", "--format=json", "--title=burnish"]
        flags += [f"--model={provider}/{role.public_name}"]
        flags += [f"--session={launch.session}"] if launch.session else []
        return (
            f"export {' '.join(variables)} OPENCODE_CONFIG_CONTENT={written}; "
            f"exec opencode run {STANDALONE if launch.on_subscription else '--standalone'} "
        ) + shlex.join(flags)

    def login(self) -> dict[str, str]:
        return {"XDG_DATA_HOME": str(Path.home() / ".local/share")} | variables_among(
            "XDG_DATA_HOME"
        )

    def _take(self, event: Event, reading: TurnOutput) -> None:
        reading.update_session(id=event.get("sessionID") or reading.session.id)
        part = event.get("part", {})
        if event["type"] == "text":
            reading.messages.append(Message(role="assistant", text=part["text"]))
        elif event["type"] == "tool_use":
            state = part["state"]
            call = tool_call(part.get("callID") or part["id"], part["tool"], state["input"])
            reading.add_tool_use(call, str(state.get("output", state.get("error", ""))))
            if part["tool"] == "skill":
                reading.note_activation(reading.messages[-1].text)
        elif event["type"] == "step_finish":  # each step's own
            session = reading.session
            usage = session.usage + _usage(part["tokens"])
            reading.update_session(usage=usage, usd=session.usd + part["cost"])
        elif event["type"] == "error":
            error = event["error"]
            reading.error = error.get("data", error).get("message") or json.dumps(error)


def _usage(tokens: Event) -> Usage:
    read, written = tokens["cache"]["read"], tokens["cache"]["write"]
    output = tokens["output"] + tokens["reasoning"]
    return Usage(
        input=tokens["input"] + read + written, output=output, cache_read=read, cache_write=written
    )
