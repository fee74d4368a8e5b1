"""Benchmarks and frameworks whose own layout Burnish reads. Each module here defines a `FORMAT`."""

import importlib
import pkgutil
from functools import cache
from pathlib import Path

from burnish.adapters.base import Format
from burnish.adapters.tables.format import Table
from burnish.adapters.tables.tasks import task_files
from burnish.core.config import resolve
from burnish.core.errors import BadInput
from burnish.core.settings import OWN, Settings


@cache
def formats() -> dict[str, Format]:
    """In the order tried: particular layouts, kinds of table, and the plain one."""
    names = (module.name for module in pkgutil.iter_modules(__path__))
    found = [importlib.import_module(f"{__name__}.{name}").FORMAT for name in names]
    found.sort(key=lambda each: isinstance(each, Table))
    return {each.name: each for each in (*found, Table())}


def format_of(settings: Settings) -> Format:
    path, names_columns = settings.tasks, settings.input_column or settings.expected_column
    if settings.format is None:
        if (
            settings.input_column
            and path.is_dir()
            and not recognised(path)
            and not task_files(path)
        ):
            return formats()["folders"]  # whose instructions have a name of their own
        return recognised(path, bool(names_columns)) or formats()["table"]
    if settings.format not in formats():
        raise BadInput(f"--format {settings.format} is not known. Use {', '.join(formats())}.")
    if names_columns and not formats()[settings.format].takes_columns:
        raise BadInput(f"--format {settings.format} has no columns to name. Drop one or the other.")
    return formats()[settings.format]


def recognised(path: Path, with_columns: bool = False) -> Format | None:
    """None for a plain table."""
    fit = (each for each in formats().values() if each.takes_columns or not with_columns)
    return next((each for each in fit if each.name != "table" and each.recognises(path)), None)


def with_format(settings: Settings) -> Settings:
    """Name the format, and take from it each setting that the user left alone."""
    found = format_of(settings)
    implied = {} if isinstance(found, Table) else {"grader": OWN, **found.implies(settings)}
    implied |= {"grader": "exact"} if settings.trigger else {}
    given = settings.model_dump(exclude_unset=True) | {"directory": settings.directory}
    return resolve(implied | given | {"format": found.name}, {})
