"""HTTP on a sandbox's connections: the gateway's routes, and a proxy to the allowed hosts."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import urlsplit

import h11

from burnish.agents.gateway.calls import Body, Event

LARGEST_BODY = 32 * 2**20
CHUNK = 2**16
WEB_PORTS = (80, 443)


class HttpResponse(NamedTuple):
    status: int
    data: bytes
    content_type: str = "application/json"


def as_json(body: Body, status: int = 200) -> HttpResponse:
    return HttpResponse(status, json.dumps(body).encode())


def as_error(status: int, message: str, code: str | None = None) -> HttpResponse:
    """In a shape that both SDKs read."""
    detail = {"type": "invalid_request_error", "message": message, "code": code}
    return as_json({"type": "error", "error": detail}, status)


def as_stream(events: Iterable[Event]) -> HttpResponse:
    text = "".join(
        (f"event: {name}\n" if name else "")
        + f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n"
        for name, data in events
    )
    return HttpResponse(200, text.encode(), "text/event-stream")


async def no_model(path: str, data: bytes) -> HttpResponse:
    """For a door that leads only to the allowed hosts."""
    return as_error(404, "Only a harness may call the model.")


@dataclass
class HttpHandler:
    answer: Callable[[str, bytes], Awaitable[HttpResponse]]  # given a path and a body
    allowed_hosts: list[str]
    note: Callable[[str], None]
    unanswered: int = 0  # requests whose answer the caller has not had, or did not wait for

    async def __call__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = h11.Connection(h11.SERVER)
        with contextlib.suppress(h11.ProtocolError, ValueError):
            while isinstance(request := await _next(connection, reader), h11.Request):
                target = request.target.decode()
                if not target.startswith("/"):
                    await self._proxy(connection, request, reader, writer)
                    return
                body = await _body(connection, reader, writer)
                self.unanswered += 1
                answer = await self.answer(urlsplit(target).path, body)
                self.unanswered -= not reader.at_eof()
                await _send(connection, writer, answer)
                connection.start_next_cycle()

    async def _proxy(
        self,
        connection: h11.Connection,
        request: h11.Request,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        is_tunnel = request.method == b"CONNECT"
        url = urlsplit(("//" if is_tunnel else "") + request.target.decode())
        host, port = url.hostname or "", url.port or 80

        async def refuse(status: int, why: str) -> None:
            await _body(connection, reader, writer)  # a caller cut off mid-upload reads no answer
            await _send(connection, writer, as_error(status, why))

        if not any(_allows(allowed, host, port) for allowed in self.allowed_hosts):
            self.note(f"was refused the host {host}:{port}")
            await refuse(403, f"{host}:{port} is not in --allow-host")
            return
        try:
            from_host, to_host = await asyncio.open_connection(host, port)
        except OSError as error:
            self.note(f"could not reach the allowed host {host}:{port}")
            await refuse(502, f"{host}:{port}: {error}")
            return
        with contextlib.closing(to_host):
            if is_tunnel:
                writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            else:
                # One request for each connection, since the next may be meant for another host.
                path = url._replace(scheme="", netloc="").geturl() or "/"
                kept = [h for h in request.headers if h[0] not in (b"connection", b"host")]
                headers = [(b"host", url.netloc.encode()), *kept, (b"connection", b"close")]
                onward = h11.Request(method=request.method, target=path, headers=headers)
                to_host.write(h11.Connection(h11.CLIENT).send(onward))
            to_host.write(connection.trailing_data[0])
            pumps = [_pump(reader, to_host), _pump(from_host, writer)]
            await asyncio.gather(*pumps)


def _allows(allowed: str, host: str, port: int) -> bool:
    pattern, _, only = allowed.lower().partition(":")
    return fnmatchcase(host, pattern) and port in ((int(only),) if only else WEB_PORTS)


async def _pump(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with contextlib.closing(sink), contextlib.suppress(OSError):
        while data := await source.read(CHUNK):
            sink.write(data)
            await sink.drain()


async def _next(connection: h11.Connection, reader: asyncio.StreamReader) -> object:
    while (event := connection.next_event()) is h11.NEED_DATA:
        connection.receive_data(await reader.read(CHUNK))
    return event


async def _body(
    connection: h11.Connection, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> bytes:
    if connection.they_are_waiting_for_100_continue:
        writer.write(connection.send(h11.InformationalResponse(status_code=100, headers=[])))
    body = bytearray()
    while isinstance(event := await _next(connection, reader), h11.Data):
        body += event.data
        if len(body) > LARGEST_BODY:
            await _send(connection, writer, as_error(413, "request_too_large"))
            raise ValueError
    return bytes(body)


async def _send(
    connection: h11.Connection, writer: asyncio.StreamWriter, answer: HttpResponse
) -> None:
    headers = [
        ("content-type", answer.content_type),
        ("content-length", str(len(answer.data))),
        ("x-should-retry", "false"),  # whatever was worth retrying has been
    ]
    response = h11.Response(status_code=answer.status, headers=headers)
    events = (response, h11.Data(answer.data), h11.EndOfMessage())
    writer.write(b"".join(connection.send(event) or b"" for event in events))
    await writer.drain()
