"""The evolvers: the values of `--evolver`. In the code, each is an `Editor`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from burnish.kinds.coding_agents import CODING_AGENTS


@dataclass(frozen=True, kw_only=True)
class EvolverKind:
    """What an evolver needs in order to edit a candidate."""

    implementation: str  # a subclass of `Editor`
    argument: str = ""  # if it is written NAME:ARGUMENT
    uses_model: bool = False  # that of the `evolver` role, which must be able to call tools
    uses_gateway: bool = False  # its calls come from inside the sandbox
    runs_commands: bool = False  # in a sandbox, if there is one
    follows_briefs: bool = True  # if not, it gets no question, no second try and no `adapt`
    is_host: bool = False  # it works outside Burnish, and can read the run folder
    defaults: Mapping[str, object] = field(default_factory=dict)  # of other settings


# When --evolver is a model's name, or is not given.
MODEL_EVOLVER = EvolverKind(
    implementation="burnish.evolver.edit.editors.model:ModelEditor",
    uses_model=True,
    runs_commands=True,
)

EVOLVERS = {
    "host": EvolverKind(
        implementation="burnish.evolver.edit.editors.host:HostEditor", is_host=True
    ),
    **{
        name: EvolverKind(
            implementation="burnish.evolver.edit.editors.coding_agent:CodingAgentEditor",
            uses_model=True,
            uses_gateway=True,
            runs_commands=True,
        )
        for name in CODING_AGENTS
    },
    "examples": EvolverKind(
        implementation="burnish.evolver.edit.editors.examples:ExamplesEditor",
        follows_briefs=False,
        # Its examples flatter the training score, so it has its own check for harm.
        defaults={"strategy": "evoskill"},
    ),
    "cmd": EvolverKind(
        implementation="burnish.evolver.edit.editors.command:CommandEditor",
        argument="COMMAND",
        runs_commands=True,
    ),
}


def find_evolver(value: str) -> EvolverKind | None:
    """Return the row for a value of --evolver, if it is well formed and no model's name."""
    name, colon, argument = value.partition(":")
    kind = EVOLVERS.get(name)
    return kind if kind and (argument.strip() if kind.argument else not colon) else None


def evolver_forms() -> list[str]:
    """List the ways to write an evolver that is no model, for help and messages."""
    return [f"{name}:{kind.argument}" if kind.argument else name for name, kind in EVOLVERS.items()]
