"""The simulated evolver, the same for every strategy. It has no memory, and sees only clues.

A failed attempt may leave a clue: the task's cause, the line that harmed it, or a false lead. The
evolver follows two clues an edit, the commoner ones more often, and may get a fix wrong.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from testkit.arena.worlds import AREAS, Effect, Kind, Line, World

TRUE_CLUE, HARM_CLUE, FALSE_LEAD = 0.5, 0.25, 0.5  # chances, for a failed attempt
FALSE_LEADS = 40
CLUES_FOLLOWED = 2
SKILL, SKILL_ELSEWHERE = 0.5, 0.05  # the chance of a right fix; and outside a line's families


def clue(kind: Kind, effect: Effect, would_have_passed: bool, chance: Random) -> str:
    if would_have_passed and chance.random() < HARM_CLUE:
        return f"undo {effect.harmed_by[kind.area].name}"
    has_cause = kind.cause is not None and kind.cause not in effect.mended
    if has_cause and chance.random() < TRUE_CLUE:
        return f"cause {kind.cause}"
    return f"lead {chance.randrange(FALSE_LEADS)}" if chance.random() < FALSE_LEAD else ""


@dataclass
class Evolver:
    world: World
    fixes: list[Line]
    chance: Random
    edits: int = 0

    def edit(
        self, parent: frozenset[Line], clues: Iterable[str], borrowed: Iterable[Line] = ()
    ) -> frozenset[Line]:
        self.edits += 1
        lines, counts = set(parent).union(borrowed), Counter(filter(None, clues))
        for _ in range(min(CLUES_FOLLOWED, len(counts))):
            (followed,) = self.chance.choices(list(counts), [n * n for n in counts.values()])
            del counts[followed]
            self._follow(followed, lines)
        if self.chance.random() < self.world.blunders:
            areas = self.chance.sample(range(AREAS), self.chance.randint(4, 8))
            lines.add(Line(f"blunder {self.edits}", harms=frozenset(areas)))
        return frozenset(lines | {Line(f"wording {self.edits}")})

    def _follow(self, followed: str, lines: set[Line]) -> None:
        kind, _, name = followed.partition(" ")
        if kind == "undo":
            lines -= {line for line in lines if line.name == name}
        elif kind == "cause":
            families = {fix.mends % self.world.families for fix in lines if fix.mends is not None}
            is_at_home = not families or int(name) % self.world.families in families
            if self.chance.random() < (SKILL if is_at_home else SKILL_ELSEWHERE):
                lines.add(self.fixes[int(name)])
