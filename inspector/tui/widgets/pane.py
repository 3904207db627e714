"""What every pane shares: a title rule, a cursor, a scroll bar and the mouse."""

from collections.abc import Sequence

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.scrollbar import ScrollBar, ScrollTo

from inspector.present.spans import Line, Tone
from inspector.tui.widgets.line_widget import LineWidget
from inspector.tui.widgets.styling import clipped, styled

_WHEEL_LINES = 3
TO_THE_END = 1 << 40
"""A move of this many lines, up or down, goes as far as there is."""


class Pane(LineWidget, can_focus=True):
    """A pane drives Textual's scroll bar itself.

    A `ScrollView` must be told its whole height, and laying out 5,000 short messages to learn it takes 4 s.
    """

    title = Text()
    aside: Line = ()
    subheadings: Sequence[Line] = ()

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._bar = ScrollBar()

    def compose(self) -> ComposeResult:
        yield self._bar

    @property
    def heading_height(self) -> int:
        return 1 + len(self.subheadings)

    @property
    def body_height(self) -> int:
        return max(1, self.size.height - self.heading_height)

    @property
    def body_width(self) -> int:
        """The width that is left beside the cursor's column and the scroll bar."""
        return max(1, self.size.width - 2)

    def visible_range(self) -> tuple[float, float]:
        """Return where the view starts and ends, as fractions of the whole."""
        raise NotImplementedError

    def body_line(self, y: int) -> tuple[Text, bool]:
        """Return a line of the body, and whether the cursor is on it."""
        raise NotImplementedError

    def move(self, lines: int) -> None:
        raise NotImplementedError

    def scroll_lines(self, lines: int) -> None:
        raise NotImplementedError

    def scroll_to_fraction(self, fraction: float) -> None:
        raise NotImplementedError

    def click_line(self, y: int, clicks: int) -> None:
        raise NotImplementedError

    def click_heading(self, x: int) -> None:
        """Take a click on the line above the body."""

    def line(self, y: int) -> Text:
        if y == 0:
            return self.title_rule(self.title, self.aside, focused=self.has_focus)
        is_body = y >= self.heading_height
        text, at_cursor = (
            self.body_line(y - self.heading_height) if is_body else (styled(self.subheadings[y - 1]), False)
        )
        if not at_cursor:
            return clipped(Text.assemble(" ", text), self.body_width + 1) if text else text
        marker, background = (Tone.ACCENT, "cursor") if self.has_focus else (Tone.DIM, "cursor.unfocused")
        line = clipped(Text.assemble(("▌", marker), text), self.body_width + 1, pad=True)
        line.stylize_before(background)
        return line

    def before_drawing(self) -> None:
        (start, end), bar = self.visible_range(), self._bar
        # The whole height is an estimate, which must hold still during a drag.
        if not bar.grabbed:
            bar.window_size = max(1, self.size.height - 1)
            bar.window_virtual_size = round(bar.window_size / (end - start))
        bar.position = start * bar.window_virtual_size

    def on_scroll_to(self, message: ScrollTo) -> None:
        self.scroll_to_fraction(min(1, max(0, (message.y or 0) / self._bar.window_virtual_size)))

    def on_scroll_down(self) -> None:
        self.scroll_lines(self.body_height)

    def on_scroll_up(self) -> None:
        self.scroll_lines(-self.body_height)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(_WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-_WHEEL_LINES)

    def on_click(self, event: events.Click) -> None:
        if event.y >= self.heading_height:
            self.click_line(event.y - self.heading_height, event.chain)
        elif event.y and event.y == self.heading_height - 1:
            self.click_heading(event.x - 1)
