"""DarwinX: keep what is solved, win a little more, confirm it, and merge the specialists."""

import math
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from pydantic import BaseModel

from burnish.core.scores import Scores
from burnish.core.text import one_line
from burnish.evolver.strategies.archive import Archive, Node, expand
from burnish.evolver.strategies.failures import clusters, themes
from burnish.evolver.strategies.interface import Brief, Search
from burnish.evolver.strategies.measures import only, variance_of_mean
from burnish.skills import prompt

BROADEN = 0.5  # the paper's beta
LEAST_BOUND = 1.0  # tasks
Z_ONE_SIDED = 1.645
MAX_REMEMBERED = 5

Kind = Literal["improver", "neutral", "stepping stone", "archived"]
KINDS: dict[Kind, str] = {
    "improver": "it solves what its parent does, and more",
    "neutral": "it solves what its parent does",
    "stepping stone": "it solves a part of what its parent does",
    "archived": "it trades some solved tasks for others",
}


class Review(BaseModel):
    verdict: Literal["promote", "revert"]
    reason: str


@dataclass
class Population:
    archive: Archive
    gains: dict[Node, float]  # lineage gain, G
    confirmed: list[Node]
    heirs: list[Node] = field(default_factory=list)  # unconfirmed, and fit to inherit from
    worked: list[str] = field(default_factory=list)
    regressed: list[str] = field(default_factory=list)
    merged: set[tuple[Node, Node]] = field(default_factory=set)

    @property
    def leader(self) -> Node:
        return max(self.confirmed, key=self.gains.__getitem__)

    @property
    def memory(self) -> str:
        common = themes(self.leader.scores).most_common(MAX_REMEMBERED)
        sections = [
            ("What has worked", self.worked[-MAX_REMEMBERED:]),
            ("What has not", self.regressed[-MAX_REMEMBERED:]),
            ("How the best candidate fails", [f"{name}: {n} attempts" for name, n in common]),
        ]
        return prompt("strategies/darwinx-memory", sections=sections)


async def darwinx(search: Search) -> None:
    archive = await Archive.of(search)
    root = archive.root
    population = Population(archive, {root: 0}, [root])
    for _ in search.rounds():
        parent = pick_parent(search, population)
        child = await expand(search, parent, await brief_for(search, parent, population))
        if child and child.candidate not in archive:
            await select(search, archive.add(child), parent, population)
        await merge_specialists(search, population)


def pick_parent(search: Search, population: Population) -> Node:
    chance = search.random("parent")
    everyone = population.confirmed + population.heirs
    return chance.choice(everyone) if chance.random() < BROADEN else population.leader


async def brief_for(search: Search, parent: Node, population: Population) -> Brief:
    """One cluster, one task to win, and the signal that suits that task."""
    if not (found := clusters(parent.scores)):
        return Brief(population.memory, role="proposer")
    chance = search.random("target")
    (cluster,) = chance.choices(list(found), [len(tasks) for tasks in found.values()])
    target = chance.choice(found[cluster])
    own, traces = only(parent.scores, [target.id]), {}
    if own.flaky:
        traces = {"contrast": own}
    elif (shown := await search.demonstrate(parent.candidate, target)) and shown.tasks[0].passes:
        passed = [t for t in shown.trials if t.grade and t.grade.score >= shown.pass_at]
        traces = {"teacher": Scores(shown.candidate, passed[:1], shown.pass_at)}
    signal = next(iter(traces), "failures")
    told = {"cluster": cluster, "target": target.id, "signal": signal, "memory": population.memory}
    text = prompt("strategies/darwinx-propose", **told)
    return Brief(text, role="proposer", mode=signal, focus=found[cluster], traces=traces)


async def select(search: Search, child: Node, parent: Node, population: Population) -> None:
    kind, (gain, loss) = classify(child.solved, parent.solved), gain_and_loss(parent, child)
    population.gains[child] = population.gains[parent] + gain
    is_admitted = admit(search, "admission", child, parent, KINDS[kind])
    is_vetoed = is_admitted and not await verify(search, child, parent, population)
    lesson = f"{one_line(search.explanations[child.candidate], 200)} ({_in_words(gain, loss)})"
    if is_admitted and not is_vetoed and await confirm(search, child, parent):
        population.worked.append(lesson)
        _promote(search, child, parent, population)
        return
    population.regressed.append(lesson)
    if is_vetoed:
        del population.gains[child]
    elif kind in ("improver", "neutral"):
        population.heirs.append(child)


def classify(child: set[str], parent: set[str]) -> Kind:
    if child >= parent:
        return "neutral" if child == parent else "improver"
    return "stepping stone" if child < parent else "archived"


