"""One turn of a coding agent: in a sandbox behind the gateway, or on the user's own login."""

import itertools
import shutil
from dataclasses import dataclass, replace
from typing import NamedTuple

from burnish.agents.coding_agents.base import (
    CodingAgent,
    LaunchOptions,
    Session,
    TurnOutput,
    variables_among,
)
from burnish.agents.gateway.gateway import Gateway
from burnish.agents.gateway.session import GatewaySession
from burnish.agents.transcript import Transcript
from burnish.core.errors import BadInput, BurnishError, Unavailable
from burnish.core.settings import Settings
from burnish.core.text import one_line
from burnish.models.metered import MeteredModel
from burnish.models.remote.error_replies import TOO_LONG
from burnish.sandbox.contract import Sandbox
from burnish.sandbox.software import Software
from burnish.sandbox.tunnel import MAX_PRINTED, TunnelResult

HOME = "burnish-home"
SESSIONS = ".sessions"  # a folder of the working directory
TURN_LIMIT = "maximum number of turns"
OUT_OF_ROOM = "ran out of room"  # Codex's words for a full context
PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
CERTIFICATES = (
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE"),
    *("CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY"),
)
TO_GET_OUT = ("USER", "LOGNAME", *PROXIES, *map(str.lower, PROXIES), *CERTIFICATES)


class TurnResult(NamedTuple):
    reading: TurnOutput
    served: TunnelResult
    opening: str  # of its first request, if that came through the gateway
    limit_reached: str | None
    failure: BurnishError | None  # not the candidate's doing


@dataclass(frozen=True)
class CodingAgentDriver:
    program: CodingAgent
    settings: Settings

    def equip(self, environment: Software) -> Software:
        package = self.program.package
        if not self.settings.subscription:
            packages = tuple(dict.fromkeys([*environment.packages, package]))
            return replace(environment, packages=packages)
        if not shutil.which(package.name):
            raise BadInput(
                f"--subscription runs your own `{package.name}`, which is not on PATH. Install it "
                "and log in, or drop the flag to use a model's key."
            )
        return replace(environment, unconfined=True)

    async def turn(
        self,
        sandbox: Sandbox,
        model: MeteredModel,
        earlier: Session,
        said: str,
        timeout: float,
        *,
        setup: str,
        hosts: list[str],
        variables: dict[str, str],
        transcript: Transcript,
    ) -> TurnResult:
        """`setup` is bash, run first. Only the transcript's notes are written."""
        program, on_subscription = self.program, self.settings.subscription
        calls = Transcript(notes=transcript.notes)
        visit = GatewaySession(
            sandbox, Gateway(model, [], None, calls, timeout), hosts, MAX_PRINTED
        )
        launch = LaunchOptions(
            model.role, earlier.id, int(model.attempt_usage.max_calls), on_subscription
        )
        script = f"{self._new_home()}{setup}{program.command(launch)}"
        if on_subscription:
            variables = variables_among(*TO_GET_OUT) | program.login() | variables
        served = await visit.run(script, timeout, said, variables, announce=not on_subscription)

        reading = program.read(served.stdout, earlier)
        if on_subscription:
            used, usd = reading.session.usage - earlier.usage, reading.session.usd - earlier.usd
            model.meter.report(used, max(usd, 0))
            model.attempt_usage.usage = (
                used + model.attempt_usage.usage if model.attempt_usage.usage else used
            )
        failure = visit.failure(served) or self._failure(reading, served, calls)
        sent = itertools.takewhile(lambda message: message.role != "assistant", calls.messages)
        opening = "\n".join(message.text for message in sent)
        return TurnResult(reading, served, opening, visit.gateway.limit_reached, failure)

    def _new_home(self) -> str:
        program = self.program
        linked = {program.skills_folder: "skills", program.sessions_folder: SESSIONS}
        links = "".join(
            f'[ -d {ours} ] && mkdir -p "$HOME/{theirs.rpartition("/")[0]}" '
            f'&& ln -sfn "$PWD/{ours}" "$HOME/{theirs}"; '
            for theirs, ours in linked.items()
        )
        return f'export HOME=$HOME/{HOME}; export TMPDIR=$HOME/tmp; mkdir -p "$TMPDIR"; {links}'

    def _failure(
        self, reading: TurnOutput, served: TunnelResult, calls: Transcript
    ) -> Unavailable | None:
        """One that never heard from a model was not set up. On a login, any error may be a 429."""
        was_answered = reading.messages or calls.messages
        error = reading.error or ""
        is_own_limit = TURN_LIMIT in error or OUT_OF_ROOM in error or TOO_LONG.search(error)
        has_failed = self.settings.subscription and reading.error and not is_own_limit
        if was_answered and not has_failed:
            return None
        cause = reading.error or served.stopped or served.stderr or f"status {served.exit_code}"
        name = self.program.name
        return Unavailable(f"{name} failed: {one_line(cause, 300).rstrip('.')}", transient=False)
