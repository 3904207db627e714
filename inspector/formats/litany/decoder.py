"""Turns the bytes of a `response.json` into events."""

import math
import re

import stringzilla

from inspector.plugin import Cause, Content, Kind, Tokens, Usage
from inspector.plugin.advanced import BEGIN, END, NOISE, PREVIEW, Begin, Error, Finish, Lines, StreamEvent
from inspector.plugin.fields import Json, count, integer, obj, parse, seconds, text, word

_DELTA = b'{"type":"content_delta",'
_NEWLINE = ord("\n")
# Nearly every line is a delta, and this skips them nine times as fast as they parse. A torn one does not match.
# Each repeated group is atomic, since before Python 3.11.5 a possessive repeat of a plain group can overrun.
_DELTAS = re.compile(rb'(?>\{"type":"content_delta",.*+(?<=\}\})\n)*+')
# Those that are wanted are parsed several at a time, if they differ only in their text.
_ALIKE = re.compile(
    rb'(\{"type":"content_delta","index":(0|[1-9][0-9]{0,8}),"delta":\{"(\w+)":)%s(?>\1%s){1,15}+'
    % ((rb'"(?>[^"\\\n]++|\\.)*+"\}\}\n',) * 2)
)
_BLOCK_KINDS = {
    "text": Kind.TEXT,
    "thinking": Kind.THINKING,
    "redacted_thinking": Kind.THINKING,
    "tool_use": Kind.TOOL,
}
_DELTA_KINDS = {"text_delta": Kind.TEXT, "thinking_delta": Kind.THINKING, "json_delta": Kind.TOOL}
_HINTS = {"auth": Cause.AUTH, "transport": Cause.TRANSPORT}
_COUNTERS = (
    "input_total_tokens",
    "input_tokens",
    "output_tokens",
    "thinking_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
)


