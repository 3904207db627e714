"""Splits a long list into groups that open on a click. A browser lays out nothing of a closed group."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

_Item = TypeVar("_Item")
_ALWAYS_OPEN = 100
_IN_A_GROUP = 200


class Group(NamedTuple, Generic[_Item]):
    title: str
    items: Sequence[_Item]


class Folded(NamedTuple, Generic[_Item]):
    """The latest items are in view, and the earlier ones are in closed groups."""

    earlier: Sequence[Group[_Item]]
    latest: Sequence[_Item]

    @property
    def items(self) -> list[_Item]:
        return [*(item for group in self.earlier for item in group.items), *self.latest]


def folded(items: Sequence[_Item], step_of: Callable[[_Item], int | None], name: str = "Messages") -> Folded[_Item]:
    if len(items) <= _ALWAYS_OPEN:
        return Folded((), items)
    earlier, latest = items[: -_ALWAYS_OPEN // 2], items[-_ALWAYS_OPEN // 2 :]
    groups = []
    for start in range(0, len(earlier), _IN_A_GROUP):
        own = earlier[start : start + _IN_A_GROUP]
        steps = [seq for seq in map(step_of, own) if seq is not None]
        title = f"Steps {steps[0]:,} to {steps[-1]:,}" if steps else f"{name} {start + 1:,} to {start + len(own):,}"
        groups.append(Group(title, own))
    return Folded(groups, latest)
