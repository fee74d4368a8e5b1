"""Burnish's Agent Skills, and the functions that render its prompts.

The skills for users are in this folder. Every word that Burnish says to a model is in roles/, as
Jinja templates.
"""

from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import yaml


def instructions(role: str, /, **values: object) -> str:
    """Render a role's standing instructions: the body of roles/ROLE/SKILL.md."""
    return _compile(_read(role, "SKILL.md").split("---\n", 2)[2]).render(values).strip()


def prompt(name: str, /, **values: object) -> str:
    """Render a message from a role's assets. `name` is "ROLE/MESSAGE", or an evolver's MESSAGE."""
    role, _, message = name.rpartition("/")
    role = role or "evolver"
    # Short messages share one file, and each long one has its own.
    source = _read_yaml(role, "messages.yaml").get(message) or _read(
        role, "assets", f"{message}.md"
    )
    return _compile(source).render(values).strip()


def tool_descriptions(role: str) -> dict[str, Any]:
    """Return the descriptions of a role's tools, from its assets/tools.yaml."""
    return _read_yaml(role, "tools.yaml")


@cache
def _read(*path: str) -> str:
    return files(__package__).joinpath("/".join(["roles", *path])).read_text(encoding="utf-8")


@cache
def _read_yaml(role: str, name: str) -> dict[str, Any]:
    return dict(yaml.safe_load(_read(role, "assets", name)))


@cache
def _compile(source: str) -> jinja2.Template:
    template: jinja2.Template = jinja2.Template(
        source, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    return template
