"""The tail classifier: the only code that decides framing, ending, attempts and error text.

It is a fold over the events of one response stream. It knows neither their format nor whether a driver is alive.
"""

from collections.abc import Iterable
from sys import intern

from inspector.model.error import Error
from inspector.model.events import Content, Kind, Usage
from inspector.model.stream import Begin, End, Finish, StreamEvent
from inspector.model.tail import Attempt, Tail
from inspector.model.tokens import NO_TOKENS, Tokens, add_tokens
from inspector.model.tool import Tool
from inspector.model.vocabulary import Ending, Framing

PREVIEW = 160
"""How many characters of the text, and of each tool's input, a step keeps."""

# A runaway log is counted in full, but these bound what is remembered of it.
KEPT_ATTEMPTS = 200
KEPT_ERRORS = 8
KEPT_TOOLS = 500

# Before Python 3.12 an enum's member takes ten times as long to look up as a global.
_TEXT, _THINKING, _TOOL = Kind.TEXT, Kind.THINKING, Kind.TOOL
_COMPLETE, _FAILED, _KILLED = Framing.COMPLETE, Framing.FAILED, Framing.KILLED
_UNREAD, _OWN_TERMS = Ending.UNREAD, Ending.OWN_TERMS
_PLAIN_BILLING = (0, "", 0)
"""The last fields of an `Attempt`."""


class Classifier:
    """`feed` takes any events, and each kind also has a method of its own.

    Every field is immutable, so a shallow copy can take events that may later be replaced.
    """

    def __init__(self) -> None:
        self._closed = self._noise = 0
        self._open = self._ends_with_end = False
        self._under_way = False
        """The attempt is open, and is more than an announcement."""
        self._history: tuple[Attempt, ...] = ()
        self._spent = NO_TOKENS
        self._model: str | None = None
        self._forget_attempt()

    def _forget_attempt(self) -> None:
        self._errors: tuple[Error, ...] = ()
        self._finish: Finish | None = None
        self._tokens = NO_TOKENS
        self._usd: float | None = None
        self._billing = _PLAIN_BILLING
        self._text, self._thinking = "", False
        self._text_block: int | None = None
        self._tools: tuple[Tool, ...] = ()
        self._tool_blocks: tuple[int | None, ...] = ()

    def feed(self, events: Iterable[StreamEvent]) -> None:
        for event in events:
            # `match` on classes takes three times as long as these tests.
            if type(event) is Content:
                self.take_content(event)
            elif type(event) is Begin:
                self.begin(event.model, event.announced)
            elif type(event) is Usage:
                self.take_usage(event)
            elif type(event) is End:
                self.end()
            elif isinstance(event, (Finish, Error)):
                self.take_ending(event)
            else:
                self._noise += 1
                self._ends_with_end = False

    def begin(self, model: str | None = None, announced: bool = False) -> None:
        """Open an attempt, unless one is open. Any other event but noise does that too."""
        if self._closed and not self._open:
            self._forget_attempt()
        self._open, self._under_way, self._ends_with_end = True, not announced, False
        if model:
            self._model = intern(model)

    def take_content(self, piece: Content) -> None:
        if not self._under_way:
            self.begin()
        kind, block = piece.kind, piece.block
        self._thinking = kind is _THINKING
        if kind is _TEXT:
            if block is not None and block == self._text_block:
                self._text = (self._text + piece.text[:PREVIEW])[:PREVIEW]
            elif start := piece.text.lstrip():
                self._text, self._text_block = start[:PREVIEW], block
        elif kind is _TOOL:
            if block is not None and block in self._tool_blocks:
                self._extend_tool(self._tool_blocks.index(block), piece.text)
            elif len(self._tools) < KEPT_TOOLS:
                self._tools += (Tool(piece.tool_id, piece.name, piece.text[:PREVIEW]),)
                self._tool_blocks += (block,)

    def take_usage(self, usage: Usage) -> None:
        if not self._under_way:
            self.begin()
        self._tokens = usage.tokens if usage.replaces else _latest_known(self._tokens, usage.tokens)
        if usage.usd:
            self._usd = usage.usd
        if usage.hour_cache_write or usage.tier or usage.web_searches:
            hour_cache_write, tier, searches = self._billing
            self._billing = (
                usage.hour_cache_write or hour_cache_write,
                usage.tier or tier,
                usage.web_searches or searches,
            )

    def take_ending(self, ending: Finish | Error) -> None:
        if not self._under_way:
            self.begin()
        if isinstance(ending, Finish):
            self._finish = ending
        else:
            self._errors = (*self._errors[: KEPT_ERRORS - 1], ending)

    def end(self) -> None:
        """Close the attempt."""
        if not self._under_way:
            self.begin()
        self._closed += 1
        self._open, self._under_way, self._ends_with_end = False, False, True
        attempt = Attempt(
            self._closed, self._framing_if_closed(), self._errors, self._tokens, self._usd, *self._billing
        )
        if self._history:
            self._history = (*self._history[1 - KEPT_ATTEMPTS :], attempt)
            self._spent = add_tokens((self._spent, self._tokens))
        else:
            self._history, self._spent = (attempt,), self._tokens

    def tail(self, *, unterminated_end: bool = False) -> Tail:
        """Say how the call stands. `unterminated_end` is a last `end` without its newline, which only counts."""
        history, tokens = self._history, self._spent
        framing = (history[-1].framing or _KILLED) if self._ends_with_end else _KILLED
        ending, word, error = _UNREAD, None, None
        if framing is _COMPLETE and self._finish:
            ending, word = Ending.OUTPUT_LIMIT if self._finish.hit_limit else _OWN_TERMS, self._finish.word
        elif framing is _FAILED:
            error = self._errors[-1]
        is_open = retry_announced = newline_missing = False
        if self._open:
            so_far = _KILLED if unterminated_end else None
            attempt = Attempt(self._closed + 1, so_far, self._errors, self._tokens, self._usd, *self._billing)
            history, tokens = (*history, attempt), add_tokens((tokens, self._tokens))
            is_open, retry_announced = not unterminated_end, not self._under_way
            newline_missing = unterminated_end and self._framing_if_closed() is not _KILLED
        attempts = self._closed + 1 if unterminated_end else self._closed
        return Tail(
            framing,
            ending,
            attempts,
            is_open,
            error,
            word,
            tokens,
            history,
            self._model,
            self._text,
            self._tools,
            self._thinking,
            retry_announced,
            self._noise,
            newline_missing,
        )

    def _framing_if_closed(self) -> Framing:
        if self._errors:
            return _FAILED
        return _KILLED if self._finish is None else _COMPLETE

    def _extend_tool(self, at: int, text: str) -> None:
        tool = self._tools[at]
        if text and len(tool.input) < PREVIEW:
            longer = Tool(tool.id, tool.name, (tool.input + text[:PREVIEW])[:PREVIEW])
            self._tools = (*self._tools[:at], longer, *self._tools[at + 1 :])


def _latest_known(old: Tokens, new: Tokens) -> Tokens:
    if old is NO_TOKENS or None not in new:
        return new
    return Tokens(*(before if now is None else now for before, now in zip(old, new, strict=True)))
