"""What a search looks for, and a quick test of whether a file's bytes can hold it."""

import re
from itertools import groupby

import stringzilla

from inspector.model.problem import InspectError
from inspector.present.text import one_line
from inspector.system.records import unpacked_chunks

_SPECIAL = frozenset(".^$*+?{}[]\\|()")
_SHORTEST_FRAGMENT, _LONGEST_FRAGMENT = 2, 32
_CHUNK = 256 << 10
_EDGE = 4 << 10
"""A fragment that spans two chunks is this near their edge, even with colour codes between its letters."""
_COLOUR_IN_JSON = re.compile(rb"\\+u001[bB]\[[0-9;]*[mK]")


class Pattern:
    """It is literal unless `regex`. Case is ignored if asked, or if the pattern has no capital."""

    def __init__(self, text: str, *, regex: bool = False, ignore_case: bool = False) -> None:
        is_literal = not regex or _SPECIAL.isdisjoint(text)
        letters = text if is_literal else re.sub(r"\\.", "", text)
        self.ignores_case = ignore_case or letters == letters.lower()
        flags = re.MULTILINE | (re.IGNORECASE if self.ignores_case else 0)
        if not text:
            raise InspectError("the pattern is empty")
        try:
            # Without ASCII, `k` would also match the Kelvin sign, which `may_be_in` does not look for.
            self.regex = re.compile(
                re.escape(text) if is_literal else text, flags | (re.ASCII if is_literal and text.isascii() else 0)
            )
        except (re.error, RecursionError, OverflowError) as error:
            raise InspectError(f"'{one_line(text, 80)}' is not a regular expression: {error}") from None
        self._fragment = self._longest_fragment(text)[:_LONGEST_FRAGMENT] if is_literal else ""
        self._needle = self._fragment.encode()
        spellings = {each.encode("utf-16-be")[:2].hex() for each in self._fragment.lower() + self._fragment.upper()}
        self._escaped_letter = re.compile(rf"\\u(?i:{'|'.join(spellings)})".encode())
        self._lowered = text.lower() if is_literal and text.isascii() else None

    def occurs_in(self, text: str) -> bool:
        """Say whether the text may match. For a literal this takes a tenth of the time that ignoring case does."""
        return self._lowered in text.lower() if self._lowered else self.regex.search(text) is not None

    def spans_in(self, line: str) -> list[tuple[int, int]]:
        return [each.span() for each in self.regex.finditer(line) if each[0]]

    def may_be_in(self, path: str) -> bool:
        """Say False only if no JSON string in the file can hold the pattern, however it is spelled or coloured."""
        if len(self._fragment) < _SHORTEST_FRAGMENT:
            return True
        carried = b""
        try:
            for chunk in unpacked_chunks(path, _CHUNK):
                if self._may_be_among(chunk) or (carried and self._may_be_among(carried + chunk[:_EDGE])):
                    return True
                carried = chunk[-_EDGE:]
        except OSError:  # The full reading says why.
            return True
        return False

    def _may_be_among(self, data: bytes) -> bool:
        if self._find(data) >= 0:
            return True
        if stringzilla.find(data, b"\\u") < 0:
            return False
        if self._escaped_letter.search(data):
            return True
        uncoloured, codes = _COLOUR_IN_JSON.subn(b"", data)
        return codes > 0 and self._find(uncoloured) >= 0

    def _find(self, data: bytes) -> int:
        find = stringzilla.utf8_uncased_search if self.ignores_case else stringzilla.find
        return int(find(data, self._needle))

    def _longest_fragment(self, text: str) -> str:
        """Return the longest part that JSON writes as it is or as `\\u`, and whose case all searches fold alike."""

        def is_stable(each: str) -> bool:
            if each.isascii():
                return each.isalnum() and (text.isascii() or not self.ignores_case or each.lower() not in "iks")
            return each.isalnum() and (not self.ignores_case or each.lower() == each.upper())

        return max(("".join(run) for stable, run in groupby(text, is_stable) if stable), key=len, default="")
