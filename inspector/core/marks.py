"""What a source may tell the classifier about a model call. Every format is translated into these."""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from inspector.core.vocabulary import Cause, StopReason, Tokens, stop_reason_of


class Begin(NamedTuple):
    """Opens an attempt. `announced` is a retry that the driver has promised but is still waiting to make."""

    model: str | None = None
    announced: bool = False


class Kind(Enum):
    TEXT = auto()
    THINKING = auto()
    TOOL = auto()
    OTHER = auto()


class Content(NamedTuple):
    """A piece of a block. Pieces with one `block` number within an attempt join up; a tool's text is its input."""

    block: int
    kind: Kind
    text: str = ""
    name: str = ""
    tool_id: str = ""
    closes: bool = False


class Usage(NamedTuple):
    """Running counts, not increments: within an attempt the last known value of each wins."""

    tokens: Tokens


class Finish(NamedTuple):
    """The model stopped. `word` is the provider's own; a `reason` of `length` is the output limit."""

    word: str | None = None
    reason: str | None = None

    @staticmethod
    @lru_cache(maxsize=64)
    def of(word: str | None) -> "Finish":
        """For formats that have only the provider's word."""
        return Finish(word, "length" if stop_reason_of(word) is StopReason.MAX_TOKENS else word)


class Error(NamedTuple):
    """The attempt failed. `text` is the record verbatim. `hint` is a cause that the format names outright."""

    text: str
    message: str = ""
    status: int | None = None
    hint: Cause | None = None
    retry_after: float | None = None
    line: int | None = None

    @property
    def cause(self) -> Cause:
        match self.status:
            case 401 | 403:
                return Cause.AUTH
            case 429:
                return Cause.RATE_LIMIT
            case int(status) if 400 <= status < 500:
                return Cause.BAD_REQUEST
            case int(status) if 500 <= status < 600:
                return Cause.PROVIDER
        return self.hint or Cause.OTHER

    @property
    def retryable(self) -> bool:
        return self.cause in (Cause.RATE_LIMIT, Cause.PROVIDER, Cause.TRANSPORT)

    @property
    def brief(self) -> str:
        """What people see: the status and the message."""
        message = self.message.strip() or "no message"
        if self.status is None or message.startswith(str(self.status)):
            return message
        return f"{self.status} {message}"


class End(NamedTuple):
    """Closes an attempt."""


class Noise(NamedTuple):
    """A line that is no event. It says nothing, but the stream's last line is no longer `end`."""


Mark = Begin | Content | Usage | Finish | Error | End | Noise

BEGIN = Begin()
END = End()
NOISE = Noise()
