"""One state of a run's documents, as a list of records."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple
from zlib import crc32

from inspector.kit.documents.document import Document
from inspector.kit.list_fold import Listed
from inspector.model.events import Decoder, Event, Unknown
from inspector.model.facts import UNPARSEABLE
from inspector.system.json_values import Json, parse_object

_CLOSING = "closing"


class _Closing(NamedTuple):
    rest: Json
    is_damaged: bool


class Contents:
    """The rest of the document comes first, then the items, and last a record that closes it."""

    def __init__(self, documents: Sequence[Document], state: object, before: "Contents | None" = None) -> None:
        """`documents` has those that the last one continues. `state` differs whenever it or a side file does."""
        self.document, self.state = documents[-1], state
        self.items = [item for each in documents for item in each.items]
        self._checksums = list(map(crc32, self.items))
        kept = before._unchanged_start(self._checksums) if before else [Listed("rest", None)]
        news = map(Listed, map(str, count(len(kept) - 1)), self._checksums[len(kept) - 1 :])
        self.listed = [*kept, *news, Listed(_CLOSING, repr(state))]

    def is_another_run_than(self, before: "Contents") -> bool:
        return bool(before._checksums) and before._checksums[:1] != self._checksums[:1]

    def load(self, name: str) -> object:
        if name == _CLOSING:
            return _Closing(self.document.rest, self.document.is_damaged)
        return parse_object(bytes(self.items[int(name)])) if name.isdigit() else self.document.rest

    def _unchanged_start(self, checksums: list[int]) -> list[Listed]:
        """Return most of what is listed alike, so that a small change makes few new values."""
        same = max(0, len(self._checksums) - 128)
        return self.listed[: 1 + same if checksums[:same] == self._checksums[:same] else 1]


class ClosingDecoder:
    """Passes the closing record to a decoder's `close`, if it has one."""

    def __init__(self, make: Callable[[], Decoder]) -> None:
        self._decoder = make()

    def decode(self, record: Any) -> Iterable[Event]:
        if record is None:
            return (Unknown(UNPARSEABLE),)
        if type(record) is not _Closing:
            return self._decoder.decode(record)
        close = getattr(self._decoder, "close", None)
        if record.is_damaged:  # Whatever ending the rest names, the items that led to it are missing.
            return [*(close({}) if close else ()), Unknown(UNPARSEABLE)]
        return close(record.rest) if close else ()
