"""Short ids that are unique, and that `-c` accepts."""

from collections.abc import Iterable
from itertools import pairwise
from zlib import crc32

SHORTEST = 8
_SHOWN_WHOLE = 12


def differs_at(texts: Iterable[str]) -> dict[str, int]:
    """Return, for each text, the index of the first character that sets it apart from all the others."""
    ordered = sorted(set(texts))
    shared = [0, *(_shared_length(*pair) for pair in pairwise(ordered)), 0]
    return {text: max(shared[at], shared[at + 1]) for at, text in enumerate(ordered)}


def short_ids(ids: Iterable[str]) -> dict[str, str]:
    """An id's start serves, unless it shares that with another, as time-ordered ids do. Then its end does."""
    distinct = set(ids)
    every_start = {own[:SHORTEST] for own in distinct}
    if len(every_start) == len(distinct):
        return {own: own if len(own) <= _SHOWN_WHOLE else own[:SHORTEST] for own in distinct}
    starts = differs_at(distinct)
    ends = differs_at(own[::-1] for own in distinct)
    short = {}
    for own, at in starts.items():
        end = own[-max(SHORTEST, ends.get(own[::-1], len(own)) + 1) :]
        is_usable = at >= SHORTEST and end[:SHORTEST] not in every_start and not end.startswith("-")
        if len(own) <= _SHOWN_WHOLE:
            short[own] = own
        else:
            short[own] = end if is_usable else own[: max(SHORTEST, at + 1)]
    return short


def file_mark(path: str) -> str:
    """Return what follows an id that several files have, to tell them apart."""
    return f"@{crc32(path.encode(errors='surrogatepass')) >> 12:05x}"


def _shared_length(one: str, other: str) -> int:
    return next(
        (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), min(len(one), len(other))
    )
