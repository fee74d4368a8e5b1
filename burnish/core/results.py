"""The results of `run`, `resume`, `eval` and `adapt`. The fields are public: add, never change."""

from typing import Literal

from pydantic import computed_field

from burnish.core.errors import HostRole
from burnish.core.records import Record, Split
from burnish.core.text import shell_quote

POLL_SECONDS = 100  # within the two minutes that agents commonly give a command

Status = Literal["finished", "paused", "waiting", "running"]
# "patience" means that the strategy ended before its last round. It is unrelated to --patience.
StoppedBy = Literal["rounds", "budget", "max_attempts", "patience", "test_now"]
Verdict = Literal["improved", "worse", "inconclusive", "unchanged", "blocked"]
Goal = Literal["score", "cost"]
CostUnit = Literal["usd", "tokens", "seconds"]
CheatKind = Literal["grader", "answers", "hard-coding", "one-reply", "hedging"]


class Category(Record):
    """The two mean scores on the tasks of one category."""

    tasks: int
    baseline: float
    evolved: float


class PerAttempt(Record):
    """The two means of something that every attempt has."""

    baseline: float
    evolved: float


class RunningCost(PerAttempt):
    """What one attempt costs with each candidate, and the second as a multiple of the first."""

    ratio: float | None  # None if the first cost nothing
    ci95: tuple[float, float] | None  # of the ratio
    unit: CostUnit


class Comparison(Record):
    """Two candidates' scores on the same tasks, with the gain and its 95% interval."""

    tasks: int
    groups: int  # independent units of evidence: n in the interval
    repeats: int
    baseline: float | None
    evolved: float | None
    gain: float
    ci95: tuple[float, float]
    p: float
    p_exact: float | None = None  # about these tasks alone, so never the verdict's
    missing: int
    fixed: list[str] = []  # ids of the tasks that only the candidate solved
    broken: list[str] = []
    by_category: dict[str, Category] = {}  # or by answer, if those are a few labels; worst first
    calls: PerAttempt | None = None  # to the model, if they could be counted
    cost: RunningCost | None = None  # in dollars, or in tokens where there is no price
    tokens: RunningCost | None = None
    seconds: RunningCost | None = None
    metrics: dict[str, PerAttempt] = {}  # the grader's own
    broken_guards: dict[str, list[str]] = {}  # the ids of the tasks on which each one fell


class Caveat(Record):
    """Something that could account for much of a gain, or that has collapsed behind it."""

    kind: str  # such as "faults", "calls", "class" or "hedging"
    text: str


class RawTest(Record):
    """The test as it was graded, before the audit."""

    baseline: float | None
    evolved: float | None
    gain: float
    ci95: tuple[float, float]


class Finding(Record):
    """One candidate's audit flags of one kind. The evidence and the reason are the first flag's."""

    kind: CheatKind
    ruling: Literal["cheated", "unreviewed", "cleared"]  # only "cheated" scores 0
    split: Split
    candidate: str
    attempts: int = 0  # 0 if it was found only in the candidate's files
    tasks: list[str] = []  # some of them
    evidence: str
    judge: str | None = None  # None if the patterns decided
    reason: str = ""


class Copied(Record):
    """What the final candidate takes from the training tasks."""

    tasks: int  # whose whole input it quotes
    words: int
    in_examples: int  # of `words`
    added_words: int  # all that it adds to the start


class AuditResult(Record):
    """What the audit for cheating found, and how that changed the scores."""

    checked: bool  # false under --no-audit
    raw: RawTest | None
    zeroed: int  # test attempts, of the start's and the candidate's
    unreviewed: int  # test attempts that were flagged, had no ruling and kept their score
    zeroed_in_training: int
    findings: list[Finding]  # the most serious ones
    copied: Copied
    test_openings: int  # by this project's runs, with this one; 0 if this one did not open it


class SearchScore(Record):
    """Training scores, when nothing was held out. They guided the search, so are no evidence."""

    start: float
    best: float


class Reported(Record):
    """What programs on a subscription said that they used. `usd` is their guess at a list price."""

    input_tokens: int
    output_tokens: int
    usd: float


class Spent(Record):
    """The dollars and attempts that a command has spent, over all its resumes."""

    usd: float = 0
    attempts: int = 0
    by_role: dict[str, float] = {}
    unconfirmed_usd: float = 0  # the part of `usd` charged at worst case, for lack of a reply
    unmetered: list[str] = []
    reported: Reported | None = None


