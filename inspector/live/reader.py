"""The thread that owns all reading for the screen. The screen says what it wants, and is posted frozen snapshots."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from inspector.discovery.plugins import plugin_warnings
from inspector.kit.feed import Depth
from inspector.live.family_views import ChangesView, TimelineView
from inspector.live.monitor import Monitor
from inspector.live.scheduler import Priority, Task
from inspector.live.search_view import SearchView
from inspector.live.snapshot import Selection, Snapshot
from inspector.live.views import StepView, Tab, TotalsView, TranscriptView
from inspector.model.conversation import Conversation
from inspector.pricing.price_list import PriceList
from inspector.reading.background_prices import BackgroundPrices
from inspector.reading.inspection import Inspection
from inspector.reading.tracked import Tracked
from inspector.rules.attention import most_pressing
from inspector.rules.choice import with_descendants
from inspector.rules.time_spent import time_spent
from inspector.system.clock import TimeIsUp, never

_BACKGROUND_FRAME = 0.2
_PRIMING = 0.05


class LiveReader:
    def __init__(
        self,
        inspection: Inspection,
        selection: Selection,
        prices: PriceList,
        *,
        poll: bool = False,
        redact: bool = True,
    ) -> None:
        self.latest = Snapshot(selection)
        self._inspection = inspection
        self._monitor = Monitor(inspection, self._note_change, poll=poll)
        self._scheduler = self._monitor.scheduler
        self._judging = Task(self._judge, Priority.URGENT)
        self._posting = Task(self._post, Priority.URGENT)
        self._selection, self._redact = selection, redact
        self._prices = BackgroundPrices(prices, partial(self._scheduler.call_soon, self._take_list_prices))
        self._thread: threading.Thread | None = None
        self._on_post: Callable[[], object] = lambda: None
        self._stopping = self._has_opened = self._only_glances = False
        self._is_stale = True
        self._tree: Sequence[Conversation] = ()
        self._by_key: Mapping[str, Conversation] = {}
        self._short_ids: Mapping[str, str] = {}
        self._running: set[str] = set()
        self._default_key: str | None = None
        """The conversation to show while the operator has chosen none."""
        self._shown: Conversation | None = None
        self._step = StepView(inspection, self._scheduler, self._post_soon)
        self._transcript = TranscriptView(inspection, self._scheduler, self._post_soon)
        self._timeline = TimelineView(inspection, self._scheduler, self._post_soon)
        self._changes = ChangesView(inspection, self._scheduler, self._post_soon)
        self._totals = TotalsView(inspection, self._scheduler, self._post_soon)
        self._search = SearchView(inspection, self._scheduler, partial(self._post_soon, _BACKGROUND_FRAME))

    def prime(self) -> None:
        """Do a bounded first reading, so that the first frame already has rows with verdicts."""
        self._only_glances = True
        feeds, time_is_up = self._inspection.tracked.values(), self._inspection.clock.limit(_PRIMING)

        def has_a_list() -> bool:
            return len(feeds) > 1 and any(not each.undecided for each in feeds)

        with self._inspection.probe.at_leisure():
            while not (self._monitor.caught_up or has_a_list() or time_is_up()):
                self._scheduler.run()
        self._only_glances = False
        self._judge(never)
        if len(feeds) == 1 or self._monitor.caught_up:  # The steps are on the first frame too.
            self._scheduler.run_urgent()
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
            self._price()
            while not self._stopping:
                self._scheduler.wait()
                self._scheduler.run()
        except Exception as error:  # noqa: BLE001 - a screen that silently stopped reading would show stale facts.
            crash(error)

    def _price(self) -> None:
        self._inspection.use_prices(self._prices)
        self._is_stale = True
        self._scheduler.ask(self._judging)

    def _take_list_prices(self) -> None:
        self._prices.is_loading = False
        self._price()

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
        self._tree, self._is_stale = self._inspection.tree(), False
        self._by_key, self._short_ids = {each.key: each for each in self._tree}, self._inspection.short_ids()
        running = {each.key for each in self._tree if each.running}
        started, self._running = running - self._running, running
        current = self._by_key.get(self._default_key or "")
        # Off the list, it stays with a run to its end, and leaves only a finished one for one that has just started.
        stays = current and self._has_opened and (not started or current.running or current.needs_attention)
        if self._selection.in_view or not stays:
            self._choose_default()
        self._has_opened = self._has_opened or (self._monitor.caught_up and all(c.judgement for c in self._tree))
        self._update_views()
        # The ages on the screen go up by themselves.
        self._scheduler.ask(self._judging, after=1.0 if running or not self._monitor.caught_up else 20.0)
        return True

    def _choose_default(self) -> None:
        pressing = most_pressing(self._tree)
        self._default_key = self._inspection.choice.key or (pressing and pressing.key)

    def _update_views(self) -> None:
        selection, inspection = self._selection, self._inspection
        shown = self._shown = self._by_key.get(selection.key or "") or self._by_key.get(self._default_key or "")
        if self._only_glances:
            return
        self._monitor.attend_to(inspection.owner(shown) if shown else None, Depth.WHOLE)
        spot = selection.spot if selection.tab is Tab.RAW else None
        self._step.show(shown, selection.step_of(shown), selection.tab is Tab.REQUEST, spot)
        self._transcript.show(shown if selection.transcript else None)
        self._search.show(selection.query, selection.searches, selection.search_order, self._by_key)
        self._totals.show(self._tree, selection.errors, selection.summary_by)
        family = with_descendants(self._tree, shown.key) if shown and (selection.timeline or selection.changes) else []
        self._timeline.show(family if selection.timeline else ())
        self._changes.show(family if selection.changes else ())
        # Every verdict comes before any row's cost.
        has_verdicts = self._has_opened or self._monitor.caught_up
        in_view = filter(None, map(self._by_key.get, selection.in_view if has_verdicts else ()))
        for each in self._tree if self._wants_every_step else (*family, *in_view):
            self._monitor.deepen(inspection.owner(each), Depth.WHOLE)
        self._post_soon()

    @property
    def _wants_every_step(self) -> bool:
        return self._selection.every_step or self._selection.errors or self._selection.summary_by is not None

    def _post_soon(self, gap: float = 0.0) -> None:
        self._scheduler.ask(self._posting, gap=gap)

    def _post(self, time_is_up: TimeIsUp) -> bool:
        old, shown, now = self.latest, self._shown, self._inspection.clock.now()
        has_same_steps = shown and old.shown and shown.steps is old.shown.steps
        problems = (f"Cannot read {problem.path}: {problem.cause}" for problem in self._inspection.problems)
        self.latest = Snapshot(
            self._selection,
            self._tree,
            now,
            shown,
            self._selection.step_of(shown),
            old.totals if has_same_steps or not shown else (shown.tokens, time_spent(shown.steps)),
            self._step.detail,
            self._step.request,
            self._step.raw,
            self._transcript.entries,
            self._totals.findings,
            self._totals.summary,
            self._search.results,
            self._report(shown, now),
            self._progress(),
            (*filter(None, (self._monitor.notice,)), *plugin_warnings(), *problems),
            self._timeline.timeline,
            self._changes.changes,
            self._inspection.prices,
            self._short_ids,
        )
        self._on_post()
        return True

    def _progress(self) -> float:
        if self._monitor.caught_up and not self._is_stale and self._totals.is_current and not self._prices.is_loading:
            return 1.0
        done = sum(each.facts.progress if self._wants_every_step else each.facts.is_read for each in self._tree)
        return min(0.99, done / max(1, len(self._tree), len(self._inspection.tracked)))

    def _report(self, shown: Conversation | None, now: float) -> tuple[int, str]:
        if shown is None or self._selection.reports == self.latest.report[0]:
            return self.latest.report
        # These take 13 ms to import, which the first frame need not wait for.
        from inspector.export.markdown.report import post_mortems
        from inspector.export.redaction.secrets import Redactor
        from inspector.queries.post_mortem import gather

        reports = gather(self._inspection, (shown,), self._tree)
        return self._selection.reports, post_mortems(reports, now, Redactor(enabled=self._redact))
