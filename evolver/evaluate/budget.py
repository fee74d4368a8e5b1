"""How much of the cap the search may use, so that a capped run still ends in a verdict."""

import math
from dataclasses import dataclass, field

from burnish.core.candidates import Candidate
from burnish.core.meter import Cap, Cost
from burnish.core.records import Task
from burnish.evolver.evaluate.evaluator import Evaluator

FIRST_TEST_NUMBER = 1_000_000
TEST_MARGIN = 2  # the test's cost is measured on other tasks, and on an earlier candidate


@dataclass
class BudgetPlanner:
    evaluator: Evaluator
    start: Candidate
    train: list[Task]
    test: list[Task]
    repeats: int
    later_searches: int = 0
    opening_repeats: int | None = None  # if a round can begin on fewer than `repeats`
    scores_its_edit: bool = False  # in the round that made it
    owed: Cost = field(default_factory=Cost)  # to later searches, so that no fold starves them
    # By candidate: the dollars that an attempt cost beyond the estimate from its length.
    _surplus: dict[str, float] = field(default_factory=dict)
    _estimates: dict[tuple[str, str], float] = field(default_factory=dict)

    def measure(
        self, candidate: Candidate, tasks: list[Task], numbers: range | None = None
    ) -> None:
        trials = self.evaluator.recorded(candidate, tasks, numbers or self.repeats).trials
        if paid := [(trial.task, trial.usd) for trial in trials if trial.attempt]:
            beyond = sum(usd - self._estimate(candidate, task) for task, usd in paid)
            self._surplus[candidate.id] = beyond / len(paid)

    def hold_back_for(self, candidate: Candidate) -> None:
        """Keep the test's share of the cap from the search."""
        self.measure(candidate, self.train)
        self.evaluator.meter.held_back = self.test_cost(candidate, self.repeats) + self.owed

    def owe_later_searches(self, rounds: int, edit: Cost) -> None:
        """This search takes another round only if each later one can have as many."""
        surplus = next(reversed(self._surplus.values()), 0)
        usd = sum(max(self._estimate(self.start, task) + surplus, 0) for task in self.test)
        count = rounds * self.later_searches
        passes = (count + self.scores_its_edit * self.later_searches) * self.repeats
        self.owed = Cost(passes * usd + count * edit.usd, passes * len(self.test))

    def test_numbers(self, repeats: int) -> range:
        """Beyond any search's, since a task that one fold tests is trained on by the others."""
        return range(FIRST_TEST_NUMBER, FIRST_TEST_NUMBER + repeats)

    def round_cost(self, candidate: Candidate) -> Cost:
        repeats = self.opening_repeats or self.repeats
        own = self.unbought([candidate], self.train, repeats)
        unmade = self.test_numbers(repeats * self.scores_its_edit)
        return own + self.unbought([candidate], self.train, unmade)

    def affordable_attempts(self, candidate: Candidate, beside: Cost) -> float:
        """How many more the caps leave to the search."""
        self.hold_back_for(candidate)
        meter, unmade = self.evaluator.meter, self.test_numbers(1)
        batch = self.unbought([candidate], self.train, unmade)
        left = meter.left_after(meter.held_back + beside)
        return min(left.attempts, left.usd * batch.attempts / batch.usd if batch.usd else math.inf)

    def test_cost(self, final: Candidate, repeats: int, margin: float = TEST_MARGIN) -> Cost:
        return self.unbought([self.start, final], self.test, self.test_numbers(repeats), margin)

    def affordable_repeats(self, final: Candidate) -> int:
        """Fewer repeats widen the interval a little, which is better than no verdict."""
        for repeats in range(self.repeats, 1, -1):
            if not self.evaluator.meter.exceeded_by(self.test_cost(final, repeats, margin=1)):
                return repeats
        return 1

    def cap_for(self, cap: Cap, cost: Cost) -> str:
        """The flag and value under which `cost` would fit."""
        total = self.evaluator.meter.spent + cost
        if cap == "max_attempts":
            return f"--max-attempts {total.attempts:.0f}"
        places = 2 if total.usd >= 0.1 else 4
        return f"--budget {math.ceil(total.usd * 10**places) / 10**places:.{places}f}"

    def unbought(
        self,
        candidates: list[Candidate],
        tasks: list[Task],
        repeats: int | range,
        margin: float = 1,
    ) -> Cost:
        """The attempts that the ledger lacks, and room to reserve the last one's worst case."""
        latest = next(reversed(self._surplus.values()), 0)
        costs = [
            max(self._estimate(candidate, trial.task) + self._surplus.get(candidate.id, latest), 0)
            for candidate in candidates
            for trial in self.evaluator.recorded(candidate, tasks, repeats).trials
            if not trial.attempt
        ]
        room = self._worst_call(candidates[-1], tasks) if costs else 0
        return Cost(margin * sum(costs) + room, len(costs))

    def _estimate(self, candidate: Candidate, task: Task) -> float:
        if (key := (candidate.id, task.id)) not in self._estimates:
            self._estimates[key] = self.evaluator.solver.least_cost(candidate, task)
        return self._estimates[key]

    def _worst_call(self, candidate: Candidate, tasks: list[Task]) -> float:
        longest = max(tasks, key=lambda task: len(task.input))
        billed = self.evaluator.meter.costliest_call.get("solver", 0)
        solver = self.evaluator.solver
        return max(billed, *(solver.worst_call(c, longest) for c in (self.start, candidate)))
