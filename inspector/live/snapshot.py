"""What the screen asks the reading thread for, and what it is posted in return."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from inspector.live.search_view import SearchResults
from inspector.live.views import Raw, Spot, Tab
from inspector.model.cost import Prices
from inspector.model.detail import Detail, Entry, Request
from inspector.model.step import Step
from inspector.queries.changes import Changes
from inspector.queries.filter import EVERYTHING, Filter
from inspector.queries.opened import Opened
from inspector.rules.cost import no_prices
from inspector.rules.timeline import Timeline
from inspector.schema.comparison import Comparison
from inspector.schema.cost_table import CostTable, Division
from inspector.schema.findings import ErrorGroup, StepError
from inspector.schema.row import Row
from inspector.schema.totals import TimeSpent, Totals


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
    on_list: bool = False
    """The list of conversations has the cursor."""
    filter: Filter = EVERYTHING
    """What the operator has narrowed the list to. The summary, the errors and a search follow it."""
    errors: bool = False
    summary_by: str | None = None
    history: Division | None = None
    compared: tuple[str, ...] = ()
    """The keys of two conversations."""
    query: str = ""
    search_order: tuple[str, ...] = ()
    searches: int = 0
    """Goes up each time that a search is asked for."""
    reports: int = 0
    """Goes up each time that a post-mortem is asked for."""

    def step_of(self, opened: Opened | None) -> Step | None:
        if opened is None or not opened.steps:
            return None
        seq = self.seq if self.key else opened.pointed_at
        return (opened.step(seq) if seq is not None else None) or opened.step(opened.row.step) or opened.steps[-1]


class Snapshot(NamedTuple):
    selection: Selection = Selection()
    rows: Sequence[Row] = ()
    now: float = 0.0
    progress: float = 0.0
    """The share of the wanted reading that is done."""
    notices: tuple[str, ...] = ()
    prices: Prices = no_prices
    shown: Row | None = None
    # These are of the conversation that is shown.
    opened: Opened | None = None
    steps_progress: float = 0.0
    time_spent: TimeSpent = TimeSpent()
    step: Step | None = None
    detail: Detail | None = None
    request: Request | None = None
    raw: Raw | None = None
    transcript: tuple[Entry, ...] | None = None
    timeline: Timeline | None = None
    changes: Changes | None = None
    report: tuple[int, str] = (0, "")
    # These are of all that pass the filter.
    errors: Sequence[StepError] | None = None
    summary: Totals | None = None
    costs: CostTable | None = None
    recurring: Sequence[ErrorGroup] | None = None
    comparison: Comparison | None = None
    found: SearchResults | None = None

    @property
    def steps(self) -> Sequence[Step]:
        return self.opened.steps if self.opened else ()

    def ahead_to(self, selection: Selection) -> "Snapshot":
        """Move to the wanted step, with no other's detail, for a key that is typed before the last one's answer."""
        has_moved = (selection.key, selection.seq) != (self.selection.key, self.selection.seq)
        if selection.key is None or self.shown is None or not has_moved:
            return self
        shown = next((each for each in self.rows if each.key == selection.key), self.shown)
        if shown.key != self.shown.key:
            bare = Snapshot(self.selection, self.rows, self.now, self.progress, self.notices, self.prices, shown)
            return bare._replace(report=self.report, errors=self.errors, summary=self.summary, found=self.found)
        step = selection.step_of(self.opened)
        return self if step is self.step else self._replace(step=step, detail=None, request=None, raw=None)


class Reader(Protocol):
    """What the screen needs of whatever reads for it."""

    latest: Snapshot

    def start(self, post: Callable[[], object], crash: Callable[[BaseException], object]) -> None:
        """`post` is called, on any thread, whenever `latest` is new."""

    def select(self, selection: Selection) -> None: ...

    def stop(self) -> None: ...
