"""Where and when the record being folded was written."""

from typing import NamedTuple

from inspector.model.facts import Evidence


class RecordPlace:
    """The reader sets it for each record, and the builder stamps that record's events with it."""

    __slots__ = ("end", "line", "path", "raw", "start", "time")

    def __init__(self, path: str) -> None:
        self.path = path
        self.start = self.end = 0
        """Byte offsets in a file, or the message's index in a store."""
        self.line: int | None = None
        self.raw = b""
        self.time: float | None = None

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.path, self.line)


class StepRange(NamedTuple):
    """Where a step lies: its inputs from `inputs`, and its own records from `start` to `end`.

    A call that is only owed has no `start`, and the newest call has no `end`.
    """

    inputs: int
    start: int | None
    end: int | None
