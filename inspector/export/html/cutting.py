"""Decides how much of a long text or a long list an export keeps."""

from collections.abc import Iterable
from typing import NamedTuple


class Excerpt(NamedTuple):
    """The two ends of a text, and how many characters lay between them."""

    start: str
    left_out: int = 0
    end: str = ""

    @property
    def mark(self) -> str:
        return f"[… {self.left_out:,} characters left out]"


def excerpt(text: str, limit: int) -> Excerpt:
    """Keep about `limit` characters. The text's secrets must be replaced first, or the cut could split one."""
    if len(text) <= limit + 60:  # The mark would be longer than what it stands for.
        return Excerpt(text)
    from_end = limit // 2
    return Excerpt(text[: limit - from_end], len(text) - limit, text[len(text) - from_end :])


def fair_limit(sizes: Iterable[int], budget: int) -> int:
    """Return the highest limit on each size that keeps their sum within the budget. Small ones stay whole."""
    ordered, remaining = sorted(sizes), budget
    for done, size in enumerate(ordered):
        share = remaining // (len(ordered) - done)
        if size > share:
            return share
        remaining -= size
    return budget
