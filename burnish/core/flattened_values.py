"""Reading back the lists and objects that were flattened into the text of a table's cell."""

import ast
import json
import warnings
from contextlib import suppress

from burnish.core.json_yaml import load_json

MAX_LITERAL_LENGTH = 1_000_000


def parse_flattened(value: object) -> object:
    """Return the list or object that a cell's text stands for, or else the value unchanged.

    A CSV cell holds a list as JSON or, if pandas wrote it, as Python prints one.
    """
    if not isinstance(value, str) or value[:1] + value[-1:] not in ("[]", "{}"):
        return value
    with suppress(ValueError):
        return load_json(value)
    if len(value) <= MAX_LITERAL_LENGTH:
        failures = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
        with suppress(*failures), warnings.catch_warnings(action="ignore"):
            return load_json(json.dumps(ast.literal_eval(value)))
    return value
