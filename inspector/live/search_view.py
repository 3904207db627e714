"""The screen's search."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from inspector.live.scheduler import in_slices
from inspector.live.views import Tab, View
from inspector.model.conversation import Conversation
from inspector.model.match import Found, Where
from inspector.queries.pattern import Pattern
from inspector.queries.search import may_match, search_feed
from inspector.reading.tracked import Tracked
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


class Match(NamedTuple):
    key: str
    seq: int
    tab: Tab
    found: Found


class SearchResults(NamedTuple):
    query: str
    matches: tuple[Match, ...] = ()
    progress: float = 0.0
    is_cut: bool = False


class SearchView(View):
    def _clear(self) -> None:
        self.results: SearchResults | None = None
        self._subject: object = None
        self._matches: list[Match] = []
        self._progress = 0.0
        self._searching: Iterator[None] = iter(())

    def show(self, query: str, serial: int, order: Sequence[str], by_key: Mapping[str, Conversation]) -> None:
        if not query:
            self._clear()
        elif (query, serial) != self._subject:
            self._clear()
            self._subject, self.results = (query, serial), SearchResults(query)
            chosen = [by_key[key] for key in order if key in by_key]
            self._searching = self._search(Pattern(query), self._inspection.by_feed(chosen))
            self._scheduler.ask(self._task)

    def _work(self, time_is_up: TimeIsUp) -> bool:
        done = in_slices(self._searching, time_is_up)
        if self.results:
            matches, is_cut = tuple(self._matches), len(self._matches) == _MOST_MATCHES
            self.results = SearchResults(self.results.query, matches, 1.0 if done else self._progress, is_cut)
            self._on_change()
        return done

    def _search(self, pattern: Pattern, feeds: Mapping[Tracked, Sequence[Conversation]]) -> Iterator[None]:
        for done, (tracked, conversations) in enumerate(feeds.items()):
            keys, self._progress = {each.facts.id: each.key for each in conversations}, done / len(feeds)
            # Ruling a file out cannot be paused, so only a small one is tried.
            is_small = tracked.observation.size < _RULED_OUT_AT_ONCE
            for found in (
                search_feed(tracked.feed, pattern) if not is_small or may_match(tracked.feed, pattern) else (None,)
            ):
                if found and found.conversation_id in keys:
                    self._matches.append(Match(keys[found.conversation_id], found.seq, _TABS[found.where], found))
                    if len(self._matches) == _MOST_MATCHES:
                        return
                yield
