"""Gives each conversation the same trace id and span id in every export, wherever its files lie."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from inspector.model.conversation import Conversation


class Ids(NamedTuple):
    trace: str
    span: str
    parent: str | None = None

    def below(self, *name: object) -> "Ids":
        """Return the ids of the span that has this name among this one's children."""
        return Ids(self.trace, _digest(self.span, *name)[:16], self.span)


def conversation_ids(tree: Sequence[Conversation]) -> dict[str, Ids]:
    """Return the ids by each conversation's key. Of two that nothing else tells apart, the later adds its path."""
    ids: dict[str, Ids] = {}
    taken: set[Ids] = set()
    for each in tree:
        parent = ids.get(each.parent or "")
        own = _ids_of(each, parent)
        ids[each.key] = _ids_of(each, parent, each.facts.path) if own in taken else own
        taken.add(own)
    return ids


def _ids_of(conversation: Conversation, parent: Ids | None, path: str = "") -> Ids:
    facts = conversation.facts
    if parent:
        return parent.below("conversation", facts.id, path)
    digest = _digest(facts.source, facts.id, _beginning(conversation), path)
    return Ids(digest[:32], digest[32:48])


def _beginning(conversation: Conversation) -> object:
    """Tell apart runs with one id, such as two captures of a resumed session, by how they began."""
    if conversation.facts.born or not conversation.steps:
        return conversation.facts.born
    first = conversation.steps[0]
    return first.identity or (first.started_at, first.tail.text, *first.tail.tokens)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
