"""Where a rollout's calls begin and end, which no version states outright. No stop reason is stored either."""

from collections.abc import Iterator

from inspector.plugin import (
    AttemptEnded,
    AttemptFailed,
    AttemptStarted,
    Content,
    Event,
    Kind,
    Response,
    Tokens,
    ToolAsked,
    TurnEnded,
    TurnStarted,
    Usage,
)
from inspector.plugin.fields import Json, text

_TIERS = {"fast": "priority", "default": "", "auto": ""}
_NO_ANSWER = "the turn ended with no answer; this version records no error text"


class CountedCalls:
    """In versions that record turns, a call's items come first and its token count closes it."""

    def __init__(self) -> None:
        self.model: str | None = None
        self.tier, self.searches = "", 0
        self.expects_answer = False
        """A prompt or a tool's result has come since the last call closed."""
        self.is_open = self.has_items = False

    def settle_tier(self, settings: Json) -> None:
        if "service_tier" in settings:
            tier = text(settings["service_tier"])
            self.tier = _TIERS.get(tier, tier)

    def begin_turn(self) -> Iterator[Event]:
        self.expects_answer = self.is_open = self.has_items = False
        yield TurnStarted()

    def context(self) -> Iterator[Event]:
        """Old versions write the context for each attempt. Others write it once, before the prompt."""
        if self.expects_answer or self.is_open:
            self.is_open = True
            yield AttemptStarted(self.model)

    def item(self, event: Content | ToolAsked) -> Iterator[Event]:
        self.is_open = self.has_items = True
        yield from (Response(model=self.model), event)

    def result(self) -> None:
        self.expects_answer = True

    def count(self, tokens: Tokens, identity: str | None) -> Iterator[Event]:
        self.is_open = self.has_items = self.expects_answer = False
        yield from (Response(None, self.model, identity), self._usage(tokens), AttemptEnded())

    def end_turn(self, *, answered: bool, records_errors: bool) -> Iterator[Event]:
        """End a turn that names no error. A review's answer has no count, and old versions' failures no text."""
        if self.has_items and (answered or records_errors or not self.expects_answer):
            yield AttemptEnded()
        elif self.is_open or (self.expects_answer and not (answered or records_errors)):
            yield from (Response(model=self.model), AttemptFailed(_NO_ANSWER))

    def _usage(self, tokens: Tokens) -> Usage:
        searches, self.searches = self.searches, 0
        return Usage(tokens, tier=self.tier, web_searches=searches)


class EarlyCalls(CountedCalls):
    """Before turns were recorded, a call's items were written once it had ended, after its count if it had one."""

    def __init__(self) -> None:
        super().__init__()
        self._number = 0
        self._has_contexts = self._has_tools = False

    def begin_turn(self) -> Iterator[Event]:
        self._next_call()
        return super().begin_turn()

    def context(self) -> Iterator[Event]:
        self._next_call()
        self._has_contexts = self.is_open = True
        yield AttemptStarted(self.model)

    def item(self, event: Content | ToolAsked) -> Iterator[Event]:
        self._has_tools = self._has_tools or type(event) is ToolAsked
        self.is_open, self.has_items = type(event) is Content and event.kind is Kind.THINKING, True
        yield from (Response(f"call {self._number}", self.model), event)
        if not self.is_open:
            yield from (AttemptEnded(),) if self._has_tools else (AttemptEnded(), TurnEnded())

    def result(self) -> None:
        super().result()
        if not self._has_contexts:
            self._next_call()

    def count(self, tokens: Tokens, identity: str | None) -> Iterator[Event]:
        yield from (Response(f"call {self._number}", self.model, identity), self._usage(tokens))

    def _next_call(self) -> None:
        self._number += 1
        self._has_tools = self.has_items = False
