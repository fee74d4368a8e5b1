"""The family tree of a run's candidates, laid out as a log with lanes."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from burnish.core.results import Round, RunResult


@dataclass(eq=False)
class Node:
    """The start, or one edit."""

    name: str
    label: str  # short enough to head a column
    candidate: str | None
    parents: list["Node"] = field(default_factory=list)
    edit: Round | None = None
    is_final: bool = False
    leads_to_final: bool = False


class Row(NamedTuple):
    """A node's lane, and the lanes of the lines beside it. True marks the way to the final one."""

    lane: int
    joining: dict[int, bool]  # from above, into this node
    passing: dict[int, bool]
    leaving: bool | None  # None if it has no children


def lineage(result: RunResult) -> list[Node]:
    """In the order made, so that parents come first."""
    start = Node("Start", "Start", result.start)
    nodes = [start]
    searches = [(number, fold.rounds) for number, fold in enumerate(result.folds, 1)]
    for fold, rounds in [*searches, (0, result.rounds)]:
        made = {result.start: start}
        edits, seen = Counter(edit.round for edit in rounds), Counter[int]()
        for edit in rounds:
            seen[edit.round] += 1
            label = f"{edit.round}.{seen[edit.round]}" if edits[edit.round] > 1 else f"{edit.round}"
            node = Node(
                name=f"Fold {fold}, round {label}" if fold else f"Round {label}",
                label=f"F{fold}·{label}" if fold else label,
                candidate=edit.candidate,
                parents=[made[parent] for parent in [edit.parent] if parent in made],
                edit=edit,
            )
            nodes.append(node)
            if edit.candidate:
                made.setdefault(edit.candidate, node)
    final = made.get(result.final, start)
    final.is_final = final.leads_to_final = True
    for node in reversed(nodes):
        for parent in node.parents:
            parent.leads_to_final |= node.leads_to_final
    return nodes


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
