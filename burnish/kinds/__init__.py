"""One table for each kind that a setting can name: providers, solvers, evolvers and strategies.

A row says what its member needs, and the rest of Burnish reads those fields and never compares
names. To add a member, write its module and add its row.

A row names its code as "module:name", for `pkgutil.resolve_name`. So the settings and `--help` can
read every table without importing an SDK, torch or the layers above them.
"""

from collections.abc import Iterable


def one_of(names: Iterable[str]) -> str:
    """Join names as "a, b or c"."""
    *first, last = names
    return f"{', '.join(first)} or {last}" if first else last
