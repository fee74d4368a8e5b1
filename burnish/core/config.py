"""Turning `burnish.yaml`, flags and arguments into settings."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from burnish.core.documents import Malformed, as_yaml_has_it, load_yaml, unfenced
from burnish.core.errors import BadInput
from burnish.core.settings import Role, Roles, Settings
from burnish.core.text import one_line, read_text
from burnish.kinds.providers import PROVIDERS, is_model

CONFIG_NAME = "burnish.yaml"
LONGEST_CONFIG = 1_000_000
HUB = "hf:"  # before the name of a Hugging Face data set, in place of a path
PATHS = {"tasks", "skill", "harness", "requirements", "reference", "warm_start", "out"}
PATHS |= {"contract", "junit"}

# Flags that stand for a key of a role.
SHORTHANDS = {
    "model": ("solver", "model"),
    "base_url": ("solver", "base_url"),
    "max_tokens": ("solver", "max_tokens"),
    "temperature": ("solver", "temperature"),
    "judge": ("judge", "model"),
    "teacher": ("teacher", "model"),
    "evolver_model": ("evolver", "model"),
    "evolver_base_url": ("evolver", "base_url"),
}

Values = dict[str, Any]


def config_values(config: Path | str | None) -> Values:
    """What the named file sets, or `burnish.yaml` in the working directory if there is one."""
    path = Path(config or CONFIG_NAME)
    if config is None and not path.exists():
        return {}
    if len(text := read_text(path)) > LONGEST_CONFIG:
        raise BadInput(f"{path} is over {LONGEST_CONFIG:,} characters. Keep only settings in it.")
    try:
        written, *others = load_yaml(unfenced(text), as_yaml_has_it) or [{}]
    except Malformed as error:
        raise BadInput(error.within(path)) from None
    if others or not isinstance(written, dict):
        raise BadInput(f"{path} must hold `key: value` lines, one for each setting.")
    values = _normalised(written, path.resolve().parent)
    try:
        Settings.model_validate({"tasks": path} | values)
    except ValidationError as invalid:
        # Flags may yet complete it, so only each key by itself is checked here.
        if errors := [f"{path}: {_explain(error)}" for error in invalid.errors() if error["loc"]]:
            raise BadInput("\n".join(errors)) from None
    return values


def resolve(base: Values, given: Mapping[str, Any]) -> Settings:
    """`given` wins over `base`; None means not given."""
    try:
        return Settings.model_validate(merged(base, _normalised(given, Path.cwd())))
    except ValidationError as invalid:
        raise BadInput("\n".join(map(_explain, invalid.errors()))) from None


def flag(name: str) -> str:
    """How the user writes a setting, from its dotted name."""
    shorthand = {f"roles.{role}.{key}": short for short, (role, key) in SHORTHANDS.items()}
    name = shorthand.get(name, name)
    return f"`{name}`" if "." in name else "--" + name.replace("_", "-")


def _normalised(written: Mapping[str, Any], directory: Path) -> Values:
    """One spelling for keys, shorthands moved into their roles, and paths made absolute."""
    values = _underscored(written)
    roles = values.pop("roles", {})
    if not isinstance(roles, dict) or not all(isinstance(role, dict) for role in roles.values()):
        raise BadInput(
            "`roles` must map solver, evolver, judge or user to their keys, such as `model`."
        )
    roles = {name: _underscored(role) for name, role in roles.items()}

    for shorthand, (role, key) in SHORTHANDS.items():
        if shorthand in values:
            roles.setdefault(role, {})[key] = values.pop(shorthand)
    if is_model(str(values.get("evolver"))):
        roles.setdefault("evolver", {})["model"] = values["evolver"]
        values["evolver"] = None
    if "ray_address" in values:  # here, so that it wins over a run's stored executor
        values.setdefault("executor", "ray")
    for role_values in roles.values():
        provider, _, name = str(role_values.get("model")).partition("/")
        is_local = name and provider in PROVIDERS and PROVIDERS[provider].in_process
        if is_local and (folder := _absolute(name, directory)).is_dir():
            role_values["model"] = f"{provider}/{folder}"

    for key in values.keys() & PATHS:
        paths = values[key]
        is_list = isinstance(paths, list | tuple)
        values[key] = (
            [_absolute(p, directory) for p in paths] if is_list else _absolute(paths, directory)
        )
    file, colon, function = str(values.get("strategy")).rpartition(":")
    if colon and file.endswith(".py"):
        values["strategy"] = f"{_absolute(file, directory)}:{function}"
    if isinstance(values.get("grader"), str | Path):
        values |= {"grader": str(values["grader"]), "directory": directory}
    return values | {"roles": roles}


def _absolute(path: Any, directory: Path) -> Any:
    if not isinstance(path, str | Path) or str(path).startswith(HUB):
        return path
    try:
        found = directory / Path(path).expanduser()
        # A settings file from Windows should work elsewhere.
        portable = directory / str(path).replace("\\", "/")
        return (portable if portable.exists() and not found.exists() else found).resolve()
    except (OSError, RuntimeError, ValueError) as error:
        raise BadInput(f"{one_line(str(path))!r} is no path ({error}). Correct it.") from None


def _underscored(values: Mapping[str, Any]) -> Values:
    return {str(key).replace("-", "_"): v for key, v in values.items() if v is not None}


def merged(base: Values, over: Values) -> Values:
    return base | {
        key: merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in over.items()
    }


def _explain(error: Mapping[str, Any]) -> str:
    name = ".".join(part for part in error["loc"] if isinstance(part, str))
    if error["type"] == "missing":
        return f"{flag(name)} is needed. Give it as a flag or in {CONFIG_NAME}."
    if error["type"] == "extra_forbidden":
        levels = [[*Settings.model_fields, *SHORTHANDS], Roles.model_fields, Role.model_fields]
        close = difflib.get_close_matches(str(error["loc"][-1]), levels[len(error["loc"]) - 1], 1)
        hint = f"Did you mean `{close[0]}`?" if close else "Remove it."
        return f"`{name}` is not a setting. {hint}"
    if not name:  # about several settings
        return f"{error['msg'].removeprefix('Value error, ')}."
    # Any of these may hold a key by mistake.
    shown = (
        ""
        if name.endswith(("url", "key_variable", "pass_env"))
        else f" {one_line(str(error['input']))}"
    )
    return f"{flag(name)}{shown}: {error['msg'].removeprefix('Value error, ')}."
