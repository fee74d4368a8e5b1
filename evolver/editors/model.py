"""The stateful evolver: one agent, in one conversation and one workspace for the whole run."""

from burnish.agents.agent import Agent
from burnish.core.errors import OutOfBudget
from burnish.core.records import Usage
from burnish.core.tree import inside
from burnish.evolver.editors.base import Assignment, Editor, Work

TYPICAL_STEPS = 20
TYPICAL_STEP = Usage(input=25_000, cache_read=23_500, cache_write=1_500, output=400)


class ModelEditor(Editor):
    def __init__(self, agent: Agent, where: str) -> None:
        self._agent = agent
        self.typical_cost = TYPICAL_STEPS * agent.model.price.of(TYPICAL_STEP)
        self.description = f"{agent.model.role.model}, with {where}"

    async def edit(self, assignment: Assignment) -> Work:
        workspace, toolbox = assignment.workspace, self._agent.toolbox
        try:
            said = await self._agent.work(
                assignment.step, assignment.brief, workspace.read_only, workspace.writable
            )
        except OutOfBudget:
            if inside("candidate", toolbox.files) == inside("candidate", workspace.writable):
                raise
            said = "[stopped by the budget]"
        return Work(toolbox.files, said)

    def expected_cost(self) -> float:
        """As much as the last edit, and room to reserve one more call."""
        agent = self._agent
        next_call = agent.model.worst_case(agent.request(agent.conversation.context))
        return agent.conversation.cost_of_last_step + next_call

    def close(self) -> None:
        self._agent.toolbox.close()
