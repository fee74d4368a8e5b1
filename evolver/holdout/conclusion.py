"""The end of a run: audit the test, compare its two arms, and gather what the audit found."""

from collections import defaultdict

from burnish.agents.solvers.opening import SKILL_EXAMPLES_WARNING
from burnish.core.candidates import Candidate
from burnish.core.errors import Paused
from burnish.core.meter import CapExceeded
from burnish.core.records import Task
from burnish.core.results import AuditResult, Caveat, Finding, RawTest
from burnish.core.scores import Scores, compare, no_difference
from burnish.core.skill_format import is_in_an_agents_folder
from burnish.evolver.audit.audit import FINDINGS, WORST_FIRST, Audit
from burnish.evolver.audit.copying import measure_copying
from burnish.evolver.audit.leniency import leniency_caveats
from burnish.evolver.audit.replies import Habit, find_habits
from burnish.evolver.context.context import RunContext
from burnish.evolver.context.journal import Conclusion
from burnish.evolver.context.problem import Problem
from burnish.evolver.context.prompts import has_gained_turns
from burnish.evolver.evaluate.estimates import cap_flag
from burnish.evolver.holdout.caveats import find_caveats
from burnish.evolver.holdout.reuse import opening_count
from burnish.evolver.holdout.ruling import (
    advice,
    compare_arms,
    cost_warning,
    shipping_caveats,
    verdict_on,
)
from burnish.evolver.holdout.searches import Finalists
from burnish.evolver.holdout.testing import HoldoutScores
from burnish.evolver.holdout.unused_edit import describe_unused, unused_in_test

MAX_FINDINGS = 20
MAX_TASKS = 10  # named in one finding


async def conclude(
    context: RunContext,
    problem: Problem,
    finalists: Finalists,
    test: list[Task],
    graded: HoldoutScores | None,
    takes_turns: bool,
) -> Conclusion:
    """Compare the arms on audit-clean scores. `graded` is None if there was nothing to test."""
    settings = context.settings
    start = problem.start
    audit = Audit(context, start, problem.inputs.split("train"))
    comparison = no_difference(test) if test else None
    caveats = []
    habits = []
    try:
        if graded:
            before = await audit.clean_test(graded.start, dict.fromkeys(finalists.by_task, start))
            after = await audit.clean_test(graded.final, finalists.by_task)
            comparison = compare_arms(before, after, settings, context.models.cost_unit)
            habits = await find_habits(before, after, problem.grader, context.runtime)
            caveats = _check_use(context, start, finalists, before, after)
            if takes_turns and is_in_an_agents_folder(settings.skill):
                caveats += _untested_as_text(finalists.final, start)
            caveats += find_caveats(before, after, comparison)
            caveats += shipping_caveats(before, after, comparison, settings)
            caveats += [habit.caveat for habit in habits] or leniency_caveats(before, after)
        if not settings.no_audit:
            await audit.check_files(finalists.final)
    except CapExceeded as short_of:
        needed = cap_flag(context.meter, short_of.cap, audit.judge.cost_to_finish())
        raise Paused(
            f"The cap ran out during the audit. Resume with {needed}, or with --allow-missing to "
            "leave the rest to its patterns."
        ) from None
    audited = _audit_result(context, problem, finalists, graded, habits)
    if not comparison:
        return Conclusion(test=None, audit=audited)
    if warning := cost_warning(comparison):
        context.warn(warning)
    verdict = verdict_on(comparison, settings)
    return Conclusion(
        test=comparison,
        audit=audited,
        caveats=caveats,
        verdict=verdict,
        advice=advice(before, after, comparison, settings) if verdict == "inconclusive" else None,
    )


def _check_use(
    context: RunContext, start: Candidate, finalists: Finalists, before: Scores, after: Scores
) -> list[Caveat]:
    """Return a caveat if the whole edit went unused, and only warn of an unused part."""
    unused = unused_in_test(start, finalists.by_task, before, after)
    if not unused:
        return []
    text = describe_unused(unused, after)
    if not unused.is_whole_edit:
        context.warn(text)
    # Between two models, an edit that had no effect still leaves a real difference.
    elif not context.settings.baseline_role:
        return [Caveat(kind="unused", text=text)]
    return []


def _untested_as_text(final: Candidate, start: Candidate) -> list[Caveat]:
    is_untested = has_gained_turns(final.files, start.files)
    return [Caveat(kind="turns", text=SKILL_EXAMPLES_WARNING)] if is_untested else []


def _audit_result(
    context: RunContext,
    problem: Problem,
    finalists: Finalists,
    graded: HoldoutScores | None,
    habits: list[Habit],
) -> AuditResult:
    findings = context.journal.all_under(FINDINGS, Finding)
    final = finalists.final
    if not context.settings.no_audit:
        findings += [habit.finding(final.id) for habit in habits]

    def attempts(ruling: str, split: str) -> int:
        return sum(f.attempts for f in findings if (f.ruling, f.split) == (ruling, split))

    return AuditResult(
        checked=not context.settings.no_audit,
        raw=RawTest(**compare(*graded).model_dump()) if graded else None,
        zeroed=attempts("cheated", "test"),
        unreviewed=attempts("unreviewed", "test"),
        zeroed_in_training=attempts("cheated", "train"),
        findings=_grouped(findings, final)[:MAX_FINDINGS],
        copied=measure_copying(problem.start.files, final.files, problem.inputs.split("train")),
        test_openings=opening_count(context),
    )


def _grouped(findings: list[Finding], final: Candidate) -> list[Finding]:
    """Merge like findings, and put first those that bear most on the decision to apply."""
    alike = defaultdict(list)
    for finding in findings:
        alike[finding.ruling, finding.split, finding.candidate, finding.kind].append(finding)
    groups = [
        group[0].model_copy(
            update={
                "attempts": sum(each.attempts for each in group),
                "tasks": sorted({task for each in group for task in each.tasks})[:MAX_TASKS],
            }
        )
        for group in alike.values()
    ]
    return sorted(
        groups,
        key=lambda f: (WORST_FIRST.index(f.ruling), f.split != "test", f.candidate != final.id),
    )
