"""What the screen asks to see beyond the rows. Each view is a task, which runs only while it is wanted."""

import os
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from inspector.kit.edits import with_edits
from inspector.live.scheduler import Priority, Scheduler, Task, in_slices
from inspector.model.detail import Detail, Entry, Request
from inspector.model.facts import Evidence
from inspector.model.judged.assessment import Assessment
from inspector.model.step import Step
from inspector.queries.counting.summary import summary_of
from inspector.queries.errors import errors_in
from inspector.queries.filter import Period
from inspector.queries.history import History
from inspector.queries.opened import Opened
from inspector.queries.transcript import Transcript
from inspector.reading.details import FeedStep
from inspector.reading.raw import Page, Pager, page_of_text
from inspector.schema.findings import StepError
from inspector.schema.totals import Totals
from inspector.system.clock import TimeIsUp, never


class View:
    """`show` tells a view what is wanted. It calls `on_change` when it has something new."""

    priority = Priority.VIEW

    def __init__(self, history: History, scheduler: Scheduler, on_change: Callable[[], object]) -> None:
        self._history, self._scheduler, self._on_change = history, scheduler, on_change
        self._task = Task(self._work, self.priority)
        self._clear()

    def _clear(self) -> None:
        raise NotImplementedError

    def _work(self, time_is_up: TimeIsUp) -> bool:
        raise NotImplementedError


class Tab(StrEnum):
    """The views of one step."""

    OUTPUT = "Output"
    ATTEMPTS = "Attempts"
    TOOLS = "Tools"
    REQUEST = "Request"
    RAW = "Raw"


class Spot(NamedTuple):
    """A place in the Raw tab: one of the step's files, or the file of a piece of evidence; and a page of it."""

    file: int | Evidence = 0
    page: int | None = None
    """None is the page with the line that matters, and -1 the last."""


class Raw(NamedTuple):
    page: Page
    file: int
    files: int
    line: int | None


class StepView(View):
    """The selected step's detail, its request and its raw bytes. With no step, there is the verdict's evidence."""

    priority = Priority.URGENT

    def _clear(self) -> None:
        self.detail: Detail | None = None
        self.request: Request | None = None
        self.raw: Raw | None = None
        self._subject: object = None
        self._reader: FeedStep | None = None
        self._shown: Opened | None = None
        self._step: Step | None = None
        self._read_for: Opened | None = None
        self._wants_request = False
        self._spot: Spot | None = None
        self._pager: Pager | None = None
        self._paging: Iterator[None] | None = None

    def show(self, shown: Opened | None, step: Step | None, wants_request: bool, spot: Spot | None) -> None:
        if shown is None or (step is None and not shown.is_whole):
            self._clear()
            return
        tracked = self._history.owner(shown.key)
        subject = tracked, shown.key, step and step.seq
        if subject != self._subject:
            self._clear()
            self._subject, self.detail = subject, Detail(progress=0.0)
            self._reader = step and FeedStep(tracked, (shown.row.id, step.seq), bounded=True)
        if spot != self._spot:
            self._paging = self._turn_to(spot) if spot else None
        self._shown, self._step, self._wants_request, self._spot = shown, step, wants_request, spot
        self._scheduler.ask(self._task)

    def _work(self, time_is_up: TimeIsUp) -> bool:
        shown, step = self._shown, self._step
        if shown is None or self.detail is None:
            return True
        before = self.detail, self.request, self.raw
        is_news = not shown.has_same_steps(self._read_for) or self.detail.progress < 1
        if is_news:
            evidence = shown.row.evidence
            self._read_for = shown
            self.detail = (
                self._reader.read(time_is_up) if self._reader else Detail(files=(evidence,) if evidence else ())
            )
            self.detail = self.detail._replace(cut=self.detail.cut or self.detail.problem)
            self.detail = with_edits(step, self.detail) if step else self.detail
            self._paging = self._paging or (self._spot and self._turn_to(self._spot))
        # A request that is caught half written is read again.
        is_doubtful = self.request is None or (is_news and step and (self.request.problem or not step.tail.history))
        if self._wants_request and self._reader and is_doubtful:
            self.request = self._reader.request()
        if self._paging and in_slices(self._paging, time_is_up):
            self._paging = None
        if any(old is not new for old, new in zip(before, (self.detail, self.request, self.raw), strict=True)):
            self._on_change()
        return self.detail.progress == 1 and self._paging is None

    def _turn_to(self, spot: Spot) -> Iterator[None]:
        detail = self.detail or Detail()
        paths, stored = list(detail.files), detail.stored
        if isinstance(spot.file, Evidence):
            known = [at for at, each in enumerate(paths) if each.path == spot.file.path]
            at = known[0] if known else 0
            if known:
                paths[at] = spot.file
            elif not stored:
                paths.insert(0, spot.file)
        else:
            at = spot.file % max(1, len(paths) + len(stored))
        if at < len(paths):
            path, line = paths[at].path, paths[at].line
            if self._pager is None or self._pager.path != path:
                folder = f"{os.path.dirname(self._step.path if self._step else path)}/"
                name = path.removeprefix(folder) if path.startswith(folder) else os.path.basename(path)
                self._pager = Pager(path, name)
            page = yield from self._pager.page(spot.page, line)
        else:
            page, line = page_of_text(*stored[at - len(paths)]) if stored else Page("nothing was recorded"), None
        self.raw = Raw(page, at, len(paths) + len(stored), line)


