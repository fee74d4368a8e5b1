"""What a comparing `eval` crosses: skills and harnesses, with models and benchmarks."""

import os
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

from burnish.core.config import config_values, resolve
from burnish.core.errors import BadInput
from burnish.core.records import Record
from burnish.core.settings import Settings
from burnish.core.text import read_text, write_atomically
from burnish.models.prices import has_own_price

REPEATABLE = ("config", "tasks", "model", "skill", "harness")
CAPS = ("budget", "max_attempts")
# What `resume` may change for every row at once.
COMMON = {*CAPS, "price", "concurrency", "patience", "allow_missing", "grader_timeout", "sandbox"}
NO_SKILL = "none"
FILE = "grid.json"


class Setup(Record):
    """A row: one model on one benchmark."""

    benchmark: str
    config: Path | None
    values: dict[str, Any]  # only those given, since a format may imply the rest

    @property
    def settings(self) -> Settings:
        return Settings.model_validate(self.values)


class Grid(Record):
    setups: list[Setup]
    arms: dict[str, dict[str, Path | None]]  # by name: the skill or harness, in place of a row's

    def save(self, folder: Path) -> None:
        write_atomically(folder / FILE, self.model_dump_json(indent=2) + "\n")

    def rows(self) -> list[Settings]:
        """Under the lowest caps that any of them names."""
        rows = [setup.settings for setup in self.setups]
        each = {cap: [v for row in rows if (v := getattr(row, cap)) is not None] for cap in CAPS}
        caps = {cap: min(values, default=None) for cap, values in each.items()}
        # A price that is meant for a model with none must not replace another's real one.
        meant = {row.price for row in rows if not has_own_price(row.roles.solver)}
        rows = [row.model_copy(update=caps) for row in rows]
        return [
            row.model_copy(update={"price": None})
            if row.price in meant and has_own_price(row.roles.solver)
            else row
            for row in rows
        ]


def grid_of(given: Mapping[str, Any]) -> Grid:
    lists = {name: _listed(given.get(name)) for name in REPEATABLE}
    arms = {}
    for skill, harness in product(lists["skill"], lists["harness"]):
        typed = {"skill": skill, "harness": harness}
        varied = [str(value) for name, value in typed.items() if len(lists[name]) > 1]
        paths = {name: Path(value).expanduser().resolve() for name, value in typed.items() if value}
        label = " + ".join(varied) or str(skill or harness or "as configured")
        arms[label] = paths | ({"skill": None} if skill == NO_SKILL else {})
    first = next(iter(arms.values()))
    rest = {name: value for name, value in given.items() if name not in REPEATABLE} | first
    setups = []
    for config, tasks, model in product(lists["config"], lists["tasks"], lists["model"]):
        base = {key: value for key, value in config_values(config).items() if key not in first}
        settings = resolve(base, rest | {"tasks": tasks, "model": model})
        _require_own_roles(settings, lists["model"])
        names = [config] if len(lists["config"]) > 1 else []
        names += [tasks or settings.tasks.name] if len(lists["tasks"]) > 1 or not names else []
        benchmark = ", ".join(map(os.fspath, names))
        setups.append(_setup(benchmark, config and Path(config).resolve(), settings))
    return Grid(setups=setups, arms=arms)


def stored_grid(folder: Path, given: Mapping[str, Any]) -> Grid:
    if others := sorted({name for name, value in given.items() if value is not None} - COMMON):
        raise BadInput(
            f"--{others[0].replace('_', '-')} may differ from row to row, so `resume` cannot "
            "change it. Repeat the `eval` command with the same --out."
        )
    try:
        grid = Grid.model_validate_json(read_text(folder / FILE))
    except ValueError:
        raise BadInput(f"{folder / FILE} is damaged. Repeat the `eval` command.") from None
    now = {**given, "out": folder}
    setups = [
        _setup(each.benchmark, each.config, resolve(each.values | {"allow_missing": False}, now))
        for each in grid.setups
    ]
    return Grid(setups=setups, arms=grid.arms)


def _setup(benchmark: str, config: Path | None, settings: Settings) -> Setup:
    values = settings.model_dump(mode="json", exclude_unset=True)
    values["directory"] = str(settings.directory)
    return Setup(benchmark=benchmark, config=config, values=values)


def _listed(value: Any) -> list[Any]:
    return list(dict.fromkeys(value or [None])) if isinstance(value, list | tuple) else [value]


def _require_own_roles(settings: Settings, models: list[str]) -> None:
    role = settings.roles.solver
    apart = "Give each model a settings file, and repeat --config in place of --model."
    if len(models) > 1 and role.price:
        raise BadInput(f"`roles.solver.price` cannot be the price of several models. {apart}")
    providers = {str(model).partition("/")[0] for model in models}
    if len(providers) > 1 and (role.base_url or role.key_variable):
        raise BadInput(f"Models of several providers cannot share an address or a key. {apart}")
