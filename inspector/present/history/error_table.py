"""The table of errors, for the screen and `errors` alike."""

from collections.abc import Sequence
from functools import partial

from inspector.model.error import error_brief
from inspector.present import labels, units
from inspector.present.labels import DASH
from inspector.present.spans import Line, Span, Tone, width_of
from inspector.present.table import Column
from inspector.present.text import one_line
from inspector.schema.amounts import moment_of
from inspector.schema.findings import ErrorGroup, FailedTool, StepError

_MARKS = {
    "recovered": Span("✓", Tone.GOOD),
    "retrying": Span("●", Tone.WARN),
    "resumed": Span("✗", Tone.DIM),
    "undone": Span("↶", Tone.DIM),
    "failed": Span("✗", Tone.BAD),
}


def outcome(error: StepError) -> Line:
    mark = _MARKS[error.standing]
    return [Span(f"{mark.text} {error.standing}", mark.tone)]


def brief(error: StepError) -> str:
    return one_line(error_brief(error.status, error.message), 280)


def error_cells(error: StepError, now: float) -> list[Line]:
    return [
        [Span(units.short_time(moment_of(error.at), now), Tone.DIM)],
        [Span(labels.project_name(error.project), Tone.ACCENT)],
        [Span(one_line(labels.on_host(error.full_name, error.host), 120))],
        [Span(one_line(str(list(error.task_path)).replace(" ", ""), 40), Tone.DIM)],
        [Span(f"{error.step:03}")] if error.step else DASH,
        [Span(str(error.attempt))] if error.attempt else DASH,
        outcome(error),
        [Span(brief(error))],
    ]


def error_columns(rows: Sequence[Sequence[Line]]) -> tuple[Column, ...]:
    widest = partial(_widest, rows)
    return (
        Column("At", widest(0, 2), spare=1),
        Column("Project", min(24, widest(1, 7)), spare=3, least=10),
        Column("Conversation", min(60, widest(2, 12)), least=14),
        Column("Task path", widest(3, 9), spare=5),
        Column("Step", widest(4, 4), spare=2),
        Column("Try", 3, right=True, spare=4),
        Column("Outcome", 11),
        Column("Error", 34),
    )


def tool_cells(failed: FailedTool, now: float) -> list[Line]:
    return [
        [Span(units.short_time(moment_of(failed.at), now), Tone.DIM)],
        [Span(labels.project_name(failed.project), Tone.ACCENT)],
        [Span(one_line(labels.on_host(failed.full_name, failed.host), 120))],
        [Span(f"{failed.step:03}")],
        [Span(one_line(failed.tool, 60))],
        [*((labels.UNDONE, Span(" · ", Tone.DIM)) if failed.undone else ()), Span(one_line(failed.message, 280))],
    ]


def tool_columns(rows: Sequence[Sequence[Line]]) -> tuple[Column, ...]:
    widest = partial(_widest, rows)
    return (
        Column("At", widest(0, 2), spare=1),
        Column("Project", min(24, widest(1, 7)), spare=3, least=10),
        Column("Conversation", min(60, widest(2, 12)), least=14),
        Column("Step", widest(3, 4)),
        Column("Tool", min(20, widest(4, 4))),
        Column("What it said", 34),
    )


def _widest(rows: Sequence[Sequence[Line]], column: int, least: int) -> int:
    return max((least, *(width_of(row[column]) for row in rows)))


def group_said(group: ErrorGroup) -> Line:
    tools = [Span(f"{one_line(', '.join(group.tools), 30)}: ", Tone.ACCENT)] if group.tools else []
    return [*tools, Span(one_line(group.message, 280))]


def group_cells(group: ErrorGroup, now: float) -> list[Line]:
    others = f" +{len(group.projects) - 1}" if len(group.projects) > 1 else ""
    return [
        [Span(f"{group.count:,}", Tone.BAD)],
        [Span(f"{group.conversations:,}")],
        [Span(f"{labels.project_name(group.projects[0])}{others}", Tone.ACCENT)],
        *([Span(units.age(moment_of(at), now), Tone.DIM)] for at in (group.first_at, group.last_at)),
        group_said(group),
    ]


def group_columns(rows: Sequence[Sequence[Line]]) -> tuple[Column, ...]:
    widest = partial(_widest, rows)
    return (
        Column("Count", widest(0, 5), right=True),
        Column("Runs", widest(1, 4), right=True),
        Column("Projects", min(24, widest(2, 8)), spare=2, least=12),
        Column("First", 5, right=True, spare=3),
        Column("Last", 4, right=True, spare=1),
        Column("Error", 40),
    )
