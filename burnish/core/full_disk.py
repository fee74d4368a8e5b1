"""Pausing when the disk is full, which is no mistake of the user's and damages nothing."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from burnish.core.errors import Paused

DISK_FULL_ERRNOS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
# SQLite calls most of those an I/O error. The extended codes have these as their lowest byte.
DISK_FULL_SQLITE_CODES = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}


@contextmanager
def pausing_on_a_full_disk() -> Iterator[None]:
    """Turn an error from a full disk, a quota or a limit on file size into `Paused`."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        if not _is_disk_full(error):
            raise
        raise Paused(
            f"The disk seems to be full ({error}). Everything that had finished is kept. Make "
            "room for the run folder and for temporary files, and try again."
        ) from error


def _is_disk_full(error: OSError | sqlite3.OperationalError) -> bool:
    if isinstance(error, OSError):
        return error.errno in DISK_FULL_ERRNOS
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in DISK_FULL_SQLITE_CODES
