"""Remembers which calls have been counted. Few have a copy, and only those need remembering."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set

from inspector.model.digest import Batch
from inspector.rules.tally import identities_in

_AT_A_TIME = 200_000
"""A set of a million identities takes 80 MB."""


class SeenCalls:
    def __init__(self, batches: Iterable[Batch], elsewhere: Set[int]) -> None:
        """`elsewhere` has those that another machine counts."""
        self._seen = set(elsewhere)
        self._with_copies = self._seen | _repeated(memoryview(b"".join(each.identities for each in batches)).cast("Q"))

    def is_whole_batch_new(self, batch: Batch) -> bool:
        """If it is, its calls have been seen from now on."""
        if not self._with_copies or self._with_copies.isdisjoint(identities := identities_in(batch)):
            return True
        own = set(identities)
        if len(own) < len(identities) or not self._seen.isdisjoint(own):
            return False
        self._seen |= own & self._with_copies
        return True

    def is_new(self, identity: int) -> bool:
        """It has been seen from now on."""
        is_new = identity not in self._seen
        self._seen.add(identity)
        return is_new


def _repeated(identities: Sequence[int]) -> set[int]:
    starts = range(0, len(identities), _AT_A_TIME)
    return set().union(
        *(_found_again(identities[at : at + _AT_A_TIME], identities[at + _AT_A_TIME :]) for at in starts)
    )


def _found_again(part: Sequence[int], later: Sequence[int]) -> set[int]:
    own = set(part)
    inside = (identity for identity, count in Counter(part).items() if count > 1) if len(own) < len(part) else ()
    return own.intersection(later).union(inside)
