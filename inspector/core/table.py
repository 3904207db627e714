"""Lays columns out in a width, for the screen and the commands alike."""

from collections.abc import Sequence
from typing import NamedTuple

from inspector.core.spans import Ink, Line, Span, fit


class Column(NamedTuple):
    title: str
    width: int
    """The last column takes what is left, and this is the least that is useful."""
    right: bool = False
    spare: int = 0
    """When room is short, the highest of these goes first. Zero stays."""
    least: int | None = None
    """How far it may be squeezed."""


class Table:
    def __init__(self, columns: Sequence[Column], room: int) -> None:
        self._columns = columns
        widths = {at: column.width for at, column in enumerate(columns)}

        def excess(gap: int) -> int:
            return sum(widths.values()) + gap * (len(widths) - 1) - room

        self._gap = 2 if excess(2) <= -8 else 1
        for at, column in enumerate(columns):
            if column.least and excess(self._gap) > 0:
                widths[at] = max(min(column.least, column.width), column.width - excess(self._gap))
        for at in sorted(widths, key=lambda at: -columns[at].spare):
            if columns[at].spare and excess(self._gap) > 0:
                del widths[at]
        last = max(widths)
        widths[last] = max(1, widths[last] - excess(self._gap))
        self._widths, self._room = widths, room

    def heading(self) -> list[Span]:
        return self.row([[Span(column.title, Ink.DIM)] for column in self._columns])

    def row(self, cells: Sequence[Line]) -> list[Span]:
        line: list[Span] = []
        for at, width in self._widths.items():
            if line:
                line.append(Span(" " * self._gap))
            line += fit(cells[at], width, right=self._columns[at].right)
        return fit(line, self._room)
