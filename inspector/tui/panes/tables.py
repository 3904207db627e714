"""The steps table and the list of errors."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter

from rich.text import Text

from inspector.live.snapshot import Snapshot
from inspector.model.conversation import Conversation
from inspector.model.step import Step
from inspector.present import labels, units
from inspector.present.spans import Line, Span, Tone
from inspector.present.table import Column, Table
from inspector.rules.errors import Finding
from inspector.tui.panes.step_filter import StepFilter
from inspector.tui.widgets.list_pane import ListPane
from inspector.tui.widgets.styling import styled
from inspector.tui.widgets.top_bar import reading_progress

_ROWS_MEASURED = 300


def _why_no_steps(conversation: Conversation) -> str:
    if conversation.facts.container:
        return "It makes no calls itself. Those below it do."
    return "No model call yet." if conversation.running else "It made no model call."


class StepsTable(ListPane):
    subheadings: Sequence[Line] = ((),)
    _conversation: Conversation | None = None
    _steps: Sequence[Step] = ()
    _now = 0.0

    @property
    def current(self) -> Step | None:
        return self._steps[self.cursor] if self._steps else None

    def show(
        self,
        conversation: Conversation | None,
        seq: int | None,
        snapshot: Snapshot,
        filter: StepFilter,
        *,
        following: bool,
    ) -> None:
        was = self._conversation and self.current and (self._conversation.key, self.current.seq)
        # Until more than the end of a file is read, its steps have no numbers.
        every = conversation.steps if conversation and conversation.facts.numbered else ()
        steps = [step for step in every if filter.keeps(step)] if filter else every
        self._conversation, self._steps, self._now, self._prices = conversation, steps, snapshot.now, snapshot.prices
        at = len(steps) - 1 if seq is None else min(len(steps) - 1, bisect_left(steps, seq, key=attrgetter("seq")))
        progress = conversation.facts.progress if conversation else 1
        self.title = Text.assemble(("Steps", Tone.STRONG), (f" with {filter}" if filter else "", Tone.WARN))
        self.empty = "Reading…" if progress < 1 else _why_no_steps(conversation) if conversation else ""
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
        self._table = Table(labels.step_columns(self._steps), self.body_width)
        self.subheadings = (self._table.heading() if self.count else (),)

    def row(self, at: int) -> Text:
        return styled(self._table.row(labels.step_cells(self._steps[at], self._now, self._prices, self._conversation)))


class ErrorList(ListPane):
    subheadings: Sequence[Line] = ((),)
    title = Text("Errors", Tone.STRONG)
    _findings: Sequence[Finding] = ()
    _columns: Sequence[Column] = labels.finding_columns(())
    _operator_moved = False

    @property
    def current(self) -> Finding | None:
        return self._findings[self.cursor] if self._findings else None

    def reset(self) -> None:
        self._findings, self._operator_moved = (), False
        self.place(0, 0, same_item=False)

    def show(self, findings: Sequence[Finding], progress: float, near: Conversation | None) -> None:
        """List the errors. Until it is moved, the cursor is on the first unrecovered one in or below `near`."""
        was = self.current if self._operator_moved else None
        if findings is not self._findings:
            self._findings = findings
            self._columns = labels.finding_columns([labels.finding_cells(each) for each in findings[:_ROWS_MEASURED]])
        if was:
            same = (
                at
                for at, each in enumerate(findings)
                if (each.conversation.key, each.error) == (was.conversation.key, was.error)
            )
            at = self.cursor if self.cursor < len(findings) and findings[self.cursor] is was else next(same, 0)
        else:
            trail = near.lineage.trail if near else ()
            ranks = [
                (each.conversation.lineage.trail[: len(trail)] != trail, each.standing != "failed") for each in findings
            ]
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
        return styled(self._table.row(labels.finding_cells(self._findings[at])))
