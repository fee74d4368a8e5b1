"""How a batch is going, and when its failures are too many to be the skill's."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from burnish.agents.solvers.chat import EMPTY, ONLY_REASONING
from burnish.core.errors import BadInput, BurnishError, OutOfBudget, Paused, Unavailable, Waiting
from burnish.core.records import Grade, Task
from burnish.core.scores import Trial
from burnish.core.settings import OWN, Settings

# All but "training" hold the starting skill, whose failures cannot be an edit's doing.
Purpose = Literal["eval", "first", "training", "test"]

GRADER, TIMED_OUT, TOO_LONG = "grader", "timed out", "prompt too long"
MAX_MISSING = 0.2  # of a batch; more than that is an outage, and not a few bad requests
NEARLY_ALL = 0.75  # in the test, this takes most of the start's attempts too
EARLY_EVIDENCE = 16  # if this many attempts open a batch by failing alike, the rest can wait


@dataclass
class BatchMonitor:
    purpose: Purpose
    keys: list[str]  # of the attempts, in the order in which they are made
    settings: Settings
    done_without: set[str]  # the tasks that an earlier batch went on without
    faults: dict[str, str | None] = field(default_factory=dict)  # by key, for each graded attempt
    grader_errors: dict[str, Grade] = field(default_factory=dict)  # not yet in the ledger
    stop: BurnishError | None = None
    waiting: Waiting | None = None  # for a judge, once everything has been attempted
    void: str | None = None  # the fault whose attempts say nothing, and must be made again
    outage: str = ""
    may_return: bool = False  # whether something is missing that a later try could bring
    _rejected_again: int = 0
    _counts: Counter[str | None] = field(default_factory=Counter)
    _missing_in_a_row: list[str] = field(default_factory=list)

    @property
    def missing(self) -> int:
        return len(self.keys) - len(self.faults)

    def count(self, key: str, trial: Trial) -> None:
        assert trial.attempt and trial.grade
        cause = EMPTY if trial.attempt.cause == ONLY_REASONING else trial.attempt.cause
        fault = self.faults[key] = GRADER if trial.grade.error else cause
        self._counts[fault] += 1
        self._missing_in_a_row.clear()
        if fault and (systemic := self._systemic(fault)):
            self.stop = systemic
            self.void = fault if fault in (TIMED_OUT, TOO_LONG) else self.void

    def count_missing(self, task: Task, failure: Unavailable) -> None:
        self.outage = str(failure)
        self.may_return |= failure.transient
        if self.purpose == "training" and task.id in self.done_without and not failure.transient:
            self._rejected_again += 1  # which is no outage, even if it is all of a small batch
        # A rejection is quick and free, and beside successes it is about that one request.
        elif failure.transient or not self.faults:
            self._missing_in_a_row.append(task.id)

    @property
    def is_worth_another_pass(self) -> bool:
        """A search cannot take back what it decides without the missing attempts."""
        is_final = self.purpose in ("first", "training") and not self.settings.allow_missing
        return is_final and self.may_return

    def should_go_on(self, workers: int) -> bool:
        row = self._missing_in_a_row
        is_outage = len(row) >= workers and len(set(row)) > 1
        return not (self.stop or is_outage)

    def raise_if_incomplete(self) -> None:
        # What was bought before the cap ran out must still be judged.
        is_capped = isinstance(self.stop, OutOfBudget)
        if stop := (self.waiting or self.stop) if is_capped else (self.stop or self.waiting):
            raise stop
        tolerated = 0 if self.purpose == "test" else MAX_MISSING * len(self.keys)
        is_too_many = self.missing - self._rejected_again > tolerated
        if is_too_many and not (self.settings.allow_missing and self.faults):
            raise Paused(
                f"{self.missing} attempts are missing, and none was scored as wrong: "
                f"{self.outage}. Resume once that is mended, or with --allow-missing to go on "
                "without them."
            )

    def _systemic(self, fault: str) -> BurnishError | None:
        share, opening = self._counts[fault] / len(self.keys), self.keys[:EARLY_EVIDENCE]
        is_most = self.purpose in ("eval", "first") and (
            share > 0.5 or all(self.faults.get(key) == fault for key in opening)
        )
        is_nearly_all = self.purpose in ("first", "test") and share > NEARLY_ALL
        limit = self.settings.roles.solver.token_limit

        if fault == GRADER and self.grader_errors and (is_most or is_nearly_all):
            ((cause, _),) = Counter(g.error for g in self.grader_errors.values()).most_common(1)
            resume = "resume" if is_most else "resume, with --regrade if its source changed"
            # A framework's own grader cannot be run apart from its attempt.
            kept = "" if self.settings.grader == OWN else " The attempts will not be bought again."
            return BadInput(
                f"The grader {self.settings.grader_name} is broken: it failed on most attempts "
                f"({cause}). Repair it and {resume}.{kept}"
            )
        if fault == EMPTY and is_most:
            return BadInput(
                "Most replies were empty or held only reasoning. Raise the token limit from "
                f"{limit} with --max-tokens, or lower `roles.solver.reasoning_effort`."
            )
        if fault == TOO_LONG and is_most:
            return BadInput(
                f"Most prompts do not fit the model's context beside a reply of {limit} tokens. "
                "Lower --max-tokens, or serve the model with a longer context."
            )
        if fault == TIMED_OUT and is_nearly_all:
            return Paused(
                f"Nearly all attempts timed out after {self.settings.timeout:g} s, the starting "
                "skill's too, so none was scored as wrong. Check the server"
                + (", or raise --timeout." if self.purpose == "first" else ".")
            )
        return None
