"""`burnish report --serve`: the page of a run that is going on, for this machine alone."""

import os
import secrets
import sqlite3
import threading
import time
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

from burnish.core.errors import BadInput
from burnish.core.text import digest
from burnish.report.page import render_page
from burnish.report.run_view import read_run

# A page is reused for this many times as long as it took to render, so that watching a run never
# starves it.
REUSE_FACTOR = 10


class PageServer(ThreadingTCPServer):
    """A server on loopback that has one page, at an address that cannot be guessed."""

    daemon_threads = True
    allow_reuse_address = os.name == "posix"  # on Windows it would take a port that is in use

    def __init__(self, run: Path, port: int) -> None:
        self._run = run
        self._lock = threading.Lock()
        self._render()  # first, so that a folder that is no run is refused before a port is taken
        try:
            super().__init__(("127.0.0.1", port), PageHandler)
        except OSError as error:
            raise BadInput(f"Cannot use port {port}: {error.strerror}. Drop --port.") from None
        # Other users of the machine, and pages open in the browser, can reach loopback too.
        self.secret = f"/{secrets.token_urlsafe(12)}"
        self.url = f"http://127.0.0.1:{self.server_address[1]}{self.secret}"

    def latest(self) -> tuple[bytes, str]:
        """Return the page and its ETag, after rendering it again if it is stale."""
        with self._lock:
            if time.monotonic() >= self._stale_at:
                self._render()
            return self._page, self._version

    def _render(self) -> None:
        started_at = time.thread_time()
        with read_run(self._run) as run:
            text = render_page(run, is_live=True)
        self._page, self._version = text.encode(), f'"{digest(text)}"'
        self._stale_at = time.monotonic() + REUSE_FACTOR * (time.thread_time() - started_at)


class PageHandler(BaseHTTPRequestHandler):
    """The handler that sends the page, or 304 if the browser has this version."""

    server: PageServer

    def do_GET(self) -> None:
        if not secrets.compare_digest(self.path.encode(), self.server.secret.encode()):
            return self.send_error(
                HTTPStatus.NOT_FOUND, explain="Open the address that was printed"
            )
        try:
            body, version = self.server.latest()
        except (BadInput, OSError, sqlite3.Error) as error:
            return self.send_error(HTTPStatus.SERVICE_UNAVAILABLE, explain=str(error))
        is_unchanged = self.headers["If-None-Match"] == version
        self.send_response(HTTPStatus.NOT_MODIFIED if is_unchanged else HTTPStatus.OK)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.send_header("ETag", version)
        self.end_headers()
        self.wfile.write(b"" if is_unchanged else body)
        return None

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()

    def log_message(self, *_: object) -> None:
        """Log nothing, since the page asks every two seconds."""
