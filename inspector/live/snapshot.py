"""What the screen asks the reading thread for, and what it is posted in return."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from inspector.live.search_view import SearchResults
from inspector.live.views import Raw, Spot, Tab
from inspector.model.conversation import Conversation
from inspector.model.cost import Prices
from inspector.model.detail import Detail, Entry, Request
from inspector.model.step import Step
from inspector.model.tokens import NO_TOKENS, Tokens
from inspector.queries.changes import Changes
from inspector.rules.cost import no_prices
from inspector.rules.errors import Finding
from inspector.rules.summary import Group, Summary
from inspector.rules.time_spent import TimeSpent
from inspector.rules.timeline import Timeline


class Selection(NamedTuple):
    key: str | None = None
    """None is whatever matters most."""
    seq: int | None = None
    """None is the newest."""
    tab: Tab = Tab.OUTPUT
    spot: Spot = Spot()
    transcript: bool = False
    timeline: bool = False
    changes: bool = False
    in_view: tuple[str, ...] = ()
    """The conversations whose rows are on show, and so need their cost."""
    every_step: bool = False
    errors: bool = False
    summary_by: str | None = None
    query: str = ""
    search_order: tuple[str, ...] = ()
    searches: int = 0
    """Goes up each time that a search is asked for."""
    reports: int = 0
    """Goes up each time that a post-mortem is asked for."""

    def step_of(self, shown: Conversation | None) -> Step | None:
        if shown is None or not shown.steps or not shown.facts.numbered:
            return None
        seq = self.seq if self.key else shown.facts.pointed_at
        return (shown.step(seq) if seq is not None else None) or shown.steps[-1]


class Snapshot(NamedTuple):
    selection: Selection = Selection()
    tree: Sequence[Conversation] = ()
    now: float = 0.0
    shown: Conversation | None = None
    step: Step | None = None
    totals: tuple[Tokens, TimeSpent] = (NO_TOKENS, TimeSpent())
    detail: Detail | None = None
    request: Request | None = None
    raw: Raw | None = None
    transcript: tuple[Entry, ...] | None = None
    findings: Sequence[Finding] | None = None
    summary: tuple[Summary, Sequence[Group]] | None = None
    found: SearchResults | None = None
    report: tuple[int, str] = (0, "")
    progress: float = 0.0
    """The share of the wanted reading that is done."""
    notices: tuple[str, ...] = ()
    timeline: Timeline | None = None
    changes: Changes | None = None
    prices: Prices = no_prices
    short_ids: Mapping[str, str] = {}

    def ahead_to(self, selection: Selection) -> "Snapshot":
        """Move to the wanted step, with no other's detail, for a key that is typed before the last one's answer."""
        has_moved = (selection.key, selection.seq) != (self.selection.key, self.selection.seq)
        if selection.key is None or self.shown is None or not has_moved:
            return self
        shown = next((each for each in self.tree if each.key == selection.key), self.shown)
        step = selection.step_of(shown)
        if shown is self.shown and step is self.step:
            return self
        entries = self.transcript if shown is self.shown else None
        return self._replace(shown=shown, step=step, detail=None, request=None, raw=None, transcript=entries)


class Reader(Protocol):
    """What the screen needs of whatever reads for it."""

    latest: Snapshot

    def start(self, post: Callable[[], object], crash: Callable[[BaseException], object]) -> None:
        """`post` is called, on any thread, whenever `latest` is new."""

    def select(self, selection: Selection) -> None: ...

    def stop(self) -> None: ...
