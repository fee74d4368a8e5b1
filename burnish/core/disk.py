"""A disk that is full is no mistake of the user's, and damages nothing: the work pauses."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from burnish.core.errors import Paused

NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
# SQLite calls most of those an I/O error. The extended codes have these as their lowest byte.
SQLITE_NO_ROOM = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}


@contextmanager
def pausing_on_a_full_disk() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        if not _is_for_lack_of_room(error):
            raise
        raise Paused(
            f"The disk seems to be full ({error}). Everything that had finished is kept. Make "
            "room for the run folder and for temporary files, and try again."
        ) from error


def _is_for_lack_of_room(error: OSError | sqlite3.OperationalError) -> bool:
    if isinstance(error, OSError):
        return error.errno in NO_ROOM
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in SQLITE_NO_ROOM
