"""Codex."""

import json
import re
import shlex
from pathlib import Path

from burnish.agents.coding_agents.base import (
    CodingAgent,
    Event,
    LaunchOptions,
    TurnOutput,
    variables_among,
)
from burnish.agents.gateway.gateway import ANY_MODEL
from burnish.core.records import Message, Usage
from burnish.models.remote.base import tool_call
from burnish.sandbox.packages import NpmProgram

SWITCHED_OFF = """
    analytics.enabled feedback.enabled check_for_update_on_startup skills.bundled.enabled
    tools.experimental_request_user_input.enabled features.multi_agent features.apps
    features.plugins features.goals features.image_generation features.view_image
    features.shell_snapshot features.enable_request_compression features.api_key_model_discovery
    features.unbounded_connection_retries features.omit_skill_descriptions
"""
GATEWAY = (
    "{name='burnish',base_url='$OPENAI_BASE_URL',env_key='OPENAI_API_KEY',wire_api='responses',"
    "supports_websockets=false,request_max_retries=0,stream_max_retries=0,"
    "stream_idle_timeout_ms=3600000}"
)
# It has no tool for skills: the model reads the file.
SKILL_READ = re.compile(r"""([^\s'"]*skills/([\w-]+))/SKILL\.md""")


class Codex(CodingAgent):
    name = "codex"
    package = NpmProgram("codex", "@openai/codex@0.177.3-{platform}", "@*/*/vendor/*/bin/codex")
    instructions_file = "AGENTS.md"
    skills_folder = ".agents/skills"
    sessions_folder = ".codex/sessions"

    def command(self, launch: LaunchOptions) -> str:
        role = launch.role
        options = [f"{key}=false" for key in SWITCHED_OFF.split()] + ["web_search=disabled"]
        flags, rest = ["--json", "--skip-git-repo-check", "--ignore-user-config"], ""
        if launch.on_subscription:
            flags += [f"--model={role.public_name}", "--sandbox=workspace-write"]
            options += [f"openai_base_url={json.dumps(role.base_url)}"] if role.base_url else []
        else:
            # For a model that it knows, it offers tools in a form that only OpenAI's servers take.
            flags += [f"--model={ANY_MODEL}", "--dangerously-bypass-approvals-and-sandbox"]
            options += ["model_provider=burnish", "model_reasoning_summary=none"]
            options += [f"model_context_window={role.context_tokens or 128_000}"]
            rest = f' -c "model_providers.burnish={GATEWAY}"'
        flags += [word for option in options for word in ("-c", option)]
        resume = ["resume", launch.session] if launch.session else []
        return f"exec codex exec {shlex.join(flags)}{rest} {shlex.join([*resume, '-'])}"

    def login(self) -> dict[str, str]:
        return {"CODEX_HOME": str(Path.home() / ".codex")} | variables_among("CODEX_HOME")

    def _take(self, event: Event, reading: TurnOutput) -> None:
        if event["type"] == "thread.started":
            reading.update_session(id=event["thread_id"])
        elif event["type"] == "item.completed":
            _take_item(event["item"], reading)
        elif event["type"] == "turn.failed":
            reading.error = event["error"]["message"]
        elif event["type"] == "turn.completed":
            total = event["usage"]  # of every turn of a resumed conversation
            usage = Usage(
                input=total["input_tokens"],
                output=total["output_tokens"],
                cache_read=total["cached_input_tokens"],
                cache_write=total.get("cache_write_input_tokens", 0),
            )
            reading.update_session(usage=usage)


def _take_item(item: Event, reading: TurnOutput) -> None:
    if item["type"] == "agent_message":
        reading.messages.append(Message(role="assistant", text=item["text"]))
    elif item["type"] == "command_execution":
        call = tool_call(item["id"], "shell", {"command": item["command"]})
        reading.add_tool_use(call, item["aggregated_output"])
        if item["exit_code"] == 0:
            reading.activated |= {name: at for at, name in SKILL_READ.findall(item["command"])}
    elif item["type"] == "file_change":
        call = tool_call(item["id"], "apply_patch", {"changes": item["changes"]})
        reading.add_tool_use(call, item["status"])