def gain_and_loss(parent: Node, child: Node) -> tuple[float, float]:
    """The paper's g and R, in tasks."""
    changes = [
        rate - parent.rates[name] for name, rate in child.rates.items() if name in parent.rates
    ]
    return round(sum(changes), 9), round(sum(-change for change in changes if change < 0), 9)


def regression_bound(parent: Node, child: Node) -> float:
    """Delta: the R that chance alone passes one time in twenty, going by the attempts' spread."""
    before = {scored.task.id: variance_of_mean(scored) for scored in parent.scores.tasks}
    variances = [before[s.task.id] + variance_of_mean(s) for s in child.scores.tasks]
    expected = sum(math.sqrt(each / math.tau) for each in variances)
    spread = math.sqrt(sum(variances) * (1 / 2 - 1 / math.tau))
    return max(expected + Z_ONE_SIDED * spread, LEAST_BOUND)


def admit(search: Search, gate: str, child: Node, parent: Node, note: str) -> bool:
    (gain, loss), bound = gain_and_loss(parent, child), regression_bound(parent, child)
    reason = f"{note}; {_in_words(gain, loss)} where {bound:.1f} are allowed"
    passed = gain > 0 and loss <= bound
    return search.decide(child.candidate, gate, passed, reason, g=gain, R=loss, delta=bound)


async def verify(search: Search, child: Node, parent: Node, population: Population) -> bool:
    """It can veto, and never credit."""
    text = prompt(
        "strategies/darwinx-verify",
        numbers=_in_words(*gain_and_loss(parent, child)),
        explanation=search.explanations[child.candidate],
        memory=population.memory,
    )
    brief = Brief(text, role="verifier", alone=True, traces={"parent": parent.scores})
    if not (review := await search.ask(Review, child.candidate, child.scores, brief)):
        return True
    reason = one_line(review.reason, 300)
    return search.decide(child.candidate, "the verifier", review.verdict == "promote", reason)


async def confirm(search: Search, child: Node, parent: Node) -> bool:
    """A quick probe of what the lineage solves, and then more attempts at everything."""
    repeats = search.repeats
    held = {name for node in parent.lineage() for name in node.solved}
    if tasks := [task for task in search.tasks if task.id in held]:
        again = await search.evaluate(child.candidate, tasks, range(repeats, repeats + 1))
        probe = Node(child.candidate, again)
        lost = -gain_and_loss(parent, probe)[0]
        spread = math.sqrt(sum(p * (1 - p) for name, p in child.rates.items() if name in held))
        bound = regression_bound(parent, child) + Z_ONE_SIDED * spread
        reason = (
            f"it lost {max(lost, 0):.1f} of {len(tasks)} solved tasks, and {bound:.1f} are allowed"
        )
        if not search.decide(
            child.candidate, "the probe", lost <= bound, reason, lost=lost, delta=bound
        ):
            return False
    deeper = math.ceil(5 * repeats / 3)
    for node in (parent, child):
        node.rescore(await search.evaluate(node.candidate, repeats=deeper))
    return admit(search, "confirmation", child, parent, f"on {deeper} attempts a task")


async def merge_specialists(search: Search, population: Population) -> None:
    """The pair that would solve the most together, if that is more than the leader does."""
    gains, leader = population.gains, population.leader
    pairs = [
        (one, other)
        for one, other in combinations([node for node, gain in gains.items() if gain > 0], 2)
        if classify(one.solved, other.solved) == "archived"
        and len(one.solved | other.solved) > len(leader.solved)
        and (one, other) not in population.merged
        and one.candidate not in search.ancestry(other.candidate)
    ]
    if not pairs:
        return
    one, other = max(pairs, key=lambda pair: len(pair[0].solved | pair[1].solved))
    population.merged.add((one, other))
    merged = await search.merge(one.candidate, other.candidate, one.scores)
    if not merged or merged in population.archive:
        return
    child = population.archive.add(Node(merged, await search.evaluate(merged), one))
    union = one.solved | other.solved
    covered = len(union & child.solved)
    reason = f"it solves {covered} of the {len(union)} tasks that its parents solve"
    is_whole = search.decide(
        merged, "the merge", covered == len(union), reason, covered=covered, union=len(union)
    )
    if is_whole and await confirm(search, child, one):
        _promote(search, child, one, population)


def _promote(search: Search, child: Node, parent: Node, population: Population) -> None:
    population.gains[child] = population.gains[parent] + gain_and_loss(parent, child)[0]
    population.confirmed.append(child)
    search.keep(population.leader.candidate)


def _in_words(gain: float, loss: float) -> str:
    return f"net {gain:+.1f} tasks, with {loss:.1f} lost"
