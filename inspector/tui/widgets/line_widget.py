"""The base of every widget that is drawn a line at a time."""

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from inspector.present.spans import Line, Tone
from inspector.tui.widgets.styling import clipped, styled, themed_console


class LineWidget(Widget):
    """A widget that makes only its visible lines, and sends the terminal only those that changed.

    Refreshing whole widgets instead doubles the CPU that a key takes, from 17 ms to more than 30.
    """

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._painted: dict[int, Text] = {}
        self._changed: dict[int, Text] = {}
        """The lines that were made to see whether they had changed, and that are not yet painted."""
        self._changed_at_size = Size()
        self._may_differ = False
        self._base_style = Style()

    def line(self, y: int) -> Text:
        raise NotImplementedError

    def before_drawing(self) -> None:
        """A subclass does here whatever must wait until the widget has its size."""

    def repaint(self, *, after_layout: bool = False) -> None:
        """Arrange to draw the lines that changed, or with `after_layout` all of them once sizes are settled."""
        self._changed.clear()
        if after_layout or not (self._painted and self.is_on_screen):
            self._painted.clear()
            self.refresh()
        else:
            self._may_differ = True
            self.check_idle()

    def on_idle(self) -> None:
        if self._may_differ and self._painted:
            self._may_differ = False
            self.before_drawing()
            width, height = self._changed_at_size = self.size
            lines = ((y, self.line(y)) for y in self._painted if y < height)
            self._changed = {y: line for y, line in lines if line != self._painted[y]}
            if self._changed:
                self.refresh(*(Region(0, y, width, 1) for y in self._changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base_style = self.rich_style
        self.before_drawing()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        made = self._changed.pop(y, None) if self._changed_at_size == self.size else None
        text = self._painted[y] = self.line(y) if made is None else made
        segments = Segment.apply_style(text.render(themed_console(self.app.current_theme.dark)), self._base_style)
        return Strip(segments).adjust_cell_length(self.size.width, self._base_style)

    def title_rule(self, title: Text, aside: Line, *, focused: bool = False) -> Text:
        """Draw a rule with a title on the left and, if it fits, an aside on the right."""
        width, (bar, style) = self.size.width, ("━", Tone.ACCENT) if focused else ("─", "rule")
        right = styled(aside)
        # A long title gives way to the aside, unless too little of it would be left.
        room = width - right.cell_len - 8
        left = clipped(title.copy(), room if room > 20 else width - 4)
        for text in filter(None, (left, right)):
            text.pad(1)
        if left.cell_len + right.cell_len + 3 > width:
            right = Text()
        middle = bar * (width - 2 - left.cell_len - right.cell_len)
        return Text.assemble((bar, style), left, (middle, style), right, (bar, style))
