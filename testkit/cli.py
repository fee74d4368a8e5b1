"""Run the `burnish` command in this process, which saves a second of imports on each call."""

import io
import logging
import subprocess
import sys
import threading
from contextlib import contextmanager
from unittest.mock import patch

from burnish.cli.main import main


def run_in_process(arguments):
    """Return what `burnish ARGUMENTS` prints and exits with, when no terminal is attached."""
    stdin, stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(3))
    argv = ["burnish", *arguments]
    status = 0
    with (
        patch.multiple(sys, argv=argv, stdin=stdin, stdout=stdout, stderr=stderr),
        _background_errors_on_stderr(),
    ):
        try:
            main()
        except SystemExit as ending:
            status = ending.code
    return subprocess.CompletedProcess(arguments, status, _text_of(stdout), _text_of(stderr))


@contextmanager
def _background_errors_on_stderr():
    """Print what threads, finalisers and asyncio report, as Python does where pytest is not."""
    with (
        patch.object(threading, "excepthook", threading.__excepthook__),
        patch.object(sys, "unraisablehook", sys.__unraisablehook__),
        patch.object(logging.root, "handlers", []),
    ):
        yield


def _text_of(stream):
    stream.seek(0)
    return stream.read()
