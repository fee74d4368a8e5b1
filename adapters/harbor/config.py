"""The part of a task.toml that bears on an attempt."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt, model_validator

from burnish.core.records import Task

COLUMN = "harbor"
VARIABLE = re.compile(r"\$\{([^}:]+)(?::-(.*))?\}")
MEGABYTES = {"K": 2**-10, "M": 1, "G": 2**10}


class Section(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, allow_inf_nan=False)


class Networked(Section):
    network_mode: Literal["public", "no-network", "allowlist"] | None = None
    allowed_hosts: list[str] = []


class Agent(Networked):
    timeout_sec: PositiveFloat = 3600  # Harbor has no limit by default, and a sandbox must
    user: str | None = None


class Verifier(Networked):
    timeout_sec: PositiveFloat = 600
    user: str | None = None
    env: dict[str, str] = {}
    environment_mode: Literal["shared", "separate"] = "shared"


class Healthcheck(Section):
    command: str
    interval_sec: float = 5
    timeout_sec: PositiveFloat = 30
    start_period_sec: float = 0
    retries: int = 3


class Environment(Networked):
    docker_image: str | None = None
    os: str = "linux"
    cpus: PositiveFloat | None = None
    memory_mb: PositiveInt = 4096
    storage_mb: PositiveInt = 10240
    workdir: str | None = None
    env: dict[str, str] = {}
    healthcheck: Healthcheck | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_older_names(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        values = dict(given)
        for name in {"memory", "storage"} & values.keys():
            if not (size := re.fullmatch(r"([\d.]+)([KMG])", str(values.pop(name)).upper())):
                raise ValueError(f"write {name} as a size, such as 2G")
            values.setdefault(f"{name}_mb", int(float(size[1]) * MEGABYTES[size[2]]))
        if (is_open := values.pop("allow_internet", None)) is not None:
            values.setdefault("network_mode", "public" if is_open else "no-network")
        return values


class Metadata(BaseModel):
    """Free-form to Harbor, so a task can say these to Burnish and still run there."""

    category: Any = None
    group: Any = None
    split: Any = None
    keep_services: bool | None = None


class Config(Section):
    metadata: Metadata = Metadata()
    agent: Agent = Agent()
    verifier: Verifier = Verifier()
    environment: Environment = Environment()

    @classmethod
    def of(cls, task: Task) -> "Config":
        return cls.model_validate(task.columns[COLUMN])

    @property
    def others(self) -> dict[str, Any]:
        """The keys that are not read here, and are set to something."""
        sections: dict[str, Section] = {"": self, "agent.": self.agent}
        sections |= {"verifier.": self.verifier, "environment.": self.environment}
        return {
            prefix + key: value
            for prefix, section in sections.items()
            for key, value in (section.model_extra or {}).items()
            if value or value == {}
        }

    def policy(self, phase: Networked) -> Networked:
        return phase if phase.network_mode else self.environment

    def hosts(self, phase: Networked, allowed: list[str]) -> list[str]:
        """Those that the user has opened, and the task does not forbid."""
        policy = self.policy(phase)
        if policy.network_mode in (None, "public"):
            return allowed
        both = (
            (theirs if fnmatchcase(theirs, ours) else ours) + colon + port
            for ours, colon, port in (host.lower().partition(":") for host in allowed)
            for theirs in map(str.lower, policy.allowed_hosts)
            if fnmatchcase(theirs, ours) or fnmatchcase(ours, theirs)
        )
        return list(dict.fromkeys(both))

    def variables_needed(self) -> set[str]:
        values = [*self.environment.env.values(), *self.verifier.env.values()]
        return {found[1] for found in map(VARIABLE.fullmatch, values) if found and found[2] is None}


def filled(env: Mapping[str, str], passed: Mapping[str, str]) -> dict[str, str]:
    """`${NAME}` is taken only from what the user passed by name."""
    return {
        name: passed.get(found[1], found[2] or "") if (found := VARIABLE.fullmatch(text)) else text
        for name, text in env.items()
    }
