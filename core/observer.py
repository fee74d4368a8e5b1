"""What a run tells whoever is watching. This base class listens in silence."""

from burnish.core.meter import Cost


class Observer:
    def say(self, text: str) -> None:
        """A line worth keeping: the plan, a round's score."""

    def warn(self, text: str) -> None:
        """Something that the user should know, which does not stop the run."""

    def begin(self, phase: str, total: int | None = None) -> None:
        """A phase starts, with `total` attempts to go if it is made of attempts."""

    def advance(self, spent: Cost, score: float | None = None) -> None:
        """An attempt or an evolver's step has ended. The test's scores are never passed."""
