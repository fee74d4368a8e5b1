"""From a role's settings to its client."""

import os

from burnish.agents.models.base import Model
from burnish.core.errors import BadInput
from burnish.core.settings import Role


def connect(role: Role, *, needs_tools: bool = False) -> Model:
    if role.provider == "local":
        return _local(role, needs_tools)
    if role.provider == "anthropic":
        from burnish.agents.models.anthropic_messages import AnthropicMessages

        return AnthropicMessages(role)
    if role.provider == "openai" and not role.base_url:
        from burnish.agents.models.openai_responses import Responses

        return Responses(role)
    from burnish.agents.models.openai_chat import ChatCompletions

    return ChatCompletions(role)


def _local(role: Role, needs_tools: bool) -> Model:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from burnish.agents.models.local import LocalModel
    except ModuleNotFoundError as error:
        raise BadInput(
            f"{role.model} needs {error.name}. Install Burnish with its `local` extra: "
            'pip install ".[local]" in a checkout.'
        ) from None
    model = LocalModel(role)
    if needs_tools and not model.can_call_tools():
        raise BadInput(
            f"{role.model} cannot be the evolver: its chat template offers no <tool_call>. "
            "Pass --evolver examples, --evolver host, or a stronger model."
        )
    return model
