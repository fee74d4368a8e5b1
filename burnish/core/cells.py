"""Lists and objects that were flattened into a cell's text."""

import ast
import json
import warnings
from contextlib import suppress

from burnish.core.documents import load_json

LONGEST_LITERAL = 1_000_000


def unflattened(value: object) -> object:
    """A CSV cell holds a list as JSON or, if pandas wrote it, as Python prints one."""
    if not isinstance(value, str) or value[:1] + value[-1:] not in ("[]", "{}"):
        return value
    with suppress(ValueError):
        return load_json(value)
    if len(value) <= LONGEST_LITERAL:
        failures = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
        with suppress(*failures), warnings.catch_warnings(action="ignore"):
            return load_json(json.dumps(ast.literal_eval(value)))
    return value
