"""Every setting, under the one name that it has as a flag, a YAML key and an argument."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from burnish.core.records import Split
from burnish.kinds import one_of
from burnish.kinds.coding_agents import CODING_AGENTS
from burnish.kinds.evolvers import MODEL_EVOLVER, EvolverKind, evolver_forms, find_evolver
from burnish.kinds.providers import PROVIDERS, ProviderKind, is_model, model_forms
from burnish.kinds.solvers import SOLVERS, SolverKind
from burnish.kinds.strategies import STRATEGIES, USER_STRATEGY, StrategyKind

OWN = "own"  # the --grader that stands for a format's own
TRIGGER_CALLS = 3  # the choice of a skill comes early, and the rest of the task is not wanted


def _model(name: str) -> str:
    if not is_model(name):
        raise ValueError(f"write it as {model_forms()}")
    return name


def _solver(name: object) -> object:
    if not (isinstance(name, str) and name in SOLVERS):
        raise ValueError(f"Input should be {one_of(map(repr, SOLVERS))}")
    return name


def _evolver(name: str) -> str:
    if not (find_evolver(name) or is_model(name)):
        raise ValueError(f"use {', '.join(evolver_forms())}, or a model: {model_forms()}")
    return name


def _strategy(name: str) -> str:
    if not (name in STRATEGIES or re.fullmatch(r".+\.py:\w+", name)):
        raise ValueError(f"use {', '.join(STRATEGIES)}, or your own as FILE.py:FUNCTION")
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


def _entry(entry: str) -> str:
    entry = f"{entry}:solve" if entry.endswith(".py") and not entry.startswith("cmd:") else entry
    if not re.fullmatch(r"cmd:\s*\S.*|.+\.py:\w+", entry, re.DOTALL):
        raise ValueError("write FILE.py:FUNCTION or cmd:COMMAND")
    return entry


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError("write the variable's name, and never its value")
    return name


def _host(host: str) -> str:
    if not re.fullmatch(r"(\*\.)?[\w-]+(\.[\w-]+)*(:\d{1,5})?", host):
        raise ValueError("write a host's name, such as pypi.example, *.example.org or db:8080")
    return host


def head_address(address: str) -> str:
    port = re.fullmatch(r"(?:[\w.-]+|\[[\da-fA-F:]+\]):(\d{1,5})", address)
    if not port or not 0 < int(port[1]) < 2**16:
        raise ValueError("write the head's HOST:PORT, as for `ray start --address`, with no ray://")
    return address


def _price(price: object) -> object:
    parts = price.replace("$", "").split(",") if isinstance(price, str) else price
    if not isinstance(parts, list | tuple) or len(parts) != 2:
        raise ValueError("write IN,OUT in dollars per million tokens, such as 0.5,1.5")
    return parts


def _range(ends: object) -> object:
    parts = ends.split(",") if isinstance(ends, str) else ends
    if not isinstance(parts, list | tuple) or len(parts) != 2 or len(set(map(float, parts))) != 2:
        raise ValueError("write WORST,BEST: 0,100 if higher is better, or 100,0 if lower is")
    return parts


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | Path) else value


Listed = BeforeValidator(_as_list)
Variable = Annotated[str, AfterValidator(_variable)]
Host = Annotated[str, AfterValidator(_host)]
ModelName = Annotated[str, AfterValidator(_model)]
Url = Annotated[str, AfterValidator(_url)]
FlatPrice = Annotated[tuple[NonNegativeFloat, NonNegativeFloat], BeforeValidator(_price)]


class Strict(BaseModel):
    # Defaults are validated too, so that 600 is 600.0 both before and after a resume.
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True
    )


class Role(Strict):
    """How one role calls its model."""

    model: ModelName | None = None
    base_url: Url | None = None
    key_variable: Variable | None = None
    max_tokens: PositiveInt | None = None
    context_tokens: PositiveInt | None = None
    temperature: NonNegativeFloat | None = None
    reasoning_effort: str | None = None
    extra_body: dict[str, Any] = {}
    price: FlatPrice | None = None

    @property
    def provider(self) -> str:
        return (self.model or "").partition("/")[0]

    @property
    def provider_kind(self) -> ProviderKind:
        return PROVIDERS[self.provider]

    @property
    def is_local(self) -> bool:
        """Whether the model runs in this process."""
        return bool(self.model) and self.provider_kind.in_process

    @property
    def name(self) -> str:
        return (self.model or "").partition("/")[2]

    @property
    def public_name(self) -> str:
        """The name without the path, if the model is a folder on this machine."""
        return Path(self.name).name if Path(self.name).is_absolute() else self.name

    @property
    def key_name(self) -> str:
        return self.key_variable or f"{self.provider.upper()}_API_KEY"

    @property
    def token_limit(self) -> int:
        return self.max_tokens or (256 if self.is_local else 4096)


class Roles(Strict):
    solver: Role = Role()
    evolver: Role = Role()
    user: Role = Role()  # the simulated one
    judge: Role = Role()
    teacher: Role = Role()


class Settings(Strict):
    tasks: Path
    format: str | None = None
    input_column: str | None = None
    expected_column: str | None = None
    test_fraction: Annotated[float, Field(gt=0, lt=1)] = 0.5
    no_holdout: bool = False
    folds: Annotated[int, Field(ge=2)] | None = None
    split: Split | None = None
    seed: int = 0

    grader: str = "exact"
    grader_timeout: PositiveFloat = 60
    score_range: Annotated[tuple[float, float], BeforeValidator(_range)] = (0, 1)
    judge_repeats: PositiveInt = 1
    pass_at: Annotated[float, Field(gt=0, le=1)] = 1
    no_audit: bool = False

    skill: Path | None = None
    harness: Path | None = None
    entry: Annotated[str, AfterValidator(_entry)] | None = None
    solver: Annotated[str, BeforeValidator(_solver)] = "chat"
    subscription: bool = False
    trigger: str | None = None
    roles: Roles = Roles()
    timeout: PositiveFloat = 600
    attempt_calls: PositiveInt = 50
    attempt_tokens: PositiveInt = 2_000_000

    sandbox: Literal["auto", "docker", "bwrap", "none"] = "auto"
    image: str | None = None
    requirements: Path | None = None
    allow_host: Annotated[list[Host], Listed] = []
    allow_model: Annotated[list[ModelName], Listed] = []
    pass_env: Annotated[list[Variable], Listed] = []

    evolver: Annotated[str, AfterValidator(_evolver)] | None = None  # None: the role's model
    strategy: Annotated[str, AfterValidator(_strategy)] = "auto"
    warm_start: Path | None = None
    test_now: bool = False
    rounds: PositiveInt = 3
    repeats: PositiveInt | None = None
    feedback: Literal["full", "pass-fail"] = "full"
    brief: str = ""
    reference: Annotated[list[Path], Listed] = []
    evolver_steps: PositiveInt = 60
    evolver_timeout: PositiveFloat = 1800
    trial_attempts: NonNegativeInt = 10
    editable: Annotated[list[str], Listed] = []
    frozen: Annotated[list[str], Listed] = []

    margin: Annotated[float, Field(gt=0, lt=1)] = 0.05
    contract: Path | None = None
    junit: Path | None = None

    budget: NonNegativeFloat | None = None
    price: FlatPrice | None = None
    max_attempts: PositiveInt | None = None
    concurrency: PositiveInt | None = None
    patience: NonNegativeFloat = 90
    allow_missing: bool = False
    executor: Literal["local", "ray"] = "local"
    ray_address: Annotated[str, AfterValidator(head_address)] | None = None

    training: dict[str, Any] = {}  # `burnish train` checks these

    out: Path | None = None
    directory: Path = Field(default_factory=Path.cwd)  # where the grader runs

    @model_validator(mode="before")
    @classmethod
    def _implied_defaults(cls, values: dict[str, Any]) -> dict[str, Any]:
        implied: dict[str, Any] = {"solver": "harness"} if values.get("harness") else {}
        implied |= {"attempt_calls": TRIGGER_CALLS} if values.get("trigger") else {}
        evolver = find_evolver(str(values.get("evolver"))) or MODEL_EVOLVER
        strategy = STRATEGIES.get(str(values.get("strategy")), USER_STRATEGY)
        return {**implied, **evolver.defaults, **strategy.defaults, **values}

    @model_validator(mode="after")
    def _no_setting_is_ignored(self) -> Self:
        # The tasks' format may yet imply a solver. These are checked again once it is named.
        is_open = self.format is None and "solver" not in self.model_fields_set
        has_code = self.solver_kind.runs_code or is_open
        is_harness = self.solver_kind.runs_harness
        needs = {
            "harness entry allow_model": (is_harness, "needs --solver harness"),
            "allow_host pass_env": (has_code, "needs a --solver other than chat"),
            "subscription": (self.on_subscription, "needs a coding agent as --solver or --evolver"),
            "folds": (not self.no_holdout, "cannot go with --no-holdout"),
            "warm_start": (not self.folds, "cannot go with --folds, which tests every task"),
            "trigger": (
                not is_harness and self.grader == "exact",
                "takes no --harness or --grader",
            ),
        }
        for names, (is_met, complaint) in needs.items():
            for name in names.split():
                if getattr(self, name) and not is_met:
                    raise ValueError(f"--{name.replace('_', '-')} {complaint}")
        if self.roles.teacher.model and not self.strategy_kind.uses_teacher:
            raise ValueError("--teacher needs --strategy darwinx")
        roles = [role for _, role in self.roles if role.model] + self.other_models
        if keys := {role.key_name for role in roles}.intersection(self.pass_env):
            raise ValueError(f"--pass-env {keys.pop()} would let the model's key out. Drop it")
        return self

    @property
    def solver_kind(self) -> SolverKind:
        return SOLVERS[self.solver]

    @property
    def evolver_kind(self) -> EvolverKind:
        return find_evolver(self.evolver or "") or MODEL_EVOLVER

    @property
    def strategy_kind(self) -> StrategyKind:
        return STRATEGIES.get(self.strategy, USER_STRATEGY)

    @property
    def on_subscription(self) -> dict[str, str]:
        """The roles that the user's own programs play, and those programs."""
        players = {"solver": self.solver, "evolver": self.evolver or ""}
        return {
            role: name
            for role, name in players.items()
            if self.subscription and name in CODING_AGENTS
        }

    @property
    def grader_name(self) -> str:
        if self.trigger:
            return f"whether {self.trigger} is activated"
        return f"{self.format}'s own" if self.grader == OWN else self.grader

    @property
    def opened(self) -> list[str]:
        hosts = [f"the host {host}" for host in self.allow_host]
        return hosts + [f"the variable {name}" for name in self.pass_env]

    @property
    def entry_point(self) -> str:
        file = self.harness.name if self.harness and self.harness.suffix == ".py" else "agent.py"
        return self.entry or f"{file}:solve"

    @property
    def evolver_role(self) -> Role | None:
        """None when the evolver is not a model."""
        if not self.evolver_kind.uses_model:
            return None
        role = self._like_the_solver(self.roles.evolver)
        limit = role.max_tokens or (1024 if role.is_local else 8192)
        return role.model_copy(update={"max_tokens": limit})

    @property
    def user_role(self) -> Role:
        return self._like_the_solver(self.roles.user)

    @property
    def judge_role(self) -> Role:
        return self._like_the_solver(self.roles.judge)

    @property
    def auditor_role(self) -> Role | None:
        """The judge. The solver's model stands in only if it is served, and can be called."""
        role = self.judge_role
        is_unfit = role.is_local or "solver" in self.on_subscription
        return None if self.no_audit or (is_unfit and not self.roles.judge.model) else role

    @property
    def teacher_role(self) -> Role:
        return self._like_the_solver(self.roles.teacher)

    @property
    def home(self) -> Path:
        """Where the grader's paths start."""
        return self.directory.resolve() if self.directory.is_dir() else Path.cwd()

    @property
    def other_models(self) -> list[Role]:
        """Those of the solver's provider are at its address."""
        solver = self.roles.solver
        there = solver.model_dump(include={"base_url", "key_variable"})
        return [
            Role(model=name, max_tokens=solver.max_tokens, **there)
            if name.startswith(f"{solver.provider}/")
            else Role(model=name, max_tokens=solver.max_tokens)
            for name in self.allow_model
        ]

    def _like_the_solver(self, own: Role) -> Role:
        """A role that names no model has the solver's."""
        solver = self.roles.solver
        values: dict[str, Any] = {}
        if own.model in (None, solver.model):
            values = solver.model_dump(include={"model", "context_tokens", "price"})
            if own.base_url in (None, solver.base_url):
                values |= solver.model_dump(include={"base_url", "key_variable"})
        return Role(**values | own.model_dump(exclude_defaults=True))

    @property
    def run_repeats(self) -> int:
        """A local model decodes greedily by default, so a second attempt would add nothing."""
        solver = self.roles.solver
        return self.repeats or (1 if solver.is_local and not solver.temperature else 3)

    @property
    def in_flight(self) -> int:
        if self.solver_kind.runs_code:  # each attempt has a sandbox, which takes processor time
            return self.concurrency or min(max(2 * (os.cpu_count() or 1), 4), 16)
        return self.concurrency or (64 if self.roles.solver.is_local else 16)

    @property
    def max_in_flight(self) -> int:
        """Unless the user named a number, a server that keeps up is given more than `in_flight`."""
        is_remote_chat = not (self.solver_kind.runs_code or self.roles.solver.is_local)
        # With a judge that is twice as many connections, and macOS allows 256 open files.
        return self.concurrency or (96 if is_remote_chat else self.in_flight)
