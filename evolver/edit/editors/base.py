"""What every kind of evolver is given, and what it answers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

from burnish.core.candidates import Candidate
from burnish.core.scores import Scores
from burnish.core.tree import Tree
from burnish.evolver.edit.workspace import Workspace
from burnish.evolver.strategies.interface import USUAL, Brief


@dataclass(frozen=True)
class EditRequest:
    step: str  # its key in the ledger; after a kill, the same assignment comes again
    round: int
    brief: str
    parent: Candidate
    scores: Scores
    workspace: Workspace
    agent: str  # whose instructions go with it
    conversation: str  # under which the ledger keeps its turns
    order: Brief = USUAL
    is_question: bool = False  # then changes to the candidate are ignored
    goes_on: bool = False  # from an earlier turn of the same exchange


class EditResult(NamedTuple):
    files: Tree  # the writable folders
    explanation: str


class Editor(ABC):
    description: str  # for the plan
    typical_cost: float = 0  # a guess at an edit's dollars, for advice and never for the cap
    can_answer = True  # whether it reads its brief, and so can take a question or another try
    unsealed: str | None = None  # why the seal rests on good conduct
    unmetered: str | None = None  # spending that Burnish cannot see

    @abstractmethod
    async def edit(self, assignment: EditRequest) -> EditResult: ...

    def expected_cost(self) -> float:
        """The dollars that must be left for the next edit."""
        return 0

    def close(self) -> None:  # noqa: B027  (most editors hold nothing)
        """Release the sandbox, if there is one."""
