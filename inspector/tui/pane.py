"""What every pane shares: a title rule, a scroll bar, and drawing only the lines in view.

Panes scroll by themselves. A `ScrollView` must know its whole height, and lays the screen out again when that changes.
"""

from collections.abc import Iterable

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from inspector.core.spans import Ink, Line, Span, clip, width_of
from inspector.tui.inks import Palette, palette

_WHEEL = 3
FAR = 1 << 40


class Inked(Widget):
    """A widget that draws spans."""

    ALLOW_SELECT = False

    @property
    def palette(self) -> Palette:
        return palette(self.app.current_theme.dark)

    def segments(self, line: Line) -> list[Segment]:
        inks = self.palette.inks
        return [Segment(span.text, inks[span.ink]) for span in line if span.text]

    def strip(self, segments: Iterable[Segment], width: int, background: Style | None = None) -> Strip:
        base = self.rich_style + background if background else self.rich_style
        return Strip(Segment.apply_style(segments, base)).adjust_cell_length(width, base)

    def title_rule(self, title: Line, aside: Line = (), *, focused: bool = False) -> Strip:
        """The focused pane's rule is heavy as well as coloured."""
        width, bar = self.size.width, "━" if focused else "─"
        style = self.palette.inks[Ink.ACCENT] if focused else self.palette.rule
        left = [Span(" "), *clip(title, width - 4), Span(" ")] if title else []
        right = [Span(" "), *aside, Span(" ")] if aside and width_of(aside) + width_of(left) + 5 <= width else []
        middle = Segment(bar * (width - 2 - width_of(left) - width_of(right)), style)
        return self.strip(
            (Segment(bar, style), *self.segments(left), middle, *self.segments(right), Segment(bar, style)), width
        )


class Pane(Inked, can_focus=True):
    heading_lines = 1
    """The lines above those that scroll."""
    title: Line = ()
    aside: Line = ()

    @property
    def room(self) -> int:
        """How many lines scroll."""
        return max(1, self.size.height - self.heading_lines)

    @property
    def inner_width(self) -> int:
        """Less the cursor's column and the scroll bar's."""
        return max(1, self.size.width - 2)

    def subheading(self) -> Line:
        """The line under the title, where `heading_lines` is 2."""
        return ()

    def in_view(self) -> tuple[float, float]:
        """Where the view starts and ends, as shares of the whole."""
        raise NotImplementedError

    def body_line(self, y: int) -> tuple[list[Segment], bool]:
        """A line that scrolls, and whether the cursor is on it."""
        raise NotImplementedError

    def move(self, by: int) -> None:
        raise NotImplementedError

    def roll(self, by: int) -> None:
        """Scroll without moving the cursor."""
        raise NotImplementedError

    def drag_to(self, share: float) -> None:
        raise NotImplementedError

    def click_on(self, y: int, times: int) -> None:
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        if y == 0:
            return self.title_rule(self.title, self.aside, focused=self.has_focus)
        if y < self.heading_lines:
            return self.strip(self.segments((Span(" "), *clip(self.subheading(), self.inner_width))), self.size.width)
        y -= self.heading_lines
        segments, at_cursor = self.body_line(y)
        background = (self.palette.cursor if self.has_focus else self.palette.resting_cursor) if at_cursor else None
        marker = Segment("▌" if at_cursor else " ", self.palette.inks[Ink.ACCENT if self.has_focus else Ink.DIM])
        body = self.strip((marker, *segments), self.size.width - 1, background)
        start, end = self.in_view()
        top = min(self.room - 1, max(int(start * self.room), start > 0))
        on_thumb = (start, end) != (0, 1) and top <= y <= max(top, round(end * self.room) - 1)
        return Strip.join((body, self.strip((Segment("┃" if on_thumb else " ", self.palette.inks[Ink.DIM]),), 1)))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.roll(_WHEEL)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.roll(-_WHEEL)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.x == self.size.width - 1 and event.y >= self.heading_lines:
            self.capture_mouse()
            self._drag(event.y)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._drag(event.y)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def on_click(self, event: events.Click) -> None:
        if event.y >= self.heading_lines and event.x < self.size.width - 1:
            self.click_on(event.y - self.heading_lines, event.chain)

    def _drag(self, y: int) -> None:
        self.drag_to(min(1.0, max(0.0, (y - self.heading_lines) / max(1, self.room - 1))))
