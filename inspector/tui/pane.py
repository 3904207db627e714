"""What every pane shares: a title rule, a scroll bar, and drawing only the lines in view.

Panes scroll by themselves. A `ScrollView` must know its whole height, and lays the screen out again when that changes.
"""

from collections.abc import Sequence
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from inspector.core.spans import Ink, Line, Span, clip, width_of
from inspector.tui.inks import Palette, palette

_WHEEL = 3
FAR = 1 << 40


class Picture(NamedTuple):
    """One line, as far as it is cheap to make. Equal pictures draw the same."""

    segments: Sequence[Segment]
    background: Style | None = None
    edge: Segment | None = None
    """The last cell, which the background does not reach."""


class Inked(Widget):
    """A widget that draws spans, and draws again only the lines that changed."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._painted: dict[int, Picture] = {}
        self._may_differ = False
        self._base = Style()

    @property
    def palette(self) -> Palette:
        return palette(self.app.current_theme.dark)

    def picture(self, y: int) -> Picture:
        raise NotImplementedError

    def repaint(self, *, after_layout: bool = False) -> None:
        """Something that it shows may have changed."""
        if after_layout or not (self._painted and self.is_on_screen):
            self._painted.clear()
            self.refresh()
        else:
            self._may_differ = True
            self.check_idle()

    def on_idle(self) -> None:
        if self._may_differ:
            self._may_differ = False
            changed = [y for y, was in self._painted.items() if y < self.size.height and was != self.picture(y)]
            if changed:
                self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base = self.rich_style
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        segments, background, edge = self._painted[y] = self.picture(y)
        style = self._base + background if background else self._base
        cells = self.size.width - bool(edge)
        line = Segment.adjust_line_length(list(Segment.apply_style(segments, style)), cells, style)
        return Strip([*line, *Segment.apply_style([edge], self._base)] if edge else line, self.size.width)

    def segments(self, line: Line) -> list[Segment]:
        inks = self.palette.inks
        return [Segment(span.text, inks[span.ink]) for span in line if span.text]

    def title_rule(self, title: Line, aside: Line = (), *, focused: bool = False) -> Picture:
        """The focused pane's rule is heavy as well as coloured."""
        width, bar = self.size.width, "━" if focused else "─"
        style = self.palette.inks[Ink.ACCENT] if focused else self.palette.rule
        left = [Span(" "), *clip(title, width - 4), Span(" ")] if title else []
        right = [Span(" "), *aside, Span(" ")] if aside and width_of(aside) + width_of(left) + 5 <= width else []
        middle = Segment(bar * (width - 2 - width_of(left) - width_of(right)), style)
        return Picture((Segment(bar, style), *self.segments(left), middle, *self.segments(right), Segment(bar, style)))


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

    def picture(self, y: int) -> Picture:
        if y == 0:
            return self.title_rule(self.title, self.aside, focused=self.has_focus)
        if y < self.heading_lines:
            return Picture(self.segments((Span(" "), *clip(self.subheading(), self.inner_width))))
        y -= self.heading_lines
        (segments, at_cursor), colours, room = self.body_line(y), self.palette, self.room
        background = (colours.cursor if self.has_focus else colours.resting_cursor) if at_cursor else None
        marker = Segment("▌" if at_cursor else " ", colours.inks[Ink.ACCENT if self.has_focus else Ink.DIM])
        start, end = self.in_view()
        top = min(room - 1, max(int(start * room), start > 0))
        on_thumb = (start, end) != (0, 1) and top <= y <= max(top, round(end * room) - 1)
        return Picture((marker, *segments), background, Segment("┃" if on_thumb else " ", colours.inks[Ink.DIM]))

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
