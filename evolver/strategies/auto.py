"""Burnish's own strategy: keep each edit unless it seems harmful, and branch on a stall.

The search's attempts are shared out evenly among its rounds. Each part is here because the
simulated searches of benchmarks/arena do worse without it: see docs/evidence/search.md.
Buying attempts only as evidence for the evolver did not help there, and so is left out.
"""

from dataclasses import dataclass, replace
from itertools import count

from burnish.core.candidates import Candidate
from burnish.core.errors import some_of
from burnish.core.records import Task
from burnish.core.scores import Scores
from burnish.evolver.strategies.beliefs import TaskBeliefs
from burnish.evolver.strategies.effects import Beliefs, EditEffect
from burnish.evolver.strategies.first_rules.beliefs import FirstBeliefs
from burnish.evolver.strategies.interface import DEFAULT_BRIEF, Brief, Search
from burnish.evolver.strategies.measures import on_tasks, pooled
from burnish.evolver.strategies.quoting import quoted_tasks
from burnish.evolver.strategies.saving import save
from burnish.skills import prompt

# These are in standard deviations of an edit's net effect.
HARM = -0.5  # at or below this, the edit is rolled back
PROGRESS = 1.0
FIRST_PROGRESS = 0.5  # in the first release, whose estimates were shrunk further
CLEAR = 2.0  # a race is over once the effect is this far from its threshold

STALL_ROUNDS = 2  # without progress, before a branch
OPENING_SHARE = 0.7  # of a round's attempts, spread one to a task
MIN_OPENING_TASKS = 20
WAVE_SHARE = 1 / 6  # of the tasks, attempted again at a time


@dataclass(frozen=True)
class Incumbent:
    """The kept candidate, with its scores and what is believed of each task under it."""

    candidate: Candidate
    scores: Scores
    beliefs: Beliefs


async def auto(search: Search) -> None:
    """Each round, race an edit of the kept candidate against it, or else a branch if stalled."""
    if search.saving:
        await save(search, search.saving)
        return
    start = await start_of(search)
    if not (kept := await with_failures(search, start, search.most_rounds)):
        return
    brief = DEFAULT_BRIEF
    progress = FIRST_PROGRESS if search.setup.is_first_release else PROGRESS
    stalled = 0
    for number in search.rounds():
        is_start = kept.candidate == search.start
        is_branch = stalled >= STALL_ROUNDS and not is_start
        if is_branch:
            child = await branch(search, start.scores, kept)
        else:
            child = await search.edit(kept.candidate, kept.scores, brief)
        gate, threshold = ("the merge", 0) if is_branch else ("the harm check", HARM)
        stalled = 0 if is_branch else stalled + 1
        brief = DEFAULT_BRIEF
        if not child:
            if search.is_done:
                return
            continue
        if is_start:  # so that there is something to test if the cap ends the race
            search.keep(child)
        scores, effect, reason = await race(search, child, kept, threshold)
        numbers = {"net": effect.net, "noise": effect.noise, "attempts": len(scores.trials)}
        rule = f"to be kept, that effect had to be above {threshold * effect.noise:+z.1f}"
        rule = rule if effect.noise or is_branch else "it had to lose nothing"
        if not search.decide(
            child, gate, effect.z > threshold, f"{reason}; {rule}", None, **numbers
        ):
            search.keep(kept.candidate)
            kept = replace(kept, beliefs=effect.if_undone)
            if not is_branch:
                stalled -= effect.z < -CLEAR  # clear harm is a slip, and no sign of a stall
                brief = undone_brief(scores, effect, reason)
            continue
        search.keep(child)
        stalled = 0 if effect.z > progress else stalled
        winner = Incumbent(child, scores, effect.beliefs)
        rounds_left = search.most_rounds - number
        if search.is_done or not (kept := await with_failures(search, winner, rounds_left)):
            return


