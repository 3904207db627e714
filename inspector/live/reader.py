"""The thread that owns all reading for the screen. The screen says what it wants, and is posted frozen snapshots."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import is_

from inspector.discovery.plugins import plugin_warnings
from inspector.live.family_views import ChangesView, TimelineView
from inspector.live.history_views import ComparisonView, HistoryView
from inspector.live.monitor import Monitor
from inspector.live.scheduler import Priority, Task
from inspector.live.search_view import SearchView
from inspector.live.snapshot import Selection, Snapshot
from inspector.live.views import StepView, Tab, TotalsView, TranscriptView
from inspector.model.judged.assessment import Assessment
from inspector.pricing.price_list import PriceList
from inspector.queries.counting.totals import time_spent
from inspector.queries.families import with_descendants
from inspector.queries.filter import EVERYTHING
from inspector.queries.history import History
from inspector.queries.opened import Opened
from inspector.reading.tracked import Tracked
from inspector.rules.attention import most_pressing
from inspector.schema.row import Row
from inspector.system.clock import TimeIsUp, never

_BACKGROUND_FRAME = 0.2
_PRIMING = 0.05
_SCREENFUL = 60


class LiveReader:
    def __init__(
        self, history: History, selection: Selection, prices: PriceList, *, poll: bool = False, redact: bool = True
    ) -> None:
        self.latest = Snapshot(selection)
        self._history, self._inspection = history, history.inspection
        self._monitor = Monitor(history.inspection, self._note_change, poll=poll)
        self._scheduler = self._monitor.scheduler
        self._judging = Task(self._judge, Priority.URGENT)
        self._posting = Task(self._post, Priority.URGENT)
        self._pricing = Task(self._look_up_prices, Priority.VIEW)
        self._selection, self._redact, self._prices = selection, redact, prices
        history.use_prices(prices.at_hand)
        self._thread: threading.Thread | None = None
        self._on_post: Callable[[], object] = lambda: None
        self._stopping = self._has_opened = self._only_rows = False
        self._is_stale = True
        self._runs: Sequence[Assessment] = ()
        self._rows: Sequence[Row] = ()
        self._by_key: Mapping[str, Assessment] = {}
        self._running: set[str] = set()
        self._default_key: str | None = None
        """The conversation to show while the operator has chosen none."""
        self._shown: Assessment | None = None
        self._opened: Opened | None = None
        self._step = StepView(history, self._scheduler, self._post_soon)
        self._transcript = TranscriptView(history, self._scheduler, self._post_soon)
        self._timeline = TimelineView(history, self._scheduler, self._post_soon)
        self._changes = ChangesView(history, self._scheduler, self._post_soon)
        self._totals = TotalsView(history, self._scheduler, self._post_soon)
        self._over_time = HistoryView(history, self._scheduler, self._post_soon)
        self._comparison = ComparisonView(history, self._scheduler, self._post_soon)
        self._search = SearchView(history, self._scheduler, partial(self._post_soon, _BACKGROUND_FRAME))

    def prime(self) -> None:
        """Do a bounded first reading, so that the first frame already has rows with verdicts."""
        self._only_rows = True
        feeds, time_is_up = self._inspection.tracked.values(), self._inspection.clock.limit(_PRIMING)

        def has_a_list() -> bool:
            wanted = _SCREENFUL if self._inspection.cache.has_answered else 1
            return len(feeds) > 1 and sum(len(each.sightings) for each in feeds) >= wanted

        with self._inspection.probe.at_leisure():
            while not (self._monitor.caught_up or has_a_list() or time_is_up()):
                self._scheduler.run()
        self._judge(never)
        self._only_rows = False
        if len(feeds) == 1 or self._monitor.caught_up:  # The steps are on the first frame too.
            for _ in range(2):
                self._judge(never)
                self._scheduler.run_urgent()
        self._post(never)

    def start(self, post: Callable[[], object], crash: Callable[[BaseException], object]) -> None:
        """`post` is called, on the reading thread, whenever `latest` is new."""
        self._on_post = post
        self._thread = threading.Thread(target=self._run, args=(crash,), name="reader", daemon=True)
        self._thread.start()

    def select(self, selection: Selection) -> None:
        self._scheduler.call_soon(partial(self._take_selection, selection))

    def stop(self) -> None:
        self._stopping = True
        self._scheduler.call_soon(lambda: None)
        if self._thread:
            self._thread.join(2)
        self._monitor.close()

    def _run(self, crash: Callable[[BaseException], object]) -> None:
        try:
            self._monitor.start_watching()
            while not self._stopping:
                if self._prices.missing:  # Only now, since the first frame must not wait for the price list.
                    self._scheduler.ask(self._pricing)
                self._scheduler.wait()
                self._scheduler.run()
        except Exception as error:  # noqa: BLE001 - a screen that silently stopped reading would show stale facts.
            crash(error)

    def _look_up_prices(self, time_is_up: TimeIsUp) -> bool:
        self._prices.look_up_missing()
        self._history.use_prices(self._prices.at_hand)
        self._is_stale = True
        self._scheduler.ask(self._judging)
        return True

    def _note_change(self, tracked: Tracked | None) -> None:
        self._is_stale = True
        is_awaited = tracked is not None and tracked is self._monitor.focus and not tracked.behind
        if is_awaited or (self._monitor.caught_up and not self._has_opened):
            self._scheduler.ask(self._judging, rest=2)
        else:
            self._scheduler.ask(self._judging, gap=_BACKGROUND_FRAME, rest=8)

    def _take_selection(self, selection: Selection) -> None:
        if selection.key is None and self._selection.key is not None:
            self._choose_default()
        self._selection = selection
        self._update_views()

    def _judge(self, time_is_up: TimeIsUp) -> bool:
        self._runs, self._is_stale = self._history.judge(), False
        rows = list(map(self._history.row, self._runs))
        if len(rows) != len(self._rows) or not all(map(is_, rows, self._rows)):
            self._rows = rows  # The screen lays its list out again only for a new one.
        self._by_key = {each.key: each for each in self._runs}
        running = {each.key for each in self._runs if each.running}
        started, self._running = running - self._running, running
        current = self._by_key.get(self._default_key or "")
        # Off the list, it stays with a run to its end, and leaves only a finished one for one that has just started.
        stays = current and self._has_opened and (not started or current.running or current.needs_attention)
        if self._selection.on_list or not stays:
            self._choose_default()
        self._has_opened = self._has_opened or self._monitor.caught_up
        self._update_views()
        # The ages on the screen go up by themselves.
        self._scheduler.ask(self._judging, after=1.0 if running or not self._monitor.caught_up else 20.0)
        return True

    def _choose_default(self) -> None:
        pressing = most_pressing(self._runs)
        self._default_key = next(iter(self._history.filter.keys), pressing and pressing.key)

    def _update_views(self) -> None:
        selection, history = self._selection, self._history
        shown = self._shown = self._by_key.get(selection.key or "") or self._by_key.get(self._default_key or "")
        opened = self._opened = shown and history.opened(shown)
        if self._only_rows:
            return
        if selection.on_list and not self._has_opened and len(self._runs) >= _SCREENFUL:  # The rows come first.
            self._post_soon()
            return
        family = (
            with_descendants(self._runs, (shown.key,)) if shown and (selection.timeline or selection.changes) else []
        )
        self._monitor.attend_to(history.owner(shown.key) if shown else None)
        compared = [self._by_key[key] for key in selection.compared if key in self._by_key]
        looked_at = family if selection.changes else [shown] if shown else []
        self._monitor.read_steps_of_only(history.by_feed((*looked_at, *compared)))
        self._comparison.show(list(map(history.opened, compared)))
        spot = selection.spot if selection.tab is Tab.RAW else None
        self._step.show(opened, selection.step_of(opened), selection.tab is Tab.REQUEST, spot)
        self._transcript.show(opened if selection.transcript else None)
        children = [history.row(each) for each in family if shown and each.parent_key == shown.key]
        self._timeline.show(opened if selection.timeline else None, children)
        self._changes.show(list(map(history.opened, family)) if selection.changes else ())
        self._search.show(selection.query, selection.searches, selection.search_order, self._by_key)
        filtered = self._filtered()
        self._totals.show(filtered, selection.filter.period, selection.errors, selection.summary_by)
        self._over_time.show(filtered, selection.history)
        self._post_soon()

    def _filtered(self) -> Sequence[Assessment]:
        selection = self._selection
        if selection.filter == EVERYTHING or not (selection.errors or selection.summary_by or selection.history):
            return self._runs
        return [run for run, row in zip(self._runs, self._rows, strict=True) if selection.filter.passes(row)]

    def _post_soon(self, gap: float = 0.0) -> None:
        self._scheduler.ask(self._posting, gap=gap)

    def _post(self, time_is_up: TimeIsUp) -> bool:
        shown, opened = self._shown, self._opened
        problems = (f"Cannot read {problem.path}: {problem.cause}" for problem in self._inspection.problems)
        self.latest = Snapshot(
            selection=self._selection,
            rows=self._rows,
            now=self._inspection.clock.now(),
            progress=self._progress(),
            notices=(*filter(None, (self._monitor.notice,)), *plugin_warnings(), *problems),
            prices=self._history.prices,
            shown=opened and opened.row,
            opened=opened,
            steps_progress=self._steps_progress(),
            time_spent=time_spent(batch.tally.time for batch in (shown.digest.batches if shown else ())),
            step=self._selection.step_of(opened),
            detail=self._step.detail,
            request=self._step.request,
            raw=self._step.raw,
            transcript=self._transcript.entries,
            timeline=self._timeline.timeline,
            changes=self._changes.changes,
            report=self._report(),
            errors=self._totals.errors,
            summary=self._totals.summary,
            costs=self._over_time.costs,
            recurring=self._over_time.recurring,
            comparison=self._comparison.comparison,
            found=self._search.results,
        )
        self._on_post()
        return True

    def _steps_progress(self) -> float:
        if self._opened is None or self._opened.is_whole:
            return 1.0
        return min(0.99, self._history.owner(self._opened.key).feed.progress)

    def _progress(self) -> float:
        is_current = not self._is_stale and self._totals.is_current and self._over_time.is_current
        if self._monitor.caught_up and is_current and not self._prices.missing:
            return 1.0
        feeds = self._inspection.tracked.values()
        return min(0.99, sum(each.feed.progress if each.behind else 1 for each in feeds) / max(1, len(feeds)))

    def _report(self) -> tuple[int, str]:
        if not (self._opened and self._opened.is_whole) or self._selection.reports == self.latest.report[0]:
            return self.latest.report
        # These take 13 ms to import, which the first frame need not wait for.
        from inspector.export.markdown.report import post_mortems
        from inspector.export.redaction.secrets import Redactor
        from inspector.queries.post_mortem import gather

        reports = gather(self._history, (self._opened,))
        return self._selection.reports, post_mortems(reports, self._history.now, Redactor(enabled=self._redact))
