"""TLS on loopback, in front of a plain server."""

import asyncio
import contextlib
import shutil
import ssl
import subprocess
import threading

from tests.support.machine import require


def make_certificate(folder):
    """One that signs itself, under the names that Docker's client looks for."""
    require(not shutil.which("openssl") and "openssl is not installed")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    command += " -subj /CN=tests -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return shutil.copy(folder / "cert.pem", folder / "ca.pem")


class Front:
    """`reach` opens a stream to the server behind. Once `is_shut`, it takes no new connection."""

    def __init__(self, folder, reach, asks_who=False):
        self.authority, self.is_shut, self._reach = make_certificate(folder), False, reach
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=self.authority)
        context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
        context.verify_mode = ssl.CERT_REQUIRED if asks_who else ssl.CERT_NONE
        started = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(context, started)])
        self._thread.start()
        assert started.wait(60)

    def close(self):
        self._loop.call_soon_threadsafe(self._done.set)
        self._thread.join()

    async def _serve(self, context, started):
        self._loop, self._done = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._forward, "127.0.0.1", 0, ssl=context)
        self.port = server.sockets[0].getsockname()[1]
        started.set()
        await self._done.wait()
        server.close()

    async def _forward(self, reader, writer):
        with contextlib.closing(writer), contextlib.suppress(asyncio.CancelledError):
            if not self.is_shut:
                from_server, to_server = await self._reach()
                await asyncio.gather(self._pump(reader, to_server), self._pump(from_server, writer))

    async def _pump(self, source, sink):
        with contextlib.closing(sink), contextlib.suppress(OSError):
            while (data := await source.read(2**16)) and not (self.is_shut and b" HTTP/" in data):
                sink.write(data)
                await sink.drain()
