"""A run's result, derived from its ledger."""

import contextlib
from pathlib import Path

from burnish.core.errors import BadInput
from burnish.core.folder import RunFolder, is_in_use, read_folder
from burnish.core.meter import total_spent
from burnish.core.results import EvalResult, RunResult, Status, Verdict
from burnish.core.stats import verdict
from burnish.core.text import read_text
from burnish.core.tree import replace_tree
from burnish.evolver.binding import require_binding
from burnish.evolver.editors.host import BRIEF
from burnish.evolver.journal import Journal

KILLED = "It was stopped without warning. Everything that had finished is kept."


def publish(folder: RunFolder, status: Status, reason: str | None = None) -> RunResult:
    """Write `result.json` and `best/`."""
    result = _result(folder, status, reason)
    # A pause must still be reported when its cause is a full disk.
    with contextlib.suppress(*([OSError] if status == "paused" else [])):
        if status != "running":
            best = result.start if result.verdict == "worse" else result.final
            replace_tree(folder.best, folder.repository.load(best).files)
        folder.save_result(result)
    return result


def current_result(path: Path) -> RunResult | EvalResult:
    """Where a run stands, without changing or waiting for it."""
    with read_folder(path) as folder:
        last = folder.last_result()
        status, reason = last.get("status", "running"), last.get("reason")
        if status == "running" and not is_in_use(folder.path):
            status, reason = "paused", KILLED
        if require_binding(folder).kind == "run":
            return _result(folder, status, reason)
        spent = total_spent(folder.ledger, Journal(folder.ledger).remarks("unmetered"))
        now = {"status": status, "reason": reason, "out": str(folder.path), "spent": spent}
        return EvalResult.model_validate(last | now)


def current_run(path: Path) -> RunResult:
    result = current_result(path)
    if not isinstance(result, RunResult):
        raise BadInput(f"{path} is an evaluation, and has no candidates. Name a run's folder.")
    return result


def _result(folder: RunFolder, status: Status, reason: str | None) -> RunResult:
    binding, journal = require_binding(folder), Journal(folder.ledger)
    rounds, choice = journal.rounds(), journal.choice
    conclusion = journal.conclusion if status == "finished" else None
    lineage = [binding.start, *(round_.candidate for round_ in rounds if round_.candidate)]
    final = choice.final if choice else lineage[-1]

    outcome: Verdict | None = None
    if conclusion and conclusion.test:
        outcome = "unchanged" if final == binding.start else verdict(*conclusion.test.ci95)
    unsealed = binding.unsealed + journal.remarks("unsealed")
    is_waiting = status == "waiting" and (folder.workspace / BRIEF).is_file()
    return RunResult(
        status=status,
        reason=reason,
        stopped_by=choice.stopped_by if choice else None,
        verdict=outcome,
        sealed=not unsealed,
        unsealed_because=unsealed,
        test=conclusion.test if conclusion else None,
        spent=total_spent(folder.ledger, journal.remarks("unmetered")),
        search_score=choice.score if choice else None,
        rounds=rounds,
        opened=binding.opened,
        warnings=binding.warnings + journal.remarks("warning"),
        out=str(folder.path),
        start=binding.start,
        final=final,
        best=str(folder.best),
        workspace=str(folder.workspace) if is_waiting else None,
        brief=read_text(folder.workspace / BRIEF) if is_waiting else None,
    )
