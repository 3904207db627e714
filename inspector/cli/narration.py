"""Prints events, strictly append-only: no cursor movement, no line clearing and no carriage return."""

import time
from collections import deque

from inspector import api
from inspector.cli import documents
from inspector.cli.output import RESET, Output
from inspector.core import labels, units
from inspector.core.marks import Kind
from inspector.core.spans import Ink, Line, Span, joined, plain
from inspector.core.text import one_line, safe
from inspector.core.tree import Conversation
from inspector.reading.events import Event, Happening
from inspector.system.jsonish import Json

# How long others wait for an agent that is in the middle of a block: at the end of a line, and anywhere.
_PATIENCE, _MOST_PATIENCE = 1.0, 4.0


def _prefix(conversation: Conversation, seq: int | None = None) -> Span:
    return Span(f"[{one_line(conversation.record.label, 32)}{'' if seq is None else f' {seq:03}'}] ", Ink.ACCENT)


def _is_thinking(event: Event) -> bool:
    return event.block is not None and event.block.kind is Kind.THINKING


def _news(event: Event) -> Line:
    step, attempt, tool = event.step, event.attempt, event.tool
    if attempt and event.what is Happening.RETRY:
        return [Span(f"retrying: attempt {attempt.number + 1}", Ink.WARN)]
    if attempt:
        wait = attempt.errors[-1].retry_after
        said = "; ".join(one_line(error.brief) for error in attempt.errors)
        after = f" (retry after {units.duration(wait)})" if wait else ""
        return [Span(f"✗ attempt {attempt.number} failed: {said}{after}", Ink.BAD)]
    if tool and event.what is Happening.TOOL_START:
        return [Span("$ ", Ink.DIM), Span(one_line(tool.brief))]
    if tool:
        return [labels.TOOL_STATES[tool.state], Span(f" {one_line(tool.name)}: {labels.tool_outcome(tool)}", Ink.DIM)]
    _, _, framing, ending, tokens, took, _ = labels.step_cells(step, 0.0)
    tries = [Span(f"{step.tail.attempts} attempts")] if step.tail.attempts > 1 else []
    counted = [*tokens, Span(" tokens")] if step.tail.tokens.total is not None else []
    parts = (framing, ending, tries, counted, took, [Span(one_line(step.damage or ""), Ink.WARN)])
    return joined(part for part in parts if plain(part) not in ("", units.UNKNOWN))


def verdict_line(conversation: Conversation) -> Line:
    judgement = conversation.judgement
    said = (judgement.message, judgement.warning, judgement.advice) if judgement else ()
    resume = f" $ {labels.command(judgement.resume)}" if judgement and judgement.resume else ""
    sentences = Span(f": {one_line(' '.join(filter(None, said)), 2000)}")
    return [_prefix(conversation), *labels.verdict_label(conversation), sentences, Span(resume, Ink.ACCENT)]


class Printer:
    """Prints each block once, when it ends."""

    def __init__(self, out: Output) -> None:
        self._out = out
        self._pieces: dict[str, tuple[Event, list[str]]] = {}

    def event(self, event: Event) -> None:
        key = event.conversation.key
        if event.what is Happening.TEXT:
            self._pieces.setdefault(key, (event._replace(text=""), []))[1].append(event.text)
        elif event.what is Happening.BLOCK_END:
            self._block(event, "".join(self._pieces.pop(key, (event, []))[1]))
        else:
            self._line(event)

    def verdict(self, conversation: Conversation, exit_code: int | None = None) -> None:
        self._out.lines((verdict_line(conversation),))

    def nothing(self, conversation: Conversation | None) -> None:
        """The last line of a run with no model output."""
        if conversation:
            self.verdict(conversation)
        else:
            self._out.lines(([Span("○ empty: no conversation appeared.", Ink.WARN)],))

    def flush(self, *, last: bool = False) -> None:
        while last and self._pieces:
            event, pieces = self._pieces.popitem()[1]
            self._block(event._replace(cut=True), "".join(pieces))
        self._out.flush()

    def _line(self, event: Event) -> None:
        self._out.lines(([_prefix(event.conversation, event.step.seq), *_news(event)],))

    def _block(self, event: Event, text: str) -> None:
        self._open(event)
        self._out.write(safe(text))
        self._close(event, at_line_start=text.endswith("\n"))

    def _open(self, event: Event) -> None:
        thinking = f"{self._out.start_of(Ink.THINKING)}(thinking) " if _is_thinking(event) else ""
        self._out.write(self._out.paint((_prefix(event.conversation, event.step.seq),)) + thinking)

    def _close(self, event: Event, *, at_line_start: bool) -> None:
        reset = RESET if self._out.mode.colour and _is_thinking(event) else ""
        mark = self._out.paint((Span("[cut]" if at_line_start else " [cut]", Ink.WARN),)) if event.cut else ""
        self._out.write(reset + mark + ("" if at_line_start and not mark else "\n"))


