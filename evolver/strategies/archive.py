"""The scored candidates of a search, as a tree."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from burnish.core.candidates import Candidate
from burnish.core.scores import Scores
from burnish.evolver.strategies.interface import USUAL, Brief, Search


@dataclass(eq=False)
class Node:
    candidate: Candidate
    scores: Scores
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.rescore(self.scores)

    def rescore(self, scores: Scores) -> None:
        self.scores = scores
        self.mean = scores.mean or 0
        each = [trial.grade.score for trial in scores.trials if trial.grade]
        self.total, self.graded = sum(each), len(each)
        self.rates = {s.task.id: rate for s in scores.tasks if (rate := s.mean(None)) is not None}
        self.solved = {scored.task.id for scored in scores.tasks if scored.solved}

    def lineage(self) -> Iterator["Node"]:
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def clade(self) -> list["Node"]:
        return [self, *(node for child in self.children for node in child.clade())]


class Archive:
    def __init__(self, root: Node) -> None:
        self.root = root
        self.nodes = [root]

    @classmethod
    async def of(cls, search: Search) -> "Archive":
        return cls(Node(search.start, await search.evaluate(search.start)))

    @property
    def best(self) -> Node:
        """The earliest, of equals."""
        return max(self.nodes, key=lambda node: node.mean)

    def __contains__(self, candidate: Candidate) -> bool:
        return any(node.candidate == candidate for node in self.nodes)

    def add(self, node: Node) -> Node:
        """Equal trees are one candidate, and the first node stands."""
        if node.parent and node.candidate not in self:
            self.nodes.append(node)
            node.parent.children.append(node)
        return node


async def expand(search: Search, parent: Node, brief: Brief = USUAL) -> Node | None:
    """Edit, and score the result on every training task."""
    child = await search.edit(parent.candidate, parent.scores, brief)
    return Node(child, await search.evaluate(child), parent) if child else None


def keep_best(search: Search, archive: Archive, newest: Node) -> None:
    best, rival = archive.best, max(node.mean for node in archive.nodes if node is not newest)
    reason = f"it scored {newest.mean:.1%}, and the best other {rival:.1%}"
    search.decide(
        newest.candidate, "the ranking", best is newest, reason, score=newest.mean, best=rival
    )
    search.keep(best.candidate)