class ResponseDecoder:
    """Unless `in_full`, only the start of each block's text is decoded."""

    def __init__(self, *, in_full: bool = False, offset: int = 0) -> None:
        self.lines = Lines(offset)
        self.line = 0
        """How many whole lines there have been."""
        self.finish_line: int | None = None
        self._preview_length = math.inf if in_full else PREVIEW
        self._next_block = 0
        self._may_count = True
        self._start_attempt()

    def feed(self, data: bytes) -> list[StreamEvent]:
        events: list[StreamEvent] = []
        for _, run in self.lines.feed(data):
            at, self._may_count = 0, True
            while at < len(run):
                if run.startswith(_DELTA, at):
                    if self._wanted <= 0 and (past := self._skip_deltas(run, at)) > at:
                        events.append(BEGIN)
                        at = past
                        continue
                    if (alike := _ALIKE.match(run, at)) and (event := self._deltas(alike)):
                        events.append(event)
                        at = alike.end()
                        continue
                end = run.index(b"\n", at)
                self.line += 1
                if (line := run[at:end]) and not line.isspace():
                    events.append(self._event(line))
                at = end + 1
        return events

    def has_unterminated_end(self) -> bool:
        line = self.lines.unfinished()
        return bool(line) and obj(parse(line, strict=True)).get("type") == "end"

    def _skip_deltas(self, run: bytes, at: int) -> int:
        """Where the deltas from here on end."""
        if self._may_count:
            # Nearly always, all is deltas up to this block's last one, and counting shows that in a tenth of the time.
            last = max(at, run.rfind(run[at : at + len(_DELTA) + len(b'"index":0,')], at))
            lines = stringzilla.count(run, b"\n", at, last)
            self._may_count = stringzilla.count(run, b"}}\n" + _DELTA, at, last + len(_DELTA)) == lines
            if self._may_count and run[last - 1] == _NEWLINE:
                self.line, at = self.line + lines, last
        skipped = _DELTAS.match(run, at)
        self.line += skipped[0].count(b"\n") if skipped else 0
        return skipped.end() if skipped else at

    def _start_attempt(self) -> None:
        self._wanted = self._preview_length
        self._has_text = self._failed = False
        self._blocks: dict[int | None, tuple[int, Kind]] = {}
        self._counters: list[int | None] = [None] * len(_COUNTERS)

    def _event(self, line: bytes) -> StreamEvent:
        event = parse(line, strict=True)
        match event.get("type") if type(event) is dict else None:
            case "content_delta":
                return self._delta(event)
            case "content_start":
                return self._start_block(event)
            case "content_stop":
                block = self._blocks.get(integer(event.get("index")))
                # After an error, the adapter closes a block that the model never finished.
                return Content(block[1], block=block[0]) if block and not self._failed else BEGIN
            case "usage":
                return self._usage(event)
            case "message_start":
                return Begin(word(event.get("model")))
            case "finish":
                self.finish_line = self.line
                reason = word(event.get("reason"))
                return Finish(reason, hit_limit=reason == "length")
            case "error":
                self._failed = True
                return self._error(event, line)
            case "end":
                self._start_attempt()
                return END
            case str():
                return BEGIN
        return NOISE

    def _start_block(self, event: Json) -> Content:
        name, body = next(iter(obj(event.get("kind")).items()), ("", None))
        kind = _BLOCK_KINDS.get(name, Kind.OTHER)
        block = self._new_block(integer(event.get("index")), kind)
        self._wanted = self._preview_length if kind in (Kind.TEXT, Kind.TOOL) or self._preview_length == math.inf else 0
        self._has_text = False
        if kind is Kind.TEXT:
            return Content(kind, block=block, closes=False)
        tool, tool_id = text(obj(body).get("name")), text(obj(body).get("id"))
        return Content(kind, "", f"{name} {tool}".strip() if kind is Kind.OTHER else tool, tool_id, block, False)

    def _new_block(self, index: int | None, kind: Kind) -> int:
        self._next_block += 1
        self._blocks[index] = self._next_block, kind
        return self._next_block

    def _deltas(self, alike: re.Match[bytes]) -> StreamEvent | None:
        """None if one of them does not parse, so that each must be taken by itself."""
        start, index, name = alike.groups()
        pieces = parse(b"[%s]" % alike[0][len(start) : -3].replace(b"}}\n" + start, b","), strict=True)
        if pieces is None:
            return None
        self.line += len(pieces)
        kind = _DELTA_KINDS.get(name.decode())
        return self._piece(int(index), kind, "".join(pieces)) if kind else BEGIN

    def _delta(self, event: Json) -> StreamEvent:
        for name, piece in obj(event.get("delta")).items():
            if (kind := _DELTA_KINDS.get(name)) and type(piece) is str:
                return self._piece(integer(event.get("index")), kind, piece)
        return BEGIN

    def _piece(self, index: int | None, kind: Kind, piece: str) -> Content:
        block, started_as = self._blocks.get(index) or (0, None)
        if started_as is Kind.OTHER:
            kind = Kind.OTHER
        elif started_as is not kind:
            block = self._new_block(index, kind)
        if kind is not Kind.THINKING:
            # Leading white space is no part of the preview.
            counted = piece if self._has_text else piece.lstrip()
            self._has_text = self._has_text or bool(counted)
            self._wanted -= len(counted)
        return Content(kind, piece, block=block, closes=False)

    def _usage(self, event: Json) -> Usage:
        for at, name in enumerate(_COUNTERS):
            if name in event and (value := count(event[name])) is not None:
                self._counters[at] = value
        prompt, given, output, thinking, read, written = self._counters
        if prompt is None and given is not None:
            # Anthropic's `input_tokens` leaves the cached tokens out, and only its decoder reports cache writes.
            leaves_cache_out = written is not None or given < (read or 0)
            prompt = given + (read or 0) + (written or 0) if leaves_cache_out else given
        if thinking is not None:
            output = (output or 0) + thinking
        return Usage(Tokens(prompt, output, read, written))

    def _error(self, event: Json, line: bytes) -> Error:
        kind = event.get("kind")
        return Error(
            text=line.removesuffix(b"\r").decode(),
            message=text(event.get("message")) or text(kind),
            status=count(obj(obj(kind).get("provider")).get("status")) or count(event.get("status")),
            hint=_HINTS.get(text(kind)),
            retry_after=seconds(event.get("retry_after_seconds")),
            line=self.line,
        )
