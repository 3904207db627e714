"""The lines that a search has found."""

from collections.abc import Sequence

from rich.text import Text

from inspector.live.search_view import Hit, SearchResults
from inspector.live.snapshot import Snapshot
from inspector.present import labels, units
from inspector.present.match_text import found_line
from inspector.present.spans import Span, Tone, fit, joined, width_of
from inspector.present.text import one_line
from inspector.schema.amounts import moment_of
from inspector.tui.widgets.list_pane import ListPane
from inspector.tui.widgets.styling import styled
from inspector.tui.widgets.top_bar import reading_progress

_WIDTH_FOR_TIME, _WIDTH_FOR_PROJECT = 76, 100


class MatchList(ListPane):
    _matches: Sequence[Hit] = ()
    _has_many = _has_projects = False
    _now, _time_width = 0.0, 0
    _serial = 0

    @property
    def current(self) -> Hit | None:
        return self._matches[self.cursor] if self._matches else None

    def show(self, query: str, serial: int, results: SearchResults | None, snapshot: Snapshot) -> None:
        cursor = self.cursor if serial == self._serial else 0
        self._matches, self._serial = results.matches if results else (), serial
        self._has_many, self._has_projects = len(snapshot.rows) > 1, len({row.project for row in snapshot.rows}) > 1
        ends = (*self._matches[:1], *self._matches[-1:])
        self._now = snapshot.now
        self._time_width = max((len(units.short_time(moment_of(each.match.at), self._now)) for each in ends), default=0)
        self.title = Text.assemble(("Search", Tone.STRONG), (f" · “{one_line(query, 40)}”", Tone.DIM))
        progress = results.progress if results else 0.0
        lines = f"{'the first ' if results and results.is_cut else ''}{units.plural(len(self._matches), 'line')}"
        self.aside = joined(([Span(lines, Tone.DIM)], reading_progress(progress)))
        self.empty = "Searching…" if progress < 1 else "No match in any prompt, text, thinking, tool or error."
        self.place(len(self._matches), min(cursor, max(0, len(self._matches) - 1)), same_item=cursor == self.cursor)

    def move_to(self, match: Hit) -> None:
        if match in self._matches:
            self.place(self.count, self._matches.index(match), same_item=False)

    def row(self, at: int) -> Text:
        _, seq, _, match, spans = self._matches[at]
        room, lead = self.body_width, [Span(f"{seq:03} {labels.words(match.where):<11}  ", Tone.DIM)]
        if self._has_many:
            lead[:0] = (*fit([Span(one_line(match.label), Tone.ACCENT)], room // 5), Span(" "))
        if room >= _WIDTH_FOR_PROJECT and self._has_projects:
            lead[:0] = (*fit([Span(labels.project_name(match.project), Tone.DIM)], 12), Span(" "))
        if room >= _WIDTH_FOR_TIME:
            lead[:0] = (
                *fit([Span(units.short_time(moment_of(match.at), self._now), Tone.DIM)], self._time_width),
                Span(" "),
            )
        return styled([*lead, *found_line(match.text, spans, room - width_of(lead))])
