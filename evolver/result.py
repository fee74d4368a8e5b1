"""A run's result, derived from its ledger."""

import contextlib
from pathlib import Path

from burnish.core.errors import BadInput, HostRole
from burnish.core.meter import total_spent
from burnish.core.results import AdaptResult, EvalResult, Fold, Result, RunResult, Status, Verdict
from burnish.core.run_folder import RunFolder, is_in_use, read_folder
from burnish.core.stats import verdict
from burnish.core.study_results import AblateResult, CompareResult, VerifyResult
from burnish.core.tree import replace_tree
from burnish.evolver.context.journal import Journal
from burnish.evolver.context.manifest import is_adaptation, require_manifest

KILLED = "It was stopped without warning. Everything that had finished is kept."
RESULTS: dict[str, type[Result]] = {
    "eval": EvalResult,
    "compare": CompareResult,
    "ablate": AblateResult,
    "verify": VerifyResult,
    "verify --write": VerifyResult,
}


def publish(
    folder: RunFolder,
    status: Status,
    reason: str | None = None,
    waiting_for: HostRole | None = None,
) -> RunResult:
    """Write `result.json` and `best/`."""
    result = _result(folder, status, reason, waiting_for)
    if status != "running":
        best = result.start if result.verdict == "worse" else result.final
        with contextlib.suppress(*([OSError] if status == "paused" else [])):  # on a full disk
            replace_tree(folder.best, folder.repository.load(best).files)
    folder.save_result(result)
    return result


def current_result(path: Path) -> Result:
    """Where a run stands, without changing or waiting for it."""
    with read_folder(path) as folder:
        # Asked on both sides of the reading, since the work may begin or end in between.
        was_in_use, last = is_in_use(folder.path), folder.last_result()
        status, reason = last.get("status", "running"), last.get("reason")
        if status == "running" and not (was_in_use or is_in_use(folder.path)):
            status, reason = "paused", KILLED
        if not is_adaptation(folder) and require_manifest(folder).kind == "run":
            return _result(folder, status, reason, last.get("waiting_for"))
        spent = total_spent(folder.ledger, Journal(folder.ledger).remarks("unmetered"))
        now = folder.standing(status, last.get("waiting_for")) | {"reason": reason, "spent": spent}
        kind = AdaptResult if is_adaptation(folder) else RESULTS[require_manifest(folder).kind]
        return kind.model_validate(last | now)


def current_run(path: Path) -> RunResult:
    result = current_result(path)
    if not isinstance(result, RunResult):
        raise BadInput(f"{path} is not a run, and has no candidates. Name a run's folder.")
    return result


def _result(
    folder: RunFolder, status: Status, reason: str | None, waiting_for: HostRole | None
) -> RunResult:
    binding, journal = require_manifest(folder), Journal(folder.ledger)
    rounds, choice = journal.rounds(), journal.choice
    conclusion = journal.conclusion if status == "finished" else None
    final = choice.final if choice else journal.kept or binding.start
    test = conclusion.test if conclusion else None
    train_gain = None if binding.folds else _train_gain(journal, binding.start, final)

    outcome: Verdict | None = None
    if test:
        outcome = verdict(*test.ci95) if test.repeats else "unchanged"
    unsealed = binding.unsealed + journal.remarks("unsealed")
    folds = [Journal(folder.ledger, number) for number, _ in enumerate(binding.folds, 1)]
    stops = [made.stopped_by for each in (*folds, journal) if (made := each.choice)]
    return RunResult(
        **folder.standing(status, waiting_for),
        reason=reason,
        stopped_by=min(stops, key=lambda why: (why == "rounds", why)) if choice else None,
        folds=[
            Fold(tasks=ids, rounds=fold.rounds(), final=fold.choice.final if fold.choice else None)
            for ids, fold in zip(binding.folds, folds, strict=True)
        ],
        verdict=outcome,
        sealed=not unsealed,
        unsealed_because=unsealed,
        test=test,
        audit=conclusion.audit if conclusion else None,
        spent=total_spent(folder.ledger, journal.remarks("unmetered")),
        search_score=choice.score if choice else None,
        strategy=str(binding.settings["strategy"]),
        rounds=rounds,
        decisions=journal.decisions(),
        train_gain=train_gain,
        retention=test.gain / train_gain if test and train_gain and train_gain > 0 else None,
        opened=binding.opened,
        warnings=binding.warnings + journal.remarks("warning"),
        start=binding.start,
        final=final,
        best=str(folder.best),
    )


def _train_gain(journal: Journal, start: str, final: str) -> float | None:
    whole = [batch for batch in journal.batches() if batch.tasks is None and not batch.by_teacher]
    scores = {batch.candidate: batch.score for batch in whole if batch.score is not None}
    return scores[final] - scores[start] if scores.keys() >= {start, final} else None
