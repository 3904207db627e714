"""Prints events, strictly append-only: no cursor movement, no line clearing and no carriage return."""

from collections import deque
from datetime import UTC, datetime

from inspector.cli.output import RESET, Output
from inspector.live.following import Update, UpdateKind
from inspector.model.events import Kind
from inspector.model.judged.assessment import Assessment
from inspector.present import labels, units
from inspector.present.spans import Line, Span, Tone, joined, plain
from inspector.present.step_table import public_step, step_cells
from inspector.present.text import one_line, safe
from inspector.queries.errors import as_recorded
from inspector.queries.history import History
from inspector.rules.attention import YOUR_TURN
from inspector.rules.cost import no_prices
from inspector.schema.codec import fields_of
from inspector.schema.row import Row
from inspector.system.json_values import Json

# After this many seconds of keeping others waiting, an open block is interrupted: at a line's end, or anywhere.
_WAIT_AT_LINE_END, _WAIT_MID_LINE = 1.0, 4.0


def _prefix(conversation: Row, seq: int | None = None) -> Span:
    return Span(f"[{one_line(conversation.label, 32)}{'' if seq is None else f' {seq:03}'}] ", Tone.ACCENT)


def _is_thinking(update: Update) -> bool:
    return update.block is not None and update.block.kind is Kind.THINKING


def _describe(update: Update) -> Line:
    step, attempt, tool = update.step, update.attempt, update.tool
    if attempt and update.what is UpdateKind.RETRY:
        return [Span(f"retrying: attempt {attempt.number + 1}", Tone.WARN)]
    if attempt:
        wait = attempt.errors[-1].retry_after
        said = "; ".join(one_line(error.brief) for error in attempt.errors)
        after = f" (retry after {units.duration(wait)})" if wait else ""
        return [Span(f"✗ attempt {attempt.number} failed: {said}{after}", Tone.BAD)]
    if tool and update.what is UpdateKind.TOOL_START:
        return [Span("$ ", Tone.DIM), Span(one_line(tool.brief))]
    if tool:
        return [labels.TOOL_STATES[tool.state], Span(f" {one_line(tool.name)}: {labels.tool_outcome(tool)}", Tone.DIM)]
    _, _, _, framing, ending, tokens, _, took, _ = step_cells(public_step(step, no_prices), 0.0)
    tries = [Span(f"{step.tail.attempts} attempts")] if step.tail.attempts > 1 else []
    counted = [*tokens, Span(" tokens")] if step.tail.tokens.total is not None else []
    parts = (framing, ending, tries, counted, took, [Span(one_line(step.damage or ""), Tone.WARN)])
    return joined(part for part in parts if plain(part) not in ("", units.UNKNOWN))


def verdict_line(row: Row) -> Line:
    last_words = f"It said: “{row.gist}”" if row.attention == YOUR_TURN and row.gist else None
    said = (row.message, last_words, *(each.message for each in row.warnings), row.advice)
    sentences = Span(f": {one_line(' '.join(filter(None, said)), 2000)}")
    resume = Span(f" $ {labels.command(row.resume)}" if row.resume else "", Tone.ACCENT)
    return [_prefix(row), *labels.verdict_label(row), sentences, resume]


class Printer:
    """Prints each block once, when it ends."""

    def __init__(self, out: Output, history: History) -> None:
        self._out, self._history = out, history
        self.dates_verdicts = False
        self._pieces: dict[str, tuple[Update, list[str]]] = {}

    def update(self, update: Update) -> None:
        key = update.conversation.key
        if update.what is UpdateKind.TEXT:
            self._pieces.setdefault(key, (update._replace(text=""), []))[1].append(update.text)
        elif update.what is UpdateKind.BLOCK_END:
            self._block(update, "".join(self._pieces.pop(key, (update, []))[1]))
        else:
            self._line(update)

    def verdict(self, conversation: Assessment, exit_code: int | None = None) -> None:
        when = f"{datetime.fromtimestamp(self._out.clock.now(), UTC).astimezone():%Y-%m-%d %H:%M:%S}"
        lead = [Span(f"{when} {one_line(conversation.id)} ", Tone.DIM)] if self.dates_verdicts else []
        self._out.lines(([*lead, *verdict_line(self._history.row(conversation))],))

    def nothing(self, conversation: Assessment | None) -> None:
        """Print the last line of a run that had no model output."""
        if conversation:
            self.verdict(conversation)
        else:
            self._out.lines(([Span("○ empty: no conversation appeared.", Tone.WARN)],))

    def flush(self, *, last: bool = False) -> None:
        while last and self._pieces:
            update, pieces = self._pieces.popitem()[1]
            self._block(update._replace(cut=True), "".join(pieces))
        self._out.flush()

    def _line(self, update: Update) -> None:
        self._out.lines(([_prefix(update.conversation, update.step.seq), *_describe(update)],))

    def _block(self, update: Update, text: str) -> None:
        self._open(update)
        self._out.write(safe(text))
        self._close(update, at_line_start=text.endswith("\n"))

    def _open(self, update: Update) -> None:
        thinking = f"{self._out.start_of(Tone.THINKING)}(thinking) " if _is_thinking(update) else ""
        self._out.write(self._out.paint((_prefix(update.conversation, update.step.seq),)) + thinking)

    def _close(self, update: Update, *, at_line_start: bool) -> None:
        reset = RESET if self._out.mode.colour and _is_thinking(update) else ""
        mark = self._out.paint((Span("[cut]" if at_line_start else " [cut]", Tone.WARN),)) if update.cut else ""
        self._out.write(reset + mark + ("" if at_line_start and not mark else "\n"))


