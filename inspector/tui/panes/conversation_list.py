"""The list of conversations: a table under a roll-up when it has the screen, and names alone beside the steps."""

import time
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

from rich.text import Text

from inspector.live.snapshot import Snapshot
from inspector.present import labels
from inspector.present.conversation_table import COLUMNS, ConversationTable
from inspector.present.spans import Line, Span, Tone, clip, joined, packed
from inspector.present.standing import roll_up_of_now
from inspector.present.text import one_line
from inspector.queries.families import with_ancestors
from inspector.queries.filter import ALWAYS, Filter, Period
from inspector.queries.order import as_it_is, in_order
from inspector.schema.row import Row
from inspector.tui.widgets.list_pane import ListPane
from inspector.tui.widgets.styling import styled

_NARROW_COLUMNS = ("name", "urgency")
_WIDTH_FOR_EVERY_COLUMN = 60
_MOST_ROLL_UP_LINES = 2


def filtered_title(title: str, filter: Filter) -> Text:
    """Return a pane's title, with what the operator has narrowed it to."""
    words = f" “{one_line(filter.words, 20)}”" if filter.words else ""
    attention = (
        f" {'' if title == 'Conversations' else 'of those '}that live or need attention" if filter.attention else ""
    )
    return Text.assemble((title, Tone.STRONG), (_days_of(filter.period) + words + attention, Tone.WARN))


def _days_of(period: Period) -> str:
    if period == ALWAYS:
        return ""
    first, last = (time.strftime("%Y-%m-%d", time.localtime(at)) for at in (period.since, period.until - 1))
    return f" of {first}" if first == last else f" of {first} to {last}"


class Order(NamedTuple):
    column: str = "urgency"
    reverse: bool = False


class ConversationList(ListPane):
    """The cursor keeps its conversation and its place on the screen while the rows around it are sorted again."""

    sort_by: Callable[[str], None] | None = None
    """Called with the column whose heading was clicked."""

    def __init__(self) -> None:
        super().__init__(id="conversations")
        self.listed: list[Row] = []
        self.passing: Sequence[Row] = ()
        """Those that pass the filter. The others that are listed are only their ancestors."""
        self._branches: list[str] = []
        self._built_from: tuple[object, ...] = ()
        self._row_of: dict[str, int] = {}
        self._roll_up: list[list[Span]] = []
        self._order = Order()
        self._table: ConversationTable | None = None
        self._rows: dict[int, Text] = {}
        """Those made since the table or the second last changed."""
        self._laid_out_for = 0
        self._now = 0.0
        self._marked: str | None = None

    @property
    def current(self) -> Row | None:
        return self.listed[self.cursor] if 0 <= self.cursor < len(self.listed) else None

    def show(
        self,
        snapshot: Snapshot,
        key: str | None,
        filter: Filter,
        order: Order,
        *,
        housekeeping: bool,
        has_moved: bool,
        marked: str | None,
    ) -> None:
        was, tree = self.current, snapshot.rows
        if (id(tree), filter, order, housekeeping) != self._built_from[1:]:
            self._built_from, self._order = (tree, id(tree), filter, order, housekeeping), order
            self._build(tree, filter, housekeeping)
        if int(snapshot.now) != int(self._now) or marked != self._marked:
            self._rows.clear()
        self._now, self._marked = snapshot.now, marked
        same_item = was is not None and was.key == key and has_moved
        self.place(len(self.listed), self._row_of.get(key or "", -1 if key else 0), same_item=same_item)

    def _build(self, tree: Sequence[Row], filter: Filter, housekeeping: bool) -> None:
        self.passing = filter.select([each for each in tree if housekeeping or not each.is_finished_housekeeping])
        keys = {each.key for each in self.passing}
        kept = tree if len(self.passing) == len(tree) else with_ancestors(tree, lambda each: each.key in keys)
        families = in_order(kept, as_it_is, self._order.column, reverse=self._order.reverse)
        self.listed = list(chain.from_iterable(families))
        self._branches = [
            branch for family in families for branch in (labels.branches(family) if len(family) > 1 else ("",))
        ]
        self._row_of = {each.key: at for at, each in enumerate(self.listed)}
        self._roll_up, self._table = roll_up_of_now(tree), None
        self.title = filtered_title("Conversations", filter)
        hidden = len(tree) - len(self.listed)
        self.aside = [Span(f"{hidden:,} hidden", Tone.DIM)] if hidden else []
        self.empty = "Nothing matches the filter. Esc clears it." if tree else "None yet."

    def before_drawing(self) -> None:
        room = self.body_width
        if self._table is None or room != self._laid_out_for:
            is_wide = room >= _WIDTH_FOR_EVERY_COLUMN and not self.has_class("beside")
            self._table, self._laid_out_for = (
                ConversationTable(self.listed, room, COLUMNS if is_wide else _NARROW_COLUMNS),
                room,
            )
            self._rows.clear()
            heading = self._table.heading(self._order.column, reverse=self._order.reverse)
            self.subheadings = [*self._roll_up_lines(room), heading] if is_wide else []
            self.scroll_to_cursor()
        super().before_drawing()

    def _roll_up_lines(self, room: int) -> Sequence[Line]:
        """Where the causes do not fit, the last groups go without theirs."""
        most = _MOST_ROLL_UP_LINES if self.size.height > 10 else 1
        for with_causes in range(len(self._roll_up), -1, -1):
            lines = packed([part if at < with_causes else part[:1] for at, part in enumerate(self._roll_up)], room)
            if len(lines) <= most:
                break
        return [*lines[: most - 1], clip(joined(lines[most - 1 :]), room)][: len(lines)]

    def click_heading(self, x: int) -> None:
        if self._table and self.sort_by:
            self.sort_by(self._table.column_at(x))

    def row(self, at: int) -> Text:
        if self._table is None:
            self.before_drawing()
        if at not in self._rows:
            row = self.listed[at]
            lead = self._branches[at] + ("[A] " if row.key == self._marked else "")
            self._rows[at] = styled(self._table.row(row, lead, self._now) if self._table else ())
        return self._rows[at]
