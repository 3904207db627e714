"""The lines that a search has found."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from rich.text import Text

from inspector.live.search_view import Match, SearchResults
from inspector.model.conversation import Conversation
from inspector.present import labels, units
from inspector.present.match_text import found_line
from inspector.present.spans import Span, Tone, fit, joined, width_of
from inspector.present.text import one_line
from inspector.tui.widgets.list_pane import ListPane
from inspector.tui.widgets.styling import styled
from inspector.tui.widgets.top_bar import reading_progress


class MatchList(ListPane):
    _matches: Sequence[Match] = ()
    _names: Mapping[str, str] = MappingProxyType({})
    _serial = 0

    @property
    def current(self) -> Match | None:
        return self._matches[self.cursor] if self._matches else None

    def show(self, query: str, serial: int, results: SearchResults | None, tree: Sequence[Conversation]) -> None:
        cursor = self.cursor if serial == self._serial else 0
        self._matches, self._serial = results.matches if results else (), serial
        self._names = {each.key: each.facts.label for each in tree} if len(tree) > 1 else {}
        self.title = Text.assemble(("Search", Tone.STRONG), (f" · “{one_line(query, 40)}”", Tone.DIM))
        progress = results.progress if results else 0.0
        lines = f"{'the first ' if results and results.is_cut else ''}{units.plural(len(self._matches), 'line')}"
        self.aside = joined(([Span(lines, Tone.DIM)], reading_progress(progress)))
        self.empty = "Searching…" if progress < 1 else "No match in any prompt, text, thinking, tool or error."
        self.place(len(self._matches), min(cursor, max(0, len(self._matches) - 1)), same_item=cursor == self.cursor)

    def move_to(self, match: Match) -> None:
        if match in self._matches:
            self.place(self.count, self._matches.index(match), same_item=False)

    def row(self, at: int) -> Text:
        match, room = self._matches[at], self.body_width
        name = [*fit([Span(one_line(self._names.get(match.key, "")), Tone.ACCENT)], room // 5), Span(" ")]
        lead = [
            *(name if self._names else ()),
            Span(f"{match.seq:03} {labels.words(match.found.where):<11}  ", Tone.DIM),
        ]
        return styled([*lead, *found_line(match.found, room - width_of(lead))])
