"""What all commands share: their common parameters, and how they fail."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from burnish.core.errors import BadInput, BurnishError

REGRESSED, BAD_INPUT, PAUSED = 1, 2, 3

Run = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


@contextmanager
def reporting_failure(as_json: bool) -> Iterator[None]:
    try:
        yield
    except (BurnishError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        if as_json:
            print(json.dumps({"error": str(error)}))
        raise typer.Exit(BAD_INPUT if isinstance(error, BadInput | OSError) else PAUSED) from None
