"""Gives each conversation the same trace id and span id in every export, wherever its files lie."""

import hashlib
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from inspector.model.facts import Facts
from inspector.model.step import Step
from inspector.queries.families import families_in, with_ancestors
from inspector.queries.history import History
from inspector.queries.opened import Opened


class Ids(NamedTuple):
    trace: str
    span: str
    parent: str | None = None

    def below(self, *name: object) -> "Ids":
        """Return the ids of the span that has this name among this one's children."""
        return Ids(self.trace, _digest(self.span, *name)[:16], self.span)


def conversation_ids(history: History, chosen: Sequence[Opened]) -> dict[str, Ids]:
    """Return the ids by each conversation's key. Of two that nothing else tells apart, the later adds its path.

    They do not depend on what was chosen, so a child that is exported alone stays in its root's trace.
    """
    keys = {each.key for each in chosen}
    root_ids = {
        each.id for each in with_ancestors(history.everything, lambda each: each.key in keys) if not each.parent_key
    }
    families = [family for family in families_in(history.everything) if family[0].id in root_ids]
    undated = [family[0] for family in families if not family[0].facts.born]
    first_steps = {each.key: each.steps[0] for each in history.open(undated) if each.steps} if undated else {}
    ids: dict[str, Ids] = {}
    taken: set[Ids] = set()
    for each in chain.from_iterable(families):
        parent, first = ids.get(each.parent_key or ""), first_steps.get(each.key)
        own = _ids_of(each.facts, first, parent)
        ids[each.key] = _ids_of(each.facts, first, parent, each.facts.path) if own in taken else own
        taken.add(ids[each.key])
    return ids


def _ids_of(facts: Facts, first: Step | None, parent: Ids | None, path: str = "") -> Ids:
    """Runs with one id, such as two captures of a resumed session, are told apart by how they began."""
    if parent:
        return parent.below("conversation", facts.id, path)
    beginning = (first.identity or (first.started_at, first.tail.text, *first.tail.tokens)) if first else facts.born
    digest = _digest(facts.source, facts.id, beginning, path)
    return Ids(digest[:32], digest[32:48])


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
