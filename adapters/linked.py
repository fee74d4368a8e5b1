"""Names that are linked, directly or through others."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

Name = TypeVar("Name", bound=Hashable)


def leaders(links: Iterable[Sequence[Name]]) -> dict[Name, Name]:
    """For each name, the one that stands for all that it is linked to."""
    leader: dict[Name, Name] = {}

    def find(name: Name) -> Name:
        while (above := leader.setdefault(name, name)) != name:
            leader[name] = name = leader[above]
        return name

    for names in links:
        for name in names:
            leader[find(name)] = find(names[0])
    return {name: find(name) for name in leader}
