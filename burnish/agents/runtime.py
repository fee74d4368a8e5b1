"""Where attempts run and are tested: the sandboxes, and each task's environment."""

from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field, replace

from burnish.core.candidates import Repository
from burnish.core.records import Task
from burnish.core.tree import Tree
from burnish.sandbox.choose import Backend
from burnish.sandbox.contract import Sandbox, SandboxSpec
from burnish.sandbox.pool import LayOut, SandboxPool
from burnish.sandbox.software import Software


@dataclass
class TaskRuntime:
    sandboxes: SandboxPool
    repository: Repository
    environment: Software  # for the evolver, and for tasks that bring none
    _environments: dict[tuple[str | None, str | None], Software] = field(default_factory=dict)

    async def prepare(self, tasks: Iterable[Task]) -> list[Backend]:
        needed = dict.fromkeys(map(self._environment_of, tasks))
        return [await self.sandboxes.prepare(environment) for environment in needed]

    def within(self, environment: Software) -> "TaskRuntime":
        return TaskRuntime(self.sandboxes, self.repository, environment)

    def borrow(
        self, task: Task, spec: SandboxSpec, lay_out: LayOut, user: str | None = None
    ) -> AbstractAsyncContextManager[Sandbox]:
        return self.sandboxes.borrow(self._environment_of(task), spec, lay_out, user)

    def load(self, tree_id: str | None) -> Tree:
        return self.repository.load(tree_id).files if tree_id else {}

    def _environment_of(self, task: Task) -> Software:
        if (key := (task.image, task.build)) == (None, None):
            return self.environment
        if key not in self._environments:
            own = replace(self.environment, image=task.image, build=self.load(task.build))
            self._environments[key] = own
        return self._environments[key]
