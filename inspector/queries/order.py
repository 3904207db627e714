"""Sorts conversations. A family stays together."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from inspector.model.judged.standing import Standing
from inspector.present.conversation_table import COLUMNS
from inspector.queries.families import families_in
from inspector.rules.attention import urgency
from inspector.schema.row import Row

_S = TypeVar("_S", bound=Standing)


def in_order(
    conversations: Sequence[_S], row_of: Callable[[_S], Row], sort: str = "urgency", *, reverse: bool = False
) -> list[list[_S]]:
    """Return the families, sorted. A family is as urgent as its most urgent member, and otherwise goes by its top."""
    families = sorted(families_in(conversations), key=lambda family: family[0].id, reverse=True)  # It breaks ties.
    families.sort(key=lambda family: min(map(urgency, family)), reverse=reverse and sort == "urgency")
    if sort == "urgency":
        return families
    return sorted(families, key=lambda family: COLUMNS[sort].sort_key(row_of(family[0])), reverse=reverse)


def as_it_is(row: Row) -> Row:
    """The `row_of` of conversations that are rows already."""
    return row
