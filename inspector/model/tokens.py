"""Token counts."""

from collections.abc import Iterable
from typing import NamedTuple


class Tokens(NamedTuple):
    """Token counts. None is unknown, never zero. `prompt` includes the cached part."""

    prompt: int | None = None
    output: int | None = None
    cache_read: int | None = None
    cache_write: int | None = None

    @property
    def total(self) -> int | None:
        return _known_sum((self.prompt, self.output))


NO_TOKENS = Tokens()
Counts = tuple[int | None, ...]
"""The fields of `Tokens` as a plain tuple, which is quicker to load."""


def add_tokens(counts: Iterable[Iterable[int | None]]) -> Tokens:
    """Add up what is known. A counter stays unknown only if it is unknown everywhere."""
    return Tokens(*map(_known_sum, zip(*counts, strict=True)))


def less(tokens: Tokens, taken: Tokens) -> Tokens:
    """Subtract, down to nothing."""
    pairs = zip(tokens, taken, strict=True)
    return Tokens(*(None if own is None else max(0, own - (other or 0)) for own, other in pairs))


def _known_sum(values: Iterable[int | None]) -> int | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def with_cache_added(given: int | None, output: int | None, read: int | None, written: int | None) -> Tokens:
    """Make counts from a provider's whose input leaves the cached tokens out."""
    return Tokens(None if given is None else given + (read or 0) + (written or 0), output, read, written)
