"""What a strategy may do. It is never handed the test split.

In a run every call is recorded, so a strategy holds no checkpoint code: resuming is running it
again. It must therefore make its calls one at a time, and draw its chances from `random`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TypeVar

from pydantic import BaseModel

from burnish.core.candidates import Candidate
from burnish.core.records import Task
from burnish.core.scores import Scores
from burnish.core.tree import Tree

Answer = TypeVar("Answer", bound=BaseModel)


@dataclass(frozen=True)
class Brief:
    """What a strategy adds to the usual brief, and who gets it."""

    text: str = ""
    role: str = "evolver"
    mode: str = ""
    alone: bool = False  # in a new conversation, without the evolver's notes
    single_call: bool = False  # with no tools, where the evolver is a model
    focus: Sequence[Task] = ()
    traces: Mapping[str, Scores] = field(default_factory=dict)  # more evidence, by folder
    donor: Candidate | None = None  # another candidate, to borrow from
    declares: type[BaseModel] | None = None  # what to state beside an edit


USUAL = Brief()


class Search(ABC):
    """Any call that the cap has no room for ends the search, and `kept` goes to the test."""

    def __init__(
        self, start: Candidate, tasks: list[Task], repeats: int, most_rounds: int, seed: int
    ) -> None:
        self.start = start
        self.tasks = tasks
        self.validation: list[Task] = []  # may be scored, and never shown to the evolver
        self.repeats = repeats
        self.most_rounds = most_rounds
        self.round = 1
        self.kept = start
        self.explanations: dict[Candidate, str] = {}
        self._parents: dict[Candidate, Sequence[Candidate]] = {start: ()}
        self._seed = seed

    def rounds(self) -> Iterator[int]:
        for self.round in range(1, self.most_rounds + 1):  # noqa: B020
            yield self.round

    def keep(self, candidate: Candidate) -> None:
        """This goes to the test if the search ends now."""
        self.kept = candidate

    def random(self, purpose: str) -> Random:
        return Random(f"{self._seed}/{self.round}/{purpose}")

    def ancestry(self, candidate: Candidate) -> list[Candidate]:
        """Itself and all that it came from, the nearest first."""
        found = [candidate]
        for each in found:
            found += [parent for parent in self._parents.get(each, ()) if parent not in found]
        return found

    @abstractmethod
    def allowance(self, shares: int = 1) -> int:
        """One share of the attempts left, of rounds x tasks x repeats or of what the cap buys.

        Divide by `most_rounds` here and not afterwards, since a resume may change it.
        """

    @abstractmethod
    async def evaluate(
        self,
        candidate: Candidate,
        tasks: Sequence[Task] | None = None,
        repeats: int | range | None = None,
    ) -> Scores:
        """An attempt that was made before is free. To confirm one, ask for new repeat numbers."""

    @abstractmethod
    async def demonstrate(self, candidate: Candidate, task: Task) -> Scores | None:
        """The teacher model's attempts. None if there is no teacher."""

    @abstractmethod
    async def edit(
        self, parent: Candidate, scores: Scores, brief: Brief = USUAL
    ) -> Candidate | None:
        """Have the evolver improve `parent`. None if it twice left nothing new and valid."""

    @abstractmethod
    def declared(self, kind: type[Answer]) -> Answer | None:
        """What the last edit stated, if its brief asked for it."""

    @abstractmethod
    async def ask(
        self, kind: type[Answer], about: Candidate, scores: Scores, brief: Brief
    ) -> Answer | None:
        """None if the evolver is no model, or its answer was invalid twice."""

    @abstractmethod
    async def offer(self, parent: Candidate, files: Tree, explanation: str) -> Candidate | None:
        """An edit made by the strategy itself, and checked like any other."""

    @abstractmethod
    async def merge(self, one: Candidate, other: Candidate, scores: Scores) -> Candidate | None:
        """Both lines' changes. `scores` are `one`'s, in case the evolver must mend the result."""

    @abstractmethod
    def decide(
        self,
        candidate: Candidate,
        gate: str,
        accepted: bool,
        reason: str,
        cell: str | None = None,
        **numbers: float,
    ) -> bool:
        """Record a decision for the report, and return `accepted`."""

    @abstractmethod
    def reward(self, role: str, value: float) -> None:
        """Credit that role's last turn, for the trainer."""

    def _adopt(
        self, child: Candidate | None, explanation: str, *parents: Candidate
    ) -> Candidate | None:
        if child:
            self._parents.setdefault(child, parents)
            self.explanations.setdefault(child, explanation)
        return child

    def _common_ancestor(self, one: Candidate, other: Candidate) -> Candidate:
        others = self.ancestry(other)
        return next((each for each in self.ancestry(one) if each in others), self.start)
