"""The rows that the operator has dismissed, for as long as the screen is open."""

from collections.abc import Sequence
from dataclasses import replace

from inspector.live.snapshot import Snapshot
from inspector.schema.row import Row


class Dismissals:
    """A row that was dismissed needs no attention, until it changes."""

    def __init__(self) -> None:
        self._marks: dict[str, object] = {}
        self._given: Sequence[Row] = ()
        self._made: Sequence[Row] = ()

    def dismiss(self, row: Row) -> None:
        self._marks[row.key], self._given = _mark_of(row), ()

    def applied_to(self, snapshot: Snapshot) -> Snapshot:
        if not self._marks:
            return snapshot
        if snapshot.rows is not self._given:
            self._given, self._made = snapshot.rows, list(map(self._row, snapshot.rows))
        return snapshot._replace(rows=self._made)

    def _row(self, row: Row) -> Row:
        if row.key in self._marks and self._marks[row.key] != _mark_of(row):
            del self._marks[row.key]
        return replace(row, attention=None, needs_you=False) if row.key in self._marks else row


def _mark_of(row: Row) -> object:
    """A run that is at work changes all the time, and has not changed for us while its turn and its need stay."""
    return row.attention, row.verdict, row.turn_started_at, None if row.running else row.last_activity_at
