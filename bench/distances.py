"""Sorts launches by how far apart they found their cores, since only like can be held against like."""

from collections.abc import Callable, Iterable
from typing import TypeVar

RATIO = 1.4

Item = TypeVar("Item")


def alike(one: float, other: float) -> bool:
    return max(one, other) <= RATIO * min(one, other)


def by_distance(items: Iterable[Item], handoff: Callable[[Item], float]) -> list[list[Item]]:
    """The largest group comes first."""
    left, groups = list(items), []
    while left:
        near = ([item for item in left if handoff(low) <= handoff(item) <= RATIO * handoff(low)] for low in left)
        groups.append(max(near, key=len))
        left = [item for item in left if not any(item is taken for taken in groups[-1])]
    return groups
