"""What `run`, `resume` and `eval` answer. These fields are public: add, never change."""

from typing import Literal

from burnish.core.records import Record

Status = Literal["finished", "paused", "waiting", "running"]
StoppedBy = Literal["rounds", "budget", "max_attempts"]
Verdict = Literal["improved", "worse", "inconclusive", "unchanged"]


class Comparison(Record):
    tasks: int
    groups: int  # independent units of evidence: n in the interval
    repeats: int
    baseline: float | None
    evolved: float | None
    gain: float
    ci95: tuple[float, float]
    p: float
    missing: int


class SearchScore(Record):
    """Training scores, when nothing was held out. They were chosen on, so they are no evidence."""

    start: float
    best: float


class Spent(Record):
    usd: float = 0
    attempts: int = 0
    by_role: dict[str, float] = {}
    unconfirmed_usd: float = 0  # the part of `usd` charged at worst case, for lack of a reply
    unmetered: list[str] = []


class Round(Record):
    round: int
    parent: str
    train_score: float | None  # the parent's
    flaky: int
    candidate: str | None = None
    explanation: str = ""
    problems: list[str] = []  # why there is no candidate


class Outcome(Record):
    status: Status
    reason: str | None = None  # why it is paused
    spent: Spent = Spent()
    warnings: list[str] = []
    opened: list[str] = []  # hosts and variables that the solver's sandbox was given
    out: str


class RunResult(Outcome):
    stopped_by: StoppedBy | None = None
    verdict: Verdict | None = None
    sealed: bool = True
    unsealed_because: list[str] = []
    test: Comparison | None = None
    search_score: SearchScore | None = None
    rounds: list[Round] = []
    start: str
    final: str  # the latest candidate, until the search ends
    best: str
    workspace: str | None = None
    brief: str | None = None


class EvalResult(Outcome):
    tasks: int = 0
    attempts: int = 0
    score: float | None = None
    ci95: tuple[float, float] = (0, 1)
    missing: int = 0
    causes: dict[str, int] = {}  # how many attempts ended each way, other than normally
