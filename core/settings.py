"""Every setting, under the one name that it has as a flag, a YAML key and an argument."""

from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
)

from burnish.core.records import Split

PROVIDERS = ("anthropic", "openai", "vllm", "local")
MODEL_FORMS = "anthropic/NAME, openai/NAME, vllm/NAME or local/HUB_ID_OR_FOLDER"


def is_model(name: str) -> bool:
    provider, _, rest = name.partition("/")
    return provider in PROVIDERS and bool(rest)


def _model(name: str) -> str:
    if not is_model(name):
        raise ValueError(f"write it as {MODEL_FORMS}")
    return name


def _evolver(name: str) -> str:
    is_command = name.startswith("cmd:") and name[4:].strip()
    if not (name in ("examples", "host") or is_command or is_model(name)):
        raise ValueError(f"use examples, host, cmd:COMMAND, or a model: {MODEL_FORMS}")
    return name


def _url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("write a whole address, such as http://localhost:8000/v1")
    if parts.username or parts.query:
        raise ValueError(
            "a run folder stores the address and must hold no key: leave out the user and "
            "query parts, and name the key's variable in `key_variable`"
        )
    return url


def _price(price: object) -> object:
    parts = price.replace("$", "").split(",") if isinstance(price, str) else price
    if not isinstance(parts, list | tuple) or len(parts) != 2:
        raise ValueError("write IN,OUT in dollars per million tokens, such as 0.5,1.5")
    return parts


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | Path) else value


ModelName = Annotated[str, AfterValidator(_model)]
Url = Annotated[str, AfterValidator(_url)]
Price = Annotated[tuple[NonNegativeFloat, NonNegativeFloat], BeforeValidator(_price)]


class Strict(BaseModel):
    # Defaults are validated too, so that 600 is 600.0 both before and after a resume.
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True
    )


class Role(Strict):
    """How one role calls its model."""

    model: ModelName | None = None
    base_url: Url | None = None
    key_variable: Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")] | None = None
    max_tokens: PositiveInt | None = None
    context_tokens: PositiveInt | None = None
    temperature: NonNegativeFloat | None = None
    reasoning_effort: str | None = None
    extra_body: dict[str, Any] = {}
    price: Price | None = None

    @property
    def provider(self) -> str:
        return (self.model or "").partition("/")[0]

    @property
    def name(self) -> str:
        return (self.model or "").partition("/")[2]

    @property
    def public_name(self) -> str:
        """The name without the path, if the model is a folder on this machine."""
        return Path(self.name).name if Path(self.name).is_absolute() else self.name

    @property
    def token_limit(self) -> int:
        return self.max_tokens or (256 if self.provider == "local" else 4096)


class Roles(Strict):
    solver: Role = Role()
    evolver: Role = Role()


class Settings(Strict):
    tasks: Path
    input_column: str | None = None
    expected_column: str | None = None
    test_fraction: Annotated[float, Field(gt=0, lt=1)] = 0.5
    no_holdout: bool = False
    split: Split | None = None
    seed: int = 0

    grader: str = "exact"
    grader_timeout: PositiveFloat = 60
    pass_at: Annotated[float, Field(gt=0, le=1)] = 1

    skill: Path | None = None
    solver: Literal["chat"] = "chat"
    roles: Roles = Roles()
    timeout: PositiveFloat = 600

    evolver: Annotated[str, AfterValidator(_evolver)] | None = None  # None: the role's model
    strategy: Literal["evoskill"] = "evoskill"
    rounds: PositiveInt = 3
    repeats: PositiveInt | None = None
    feedback: Literal["full", "pass-fail"] = "full"
    brief: str = ""
    reference: Annotated[list[Path], BeforeValidator(_as_list)] = []
    evolver_steps: PositiveInt = 60
    evolver_timeout: PositiveFloat = 1800
    sandbox: Literal["auto", "docker", "bwrap", "none"] = "auto"
    image: str | None = None

    budget: NonNegativeFloat | None = None
    price: Price | None = None
    max_attempts: PositiveInt | None = None
    concurrency: PositiveInt | None = None
    patience: NonNegativeFloat = 90
    allow_missing: bool = False

    out: Path | None = None
    directory: Path = Field(default_factory=Path.cwd)  # where the grader runs

    @property
    def evolver_role(self) -> Role | None:
        """None when the evolver is not a model. By default it is the solver's model."""
        if self.evolver:
            return None
        solver, own = self.roles.solver, self.roles.evolver
        values: dict[str, Any] = {}
        if own.model in (None, solver.model):
            values = solver.model_dump(include={"model", "context_tokens", "price"})
            if own.base_url in (None, solver.base_url):
                values |= solver.model_dump(include={"base_url", "key_variable"})
        role = Role(**values | own.model_dump(exclude_defaults=True))
        limit = own.max_tokens or (1024 if role.provider == "local" else 8192)
        return role.model_copy(update={"max_tokens": limit})

    @property
    def run_repeats(self) -> int:
        """A local model decodes greedily by default, so a second attempt would add nothing."""
        solver = self.roles.solver
        return self.repeats or (1 if solver.provider == "local" and not solver.temperature else 3)

    @property
    def in_flight(self) -> int:
        return self.concurrency or (64 if self.roles.solver.provider == "local" else 16)
