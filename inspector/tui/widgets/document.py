"""A pane of paragraphs, of which only those in view are ever laid out."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice

from rich.text import Text
from textual.message import Message

from inspector.tui.widgets.pane import TO_THE_END, Pane
from inspector.tui.widgets.paragraphs import BLANK, Paragraph, lay_out

LineAddress = tuple[int, int]
"""The index of a paragraph, and the index of a line within it."""


class Document(Pane):
    class Scrolled(Message):
        """The operator moved the text."""

    has_cursor = False
    highlighted = ""
    """The text that is being searched for."""
    paragraphs: Sequence[Paragraph] = (BLANK,)
    subject: Hashable = None
    _top: LineAddress = (0, 0)
    _cursor: LineAddress = (0, 0)
    _at_end = False
    _goal: Callable[[Paragraph], bool] | None = None
    _view: list[LineAddress] | None = None
    _view_size: tuple[int, int] | None = None

    @property
    def current(self) -> Paragraph:
        return self.paragraphs[self._clamp(self._cursor)[0]]

    def show(self, subject: Hashable, paragraphs: Sequence[Paragraph], *, at_end: bool = False) -> None:
        """Replace the text. A new subject starts at the top, or with `at_end` follows the end as the text grows."""
        if subject != self.subject:
            self.subject, self._top, self._cursor, self._at_end, self._goal = subject, (0, 0), (0, 0), at_end, None
        self.paragraphs = paragraphs or (BLANK,)
        self._invalidate()

    def go_to(self, goal: Callable[[Paragraph], bool]) -> None:
        """Scroll to the first paragraph that satisfies `goal`, once the pane has a size."""
        self._goal = goal
        self._invalidate()

    def stop_following(self) -> None:
        self._at_end = False

    def go_to_match(self) -> None:
        self.go_to(self._has_match)

    def next_match(self, direction: int) -> bool:
        """Move the cursor to the next paragraph with a match, wrapping round."""
        count, start = len(self.paragraphs), self._cursor[0]
        for at in ((start + direction * step) % count for step in range(1, count + 1)):
            if self._has_match(self.paragraphs[at]):
                self._jump(at)
                self._invalidate()
                return True
        return False

    def visible_range(self) -> tuple[float, float]:
        view, count = self._visible(), len(self.paragraphs)
        (first, above), (last, below) = view[0], view[-1]
        return (first + above / len(self._lines_of(first))) / count, (
            last + (below + 1) / len(self._lines_of(last))
        ) / count

    def body_line(self, y: int) -> tuple[Text, bool]:
        view = self._visible()
        if y >= len(view):
            return Text(), False
        text = self._lines_of(view[y][0])[view[y][1]]
        if self.highlighted:
            text = text.copy()
            text.highlight_words([self.highlighted], "match", case_sensitive=False)
        return text, self.has_cursor and view[y] == self._cursor

    def move(self, lines: int) -> None:
        if not self.has_cursor:
            self.scroll_lines(lines)
            return
        view = self._visible()
        self._cursor = self._moved(self._cursor, lines)
        if abs(lines) > 1 or self._cursor not in view:
            self.scroll_lines(lines)
        self._at_end = self._cursor == self._last
        self._invalidate()

    def scroll_lines(self, lines: int) -> None:
        self._scroll_to_line(self._moved(self._visible()[0], lines))

    def scroll_to_fraction(self, fraction: float) -> None:
        at = fraction * len(self.paragraphs)
        index = min(int(at), len(self.paragraphs) - 1)
        self._scroll_to_line(self._clamp((index, int((at - index) * len(self._lines_of(index))))))

    def click_line(self, y: int, clicks: int) -> None:
        if y < len(view := self._visible()):
            self._cursor, self._at_end = view[y], False
            self.repaint()

    def _scroll_to_line(self, top: LineAddress) -> None:
        self._top, self._at_end = top, top >= self._last_top and top > (0, 0)
        self._invalidate()
        self.post_message(self.Scrolled())

    def _invalidate(self) -> None:
        self._view = None
        self.repaint(after_layout=self._goal is not None)

    def _lines_of(self, at: int) -> list[Text]:
        return lay_out(self.paragraphs[at]._replace(item=None), self.body_width, self.app.current_theme.dark)

    @property
    def _last(self) -> LineAddress:
        return self._clamp((len(self.paragraphs), 0))

    @property
    def _last_top(self) -> LineAddress:
        return self._moved(self._last, 1 - self.body_height)

    def _clamp(self, address: LineAddress) -> LineAddress:
        at, line = address if address[0] < len(self.paragraphs) else (len(self.paragraphs) - 1, TO_THE_END)
        return at, min(line, len(self._lines_of(at)) - 1)

    def _moved(self, address: LineAddress, lines: int) -> LineAddress:
        if abs(lines) == TO_THE_END:
            return self._last if lines > 0 else (0, 0)
        at, line = self._clamp(address)
        line += lines
        while line < 0 and at > 0:
            at -= 1
            line += len(self._lines_of(at))
        while line >= len(self._lines_of(at)) and at < len(self.paragraphs) - 1:
            line -= len(self._lines_of(at))
            at += 1
        return self._clamp((at, max(0, line)))

    def _lines_from(self, address: LineAddress) -> Iterator[LineAddress]:
        for at in range(address[0], len(self.paragraphs)):
            yield from ((at, line) for line in range(address[1] if at == address[0] else 0, len(self._lines_of(at))))

    def _visible(self) -> list[LineAddress]:
        # The size is compared here, because a pane may be drawn at a new size before the resize event arrives.
        if self._view is None or self._view_size != self.size:
            goal, self._goal, self._view_size = self._goal, None, self.size
            found = next((at for at, each in enumerate(self.paragraphs) if goal(each)), None) if goal else None
            if found is not None:
                self._jump(found)
            view = [] if self._at_end else list(islice(self._lines_from(self._clamp(self._top)), self.body_height))
            self._view = view if len(view) == self.body_height else list(self._lines_from(self._last_top))
            self._top = self._view[0]
            self._cursor = (
                self._view[-1] if self._at_end else max(self._top, min(self._clamp(self._cursor), self._view[-1]))
            )
        return self._view

    def _jump(self, at: int) -> None:
        query = self.highlighted.lower()
        self._cursor = at, next((n for n, text in enumerate(self._lines_of(at)) if query in text.plain.lower()), 0)
        self._top, self._at_end = self._moved(self._cursor, -(self.body_height // 3)), False

    def _has_match(self, paragraph: Paragraph) -> bool:
        return self.highlighted.lower() in "".join(span.text for span in paragraph.spans).lower()
