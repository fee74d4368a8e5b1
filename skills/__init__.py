"""Agent Skills. Every word that Burnish says to a model is in these folders, and none in Python."""

from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import yaml

_EVOLVER = files(__package__) / "evolver"


def evolver_instructions() -> str:
    return (_EVOLVER / "SKILL.md").read_text(encoding="utf-8").split("---\n", 2)[2].strip()


def prompt(name: str, /, **values: object) -> str:
    return _template(name).render(values).strip()


def tool_descriptions() -> dict[str, Any]:
    return _yaml("tools.yaml")


@cache
def _yaml(name: str) -> dict[str, Any]:
    return dict(yaml.safe_load((_EVOLVER / "assets" / name).read_text(encoding="utf-8")))


@cache
def _template(name: str) -> jinja2.Template:
    """Short messages share one file, and each long one has its own."""
    source = _yaml("messages.yaml").get(name)
    source = source or (_EVOLVER / "assets" / f"{name}.md").read_text(encoding="utf-8")
    template: jinja2.Template = jinja2.Template(
        source, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    return template
