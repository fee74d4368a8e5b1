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
from burnish.report.page import page
from burnish.report.run_view import read_run

RESTS = 10  # times as long as a page took to draw, so that watching never starves the run


class PageServer(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = os.name == "posix"  # on Windows it would take a port that is in use

    def __init__(self, run: Path, port: int) -> None:
        self._run = run
        self._lock = threading.Lock()
        self._draw()  # a folder that is no run is refused before a port is taken
        try:
            super().__init__(("127.0.0.1", port), Handler)
        except OSError as error:
            raise BadInput(f"Cannot use port {port}: {error.strerror}. Drop --port.") from None
        # Other users of the machine, and pages open in the browser, can reach loopback too.
        self.secret = f"/{secrets.token_urlsafe(12)}"
        self.url = f"http://127.0.0.1:{self.server_address[1]}{self.secret}"

    def latest(self) -> tuple[bytes, str]:
        """The page, and its version."""
        with self._lock:
            if time.monotonic() >= self._stale_at:
                self._draw()
            return self._page, self._version

    def _draw(self) -> None:
        began = time.thread_time()
        with read_run(self._run) as run:
            text = page(run, is_live=True)
        self._page, self._version = text.encode(), f'"{digest(text)}"'
        self._stale_at = time.monotonic() + RESTS * (time.thread_time() - began)


class Handler(BaseHTTPRequestHandler):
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
        is_known = self.headers["If-None-Match"] == version
        self.send_response(HTTPStatus.NOT_MODIFIED if is_known else HTTPStatus.OK)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.send_header("ETag", version)
        self.end_headers()
        self.wfile.write(b"" if is_known else body)
        return None

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()

    def log_message(self, *_: object) -> None:
        """The page asks every two seconds."""
