"""The timeline, with the slowest and the most failing tools under it."""

from collections.abc import Sequence

from rich.text import Text

from inspector.model.step import Step
from inspector.present.spans import Line, Span, Tone
from inspector.present.text import one_line
from inspector.present.timeline_text import (
    Window,
    axis_line,
    legend,
    length_of,
    row_line,
    tool_rankings,
    window_around,
    zoomed,
)
from inspector.rules.timeline import Timeline, TimelineRow
from inspector.schema.row import Row
from inspector.tui.widgets.list_pane import ListPane
from inspector.tui.widgets.styling import styled

_MOST_ZOOM = 20


class TimelinePane(ListPane):
    """The axis fits the rows in view, so it suits any length of run. Zooming scales that around the cursor's row."""

    subheadings: Sequence[Line] = ((),)
    _timeline: Timeline | None = None
    _key = ""
    _zoom = 0
    """Each level halves the time in view."""
    _window = Window(0.0, 1.0)
    _footer: Sequence[Line] = ()

    @property
    def current(self) -> TimelineRow | None:
        return self._timeline.rows[self.cursor] if self._timeline and self._timeline.rows else None

    @property
    def body_height(self) -> int:
        return max(1, super().body_height - len(self._footer))

    def show(self, conversation: Row, timeline: Timeline | None, seq: int | None) -> None:
        """A new timeline opens at step `seq`. One that grows keeps its cursor, or follows if that was at the end."""
        if timeline is self._timeline and conversation.key == self._key:
            return
        is_new, rows = self._timeline is None or conversation.key != self._key, timeline.rows if timeline else ()
        cursor = len(rows) - 1 if self.cursor >= self.count - 1 else min(self.cursor, len(rows) - 1)
        if is_new:
            self._zoom = 0
            own = (at for at, row in enumerate(rows) if isinstance(row.subject, Step) and row.seq == seq)
            cursor = next(own, len(rows) - 1)
        self._timeline, self._key = timeline, conversation.key
        self.title = Text.assemble(("Timeline", Tone.STRONG), (f" · {one_line(conversation.full_name)}", Tone.DIM))
        self.empty = "Reading…" if timeline is None else "This run's files record no times."
        rankings = tool_rankings(timeline) if timeline else ()
        self._footer = [[], *([Span(f"{label:<15}", Tone.DIM), *line] for label, line in rankings)] if rows else []
        self.aside = [Span(length_of(timeline), Tone.DIM)] if timeline and rows else []
        self.place(len(rows), max(0, cursor), same_item=False)

    def zoom(self, levels: int) -> None:
        """Zoom in or out, or with 0 fit the rows in view again."""
        shows_all = self._timeline and self._window.end - self._window.start >= self._timeline.seconds
        if levels >= 0 or not shows_all:
            self._zoom = min(_MOST_ZOOM, self._zoom + levels) if levels else 0
        self.repaint()

    def before_drawing(self) -> None:
        super().before_drawing()
        if self._timeline and (current := self.current):
            in_view = self._timeline.rows[self.top : self.top + self.body_height]
            self._window = zoomed(window_around(in_view), self._zoom, current, self._timeline.seconds)
            self._footer = [legend(in_view), *self._footer[1:]]
        self.subheadings = (axis_line(self._window, self.body_width) if self.count else (),)

    def body_line(self, y: int) -> tuple[Text, bool]:
        footer_starts = min(self.body_height, self.count + 1)
        if footer_starts <= y < footer_starts + len(self._footer):
            return styled(self._footer[y - footer_starts]), False
        return super().body_line(y)

    def row(self, at: int) -> Text:
        return styled(row_line(self._timeline.rows[at], self._window, self.body_width) if self._timeline else ())
