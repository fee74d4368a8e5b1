"""Making a role's client from its settings."""

from pkgutil import resolve_name

from burnish.core.errors import BadInput
from burnish.core.records import Message
from burnish.core.settings import Role
from burnish.models.base import Model, Request


class MultiApiClient:
    """One model behind several APIs. Burnish's own calls go to the first."""

    def __init__(self, *clients: Model) -> None:
        self._clients = clients
        self.apis = tuple(api for client in clients for api in client.apis)

    def can_call_tools(self) -> bool:
        return True

    async def complete(self, request: Request, timeout: float) -> Message:
        api = request.raw.api if request.raw else self.apis[0]
        client = next(client for client in self._clients if api in client.apis)
        return await client.complete(request, timeout)

    async def close(self) -> None:
        for client in self._clients:
            await client.close()


class SubscriptionModel:
    """A stand-in for a subscription's model, which only the user's own program can reach."""

    apis = ()

    def can_call_tools(self) -> bool:
        return True

    async def complete(self, request: Request, timeout: float) -> Message:
        raise BadInput("Under --subscription the gateway serves no model.")

    async def close(self) -> None:
        """There is no connection."""


def connect(role: Role, *, for_gateway: bool = False) -> Model:
    """Make the role's client. The gateway's takes calls in every API that the provider serves."""
    provider = role.provider_kind
    names = list(provider.clients)
    if provider.hosted_client and not role.base_url:
        names.insert(0, provider.hosted_client)
    clients: list[Model] = [resolve_name(name)(role) for name in names]
    return MultiApiClient(*clients) if for_gateway and len(clients) > 1 else clients[0]
