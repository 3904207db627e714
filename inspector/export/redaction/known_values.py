"""Finds the values that were recognised as secrets before, wherever they stand now."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

_HEAD = 6
"""A value is known by this many of its first characters, so a shorter one is not looked for."""
_SHORTEST_WORD = 8
_LINE_OF_A_KEY = re.compile(r"(?:\\+[nr])*+([A-Za-z0-9+/=]{16,})")


class KnownValues:
    def __init__(self, values: Iterable[str] = ()) -> None:
        self._values = {each for value in values for each in _spellings_of(value)}
        lengths: dict[str, set[int]] = defaultdict(set)
        for value in self._values:
            lengths[value[:_HEAD]].add(len(value))
        self._heads = re.compile(_any_of(sorted(lengths))) if lengths else None
        self._lengths = {head: sorted(own, reverse=True) for head, own in lengths.items()}
        self._starts = {value[:end] for value in self._values for end in range(_HEAD, min(len(value), 100))}

    def spans_in(self, text: str) -> Iterator[tuple[int, int]]:
        at = 0
        while self._heads and (head := self._heads.search(text, at)):
            start = head.start()
            end = self._end_of(text, start, head[0])
            yield from ((start, end),) if end else ()
            at = end or start + 1

    def _end_of(self, text: str, start: int, head: str) -> int | None:
        for length in self._lengths[head]:
            if text[start : start + length] in self._values:
                return min(len(text), start + length)
        cut = text.find("…", start, start + 100)
        return cut if cut > 0 and text[start:cut] in self._starts else None


def _spellings_of(value: str) -> Iterator[str]:
    """A short word may be a password, but elsewhere it is more likely just a word."""
    if len(value) > 200 or "\n" in value:
        yield from _LINE_OF_A_KEY.findall(value)
    if len(value) >= (_SHORTEST_WORD if value.isalpha() else _HEAD) and "\n" not in value:
        unescaped = re.sub(r"\\+(.)", r"\1", value)
        yield from (each for each in (value, unescaped, json.dumps(value)[1:-1]) if len(each) >= _HEAD)


def _any_of(heads: list[str]) -> str:
    """Write sorted texts of one length as a pattern that tries each character once, however many there are."""
    if not heads[0]:
        return ""
    branches = groupby(heads, lambda head: head[0])
    return f"(?:{'|'.join(re.escape(first) + _any_of([head[1:] for head in own]) for first, own in branches)})"
