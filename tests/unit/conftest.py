"""The unit tier's fixtures, and the guard that fails a test which does not belong here."""

import sys
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from testkit.project import Folder

HEAVY_PACKAGES = {
    *("datasets", "inspect_ai", "math_verify", "nltk", "peft", "playwright", "ray"),
    *("safetensors", "tokenizers", "torch", "transformers", "trl"),
}
# Python's audit events. On Windows every event loop connects to a socket of its own.
BANNED_EVENTS = {"subprocess.Popen", "os.exec", "os.fork", "os.posix_spawn", "os.system"}
BANNED_EVENTS |= set() if sys.platform == "win32" else {"socket.connect", "socket.bind"}


class Guard:
    """While active, fail on a heavy import, a subprocess or a connection."""

    is_active = False

    def __call__(self, event, arguments):
        if not self.is_active:
            return
        if event in BANNED_EVENTS:
            pytest.fail(f"A unit test may not use {event}. Move it to tests/e2e.")
        if event == "import" and arguments[0] in HEAVY_PACKAGES:
            pytest.fail(f"A unit test may not import {arguments[0]}. Move it to tests/e2e.")

    @contextmanager
    def active(self):
        # Another tier may have loaded them, and a cached import raises no event.
        loaded = {name: sys.modules.pop(name) for name in HEAVY_PACKAGES & sys.modules.keys()}
        try:
            with patch.object(self, "is_active", True):
                yield
        finally:
            sys.modules.update(loaded)


GUARD = Guard()
sys.addaudithook(GUARD)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    with GUARD.active():
        return (yield)


@pytest.fixture(autouse=True)
def guarded():
    with GUARD.active():
        yield


@pytest.fixture
def folder(tmp_path):
    """The test's empty working directory."""
    return Folder(tmp_path.resolve())
