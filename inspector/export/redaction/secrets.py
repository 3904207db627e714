"""Replaces the secrets in text that is going to be handed on. It is a safeguard, and no guarantee."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeVar

from inspector.export.redaction.credentials import credentials_in
from inspector.export.redaction.known_values import KnownValues
from inspector.export.redaction.named_values import SECRET_NAME, is_secret_literal, named_values_in
from inspector.export.redaction.private_keys import private_keys_in
from inspector.export.redaction.searching import Text
from inspector.present.text import without_csi, without_spelled_csi
from inspector.present.units import plural

REDACTED = "[redacted]"
_DEEPEST = 260  # The JSON writer gives up at 255 levels.
_SHORTEST = 6
_NOT_IDENTIFYING = re.compile(r"\\{1,8}[nrt]|[\W_]")
_Made = TypeVar("_Made")
_Span = tuple[int, int]


class Redactor:
    """Replaces each secret with `[redacted]`, and counts the distinct ones. It also drops colour codes.

    One that is not `enabled` drops the colour codes and keeps the secrets.
    """

    def __init__(self, *, enabled: bool = True) -> None:
        self.enabled = enabled
        self._found: set[str] = set()
        self._known, self._known_count = KnownValues(), 0
        self._is_making = False
        self._spans: dict[str, Sequence[_Span]] = {}
        """What the rules found in each text, so that a second making need not ask them again."""

    @property
    def count(self) -> int:
        """The number of distinct secrets so far. A secret and a copy of it that was cut short are one."""
        distinct = sorted({_NOT_IDENTIFYING.sub("", each) or each for each in self._found})
        return sum(not later.startswith(each) for each, later in pairwise((*distinct, "")))

    def throughout(self, make: Callable[[], _Made]) -> _Made:
        """Make an output, and make it again if that met new secrets, so that they go wherever else they stand."""
        if self._is_making:
            return make()
        self._is_making = True
        try:
            made = make()
            if len(self._found) > self._known_count:
                self._known, self._known_count = KnownValues(self._found), len(self._found)
                made = make()
        finally:
            self._is_making, self._spans = False, {}
        return made

    def __call__(self, text: str) -> str:
        """Return the text without its secrets. Call this before cutting or escaping the text."""
        text = without_csi(text)
        if not self.enabled or len(text) < _SHORTEST:
            return text
        # A spelled-out colour code may be part of a program, so it goes only if there is a secret that it may split.
        joined = without_spelled_csi(text)
        spans = [*self._recognised_in(joined), *self._known.spans_in(joined)]
        return "".join(_around(joined, _merged(spans))) if spans else text

    def json(self, value: Any, depth: int = 0) -> Any:
        """Return a copy of a JSON value with every string cleaned, and with the values of secret names replaced."""
        if type(value) is str:
            return self(value)
        if not isinstance(value, dict | list | tuple):
            return value
        if depth > _DEEPEST:
            return "…"
        if isinstance(value, dict):
            names = (value.get("name") if key == "value" else key for key in value)
            return {
                self.json(key): self._named(name, value[key], depth) for key, name in zip(value, names, strict=True)
            }
        options = (each if type(each) is str and each.startswith("--") else None for each in (None, *value))
        return [self._named(option, each, depth) for option, each in zip(options, value, strict=False)]

    def _named(self, name: object, value: object, depth: int) -> Any:
        found = SECRET_NAME.search(name[-80:]) if self.enabled and isinstance(name, str) else None
        if found and type(value) in (str, int) and is_secret_literal(found, said := without_csi(str(value))):
            self._found.add(said)
            return REDACTED
        return self.json(value, depth + 1)

    def _recognised_in(self, text: str) -> Sequence[_Span]:
        spans = self._spans.get(text)
        if spans is None:
            searched = Text(text)
            found = [*private_keys_in(text), *credentials_in(searched), *named_values_in(searched)]
            spans = self._spans[text] = _merged(found) if found else ()
            self._found.update(text[start:end] for start, end in spans)
        return spans


def _merged(spans: list[_Span]) -> list[_Span]:
    merged: list[_Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _around(text: str, spans: Sequence[_Span]) -> Iterator[str]:
    reached = 0
    for start, end in spans:
        # A diff keeps its number of added and removed lines.
        marks = re.findall(r"\n[+-]", text[start:end])
        yield from (text[reached:start], REDACTED, *(marks if len(marks) == text.count("\n", start, end) else ()))
        reached = end
    yield text[reached:]


def replaced_in_words(count: int) -> str:
    return f"{plural(count, 'secret')} {'was' if count == 1 else 'were'} replaced"
