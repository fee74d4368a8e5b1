"""`BudgetPlanner`: how much of the cap a search may use, so that the run ends in a verdict."""

import math
from dataclasses import dataclass
from typing import Protocol

from burnish.core.candidates import Candidate
from burnish.core.meter import CapExceeded, Cost, Meter
from burnish.core.records import Task
from burnish.evolver.evaluate.estimates import CostEstimator


class Reserve(Protocol):
    """The part of the cap that is kept for the test. A search learns only its size."""

    def hold_for(self, candidate: Candidate) -> Cost:
        """Keep enough to test this candidate, and return how much that is."""

    def cover_later_searches(self, rounds: int, edit: Cost) -> None:
        """From now on, also keep enough for each later search to take so many rounds."""


@dataclass
class BudgetPlanner:
    """Decides whether a batch or a round fits under the cap, beside the reserve."""

    meter: Meter
    estimator: CostEstimator
    reserve: Reserve
    train: list[Task]
    repeats: int
    opening_repeats: int | None = None  # if a round can begin on fewer than `repeats`
    scores_its_edit: bool = False  # whether a round scores the candidate that it makes

    def update_reserve(self, candidate: Candidate) -> Cost:
        """Size the reserve by what the candidate's training attempts cost, and return it."""
        self.estimator.measure(candidate, self.train, self.repeats)
        return self.reserve.hold_for(candidate)

    def cost_to_go_on(self, candidate: Candidate, edit: Cost) -> Cost:
        """Estimate the least that one more round from this candidate takes, and then the test."""
        reserved = self.update_reserve(candidate)
        repeats = self.opening_repeats or self.repeats
        parent = self.estimator.remaining_cost([candidate], self.train, repeats)
        child = self.estimator.fresh_cost(candidate, self.train, repeats * self.scores_its_edit)
        return parent + child + edit + reserved

    def affordable_attempts(self, candidate: Candidate, beside: Cost) -> float:
        """Return how many more attempts the caps leave to the search, after paying `beside`."""
        reserved = self.update_reserve(candidate)
        batch = self.estimator.fresh_cost(candidate, self.train, 1)
        left = self.meter.left_after(reserved + beside)
        return min(left.attempts, left.usd * batch.attempts / batch.usd if batch.usd else math.inf)

    def require_room(self, cost: Cost) -> None:
        """Raise `CapExceeded` if spending this would pass a cap."""
        if cost != Cost() and (cap := self.meter.exceeded_by(cost)):
            raise CapExceeded(cap)
