"""Lays columns out in a width, for every table of the screen and the commands."""

from collections.abc import Sequence
from typing import NamedTuple

from inspector.present.spans import Line, Span, Tone, clip, fit


class Column(NamedTuple):
    title: str
    width: int
    """The last column takes what is left, and this is the least that is useful."""
    right: bool = False
    spare: int = 0
    """When room is short, the highest of these goes first. Zero stays."""
    least: int | None = None
    """How far it may be squeezed."""
    ample: int | None = None
    """A width that is still comfortable. The last column would like to have it, and others are first squeezed to it."""
    is_extra: bool = False
    """It goes before any column is squeezed."""


class Table:
    """With `snug`, the last column keeps its own width. The `gap` between columns depends on the room by default."""

    def __init__(self, columns: Sequence[Column], room: int, *, snug: bool = False, gap: int | None = None) -> None:
        self._columns, self._room, self._last = columns, room, len(columns) - 1
        self.widths = {at: column.width for at, column in enumerate(columns)}
        """By each shown column's index."""
        self._gap = 2
        self._gap = gap or (2 if self._excess() <= (0 if snug else -8) else 1)
        wish = (columns[-1].ample or columns[-1].width) - columns[-1].width
        self._drop([at for at, column in enumerate(columns) if column.is_extra], wish)
        self._squeeze({at: column.ample for at, column in enumerate(columns[:-1])}, wish)
        self._squeeze({at: column.least for at, column in enumerate(columns)}, 0)
        self._drop([at for at, column in enumerate(columns) if column.spare], 0)
        if not snug:
            self.widths[self._last] = max(1, self.widths[self._last] - self._excess())

    def heading(self) -> list[Span]:
        return self.row([[Span(column.title, Tone.DIM)] for column in self._columns])

    def row(self, cells: Sequence[Line]) -> list[Span]:
        line: list[Span] = []
        for at, width in self.widths.items():
            if line:
                line.append(Span(" " * self._gap_before(at)))
            line += fit(cells[at], width, right=self._columns[at].right)
        return clip(line, self._room)

    def column_at(self, x: int) -> int:
        """Return the index of the column that has this cell, or that ends before it."""
        for at, width in self.widths.items():
            x -= width + self._gap
            if x < 0:
                return at
        return self._last

    def _gap_before(self, at: int) -> int:
        return 2 if at == self._last else self._gap

    def _excess(self) -> int:
        return sum(self.widths.values()) + sum(map(self._gap_before, list(self.widths)[1:])) - self._room

    def _drop(self, indexes: Sequence[int], wish: int) -> None:
        for at in sorted(indexes, key=lambda at: -self._columns[at].spare):
            if self._excess() + wish > 0:
                self.widths.pop(at, None)

    def _squeeze(self, floors: dict[int, int | None], wish: int) -> None:
        """Squeeze the columns that could be spared first."""
        for at in sorted(self.widths, key=lambda at: -self._columns[at].spare):
            if (floor := floors.get(at)) and (excess := self._excess() + wish) > 0:
                self.widths[at] = max(min(floor, self.widths[at]), self.widths[at] - excess)
