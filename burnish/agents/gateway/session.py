"""One command in a sandbox, whose only way out is a gateway."""

from collections.abc import Mapping

from burnish.agents.gateway.gateway import Gateway
from burnish.agents.gateway.http import HttpHandler
from burnish.core.errors import BurnishError, Unavailable
from burnish.sandbox.contract import Sandbox
from burnish.sandbox.tunnel import MAX_KEPT, TIMED_OUT, Tunnel, TunnelResult

PLACEHOLDER_KEY = "held-by-the-gateway"

# A bash prefix, since only the sandbox knows the port.
ANNOUNCE = (
    "export BURNISH_GATEWAY=http://127.0.0.1:$BURNISH_PORT; "
    "export OPENAI_BASE_URL=$BURNISH_GATEWAY/v1 OPENAI_API_BASE=$BURNISH_GATEWAY/v1 "
    f"OPENAI_API_KEY={PLACEHOLDER_KEY} "
    f"ANTHROPIC_BASE_URL=$BURNISH_GATEWAY ANTHROPIC_API_KEY={PLACEHOLDER_KEY}; "
)


class GatewaySession:
    def __init__(
        self, sandbox: Sandbox, gateway: Gateway, hosts: list[str], max_kept: int = MAX_KEPT
    ) -> None:
        self.gateway = gateway
        self._door = HttpHandler(gateway.answer, hosts, gateway.transcript.note)
        self._tunnel = Tunnel(sandbox, self._door, max_kept)
        gateway.stop = self._tunnel.stop

    async def run(
        self,
        command: str,
        timeout: float,
        stdin: str,
        variables: Mapping[str, str],
        announce: bool = True,
    ) -> TunnelResult:
        return await self._tunnel.run(ANNOUNCE * announce + command, timeout, stdin, variables)

    @property
    def gave_up(self) -> bool:
        """Whether it left a call unanswered."""
        return self._door.unanswered > 0

    def failure(self, served: TunnelResult) -> BurnishError | None:
        """Whatever the command made of an outage, it says nothing about the candidate."""
        gateway = self.gateway
        outage = gateway.pinned.attempt_usage.excuse(gateway.timeout) or (
            gateway.user and gateway.user.outage
        )
        was_hurt = self.gave_up or served.stopped == TIMED_OUT
        return gateway.failure or (Unavailable(outage) if outage and was_hurt else None)
