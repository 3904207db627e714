"""What the rules share: the spellings that text may have, and a search that tries a pattern only at its keywords.

Text may arrive cut short, escaped as JSON once or twice, or as the lines of a diff. Every repetition in a pattern is
bounded, or is consumed whether or not it is replaced, so the time is linear.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

import stringzilla

CUT = r"(?=…|\Z)"
QUOTE = r"""\\{0,7}+["'`]"""
SPACE = r"(?:[ \t]|\\t){0,40}+"
GAP = r"(?:\s|\\{1,4}[nrt]){0,80}+"
"""White space that may span lines."""
PLACEHOLDER = re.compile(
    r"\[redacted.*|\$[A-Z_][A-Z0-9_]*|\$[a-z_]*|\$[{(].*|[<{].*[>}]|%[s(].*|[*x.]+"
    r"|(?i:true|false|null|none|nil|undefined|str|string|bytes|any|include|required|optional|await|new)"
)


class Text:
    def __init__(self, text: str) -> None:
        self.text = text
        lowered = text.encode("ascii", "replace").lower()  # Unlike `text.lower()`, this keeps the length.
        self._lowered = stringzilla.Str(lowered)

    def has(self, keywords: Iterable[str]) -> bool:
        return any(map(self._lowered.__contains__, keywords))

    def places_of(self, keywords: Iterable[str]) -> list[int]:
        places, find = [], self._lowered.find
        for keyword in filter(self._lowered.__contains__, keywords):
            at = find(keyword)
            while at >= 0:
                places.append(at)
                at = find(keyword, at + 1)
        return sorted(places)

    def matches(self, pattern: re.Pattern[str], places: Sequence[int]) -> Iterator[re.Match[str]]:
        reached = 0
        for at in places:
            if at >= reached and (found := pattern.match(self.text, at)):
                reached = found.end()
                yield found


def is_cut(found: re.Match[str]) -> bool:
    return found.string[found.end() : found.end() + 1] in ("", "…")
