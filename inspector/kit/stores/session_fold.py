"""Folds a session whose last messages are rewritten as they grow, and whose others may be deleted."""

from collections.abc import Sequence
from copy import deepcopy

from inspector.builder.builder import Builder
from inspector.kit.stores.store import RECENT, Listed, Store, StoredMessages
from inspector.model.events import Decoder
from inspector.system.clock import TimeIsUp
from inspector.system.json_values import Json

_SHARE_OF_A_SLICE = 50
"""A slice folds at least one part in this many, since listing the messages may have used up its time."""


class SessionFold:
    """Once a session has changed, its last messages are folded in a copy of the builder that holds the others."""

    def __init__(self, store: Store, messages: StoredMessages, session: str, *, keep_text: bool = False) -> None:
        self._store, self._messages, self._session, self._keep_text = store, messages, session, keep_text
        self._listed: Sequence[Listed] = ()
        self._is_changing = False
        self._start_over()

    @property
    def progress(self) -> float:
        return len(self._folded) / max(1, len(self._listed))

    def advance(self, listed: Sequence[Listed], time_is_up: TimeIsUp) -> Builder | None:
        """Return a builder that has folded all of `listed`, or None if time ran out first."""
        if listed is not self._listed and not self._still_holds(listed):
            self._is_changing = True
            self._start_over()
        self._listed = listed
        settled = max(len(self._folded), len(listed) - RECENT) if self._is_changing else len(listed)
        least = len(self._folded) + len(listed) // _SHARE_OF_A_SLICE
        for at in range(len(self._folded), settled):
            if at > least and time_is_up():
                return None
            if self._messages.is_rewritten_idly(self._fold(self.builder, self._decoder, at)):
                self._rewritten_idly.add(listed[at].id)
            self._folded.append(listed[at])
        if settled == len(listed):
            return self.builder
        builder, decoder = deepcopy((self.builder, self._decoder))
        for at in range(settled, len(listed)):
            self._fold(builder, decoder, at)
        return builder

    def _start_over(self) -> None:
        self.builder, self._decoder = Builder(self._store.path, keep_text=self._keep_text), self._messages.decoder()
        self._folded: list[Listed] = []
        self._rewritten_idly: set[str] = set()

    def _still_holds(self, listed: Sequence[Listed]) -> bool:
        """Say whether the messages that are folded are still the same, in all that the decoder reads."""
        return len(listed) >= len(self._folded) and all(
            old == new
            or (old.id == new.id and old.id in self._rewritten_idly and old.parts_version == new.parts_version)
            for old, new in zip(self._folded, listed, strict=False)
        )

    def _fold(self, builder: Builder, decoder: Decoder, at: int) -> Json:
        record = self._store.load(self._session, self._listed[at].id)
        builder.place.start, builder.place.end = at, at + 1
        builder.decode(decoder, record)
        return record
