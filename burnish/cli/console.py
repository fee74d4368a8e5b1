"""What all commands share: their common parameters, how they print, and how they fail."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from burnish.core.errors import BadInput, BurnishError
from burnish.core.text import printable

REGRESSED, BAD_INPUT, PAUSED = 1, 2, 3

Run = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def show(text: str, aside: bool = False) -> None:
    """Use this and not `print`: tasks and models write much of what a command says."""
    print(printable(text), file=sys.stderr if aside else sys.stdout, flush=True)


@contextmanager
def reporting_failure(as_json: bool) -> Iterator[None]:
    try:
        yield
    except (BurnishError, OSError) as error:
        show(f"Error: {error}", aside=True)
        if as_json:
            show(json.dumps({"error": str(error)}))
        raise typer.Exit(BAD_INPUT if isinstance(error, BadInput | OSError) else PAUSED) from None
