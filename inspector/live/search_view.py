"""The screen's search."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from inspector.live.scheduler import in_slices
from inspector.live.views import Tab, View
from inspector.model.detail import Where
from inspector.model.judged.assessment import Assessment
from inspector.queries.pattern import Pattern
from inspector.queries.search import may_match, search_feed
from inspector.reading.tracked import Tracked
from inspector.schema.findings import Match
from inspector.system.clock import TimeIsUp

_MOST_MATCHES = 10_000
_RULED_OUT_AT_ONCE = 16 << 20
_TABS = {
    Where.PROMPT: Tab.REQUEST,
    Where.TEXT: Tab.OUTPUT,
    Where.THINKING: Tab.OUTPUT,
    Where.TOOL_INPUT: Tab.TOOLS,
    Where.TOOL_OUTPUT: Tab.TOOLS,
    Where.ERROR: Tab.ATTEMPTS,
}


class Hit(NamedTuple):
    """A match, with the tab that shows it and the places of the query in its line."""

    key: str
    seq: int
    tab: Tab
    match: Match
    spans: Sequence[tuple[int, int]]


class SearchResults(NamedTuple):
    query: str
    matches: tuple[Hit, ...] = ()
    progress: float = 0.0
    is_cut: bool = False


class SearchView(View):
    def _clear(self) -> None:
        self.results: SearchResults | None = None
        self._subject: object = None
        self._matches: list[Hit] = []
        self._progress = 0.0
        self._searching: Iterator[None] = iter(())

    def show(self, query: str, serial: int, order: Sequence[str], by_key: Mapping[str, Assessment]) -> None:
        if not query:
            self._clear()
        elif (query, serial) != self._subject:
            self._clear()
            self._subject, self.results = (query, serial), SearchResults(query)
            chosen = [by_key[key] for key in order if key in by_key]
            self._searching = self._search(Pattern(query), self._history.by_feed(chosen))
            self._scheduler.ask(self._task)

    def _work(self, time_is_up: TimeIsUp) -> bool:
        done = in_slices(self._searching, time_is_up)
        if self.results:
            matches, is_cut = tuple(self._matches), len(self._matches) == _MOST_MATCHES
            self.results = SearchResults(self.results.query, matches, 1.0 if done else self._progress, is_cut)
            self._on_change()
        return done

    def _search(self, pattern: Pattern, feeds: Mapping[Tracked, Sequence[Assessment]]) -> Iterator[None]:
        for done, (tracked, runs) in enumerate(feeds.items()):
            self._progress = done / len(feeds)
            # Ruling a file out cannot be paused, so only a small one is tried.
            is_ruled_out = tracked.observation.size < _RULED_OUT_AT_ONCE and not may_match(tracked.feed, pattern)
            for match in (None,) if is_ruled_out else search_feed(tracked, runs, pattern, self._history.filter):
                if match:
                    tab, spans = _TABS[Where(match.where)], pattern.spans_in(match.text)
                    self._matches.append(Hit(match.key, match.step, tab, match, spans))
                    if len(self._matches) == _MOST_MATCHES:
                        return
                yield
