"""The numbers that gates go by, as plain functions of scores."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean

from burnish.core.scores import Scores, TaskScore

Z_95 = 1.96


def pooled(*batches: Scores) -> Scores:
    """One candidate's batches, with each attempt once."""
    trials = {(t.task.id, t.repeat): t for scores in batches for t in scores.trials}
    return Scores(batches[0].candidate, list(trials.values()), batches[0].pass_at)


def only(scores: Scores, ids: Iterable[str]) -> Scores:
    wanted = set(ids)
    return Scores(
        scores.candidate, [t for t in scores.trials if t.task.id in wanted], scores.pass_at
    )


def differences(before: Scores, after: Scores) -> list[float]:
    """For each task, or group, that both have a score on."""
    then = before.by_unit()
    return [now - then[unit] for unit, now in after.by_unit().items() if unit in then]


def variance(values: Sequence[float]) -> float:
    if len(values) < 2:
        return 0
    centre = fmean(values)
    return math.fsum((value - centre) ** 2 for value in values) / (len(values) - 1)


def z_score(values: Sequence[float]) -> float:
    """mean / (sd / sqrt(n)). Equal values leave no doubt, and a single one nothing but."""
    if len(values) < 2 or not (mean := fmean(values)):
        return 0
    spread = math.sqrt(variance(values) / len(values))
    return mean / spread if spread else math.copysign(math.inf, mean)


def variance_of_mean(scored: TaskScore) -> float:
    scores = scored.scores
    return variance(scores) / len(scores) if scores else 0
