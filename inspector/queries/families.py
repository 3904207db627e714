"""Finds a conversation's relatives in a list that has parents before their children."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TypeVar

from inspector.model.judged.standing import Standing

_S = TypeVar("_S", bound=Standing)


def children_by_parent(conversations: Iterable[_S]) -> dict[str | None, list[_S]]:
    children = defaultdict(list)
    for each in conversations:
        children[each.parent_key].append(each)
    return children


def families_in(conversations: Iterable[_S]) -> list[list[_S]]:
    """Return each topmost conversation with its descendants, in their order."""
    families: list[list[_S]] = []
    family_of: dict[str | None, list[_S]] = {}
    for each in conversations:
        family = family_of.get(each.parent_key)
        if family is None:
            families.append(family := [])
        family_of[each.key] = family
        family.append(each)
    return families


def with_descendants(conversations: Iterable[_S], keys: Collection[str]) -> list[_S]:
    found: dict[str | None, _S] = {}
    for each in conversations:
        if each.key in keys or each.parent_key in found:
            found[each.key] = each
    return list(found.values())


def with_ancestors(conversations: Sequence[_S], is_wanted: Callable[[_S], bool]) -> list[_S]:
    needed: set[str | None] = set()
    kept = []
    for each in reversed(conversations):
        if each.key in needed or is_wanted(each):
            needed.add(each.parent_key)
            kept.append(each)
    return kept[::-1]
