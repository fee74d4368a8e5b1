"""The end of a run: the test on audit-clean scores, and all that the audit found."""

from collections import defaultdict

from burnish.core.candidates import Candidate
from burnish.core.errors import Paused
from burnish.core.meter import Cost, DoesNotFit
from burnish.core.results import AuditResult, Comparison, Finding, RawTest
from burnish.core.scores import Scores, compare
from burnish.evolver.audit.audit import FINDINGS, WORST_FIRST, Audit
from burnish.evolver.audit.copying import copied
from burnish.evolver.audit.openings import openings
from burnish.evolver.context.context import Job
from burnish.evolver.evaluate.budget import BudgetPlanner

MAX_FINDINGS, MAX_TASKS = 20, 10


async def close_audit(
    job: Job,
    allowance: BudgetPlanner,
    final: Candidate,
    finals: dict[str, Candidate],
    tested: tuple[Scores, Scores] | None,
) -> tuple[Comparison | None, AuditResult]:
    """`tested` is the start's test scores and the result's, as they were graded."""
    audit, clean = Audit(job), None
    job.meter.held_back = Cost()
    try:
        if tested:
            before = await audit.test(tested[0], dict.fromkeys(finals, job.start))
            clean = compare(before, await audit.test(tested[1], finals))
        if not job.settings.no_audit:
            await audit.read(final)
    except DoesNotFit as short_of:
        needed = allowance.cap_for(short_of.cap, audit.review.cost_to_finish())
        raise Paused(
            f"The cap ran out during the audit. Resume with {needed}, or with --allow-missing to "
            "leave the rest to its patterns."
        ) from None

    findings = job.journal.all_under(FINDINGS, Finding)

    def attempts(ruling: str, split: str) -> int:
        return sum(f.attempts for f in findings if (f.ruling, f.split) == (ruling, split))

    return clean, AuditResult(
        checked=not job.settings.no_audit,
        raw=RawTest(**compare(*tested).model_dump()) if tested else None,
        zeroed=attempts("cheated", "test"),
        unreviewed=attempts("unreviewed", "test"),
        zeroed_in_training=attempts("cheated", "train"),
        findings=_grouped(findings, final)[:MAX_FINDINGS],
        copied=copied(job.start.files, final.files, job.inputs.split("train")),
        test_openings=openings(job),
    )


def _grouped(findings: list[Finding], final: Candidate) -> list[Finding]:
    """Like with like, and first what bears most on the decision to apply."""
    alike = defaultdict(list)
    for finding in findings:
        alike[finding.ruling, finding.split, finding.candidate, finding.kind].append(finding)
    groups = [
        first.model_copy(
            update={
                "attempts": sum(each.attempts for each in (first, *rest)),
                "tasks": sorted({t for each in (first, *rest) for t in each.tasks})[:MAX_TASKS],
            }
        )
        for first, *rest in alike.values()
    ]
    return sorted(
        groups,
        key=lambda f: (WORST_FIRST.index(f.ruling), f.split != "test", f.candidate != final.id),
    )
