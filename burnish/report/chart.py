"""Score against spend. Places are percentages, so the chart fits any width and its text stays."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from burnish.core.text import percent
from burnish.report.headline import counted
from burnish.report.lineage import Node
from burnish.report.run_view import Run


class Axis(NamedTuple):
    low: float
    high: float

    @classmethod
    def of_scores(cls, scores: list[float]) -> "Axis":
        """It ends on ticks, clear of the scores where 0 and 1 allow."""
        parts = 10 if max(scores) - min(scores) < 0.3 else 5
        low, high = math.ceil(parts * min(scores)) - 1, math.floor(parts * max(scores)) + 1
        return cls(max(low / parts, 0), min(high / parts, 1))

    @property
    def step(self) -> float:
        """A round one, of which at most five fit."""
        rough = (self.high - self.low) / 5
        power: float = 10 ** math.floor(math.log10(rough))
        return next(n * power for n in (1, 2, 5, 10) if n * power >= 0.999 * rough)

    @property
    def ticks(self) -> list[float]:
        first, last = (round(end / self.step, 6) for end in self)
        return [n * self.step for n in range(math.ceil(first), math.floor(last) + 1)]

    def place(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)


class Point(NamedTuple):
    spent: float
    score: float
    kind: str  # its classes in the style sheet
    label: str
    told: str


@dataclass(frozen=True)
class Chart:
    across: Axis
    up: Axis
    in_dollars: bool
    points: list[Point]
    links: list[tuple[Point, Point, bool]]  # parent, child, and whether it leads to the final one
    tested: list[Point]

    def spend_label(self, tick: float) -> str:
        step = self.across.step
        places = max(2, -math.floor(math.log10(step))) if tick and step < 1 else 0
        return f"${tick:,.{places}f}" if self.in_dollars else f"{tick:,.0f}"


def score_against_spend(run: Run) -> Chart | None:
    result, in_dollars = run.result, bool(run.result.spent.by_role.get("solver"))
    most = max((node.standing.tasks for node in run.nodes if node.standing), default=0)
    points: dict[Node, Point] = {}
    for node in run.nodes:
        if node.standing:
            score, tasks, cost = node.standing
            kind = ("kept" if node.leads_to_final else "other") + " partial" * (tasks < most)
            told = f"{node.name}: {percent(score)} on {counted(tasks, 'task')}"
            spent = cost.usd if in_dollars else cost.attempts
            points[node] = Point(spent, score, kind, node.label, told)
    total = result.spent.usd if in_dollars else result.spent.attempts
    ends = {"Start": result.test.baseline, "Result": result.test.evolved} if result.test else {}
    tested = [
        Point(total, score, "tested", name, f"{name}: {percent(score)} in the test")
        for name, score in ends.items()
        if score is not None
    ]
    if not points:
        return None
    heights = [point.score for point in (*points.values(), *tested)]
    links = [
        (points[parent], point, node.leads_to_final)
        for node, point in points.items()
        for parent in node.parents
        if parent in points
    ]
    return Chart(
        across=Axis(0, total if in_dollars else max(total, 5)),
        up=Axis.of_scores(heights),
        in_dollars=in_dollars,
        points=list(points.values()),
        links=links,
        tested=tested,
    )
