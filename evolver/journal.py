"""A run's decisions, each under a stable key in the ledger. Resuming replays them."""

from enum import IntEnum
from typing import Literal, TypeVar

from burnish.core.ledger import Ledger
from burnish.core.records import Edit, Record
from burnish.core.results import AuditResult, Comparison, Round, SearchScore, StoppedBy

Remark = Literal["warning", "unsealed", "unmetered"]
R = TypeVar("R", bound=Record)

TRIES = (1, 2)
AFTER_TRIAL = "/after-trial-"  # joins an edit's key to a later turn of that edit


class Stage(IntEnum):
    NEW = 0
    ATTEMPTED = 1  # something has been bought
    SCORED = 2  # a score has been acted on
    SEARCHED = 3  # the final candidate is fixed
    FINISHED = 4


class Batch(Record):
    candidate: str
    score: float | None
    flaky: int
    missing: list[tuple[str, int]]  # task and repeat: the search went on without these


class Choice(Record):
    final: str
    stopped_by: StoppedBy
    repeats: int  # in the test
    score: SearchScore | None = None  # if there is no test


class Conclusion(Record):
    test: Comparison | None
    audit: AuditResult | None = None


class Journal:
    def __init__(self, ledger: Ledger, fold: int | None = None) -> None:
        self._ledger = ledger
        self.prefix = f"fold-{fold}/" if fold else ""  # each fold's search has its own keys

    def get(self, key: str, kind: type[R]) -> R | None:
        record = self._ledger.step(self.prefix + key)
        return None if record is None else kind.model_validate(record)

    def all_under(self, key: str, kind: type[R]) -> list[R]:
        return list(map(kind.model_validate, self._ledger.steps(self.prefix + key).values()))

    def add(self, key: str, record: R) -> R:
        self._ledger.add_step(self.prefix + key, record.model_dump(mode="json"))
        return record

    def mark(self, key: str) -> None:
        self._ledger.add_step(self.prefix + key, {})

    def has(self, key: str) -> bool:
        return self._ledger.step(self.prefix + key) is not None

    def remark(self, kind: Remark, text: str | None) -> None:
        """About the whole run."""
        if text:
            self._ledger.add_step(f"{kind}/{text}", {})

    def remarks(self, kind: Remark) -> list[str]:
        return list(self._ledger.steps(f"{kind}/"))

    @property
    def choice(self) -> Choice | None:
        return self.get("choice", Choice)

    @property
    def conclusion(self) -> Conclusion | None:
        return self.get("conclusion", Conclusion)

    @property
    def stage(self) -> Stage:
        if self.conclusion:
            return Stage.FINISHED
        if self.choice:
            return Stage.SEARCHED
        if self.has(scores_key(1)) or Journal(self._ledger, fold=1).has(scores_key(1)):
            return Stage.SCORED
        return Stage.ATTEMPTED if self._ledger.has_attempts() else Stage.NEW

    def rounds(self) -> list[Round]:
        rounds: list[Round] = []
        while batch := self.get(scores_key(number := len(rounds) + 1), Batch):
            edits = [edit for n in TRIES if (edit := self.get(edit_key(number, n), Edit))]
            rounds.append(
                Round(
                    round=number,
                    parent=batch.candidate,
                    train_score=batch.score,
                    flaky=batch.flaky,
                    candidate=edits[-1].candidate if edits else None,
                    explanation=edits[-1].explanation if edits else "",
                    problems=edits[-1].problems if edits else [],
                )
            )
        return rounds


def scores_key(number: int) -> str:
    return f"round-{number}/scores"


def edit_key(number: int, attempt: int) -> str:
    return f"round-{number}/edit-{attempt}"
