"""A run's decisions, each under a stable key in the ledger. Resuming replays them."""

from enum import IntEnum
from typing import ClassVar, Literal, TypeVar

from burnish.core.errors import Paused
from burnish.core.ledger import Ledger
from burnish.core.meter import Cost
from burnish.core.records import Edit, Record
from burnish.core.results import AuditResult, Comparison, Decision, Round, SearchScore, StoppedBy
from burnish.core.scores import Scores

Remark = Literal["warning", "unsealed", "unmetered"]
R = TypeVar("R", bound=Record)

TRIES = range(5)  # the first is a draft that code made
AFTER_TRIAL = "/after-trial-"  # joins an edit's key to a later turn of that edit


class Stage(IntEnum):
    NEW = 0
    ATTEMPTED = 1  # something has been bought
    SCORED = 2  # a score has been acted on
    SEARCHED = 3  # the final candidate is fixed
    FINISHED = 4


class Batch(Record):
    ASKED: ClassVar = {"candidate", "tasks", "repeats", "by_teacher"}

    round: int
    candidate: str
    tasks: list[str] | None  # None for every training task
    repeats: list[int]
    by_teacher: bool = False
    score: float | None = None
    flaky: int = 0
    missing: list[tuple[str, int]] = []  # task and repeat: the search went on without these
    usd: float = 0  # these two are the run's totals when it ended
    attempts: int = 0

    def ended(self, scores: Scores, spent: Cost) -> "Batch":
        missing = [(trial.task.id, trial.repeat) for trial in scores.trials if not trial.grade]
        found = {"score": scores.mean, "flaky": scores.flaky, "missing": missing}
        return self.model_copy(update=found | {"usd": spent.usd, "attempts": int(spent.attempts)})


class Exchange(Record):
    """A role's edit or answer, with its trials and repairs. Its steps start `round-LABEL/`."""

    ASKED: ClassVar = {"kind", "role", "mode", "parent", "other"}

    label: str
    round: int
    kind: str  # "edit" or "answer"
    role: str
    mode: str
    conversation: str  # under which the ledger keeps its turns
    parent: str
    other: str | None  # what the parent is merged with
    train_score: float | None  # the parent's
    flaky: int


class EditRecord(Record):
    """What the evolver left at the end of a turn."""

    files: str
    explanation: str


class Kept(Record):
    candidate: str


class Number(Record):
    value: float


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

    def replayed(self, key: str, asked: R, fields: set[str]) -> R | None:
        """The record of this call, if it was made before."""
        recorded = self.get(key, type(asked))
        if recorded and recorded.model_dump(include=fields) != asked.model_dump(include=fields):
            raise Paused(
                f"At {key} the search no longer goes as it did, so the strategy or the grader has "
                "changed. Every attempt is kept. Resume with --test-now to test the best "
                "candidate so far, or start a new run with --warm-start."
            )
        return recorded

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

    @property
    def kept(self) -> str | None:
        return next((kept.candidate for kept in reversed(self.all_under("kept/", Kept))), None)

    def batches(self) -> list[Batch]:
        return self.all_under("scores/", Batch)

    def decisions(self) -> list[Decision]:
        return self.all_under("decisions/", Decision)

    def exchanges(self) -> list[Exchange]:
        return self.all_under("exchanges/", Exchange)

    def reward(self, exchange: Exchange) -> float | None:
        reward = self.get(f"rewards/{exchange.label}", Number)
        return reward.value if reward else None

    def rounds(self) -> list[Round]:
        return [self._round(each) for each in self.exchanges() if each.kind == "edit"]

    def _round(self, exchange: Exchange) -> Round:
        edits = [edit for n in TRIES if (edit := self.get(edit_key(exchange.label, n), Edit))]
        return Round(
            **exchange.model_dump(include={"round", "parent", "role", "train_score", "flaky"}),
            **(edits[-1].model_dump(exclude={"parent"}) if edits else {}),
            merged_with=exchange.other,
        )


def scores_key(label: int | str) -> str:
    return f"scores/{label}"


def edit_key(label: int | str, attempt: int) -> str:
    return f"round-{label}/edit-{attempt}"