class StreamingPrinter(Printer):
    """Prints text as it arrives. One agent has the floor, and the others wait, so that no line is shared."""

    def __init__(self, out: Output) -> None:
        super().__init__(out)
        self._speaker: Event | None = None
        self._at_line_start = False
        self._waiting: deque[Event] = deque()
        self._waiting_since = 0.0
        self._held_return: set[str] = set()

    def event(self, event: Event) -> None:
        if self._speaker and self._speaker.conversation.key != event.conversation.key:
            self._waiting_since = self._waiting_since if self._waiting else time.monotonic()
            self._waiting.append(event)
            return
        self._print(event)
        if not self._speaker:
            self._next_speaker()

    def verdict(self, conversation: Conversation, exit_code: int | None = None) -> None:
        self._drain()
        super().verdict(conversation)

    def flush(self, *, last: bool = False) -> None:
        waited = time.monotonic() - self._waiting_since
        if last:
            self._drain()
        elif self._waiting and waited > (_PATIENCE if self._at_line_start else _MOST_PATIENCE):
            self._yield_floor()
            self._next_speaker()
        super().flush()

    def _drain(self) -> None:
        self._yield_floor()
        while self._waiting:
            self._next_speaker()
            self._yield_floor()

    def _next_speaker(self) -> None:
        """Whoever has waited longest says all that it has, and so on until one is left in the middle of a block."""
        while self._waiting and not self._speaker:
            key = self._waiting[0].conversation.key
            own = [event for event in self._waiting if event.conversation.key == key]
            self._waiting = deque(event for event in self._waiting if event.conversation.key != key)
            self._waiting_since = time.monotonic()
            for event in own:
                self._print(event)

    def _yield_floor(self) -> None:
        if self._speaker:
            self._close(self._speaker, at_line_start=self._at_line_start)
            self._speaker = None

    def _print(self, event: Event) -> None:
        key = event.conversation.key
        if event.what not in (Happening.TEXT, Happening.BLOCK_END):
            self._yield_floor()
            self._line(event)
            return
        # A last CR may be half of a CRLF, so it waits for the next piece.
        text = "\r" * (key in self._held_return) + event.text
        self._held_return.discard(key)
        if event.what is Happening.TEXT and text.endswith("\r"):
            text = text[:-1]
            self._held_return.add(key)
        if self._speaker is None and (text or event.cut):
            self._open(event)
            self._speaker, self._at_line_start = event._replace(cut=False), False
        if text:
            self._out.write(safe(text))
            self._at_line_start = text.endswith("\n")
        if event.what is Happening.BLOCK_END and self._speaker:
            self._speaker = event
            self._yield_floor()


class JsonPrinter(Printer):
    """Prints one object a line."""

    def verdict(self, conversation: Conversation, exit_code: int | None = None) -> None:
        last = {} if exit_code is None else {"exit_code": exit_code}
        self._emit(
            {"event": "verdict", "conversation": conversation.record.id, **documents.verdict(conversation), **last}
        )

    def nothing(self, conversation: Conversation | None) -> None:
        reason = "no conversation appeared"
        if conversation and conversation.judgement:
            reason = conversation.record.empty_reason or conversation.judgement.message
        self._emit({"event": "empty_output", "reason": reason, "exit_code": 4})

    def _block(self, event: Event, text: str) -> None:
        kind, attempt = "thinking" if _is_thinking(event) else "text", event.block and event.block.attempt
        self._tell("block", event, {"attempt": attempt, "kind": kind, "text": text, "cut": event.cut})

    def _line(self, event: Event) -> None:
        attempt, tool = event.attempt, event.tool
        if attempt and event.what is Happening.RETRY:
            fields: Json = {"attempt": attempt.number + 1}
        elif attempt:
            error = attempt.errors[-1]
            fields = {"attempt": attempt.number, "retry_after": error.retry_after, **documents.about_error(error)}
        elif tool:
            fields = {"tool": tool.name, "tool_id": tool.id, "brief": tool.brief}
            if event.what is Happening.TOOL_END:
                fields |= {"state": tool.state.replace(" ", "_"), "exit_code": tool.exit_code, "seconds": tool.seconds}
        else:
            fields = vars(api.publish_step(event.step))
        self._tell(event.what, event, fields)

    def _tell(self, what: str, event: Event, fields: Json) -> None:
        record = event.conversation.record
        self._emit(
            {"event": what, "conversation": record.id, "name": record.name or None, "step": event.step.seq, **fields}
        )

    def _emit(self, fields: Json) -> None:
        self._out.write(documents.encode(fields) + "\n")
