"""A pane that lists items, one to a row, with a cursor."""

from collections.abc import Callable

from rich.text import Text
from textual.message import Message

from inspector.present.spans import Span, Tone
from inspector.tui.widgets.pane import TO_THE_END, Pane
from inspector.tui.widgets.styling import styled, wrapped


class ListPane(Pane):
    class Opened(Message):
        """The operator double-clicked a row."""

    count = 0
    cursor = 0
    top = 0
    empty = ""
    """The sentence that is shown when there are no rows."""
    cursor_moved: Callable[[bool], None] | None = None
    """Called with whether the move was to the end. A message could queue behind a snapshot that undoes the move."""

    def row(self, at: int) -> Text:
        raise NotImplementedError

    def place(self, count: int, cursor: int, *, same_item: bool) -> None:
        """Set the length and the cursor. If the cursor is on the same item as before, its row stays where it is."""
        if same_item:
            self.top += cursor - self.cursor
        self.count, self.cursor = count, cursor
        if same_item:
            self.scroll_lines(0)
        else:
            self.scroll_to_cursor()

    def on_resize(self) -> None:
        self.scroll_to_cursor()

    def visible_range(self) -> tuple[float, float]:
        return (self.top / self.count, min(1, (self.top + self.body_height) / self.count)) if self.count else (0, 1)

    def body_line(self, y: int) -> tuple[Text, bool]:
        if (at := self.top + y) < self.count:
            return self.row(at), at == self.cursor
        lines = [] if self.count else wrapped(styled([Span(self.empty, Tone.DIM)]), self.body_width)
        return Text.assemble(*lines[y : y + 1]), False

    def move(self, lines: int) -> None:
        self._move_to(self.cursor + lines, to_end=lines == TO_THE_END)

    def scroll_lines(self, lines: int) -> None:
        self.top = max(0, min(self.top + lines, self.count - self.body_height))
        self.repaint()

    def scroll_to_fraction(self, fraction: float) -> None:
        self.scroll_lines(round(fraction * self.count) - self.top)

    def click_line(self, y: int, clicks: int) -> None:
        if self.top + y < self.count:
            self._move_to(self.top + y, to_end=False)
            if clicks > 1:
                self.post_message(self.Opened())

    def _move_to(self, at: int, *, to_end: bool) -> None:
        if self.count:
            self.cursor = max(0, min(at, self.count - 1))
            self.scroll_to_cursor()
            if self.cursor_moved:
                self.cursor_moved(to_end)

    def scroll_to_cursor(self) -> None:
        margin = min(1, (self.body_height - 1) // 2)
        self.top = max(self.cursor + margin + 1 - self.body_height, min(self.top, self.cursor - margin))
        self.scroll_lines(0)
