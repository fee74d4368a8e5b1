"""Burnish's own: keep each edit unless it seems to do harm, and branch when progress stalls.

The search's attempts are shared out evenly among its rounds. Each part is here because the arena
does worse without it: see docs/strategies.md.
"""

from dataclasses import dataclass
from itertools import count

from burnish.core.candidates import Candidate
from burnish.core.errors import some_of
from burnish.core.scores import Scores
from burnish.evolver.strategies.beliefs import Belief, Change, first_beliefs, is_failing
from burnish.evolver.strategies.interface import USUAL, Brief, Search
from burnish.evolver.strategies.measures import only, pooled
from burnish.skills import prompt

# These three are in standard deviations of an edit's net effect.
HARM = -0.5  # at or below this, it is rolled back
PROGRESS = 0.5
CLEAR = 2.0  # this far from its bar, a race is over

STALL = 2  # rounds without progress
OPENING_SHARE, LEAST_OPENING = 0.7, 20  # of a round's attempts, spread one to a task
WAVE = 1 / 6  # of the tasks, attempted again at a time


@dataclass(frozen=True)
class Standing:
    candidate: Candidate
    scores: Scores
    beliefs: dict[str, Belief]


async def auto(search: Search) -> None:
    passes = search.allowance(search.most_rounds + 1) // len(search.tasks) + 1
    start = await search.evaluate(search.start, repeats=min(passes, search.repeats))
    kept, brief, stalled = Standing(search.start, start, first_beliefs(start)), USUAL, 0
    for _ in search.rounds():
        is_first = kept.candidate == search.start
        is_branch = stalled >= STALL and not is_first
        if is_branch:
            child = await branch(search, start, kept)
        else:
            child = await search.edit(kept.candidate, kept.scores, brief)
        gate, bar = ("the merge", 0) if is_branch else ("the harm check", HARM)
        stalled, brief = 0 if is_branch else stalled + 1, USUAL
        if not child:
            continue
        if is_first:  # should the cap end the race, there is still something to test
            search.keep(child)
        scores, change = await race(search, child, kept, bar)
        reason = f"{change}, after {len(scores.trials)} attempts"
        numbers = {"net": change.net, "noise": change.noise, "attempts": len(scores.trials)}
        if search.decide(child, gate, change.z > bar, reason, None, **numbers):
            kept = Standing(child, scores, change.beliefs)
            stalled = 0 if change.z > PROGRESS else stalled
        elif not is_branch:
            stalled -= change.z < -CLEAR  # plain harm is a slip, and no sign of a spent line
            brief = undone(scores, change, reason)
        search.keep(kept.candidate)


def undone(scores: Scores, change: Change, reason: str) -> Brief:
    text = prompt("strategies/auto-undone", reason=reason, broken=some_of(change.broken, 20))
    return Brief(text, traces={"undone": only(scores, change.broken)})


async def branch(search: Search, start: Scores, kept: Standing) -> Candidate | None:
    """A new line from the start, for the tasks that the kept one fails, merged into it."""
    failing = [task for task in search.tasks if is_failing(kept.beliefs[task.id])]
    brief = Brief(prompt("strategies/auto-branch"), mode="branch", focus=failing)
    specialist = await search.edit(search.start, start, brief)
    return specialist and await search.merge(kept.candidate, specialist, kept.scores)


async def race(
    search: Search, child: Candidate, kept: Standing, bar: float
) -> tuple[Scores, Change]:
    """Attempt the tasks that are most in doubt, until it is clear or the round's share is spent."""
    tasks, share = search.tasks, search.allowance(search.most_rounds - search.round + 1)
    if search.repeats == 1:  # then a second attempt is not wanted, or would say the same
        scores = await search.evaluate(child)
        return scores, Change.seen(kept.beliefs, kept.scores, scores)
    size = min(max(int(OPENING_SHARE * share), LEAST_OPENING), len(tasks))
    places = sorted(search.random("opening").sample(range(len(tasks)), size))
    scores = await search.evaluate(child, [tasks[place] for place in places], 1)
    for repeat in count(1):
        change, left = Change.seen(kept.beliefs, kept.scores, scores), share - len(scores.trials)
        if left <= 0 or abs(change.z - bar) > CLEAR:
            break
        doubtful = sorted(tasks, key=lambda task: -change.shifts[task.id].variance)
        wave = doubtful[: min(left, max(int(WAVE * len(tasks)), 1))]
        scores = pooled(scores, await search.evaluate(child, wave, range(repeat, repeat + 1)))
    return scores, change
