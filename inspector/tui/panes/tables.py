"""The steps table and the list of errors."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from operator import attrgetter

from rich.text import Text

from inspector.live.snapshot import Snapshot
from inspector.model.step import Step
from inspector.present import units
from inspector.present.history.error_table import error_cells, error_columns
from inspector.present.spans import Line, Span, Tone
from inspector.present.step_table import public_step, step_cells, step_columns
from inspector.present.table import Column, Table
from inspector.schema.findings import StepError
from inspector.schema.row import Row
from inspector.tui.panes.step_filter import StepFilter
from inspector.tui.widgets.list_pane import ListPane
from inspector.tui.widgets.styling import styled
from inspector.tui.widgets.top_bar import reading_progress

_ROWS_MEASURED = 300


def _why_no_steps(snapshot: Snapshot) -> str:
    if snapshot.opened is None:
        return ""
    if snapshot.opened.facts.container:
        return "It makes no calls itself. Those below it do."
    return "No model call yet." if snapshot.opened.row.running else "It made no model call."


class StepsTable(ListPane):
    subheadings: Sequence[Line] = ((),)
    _conversation: Row | None = None
    _steps: Sequence[Step] = ()
    _now = 0.0

    @property
    def current(self) -> Step | None:
        return self._steps[self.cursor] if self._steps else None

    def show(
        self,
        seq: int | None,
        snapshot: Snapshot,
        filter: StepFilter,
        *,
        following: bool,
    ) -> None:
        was = self._conversation and self.current and (self._conversation.key, self.current.seq)
        conversation, every = snapshot.shown, snapshot.steps
        steps = [step for step in every if filter.keeps(step)] if filter else every
        self._conversation, self._steps, self._now, self._prices = conversation, steps, snapshot.now, snapshot.prices
        at = len(steps) - 1 if seq is None else min(len(steps) - 1, bisect_left(steps, seq, key=attrgetter("seq")))
        progress = snapshot.steps_progress if conversation else 1
        self.title = Text.assemble(("Steps", Tone.STRONG), (f" with {filter}" if filter else "", Tone.WARN))
        self.empty = "Reading…" if progress < 1 else _why_no_steps(snapshot)
        if every and not steps:
            self.empty = f"No step has {filter}. x changes the filter."
        if progress < 1:
            self.aside = reading_progress(progress)
        elif conversation and conversation.running:
            self.aside = [Span("following", Tone.LIVE) if following else Span("paused: f follows", Tone.WARN)]
        else:
            shown = f"{len(steps):,} of " if filter else ""
            self.aside = [Span(f"{shown}{units.plural(len(every), 'step')}", Tone.DIM)] if every else []
        same_item = bool(conversation and steps and was == (conversation.key, steps[at].seq))
        if conversation and was and was[0] != conversation.key:
            self.top = 0
        self.place(len(steps), max(0, at), same_item=same_item)

    def before_drawing(self) -> None:
        super().before_drawing()
        last = public_step(self._steps[-1], self._prices) if self._steps else None
        self._table = Table(step_columns(last), self.body_width)
        self.subheadings = (self._table.heading() if self.count else (),)

    def row(self, at: int) -> Text:
        return styled(
            self._table.row(step_cells(public_step(self._steps[at], self._prices), self._now, self._conversation))
        )


class ErrorList(ListPane):
    subheadings: Sequence[Line] = ((),)
    title = Text("Errors", Tone.STRONG)
    _findings: Sequence[StepError] = ()
    _columns: Sequence[Column] = error_columns(())
    _operator_moved = False
    _now = 0.0

    @property
    def current(self) -> StepError | None:
        return self._findings[self.cursor] if self._findings else None

    def reset(self) -> None:
        self._findings, self._operator_moved = (), False
        self.place(0, 0, same_item=False)

    def show(self, findings: Sequence[StepError], now: float, progress: float, near: Collection[str]) -> None:
        """List the errors. Until it is moved, the cursor is on the first unrecovered one among the keys `near`."""
        was = self.current if self._operator_moved else None
        if findings is not self._findings:
            self._findings, self._now = findings, now
            self._columns = error_columns([error_cells(each, now) for each in findings[:_ROWS_MEASURED]])
        if was:
            same = (
                at
                for at, each in enumerate(findings)
                if (each.key, each.step, each.attempt) == (was.key, was.step, was.attempt)
            )
            at = self.cursor if self.cursor < len(findings) and findings[self.cursor] is was else next(same, 0)
        else:
            ranks = [(each.key not in near, each.standing != "failed") for each in findings]
            at = ranks.index(min(ranks)) if ranks else 0
        standing = sum(not each.recovered for each in findings)
        counts = f"{standing:,} not recovered, {len(findings) - standing:,} recovered"
        self.aside = reading_progress(progress) or [Span(counts, Tone.DIM)]
        self.empty = "Reading…" if progress < 1 else "No errors: no attempt at any call has failed."
        self.place(len(findings), at, same_item=was is not None)

    def note_move(self, to_end: bool) -> None:
        self._operator_moved = True

    def before_drawing(self) -> None:
        super().before_drawing()
        self._table = Table(self._columns, self.body_width)
        self.subheadings = (self._table.heading() if self.count else (),)

    def row(self, at: int) -> Text:
        return styled(self._table.row(error_cells(self._findings[at], self._now)))
