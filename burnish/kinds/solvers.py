"""The solvers: the values of `--solver`."""

from dataclasses import dataclass

from burnish.kinds.coding_agents import CODING_AGENTS


@dataclass(frozen=True, kw_only=True)
class SolverKind:
    """What a solver needs in order to attempt a task."""

    implementation: str  # a subclass of `Solver`, and of `SandboxedSolver` if it `runs_code`
    trigger_implementation: str | None = None  # takes its place under --trigger
    described_as: str  # the evolver is told of it in skills/roles/evolver/assets/NAME-solver.md
    in_plan: str = ""  # follows the model's name in the plan; may hold {entry_point}
    runs_code: bool = False  # so each attempt has a sandbox
    runs_harness: bool = False  # so harness/ is part of the candidate
    needs_tools: bool = False  # its model must be able to call them
    uses_gateway: bool = False  # its calls come from inside the sandbox


SOLVERS = {
    "chat": SolverKind(
        implementation="burnish.agents.solvers.chat:ChatSolver",
        trigger_implementation="burnish.agents.solvers.trigger:TriggerSolver",
        described_as="chat",
    ),
    "agent": SolverKind(
        implementation="burnish.agents.solvers.agent:AgentSolver",
        described_as="agent",
        in_plan=" with bash",
        runs_code=True,
        needs_tools=True,
    ),
    "harness": SolverKind(
        implementation="burnish.agents.solvers.harness:HarnessSolver",
        described_as="harness",
        in_plan=" through {entry_point}",
        runs_code=True,
        runs_harness=True,
        uses_gateway=True,
    ),
    **{
        name: SolverKind(
            implementation="burnish.agents.solvers.coding_agent:CodingAgentSolver",
            described_as="agent",
            in_plan=f" in {name}",
            runs_code=True,
            needs_tools=True,
            uses_gateway=True,
        )
        for name in CODING_AGENTS
    },
}
