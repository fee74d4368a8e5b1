"""Should this be shipped? The test's full comparison, its verdict, and what to do if unsure."""

from burnish.core.guards import broken_guards, compare_metrics
from burnish.core.power import units_to_settle
from burnish.core.results import Caveat, Comparison, CostUnit, Verdict
from burnish.core.running_cost import compare_cost
from burnish.core.scores import Scores, compare, differences
from burnish.core.settings import Settings
from burnish.core.stats import cost_verdict, verdict
from burnish.core.text import percent
from burnish.evolver.holdout.cost_caveats import cost_caveats
from burnish.evolver.holdout.guard_caveats import guard_caveats

LARGE_RISE = 3  # times the start's running cost


def compare_arms(before: Scores, after: Scores, settings: Settings, unit: CostUnit) -> Comparison:
    """Compare the arms' scores, their running cost in `unit`, and the grader's metrics."""
    return compare(before, after).model_copy(
        update={
            "cost": compare_cost(before, after, unit),
            "tokens": compare_cost(before, after, "tokens"),
            "seconds": compare_cost(before, after, "seconds"),
            "metrics": compare_metrics(before, after),
            "broken_guards": broken_guards(before, after, settings.guard),
        }
    )


def verdict_on(test: Comparison, settings: Settings) -> Verdict:
    """Return the verdict, by the run's guards and goal."""
    if not test.repeats:
        return "unchanged"
    if test.broken_guards:
        return "blocked"
    if settings.goal == "cost":
        return cost_verdict(test.ci95, test.cost.ci95 if test.cost else None, settings.margin)
    return verdict(*test.ci95)


def shipping_caveats(
    before: Scores, after: Scores, test: Comparison, settings: Settings
) -> list[Caveat]:
    """Return the caveats that come of --guard, --goal cost and --baseline-model."""
    caveats = guard_caveats(before, after, test, settings.guard) + _floor_caveats(test, settings)
    baseline = settings.baseline_role
    if settings.goal == "cost" and not baseline:
        caveats += cost_caveats(before, after, test)
    if settings.goal != "cost" and baseline and verdict(*test.ci95) != "inconclusive":
        text = (
            f"The start was tested on another model, {baseline.model}, so the change may be the "
            "model's and not the edit's. To test the edit alone, leave out --baseline-model."
        )
        caveats.append(Caveat(kind="models", text=text))
    return caveats


def _floor_caveats(test: Comparison, settings: Settings) -> list[Caveat]:
    """Return a caveat if the start scores so little that anything is as good."""
    if settings.goal != "cost" or test.baseline is None or test.baseline > settings.margin:
        return []
    text = (
        f"The start scores only {percent(test.baseline)}, so even a result that solves nothing is "
        "as good. Check the grader, or raise the score before you cut the cost."
    )
    return [Caveat(kind="floor", text=text)]


def cost_warning(test: Comparison) -> str | None:
    """Return a warning if an attempt has become much dearer."""
    if not (cost := test.cost):
        return None
    what = "tokens" if cost.unit == "tokens" else "dollars"
    if cost.ratio is None:
        return f"The result costs {what} to run, and the start cost none." if cost.evolved else None
    if cost.ratio < LARGE_RISE or not (cost.ci95 and cost.ci95[0] > 1):
        return None
    return (
        f"The result's running cost is {cost.ratio:,.1f} times the start's, in {what}, and every "
        "task will pay that. A low --max-length limits such growth, and --goal cost shrinks it."
    )


def advice(before: Scores, after: Scores, test: Comparison, settings: Settings) -> str:
    """Say, after `inconclusive`, whether shipping is safe and what would settle the question."""
    margin = settings.margin
    worst_loss = -100 * test.ci95[0]
    limit = f"--margin ({100 * margin:g} points)"
    is_safe = test.ci95[0] > -margin
    if not is_safe:
        safety = f"Not shown to be safe: it may lose up to {worst_loss:.1f} points, past {limit}."
    elif worst_loss > 0:
        safety = f"Safe for the score: it loses {worst_loss:.1f} points at most, within {limit}."
    else:
        safety = "Safe for the score, which has not fallen."
    if settings.goal == "cost" and is_safe:
        reason = "No saving was shown" if test.cost else "The model's use was not reported"
        return f"{safety} {reason}."
    bar = -margin if settings.goal == "cost" else 0
    return f"{safety} {_what_would_settle(differences(before, after), test, bar, margin)}"


def _what_would_settle(paired: list[float], test: Comparison, bar: float, margin: float) -> str:
    needed = units_to_settle(paired, bar) if paired else None
    if needed is None and test.ci95[1] > margin:
        best = 100 * test.ci95[1]
        return f"It may still gain up to {best:.1f} points: more test tasks would narrow that."
    if needed is None:
        return "No test of a practical size would settle so small a difference."
    if needed <= test.groups:  # so it is the missing attempts that widen the interval
        return "A test with no attempts missing would probably settle it."
    units = "tasks" if test.groups == test.tasks else "groups of tasks"
    more = _rounded_up(needed - test.groups)
    return f"If this difference is real, about {more:,} more test {units} would settle it."


def _rounded_up(count: int) -> int:
    """Round up to two significant figures."""
    step = int(10 ** max(len(str(count)) - 2, 0))
    return -(-count // step) * step
