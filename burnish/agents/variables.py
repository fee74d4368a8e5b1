"""The environment variables that `--pass-env` hands to a solver's code."""

import os
import re
from collections.abc import Mapping
from typing import Any

from burnish.core.errors import BadInput
from burnish.core.settings import Settings

SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASS|AUTH|CRED|COOKIE", re.IGNORECASE)
# A value of this many characters is taken for a secret.
MIN_LENGTH_WITH_SECRET_NAME = 8
MIN_LENGTH_WITH_ANY_NAME = 20


def passed_variables(settings: Settings) -> dict[str, str]:
    """Return the variables that `--pass-env` names, each of which must be set."""
    if unset := [name for name in settings.pass_env if name not in os.environ]:
        raise BadInput(f"--pass-env {unset[0]} is not set here. Set it, or drop the flag.")
    return {name: os.environ[name] for name in settings.pass_env}


def redact(value: Any, variables: Mapping[str, str]) -> Any:
    """Replace each secret with "[NAME]" in text or bytes, or in dicts and lists of them.

    A run folder must hold no keys, and any passed variable may be one.
    """
    if isinstance(value, dict):
        return {key: redact(inner, variables) for key, inner in value.items()}
    if isinstance(value, list):
        return [redact(inner, variables) for inner in value]
    for name, secret in variables.items():
        if not _may_be_secret(name, secret):
            continue
        if isinstance(value, str):
            value = value.replace(secret, f"[{name}]")
        elif isinstance(value, bytes):
            value = value.replace(secret.encode(), f"[{name}]".encode())
    return value


def _may_be_secret(name: str, value: str) -> bool:
    if SECRET_NAME.search(name):
        return len(value) >= MIN_LENGTH_WITH_SECRET_NAME
    return len(value) >= MIN_LENGTH_WITH_ANY_NAME
