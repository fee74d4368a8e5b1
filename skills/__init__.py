"""Agent Skills. Those for users are here, and every word that Burnish says to a model in roles/."""

from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import yaml


def instructions(role: str, /, **values: object) -> str:
    return _template(_read(role, "SKILL.md").split("---\n", 2)[2]).render(values).strip()


def prompt(name: str, /, **values: object) -> str:
    """`name` is "role/message", or just an evolver's message."""
    role, _, message = name.rpartition("/")
    role = role or "evolver"
    # Short messages share one file, and each long one has its own.
    source = _yaml(role, "messages.yaml").get(message) or _read(role, "assets", f"{message}.md")
    return _template(source).render(values).strip()


def tool_descriptions(role: str) -> dict[str, Any]:
    return _yaml(role, "tools.yaml")


@cache
def _read(*path: str) -> str:
    return files(__package__).joinpath("/".join(["roles", *path])).read_text(encoding="utf-8")


@cache
def _yaml(role: str, name: str) -> dict[str, Any]:
    return dict(yaml.safe_load(_read(role, "assets", name)))


@cache
def _template(source: str) -> jinja2.Template:
    template: jinja2.Template = jinja2.Template(
        source, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    return template