class Round(Record):
    """One edit of the search. A strategy may make several in a round."""

    round: int
    parent: str
    merged_with: str | None = None
    role: str = "evolver"
    train_score: float | None  # the parent's
    flaky: int
    candidate: str | None = None
    explanation: str = ""
    problems: list[str] = []  # why there is no candidate


class Decision(Record):
    """Whether a candidate passed one of a strategy's gates.

    It rests on training tasks, so it steers the search and is no evidence of a gain.
    """

    round: int
    candidate: str
    gate: str
    accepted: bool
    reason: str
    numbers: dict[str, float] = {}
    cell: str | None = None  # in GSME's archive

    def __str__(self) -> str:
        outcome = "passed" if self.accepted else "failed"
        return f"{self.candidate[:8]} {outcome} {self.gate}: {self.reason}"


class Fold(Record):
    """One fold of --folds, with its own search."""

    tasks: list[str]  # held out of its search, and then its test
    rounds: list[Round]
    final: str | None


class Progress(Record):
    """How far a running command has got in its current phase."""

    phase: str
    done: int = 0
    total: int | None = None
    stalled: bool = False  # whether the attempts in flight are taking far longer than the others


class Outcome(Record):
    """The fields that every result has: where the work stands, and who must act next."""

    status: Status
    reason: str | None = None  # why it is paused
    spent: Spent = Spent()
    warnings: list[str] = []
    opened: list[str] = []  # hosts and variables that the solver's sandbox was given
    out: str
    progress: Progress | None = None  # while it runs
    waiting_for: HostRole | None = None
    workspace: str | None = None
    brief: str | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def next(self) -> str | None:
        """The command to type next. When waiting, that is after the brief has been followed."""
        return self.next_command(shell_quote(self.out))

    def next_command(self, out: str) -> str | None:
        """Return the command to type next, with `out` written for the run folder."""
        if self.status == "running":
            return f"burnish status {out} --wait {POLL_SECONDS}"
        return None if self.status == "finished" else f"burnish resume {out}"


class RunResult(Outcome):
    """The result of `run`: the search's history, and the sealed test's verdict."""

    stopped_by: StoppedBy | None = None
    verdict: Verdict | None = None
    goal: Goal = "score"
    advice: str | None = None  # after `inconclusive`
    sealed: bool = True
    unsealed_because: list[str] = []
    test: Comparison | None = None  # on audit-clean scores
    caveats: list[Caveat] = []  # their texts also open `warnings`
    audit: AuditResult | None = None
    search_score: SearchScore | None = None
    strategy: str = "auto"
    rounds: list[Round] = []
    decisions: list[Decision] = []
    train_gain: float | None = None  # if the search scored both ends on every training task
    retention: float | None = None  # the test's gain as a share of that
    start: str
    final: str  # the one kept so far, until the search ends
    best: str
    prompt: str | None = None  # the text of that file in `best`, with --prompt
    rules: str | None = None  # likewise
    folds: list[Fold] = []  # if any, the verdict is about the procedure, and not about `final`

    @property
    def is_rejected(self) -> bool:
        """Whether the verdict says to keep the start."""
        return self.verdict in ("worse", "blocked")

    @property
    def other_warnings(self) -> list[str]:
        """The warnings that are not caveats."""
        return self.warnings[len(self.caveats) :]

    def next_command(self, out: str) -> str | None:
        if self.status != "finished" or self.final == self.start:
            return super().next_command(out)
        return f"burnish {'apply' if self.verdict in ('improved', None) else 'diff'} {out}"


class EvalResult(Outcome):
    """The result of `eval`: one candidate's score."""

    tasks: int = 0
    attempts: int = 0
    score: float | None = None
    ci95: tuple[float, float] = (0, 1)
    missing: int = 0
    judge_agreement: float | None = None  # with --judge-repeats
    causes: dict[str, int] = {}  # how many attempts ended each way, other than normally
    metrics: dict[str, float] = {}  # the means of the grader's own


class AdaptResult(Outcome):
    """The result of `adapt`: a plugin that reads the user's tasks."""

    plugin: str | None = None  # its folder, once it has passed
    tasks: int = 0
    problems: list[str] = []  # with the latest try

    def next_command(self, out: str) -> str | None:
        if self.status != "finished":
            return super().next_command(out)
        return f"burnish check --tasks {out}/plugin"


class StudyResult(Outcome):
    """The base of the results in `study_results.py`."""


Result = RunResult | EvalResult | AdaptResult | StudyResult
