"""Finds where the user of a session went back. Mostly the only sign is a prompt whose parent is in an earlier turn."""

from inspector.plugin import Checkpoint, Event, Rewound

_REMEMBERED = 20_000
"""At least this many of the latest records are known by their ids. A replay is of what fits in the model's context."""


class Turns:
    """Numbers the turns, and knows which of them each record belongs to."""

    def __init__(self) -> None:
        self.is_chained = False
        """Its records name their parents, so a prompt that has none starts afresh."""
        self._turn = 0
        self._of: dict[str | None, int] = {}
        self._of_earlier: dict[str | None, int] = {}
        self._before_prompts: dict[str | None, int] = {}
        self._latest = ""

    def __contains__(self, record: str) -> bool:
        return record in self._of

    def is_copy(self, record: str, stamp: str) -> bool:
        """Take a record. A compaction or a resume may write older ones again, with their own ids and times."""
        if stamp > self._latest:
            self._latest = stamp
        elif record in self._of or record in self._of_earlier:
            return True
        if len(self._of) >= _REMEMBERED:
            self._of_earlier, self._of = self._of, {}
        self._of[record] = self._turn
        return False

    def follow(self, record: str | None, parent: str | None) -> None:
        """Take a record that the user caused between turns, and that the next prompt may name as its parent."""
        if record and parent:
            self._of[record] = self._turn_of(parent)

    def prompt(self, record: str | None, parent: str | None) -> list[Event]:
        events = self.go_on_from(parent)
        if record:
            self._of[record] = self._turn
        return events

    def go_on_from(self, parent: str | None) -> list[Event]:
        events: list[Event] = [Checkpoint(str(self._turn))]
        turn = self._before_prompts[parent] = self._turn_of(parent) if parent or self.is_chained else self._turn
        if turn != self._turn:
            events.append(Rewound(str(turn)))
        self._turn += 1
        return events

    def _turn_of(self, record: str | None) -> int:
        known = (each[record] for each in (self._before_prompts, self._of, self._of_earlier) if record in each)
        return next(known, self._turn)
