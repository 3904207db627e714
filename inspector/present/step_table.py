"""Makes the public form of a step, and from that its row in the steps table."""

from collections.abc import Sequence

from inspector.model.cost import Prices
from inspector.model.detail import Detail, Result, inputs_asked, shown_blocks
from inspector.model.events import Kind
from inspector.model.step import Step
from inspector.model.tool import Tool, ToolState
from inspector.model.vocabulary import Cause, Ending, Framing, StopReason, Verdict
from inspector.present import labels, units
from inspector.present.cost_text import money
from inspector.present.labels import DASH, words
from inspector.present.spans import Line, Span, Tone
from inspector.present.table import Column
from inspector.present.text import one_line
from inspector.rules.cost import step_cost
from inspector.schema import steps as public
from inspector.schema.amounts import Tokens, moment_of, time_of
from inspector.schema.row import Row

_STATE_WORDS = {state: state.replace(" ", "_") for state in ToolState}


def public_step(step: Step, prices: Prices, detail: Detail | None = None) -> public.Step:
    """With `detail`, it has the step's content."""
    blocks, results = (shown_blocks(step, detail), dict(detail.results)) if detail else ((), {})
    asked, tail, seconds = inputs_asked(blocks), step.tail, step.seconds_with_tools
    return public.Step(
        seq=step.seq,
        framing=step.framing,
        ending=step.ending,
        stop_reason=step.stop_reason,
        raw_stop_reason=step.raw_stop_reason,
        attempts=tail.attempts,
        attempt_open=tail.attempt_open,
        attempts_exact=step.attempts_exact,
        retry_announced=tail.retry_announced,
        error_text=step.error.text if step.error else None,
        model=tail.model,
        tokens=Tokens(*tail.tokens),
        unit="turn" if step.is_turn else "call",
        started_at=time_of(step.started_at),
        ended_at=None if step.in_flight else time_of(step.ended_at),
        dated_by_file=step.dated_by_file and not step.in_flight,
        seconds=None if step.in_flight or seconds is None else round(seconds, 3),
        damage=step.damage,
        cost=step_cost(step, prices),
        tools=tuple(_public_tool(tool, results.get(tool.id), asked.get(tool.id)) for tool in tail.tools),
        text=detail and "\n\n".join(block.text for block in blocks if block.kind is Kind.TEXT),
        brief=labels.activity(step),
        reply="tool_call" if step.wants_next_step else "answer" if tail.text else "no_text",
        undone=step.undone,
    )


def _public_tool(tool: Tool, result: Result | None, asked: str | None) -> public.ToolCall:
    return public.ToolCall(
        id=tool.id,
        name=tool.name,
        brief=tool.brief,
        state=_STATE_WORDS[labels.tool_state(tool, result)],
        exit_code=tool.exit_code,
        seconds=tool.seconds and round(tool.seconds, 3),
        input=(result and result.input) or asked,
        output=result and result.all_output,
    )


def step_columns(last: public.Step | None) -> tuple[Column, ...]:
    """Return the columns of a table that ends with this step."""
    return (
        Column("Turn" if last and last.unit == "turn" else "Step", max(4, len(str(last.seq)) if last else 0)),
        Column("At", 9, right=True, spare=4),
        Column("Attempts", 8, right=True, spare=1),
        Column("Framing", 12),
        Column("Ending", 12, spare=2),
        Column("Tokens", 6, right=True, spare=6),
        Column("Cost", 8, right=True, spare=5),
        Column("Time", 6, right=True, spare=3),
        Column("Error or activity", 18),
    )


