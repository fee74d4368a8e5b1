"""Benchmarks and frameworks whose own layout Burnish reads. Each module here defines a `FORMAT`."""

import importlib
import pkgutil
from functools import cache

from burnish.adapters.format import OWN, Format
from burnish.adapters.table import Table
from burnish.core.errors import BadInput
from burnish.core.settings import Settings


@cache
def formats() -> dict[str, Format]:
    """In the order tried: particular layouts, kinds of table, and the plain one."""
    names = (module.name for module in pkgutil.iter_modules(__path__))
    found = [importlib.import_module(f"{__name__}.{name}").FORMAT for name in names]
    found.sort(key=lambda each: isinstance(each, Table))
    return {each.name: each for each in (*found, Table())}


def format_of(settings: Settings) -> Format:
    if settings.format is None:
        return next(each for each in formats().values() if each.recognises(settings.tasks))
    if settings.format not in formats():
        raise BadInput(f"--format {settings.format} is not known. Use {', '.join(formats())}.")
    return formats()[settings.format]


def with_format(settings: Settings) -> Settings:
    """Name the format, and take from it each setting that the user left alone."""
    found = format_of(settings)
    implied = {} if isinstance(found, Table) else {"grader": OWN, **found.implies(settings)}
    given = settings.model_dump(exclude_unset=True) | {"directory": settings.directory}
    return Settings.model_validate(implied | given | {"format": found.name})