class TranscriptView(View):
    def _clear(self) -> None:
        self.entries: tuple[Entry, ...] | None = None
        self._subject: object = None
        self._transcript: Transcript | None = None
        self._shown: Opened | None = None
        self._built_for: Opened | None = None
        self._building: Iterator[None] | None = None

    def show(self, shown: Opened | None) -> None:
        subject = shown and (self._history.owner(shown.key), shown.key)
        if subject != self._subject:
            self._clear()
            self._subject, self._transcript = subject, shown and Transcript(self._history.owner(shown.key))
        self._shown = shown
        self._ask_if_outdated()

    def _ask_if_outdated(self) -> None:
        shown, built_for = self._shown, self._built_for
        if shown and shown.is_whole and not shown.has_same_steps(built_for):
            self._scheduler.ask(self._task, rest=4 if built_for else 0)

    def _work(self, time_is_up: TimeIsUp) -> bool:
        if self._shown is None or self._transcript is None:
            return True
        if self._building is None:
            self._built_for, self._building = self._shown, self._transcript.update(self._shown)
        if not in_slices(self._building, time_is_up):
            return False
        self.entries, self._building = self._transcript.entries, None
        self._on_change()
        self._ask_if_outdated()
        return True


class TotalsView(View):
    """The errors or the summary of the conversations that pass the screen's filter."""

    def _clear(self) -> None:
        self.errors: Sequence[StepError] | None = None
        self.summary: Totals | None = None
        self._wanted: tuple[bool, str | None] = False, None
        self._runs: Sequence[Assessment] | None = None
        self.is_current = True

    def show(self, runs: Sequence[Assessment], period: Period, errors: bool, summary_by: str | None) -> None:
        """`period` is that of one bar of the history screen, if the operator has gone into one."""
        own = self._history.filter
        self._filter = own._replace(
            period=Period(max(own.period.since, period.since), min(own.period.until, period.until))
        )
        is_new = (errors, summary_by) != self._wanted
        if is_new:
            self._clear()
        if (errors or summary_by) and runs != self._runs:
            self._wanted, self._runs, self.is_current = (errors, summary_by), runs, False
            if is_new:
                self._work(never)
            else:
                self._scheduler.ask(self._task, rest=5)

    def _work(self, time_is_up: TimeIsUp) -> bool:
        (errors, summary_by), history = self._wanted, self._history
        if summary_by:
            self.summary = summary_of(history, self._runs or (), self._filter, summary_by)
        elif errors:
            self.errors = tuple(errors_in(self._runs or (), self._filter))
        self.is_current = True
        self._on_change()
        return True
