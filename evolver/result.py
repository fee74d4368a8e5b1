"""A run's result, derived from its ledger."""

import contextlib
from pathlib import Path

from burnish.core.candidates import ONE_FILE_FOLDERS, text_in
from burnish.core.errors import BadInput
from burnish.core.meter import total_spent
from burnish.core.results import AdaptResult, EvalResult, Fold, Result, RunResult
from burnish.core.run_folder import RunFolder, is_in_use, read_folder
from burnish.core.stats import verdict
from burnish.core.study_results import AblateResult, CompareResult, VerifyResult
from burnish.core.tree import replace_tree
from burnish.evolver.context.journal import Journal
from burnish.evolver.context.lifecycle import RunState
from burnish.evolver.context.manifest import is_adaptation, require_manifest

KILLED = "It was stopped without warning. Everything that had finished is kept."
RESULTS: dict[str, type[Result]] = {
    "eval": EvalResult,
    "compare": CompareResult,
    "ablate": AblateResult,
    "verify": VerifyResult,
    "verify --write": VerifyResult,
}


def publish_run(folder: RunFolder, state: RunState) -> RunResult:
    """Write `result.json`, and `best/` unless the run is still going. Return the result."""
    status = state.status
    result = _run_result(folder, state)
    if status != "running":
        best = result.start if result.is_rejected else result.final
        with contextlib.suppress(*([OSError] if status == "paused" else [])):  # on a full disk
            replace_tree(folder.best, folder.repository.load(best).files)
    folder.save_result(result)
    return result


def current_result(path: Path) -> Result:
    """Return where any command's folder stands, without changing or waiting for it."""
    with read_folder(path) as folder:
        # Asked on both sides of the reading, since the work may begin or end in between.
        was_in_use = is_in_use(folder.path)
        last = folder.last_result()
        status = last.get("status", "running")
        reason = last.get("reason")
        if status == "running" and not (was_in_use or is_in_use(folder.path)):
            status = "paused"
            reason = KILLED
        if not is_adaptation(folder) and require_manifest(folder).kind == "run":
            return _run_result(folder, RunState(status, reason, last.get("waiting_for")))
        spent = total_spent(folder.ledger, Journal(folder.ledger).remarks("unmetered"))
        now = folder.status_fields(status, last.get("waiting_for")) | {
            "reason": reason,
            "spent": spent,
        }
        kind = AdaptResult if is_adaptation(folder) else RESULTS[require_manifest(folder).kind]
        return kind.model_validate(last | now)


def current_run(path: Path) -> RunResult:
    """Like `current_result`, but refuse any folder that is not a run's."""
    result = current_result(path)
    if not isinstance(result, RunResult):
        raise BadInput(f"{path} is not a run, and has no candidates. Name a run's folder.")
    return result


def _run_result(folder: RunFolder, state: RunState) -> RunResult:
    """Build a run's result, verdict included, from its manifest and journal."""
    status, reason, waiting_for = state
    manifest = require_manifest(folder)
    journal = Journal(folder.ledger)
    choice = journal.choice
    conclusion = journal.conclusion if status == "finished" else None
    final = choice.final if choice else journal.kept or manifest.start
    test = conclusion.test if conclusion else None
    caveats = conclusion.caveats if conclusion else []
    cautions = [caveat.text for caveat in caveats]
    train_gain = None if manifest.folds else _train_gain(journal, manifest.start, final)

    outcome = conclusion.verdict if conclusion else None
    if test and not outcome:
        outcome = verdict(*test.ci95) if test.repeats else "unchanged"
    unsealed = manifest.unsealed + journal.remarks("unsealed")
    folds = [Journal(folder.ledger, number) for number, _ in enumerate(manifest.folds, 1)]
    stops = [each.choice.stopped_by for each in (*folds, journal) if each.choice]
    result = RunResult(
        **folder.status_fields(status, waiting_for),
        reason=reason,
        stopped_by=min(stops, key=lambda why: (why == "rounds", why)) if choice else None,
        folds=[
            Fold(tasks=ids, rounds=fold.rounds(), final=fold.choice.final if fold.choice else None)
            for ids, fold in zip(manifest.folds, folds, strict=True)
        ],
        verdict=outcome,
        goal="cost" if manifest.settings.get("goal") == "cost" else "score",
        advice=conclusion.advice if conclusion else None,
        sealed=not unsealed,
        unsealed_because=unsealed,
        test=test,
        caveats=caveats,
        audit=conclusion.audit if conclusion else None,
        spent=total_spent(folder.ledger, journal.remarks("unmetered")),
        search_score=choice.score if choice else None,
        strategy=str(manifest.settings["strategy"]),
        rounds=journal.rounds(),
        decisions=journal.decisions(),
        train_gain=train_gain,
        retention=test.gain / train_gain if test and train_gain and train_gain > 0 else None,
        opened=manifest.opened,
        warnings=cautions
        + manifest.warnings
        + [each for each in journal.remarks("warning") if each not in cautions],
        start=manifest.start,
        final=final,
        best=str(folder.best),
    )
    best = folder.repository.load(result.start if result.is_rejected else final).files
    return result.model_copy(update={name: text_in(name, best) for name in ONE_FILE_FOLDERS})


def _train_gain(journal: Journal, start: str, final: str) -> float | None:
    """Return the gain on all the training tasks, if both candidates were scored on them."""
    whole = [batch for batch in journal.batches() if batch.tasks is None and not batch.by_teacher]
    scores = {batch.candidate: batch.score for batch in whole if batch.score is not None}
    return scores[final] - scores[start] if scores.keys() >= {start, final} else None
