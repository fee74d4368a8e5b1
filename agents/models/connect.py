"""From a role's settings to its client."""

import os

from burnish.agents.models.base import Model, Request
from burnish.core.errors import BadInput
from burnish.core.records import Message
from burnish.core.settings import Role


class Several:
    """One model behind several APIs. Burnish's own calls go to the first."""

    def __init__(self, *clients: Model) -> None:
        self._clients = clients
        self.apis = tuple(api for client in clients for api in client.apis)

    def can_call_tools(self) -> bool:
        return True

    async def complete(self, request: Request, timeout: float) -> Message:
        api = request.written.api if request.written else self.apis[0]
        return await next(c for c in self._clients if api in c.apis).complete(request, timeout)

    async def close(self) -> None:
        for client in self._clients:
            await client.close()


class BehindALogin:
    """A subscription's model, which only the user's own program can reach."""

    apis = ()

    def can_call_tools(self) -> bool:
        return True

    async def complete(self, request: Request, timeout: float) -> Message:
        raise BadInput("Under --subscription the gateway serves no model.")

    async def close(self) -> None:
        """There is no connection."""


def connect(role: Role, *, for_harness: bool = False) -> Model:
    if role.provider == "local":
        return _local(role)
    if role.provider == "anthropic":
        from burnish.agents.models.anthropic_messages import AnthropicMessages

        return AnthropicMessages(role)
    from burnish.agents.models.openai_chat import ChatCompletions
    from burnish.agents.models.openai_embeddings import Embeddings

    clients: list[Model] = [ChatCompletions(role), Embeddings(role)]
    if role.provider == "openai" and not role.base_url:
        from burnish.agents.models.openai_responses import Responses

        clients.insert(0, Responses(role))
    return Several(*clients) if for_harness else clients[0]


def _local(role: Role) -> Model:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from burnish.agents.models.local import load
    except ModuleNotFoundError as error:
        raise BadInput(
            f"{role.model} needs {error.name}. Install Burnish with its `local` extra: "
            'pip install ".[local]" in a checkout.'
        ) from None
    return load(role)