def step_cells(step: public.Step, now: float, of: Row | None = None) -> list[Line]:
    """Make a step's row. That of the conversation's newest step also says what became of the run."""
    newest_of = of if of and of.step == step.seq else None
    glyph, fate = labels.outcome_glyph(step.framing, step.ending), _fate(step, newest_of)
    started_at, seconds = moment_of(step.started_at), step.seconds
    if started_at and now and (step.framing is Framing.IN_FLIGHT or _has_tool(step, ToolState.RUNNING)):
        seconds = int(max(0.0, now - started_at))
    framing = f"{glyph.text} {words(step.framing)}{'?' if newest_of and not newest_of.state_certain else ''}"
    started = f"{'~' if step.dated_by_file else ''}{units.time_of_day(started_at)}"
    cells: list[Line] = [
        [Span(f"{step.seq:03}")],
        DASH if started_at is None else [Span(started, Tone.DIM)],
        [Span(_attempts(step), Tone.WARN if step.attempts + step.attempt_open > 1 else Tone.PLAIN)],
        [Span(framing, Tone.DIM if fate else glyph.tone)],
        [fate] if fate else _ending(step),
        DASH if step.tokens.total is None else [Span(units.count(step.tokens.total))],
        DASH if step.cost.usd is None else [Span(money(step.cost))],
        DASH if seconds is None else [Span(units.duration(seconds))],
        _activity(step),
    ]
    if step.undone:
        cells = [[Span(span.text, Tone.DIM) for span in cell] for cell in cells]
        cells[-1] = [labels.UNDONE, Span(" · ", Tone.DIM), *cells[-1]]
    return cells


def _has_tool(step: public.Step, state: ToolState) -> bool:
    return any(tool.state == _STATE_WORDS[state] for tool in step.tools)


def _fate(step: public.Step, newest_of: Row | None) -> Span | None:
    """Say what happened after a call that completed, where the run did not simply go on or finish."""
    verdict, cause = (newest_of.verdict, newest_of.cause) if newest_of else (None, None)
    if step.framing is not Framing.COMPLETE or step.ending is Ending.OUTPUT_LIMIT:
        return None
    if cause is Cause.BY_OPERATOR:
        return Span("interrupted", Tone.WARN)
    if verdict is Verdict.KILLED or (step.unit == "call" and _has_tool(step, ToolState.UNANSWERED)):
        return Span("then killed", Tone.BAD)
    if verdict is Verdict.WAITING:
        return Span("now waiting", Tone.WARN)
    return Span("budget spent", Tone.WARN) if cause is Cause.BUDGET else None


def _attempts(step: public.Step) -> str:
    """Count the attempts that began, an open one included. Where a format hides retries, there may have been more."""
    begun = step.attempts + (step.attempt_open and not step.retry_announced)
    if not begun:
        return units.UNKNOWN
    return str(begun) if step.attempts_exact else f"{begun} seen"


def _ending(step: public.Step) -> Line:
    if step.ending is Ending.UNREAD:
        return DASH
    if step.ending is Ending.OUTPUT_LIMIT:
        return [Span("output limit", Tone.WARN)]
    is_odd = step.stop_reason in (StopReason.REFUSAL, StopReason.PAUSE_TURN, StopReason.SILENT)
    word = step.raw_stop_reason if step.stop_reason is StopReason.SILENT else step.stop_reason
    return [Span(words(word or step.reply), Tone.WARN if is_odd else Tone.PLAIN)]


def _activity(step: public.Step) -> Sequence[Span]:
    """Give a step's `brief` its tones."""
    brief = one_line(step.brief, 1000)
    if step.error_text is not None:
        return [Span(brief, Tone.BAD)]
    if step.damage or (step.framing is Framing.IN_FLIGHT and step.attempts and brief.startswith("retrying: ")):
        return [Span(brief, Tone.WARN)]
    marks = (labels.tool_mark(state) for state in ToolState if step.tools and _has_tool(step, state))
    if mark := max((each for each in marks if brief.startswith(f"{each.text} ")), default=None):
        return [mark, Span(brief.removeprefix(mark.text))]
    return [Span(brief, Tone.DIM if step.reply == "no_text" and not step.tools else Tone.PLAIN)]
