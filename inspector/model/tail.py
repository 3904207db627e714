"""What the classifier makes of one model call."""

from inspector.model.error import Error
from inspector.model.frozen import Stored
from inspector.model.tokens import NO_TOKENS, Tokens
from inspector.model.tool import Tool
from inspector.model.vocabulary import Ending, Framing, StopReason, stop_reason_of


class Attempt(Stored, frozen=True):
    """One try at a call. `framing` is None while it is open."""

    number: int
    framing: Framing | None
    errors: tuple[Error, ...] = ()
    tokens: Tokens = NO_TOKENS
    usd: float | None = None
    hour_cache_write: int = 0
    tier: str = ""
    web_searches: int = 0


class Tail(Stored, frozen=True):
    framing: Framing = Framing.KILLED
    ending: Ending = Ending.UNREAD
    attempts: int = 0
    attempt_open: bool = False
    error: Error | None = None
    raw_stop_reason: str | None = None
    tokens: Tokens = NO_TOKENS
    history: tuple[Attempt, ...] = ()
    model: str | None = None
    text: str = ""
    tools: tuple[Tool, ...] = ()
    thinking: bool = False
    retry_announced: bool = False
    noise: int = 0
    newline_missing: bool = False

    @property
    def whole(self) -> bool:
        return self.framing is Framing.COMPLETE and self.ending is not Ending.OUTPUT_LIMIT

    @property
    def stop_reason(self) -> StopReason | None:
        return stop_reason_of(self.raw_stop_reason)

    @property
    def last_error(self) -> Error | None:
        """The latest error of any attempt, recovered or not."""
        return next((attempt.errors[-1] for attempt in reversed(self.history) if attempt.errors), None)