class StreamingPrinter(Printer):
    """Prints text as it arrives. While one agent's block is open the others wait, so that no line is shared."""

    def __init__(self, out: Output, history: History) -> None:
        super().__init__(out, history)
        self._open_block: Update | None = None
        self._at_line_start = False
        self._waiting: deque[Update] = deque()
        self._waiting_since = 0.0
        self._pending_cr: set[str] = set()

    def update(self, update: Update) -> None:
        if self._open_block and self._open_block.conversation.key != update.conversation.key:
            self._waiting_since = self._waiting_since if self._waiting else self._out.clock.monotonic()
            self._waiting.append(update)
            return
        self._print(update)
        if not self._open_block:
            self._print_waiting()

    def verdict(self, conversation: Assessment, exit_code: int | None = None) -> None:
        self._drain()
        super().verdict(conversation)

    def flush(self, *, last: bool = False) -> None:
        waited = self._out.clock.monotonic() - self._waiting_since
        if last:
            self._drain()
        elif self._waiting and waited > (_WAIT_AT_LINE_END if self._at_line_start else _WAIT_MID_LINE):
            self._close_open_block()
            self._print_waiting()
        super().flush()

    def _drain(self) -> None:
        self._close_open_block()
        while self._waiting:
            self._print_waiting()
            self._close_open_block()

    def _print_waiting(self) -> None:
        """Print the waiting updates agent by agent, longest wait first, until one leaves a block open."""
        while self._waiting and not self._open_block:
            key = self._waiting[0].conversation.key
            own = [update for update in self._waiting if update.conversation.key == key]
            self._waiting = deque(update for update in self._waiting if update.conversation.key != key)
            self._waiting_since = self._out.clock.monotonic()
            for update in own:
                self._print(update)

    def _close_open_block(self) -> None:
        if self._open_block:
            self._close(self._open_block, at_line_start=self._at_line_start)
            self._open_block = None

    def _print(self, update: Update) -> None:
        key = update.conversation.key
        if update.what not in (UpdateKind.TEXT, UpdateKind.BLOCK_END):
            self._close_open_block()
            self._line(update)
            return
        # A last CR may be half of a CRLF, so it waits for the next piece.
        text = f"\r{update.text}" if key in self._pending_cr else update.text
        self._pending_cr.discard(key)
        if update.what is UpdateKind.TEXT and text.endswith("\r"):
            text = text[:-1]
            self._pending_cr.add(key)
        if self._open_block is None and (text or update.cut):
            self._open(update)
            self._open_block, self._at_line_start = update._replace(cut=False), False
        if text:
            self._out.write(safe(text))
            self._at_line_start = text.endswith("\n")
        if update.what is UpdateKind.BLOCK_END and self._open_block:
            self._open_block = update
            self._close_open_block()


class JsonPrinter(Printer):
    """Prints one object a line."""

    def verdict(self, conversation: Assessment, exit_code: int | None = None) -> None:
        last = {} if exit_code is None else {"exit_code": exit_code}
        self._emit(
            {
                "event": "verdict",
                "at": units.utc(self._out.clock.now()),
                "conversation": conversation.id,
                **fields_of(self._history.row(conversation)),
                **last,
            }
        )

    def nothing(self, conversation: Assessment | None) -> None:
        reason = "no conversation appeared"
        if conversation:
            reason = conversation.facts.last_turn.empty_reason or self._history.row(conversation).message
        self._emit({"event": "empty_output", "reason": reason, "exit_code": 4})

    def _block(self, update: Update, text: str) -> None:
        kind, attempt = "thinking" if _is_thinking(update) else "text", update.block and update.block.attempt
        self._print_event("block", update, {"attempt": attempt, "kind": kind, "text": text, "cut": update.cut})

    def _line(self, update: Update) -> None:
        attempt, tool = update.attempt, update.tool
        if attempt and update.what is UpdateKind.RETRY:
            fields: Json = {"attempt": attempt.number + 1}
        elif attempt:
            error = attempt.errors[-1]
            fields = {"attempt": attempt.number, "retry_after": error.retry_after, "cause": error.cause}
            fields |= {"status": error.status, "message": error.message, "error": as_recorded(error)}
        elif tool:
            fields = {"tool": tool.name, "tool_id": tool.id, "brief": tool.brief}
            if update.what is UpdateKind.TOOL_END:
                fields |= {"state": tool.state.replace(" ", "_"), "exit_code": tool.exit_code, "seconds": tool.seconds}
        else:
            fields = fields_of(public_step(update.step, self._history.prices))
        self._print_event(update.what, update, fields)

    def _print_event(self, what: str, update: Update, fields: Json) -> None:
        row = update.conversation
        whose = {"conversation": row.id, "name": row.name, "project": row.project}
        self._emit({"event": what, "at": units.utc(self._out.clock.now()), **whose, "step": update.step.seq, **fields})

    def _emit(self, fields: Json) -> None:
        self._out.json_line(fields)