async def start_of(search: Search) -> Incumbent:
    """Score the start, on a share of the attempts like a round's."""
    scores = await search.evaluate(search.start, repeats=passes(search, search.most_rounds + 1))
    if search.setup.is_first_release:
        return Incumbent(search.start, scores, FirstBeliefs.of_start(scores))
    return Incumbent(search.start, scores, TaskBeliefs.of_start(scores, search.setup.is_greedy))


def passes(search: Search, shares: int) -> int:
    """Return the attempts at each task that one of so many shares of the allowance is worth."""
    return min(search.allowance(shares) // len(search.tasks) + 1, search.repeats)


async def with_failures(search: Search, kept: Incumbent, rounds_left: int) -> Incumbent | None:
    """Return the incumbent with a failure to learn from, or None if a closer look finds none."""
    if search.setup.is_first_release or not (rounds_left and is_flawless(kept.scores)):
        return kept
    if kept.candidate != search.start:  # a race may have made only a few attempts
        more = await search.evaluate(kept.candidate, repeats=passes(search, rounds_left))
        kept = replace(kept, scores=pooled(kept.scores, more))
    return None if is_flawless(kept.scores) else kept


def is_flawless(scores: Scores) -> bool:
    return all(trial.grade.score >= 1 for trial in scores.trials if trial.grade)


def undone_brief(scores: Scores, effect: EditEffect, reason: str) -> Brief:
    """Return the brief that tells the evolver why its last edit was rolled back."""
    text = prompt("strategies/auto-undone", reason=reason, broken=some_of(effect.broken, 20))
    return Brief(text, traces={"undone": on_tasks(scores, effect.broken)})


async def branch(search: Search, start_scores: Scores, kept: Incumbent) -> Candidate | None:
    """Edit the start for the tasks that the kept candidate fails, and merge the two."""
    failing_ids = kept.beliefs.failing
    failing = [task for task in search.tasks if task.id in failing_ids]
    brief = Brief(prompt("strategies/auto-branch"), mode="branch", focus=failing)
    specialist = await search.edit(search.start, start_scores, brief)
    if not specialist:
        return None
    return await search.merge(kept.candidate, specialist, kept.scores)


async def race(
    search: Search, child: Candidate, kept: Incumbent, threshold: float
) -> tuple[Scores, EditEffect, str]:
    """Measure the child's effect, spending attempts on the tasks that are most in doubt.

    It stops once the effect is clearly on one side of `threshold`, or the round's share of attempts
    is spent. The effect is also returned in words.
    """
    tasks = search.tasks
    quoted = quoted_tasks(kept.candidate.files, tasks) | quoted_tasks(child.files, tasks)
    quoted = set() if search.setup.is_first_release else quoted
    share = search.allowance(search.most_rounds - search.round + 1)
    if search.repeats == 1:  # a second attempt is not wanted, or would give the same result
        share, scores = 0, await search.evaluate(child)
    else:
        opening_size = min(max(int(OPENING_SHARE * share), MIN_OPENING_TASKS), len(tasks))
        indices = sorted(search.random("opening").sample(range(len(tasks)), opening_size))
        scores = await search.evaluate(child, [tasks[index] for index in indices], 1)
    for repeat in count(1):
        effect = kept.beliefs.effect(kept.scores, scores, quoted)
        wave = next_wave(tasks, effect, threshold)[: max(share - len(scores.trials), 0)]
        if not wave:
            break
        scores = pooled(scores, await search.evaluate(child, wave, range(repeat, repeat + 1)))
    return scores, effect, effect.explained(kept.scores, scores, quoted)


def next_wave(tasks: list[Task], effect: EditEffect, threshold: float) -> list[Task]:
    """Return the tasks to attempt next, which are none once the effect is clear."""
    if effect.to_repeat:
        return [task for task in tasks if task.id in effect.to_repeat]
    if abs(effect.z - threshold) > CLEAR:
        return []
    doubtful = [task for task in tasks if task.id in effect.doubts]
    doubtful.sort(key=lambda task: -effect.doubts[task.id])
    return doubtful[: max(int(WAVE_SHARE * len(tasks)), 1)]
