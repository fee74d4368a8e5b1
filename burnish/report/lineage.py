"""The family tree of a run's candidates, laid out as a log with lanes."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from burnish.core.meter import Cost
from burnish.core.results import Decision, Round, RunResult
from burnish.evolver.context.journal import Batch, Journal
from burnish.evolver.search import warm_start


class Standing(NamedTuple):
    """How a candidate did in the search, and what the run had spent when it learned that."""

    score: float
    tasks: int
    spent: Cost


@dataclass(eq=False)
class Node:
    """Where a search began, or one edit."""

    name: str
    label: str  # short enough to head a column
    candidate: str | None
    parents: list["Node"] = field(default_factory=list)
    edit: Round | None = None
    standing: Standing | None = None
    decisions: list[Decision] = field(default_factory=list)
    is_final: bool = False
    leads_to_final: bool = False


class Niche(NamedTuple):
    """One cell of GSME's archive."""

    where: str
    why: str
    tried: list[Node]
    elite: Node | None


class Row(NamedTuple):
    """A node's lane, and the lanes of the lines beside it. True marks the way to the final one."""

    lane: int
    joining: dict[int, bool]  # from above, into this node
    passing: dict[int, bool]
    leaving: bool | None  # None if it has no children


def lineage(result: RunResult, journal: Journal, fold: int, tasks: int) -> list[Node]:
    """One search's nodes, in the order made. `tasks` is how many it trains on."""

    def named(name: str, label: str) -> tuple[str, str]:
        return (f"Fold {fold}, {name.lower()}", f"F{fold}·{label}") if fold else (name, label)

    nodes = [Node(*named("Start", "Start"), result.start)]
    if inherited := journal.get(warm_start.KEY, warm_start.Inheritance):
        nodes.append(Node(*named("Warm start", "Warm"), inherited.candidate, [nodes[0]]))
    made = {node.candidate: node for node in nodes}
    rounds = journal.rounds()
    edits, seen = Counter(edit.round for edit in rounds), Counter[int]()
    for edit in rounds:
        seen[edit.round] += 1
        label = f"{edit.round}.{seen[edit.round]}" if edits[edit.round] > 1 else f"{edit.round}"
        parents = [made[name] for name in (edit.parent, edit.merged_with) if name in made]
        nodes.append(Node(*named(f"Round {label}", label), edit.candidate, parents, edit))
        if edit.candidate:
            made.setdefault(edit.candidate, nodes[-1])

    standings = _standings(journal.batches(), tasks)
    for node in nodes:
        node.standing = standings.get(node.candidate)
    # The same files may be made twice, and are then judged twice.
    in_round = {(node.candidate, node.edit.round): node for node in reversed(nodes) if node.edit}
    for decision in journal.decisions():
        if judged := in_round.get(
            (decision.candidate, decision.round), made.get(decision.candidate)
        ):
            judged.decisions.append(decision)
    if not fold and (final := made.get(result.final)):
        final.is_final = final.leads_to_final = True
    for node in reversed(nodes):
        for parent in node.parents:
            parent.leads_to_final |= node.leads_to_final
    return nodes


def archive(nodes: list[Node]) -> list[Niche]:
    tried: dict[str, dict[Node, None]] = defaultdict(dict)
    elites = {}
    for node in nodes:
        for decision in node.decisions:
            if decision.cell:
                tried[decision.cell][node] = None
                if decision.gate == "archive" and decision.accepted:
                    elites[decision.cell] = node
    niches = []
    for cell in sorted(tried, key=lambda cell: cell not in elites):
        where, _, why = cell.partition(" \N{MULTIPLICATION SIGN} ")
        niches.append(Niche(where, why, list(tried[cell]), elites.get(cell)))
    return niches


def lanes(nodes: list[Node]) -> list[Row]:
    """A node holds its lane until its last child, which may take it over."""
    waiting = {node: [child for child in nodes if node in child.parents] for node in nodes}
    held: dict[Node, int] = {}
    rows = []

    def is_the_way(node: Node) -> bool:
        return any(child.leads_to_final for child in waiting[node])

    for node in nodes:
        joining = {held[parent]: node.leads_to_final for parent in node.parents}
        for parent in node.parents:
            waiting[parent].remove(node)
        held = {holder: lane for holder, lane in held.items() if waiting[holder]}
        passing = {lane: is_the_way(holder) for holder, lane in held.items()}
        lane = held[node] = min({*joining} - {*passing} or {*range(len(held) + 1)} - {*passing})
        rows.append(Row(lane, joining, passing, is_the_way(node) if waiting[node] else None))
    return rows


def _standings(batches: list[Batch], tasks: int) -> dict[str | None, Standing]:
    """The last pass over every task. Failing that, all the batches of some tasks, pooled."""
    by_candidate = defaultdict(list)
    for batch in batches:
        if batch.score is not None and not batch.by_teacher:
            by_candidate[batch.candidate].append(batch)
    standings: dict[str | None, Standing] = {}
    for candidate, own in by_candidate.items():
        whole = [batch for batch in own if batch.tasks is None]
        first = (whole or own)[0]
        if whole:
            score, count = whole[-1].score or 0, tasks
        else:
            scores = {(t, n): b.score or 0 for b in own for t in b.tasks or () for n in b.repeats}
            score, count = fmean(scores.values()), len({task for task, _ in scores})
        standings[candidate] = Standing(score, count, Cost(first.usd, first.attempts))
    return standings
