"""Union-find: group names that are linked, directly or through others."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

Name = TypeVar("Name", bound=Hashable)


def representatives(links: Iterable[Sequence[Name]]) -> dict[Name, Name]:
    """Map each name to the one that represents its group. Each link joins all its names."""
    parents: dict[Name, Name] = {}

    def find(name: Name) -> Name:
        while (parent := parents.setdefault(name, name)) != name:
            parents[name] = parents[parent]  # shortens the path for the next search
            name = parents[name]
        return name

    for names in links:
        for name in names:
            parents[find(name)] = find(names[0])
    return {name: find(name) for name in parents}
