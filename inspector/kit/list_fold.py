"""Folds a list of records whose last ones are rewritten as it grows, and whose others may be deleted."""

from collections.abc import Callable, Hashable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from inspector.builder.builder import Builder
from inspector.model.events import Decoder
from inspector.system.clock import TimeIsUp

RECENT = 3
"""How many of the last records are expected to change."""
_MOST_RECENT = 128
_SHARE_OF_A_SLICE = 50
"""A slice folds at least one part in this many, since listing the records may have used up its time."""


class Listed(NamedTuple):
    """A record's id, and two values that change when it does and when its parts do."""

    id: str
    own_version: Hashable
    parts_version: Hashable = None


class Records(NamedTuple):
    """Where a list's records come from, and how they are decoded."""

    path: str
    decoder: Callable[[], Decoder]
    load: Callable[[str], Any]
    """Returns the record with that id."""
    is_rewritten_idly: Callable[[Any], bool] = lambda record: False


class ListFold:
    """Once the list has changed, its last records are folded in a copy of the builder that holds the others."""

    def __init__(self, records: Records, *, keep_text: bool = False) -> None:
        self._records, self._keep_text = records, keep_text
        self._listed: Sequence[Listed] = ()
        self._unsettled = 0
        """How many of the last records are kept out of `builder`."""
        self._start_over()

    @property
    def progress(self) -> float:
        return len(self._folded) / max(1, len(self._listed))

    def advance(self, listed: Sequence[Listed], time_is_up: TimeIsUp) -> Builder | None:
        """Return a builder that has folded all of `listed`, or None if time ran out first."""
        if listed is not self._listed and (changed := self._first_change(listed)) is not None:
            # A harness that has changed a record this far back may do so again.
            distance = len(self._listed) - changed
            self._unsettled = max(RECENT, self._unsettled, 2 * distance if 2 * distance <= _MOST_RECENT else 0)
            self._start_over()
        self._listed = listed
        settled = max(len(self._folded), len(listed) - self._unsettled)
        least = len(self._folded) + len(listed) // _SHARE_OF_A_SLICE
        for at in range(len(self._folded), settled):
            if at > least and time_is_up():
                return None
            if self._records.is_rewritten_idly(self._fold(self.builder, self._decoder, at)):
                self._rewritten_idly.add(listed[at].id)
            self._folded.append(listed[at])
        if settled == len(listed):
            return self.builder
        builder, decoder = deepcopy((self.builder, self._decoder))
        for at in range(settled, len(listed)):
            self._fold(builder, decoder, at)
        return builder

    def _start_over(self) -> None:
        self.builder, self._decoder = Builder(self._records.path, keep_text=self._keep_text), self._records.decoder()
        self._folded: list[Listed] = []
        self._rewritten_idly: set[str] = set()

    def _first_change(self, listed: Sequence[Listed]) -> int | None:
        """Return the index of the first folded record that has gone, or changed in what the decoder reads."""
        if listed[: len(self._folded)] == self._folded:
            return None
        for at, (old, new) in enumerate(zip(self._folded, listed, strict=False)):
            is_idle = old.id == new.id and old.id in self._rewritten_idly and old.parts_version == new.parts_version
            if old != new and not is_idle:
                return at
        return len(listed) if len(listed) < len(self._folded) else None

    def _fold(self, builder: Builder, decoder: Decoder, at: int) -> Any:
        record = self._records.load(self._listed[at].id)
        builder.place.start, builder.place.end = at, at + 1
        builder.decode(decoder, record)
        return record
