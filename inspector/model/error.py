"""An error that ended an attempt at a model call."""

from inspector.model.frozen import Stored
from inspector.model.vocabulary import Cause


class Error(Stored, frozen=True):
    """The attempt failed. `text` is the record verbatim. `hint` is a cause that the format names outright."""

    text: str
    message: str = ""
    status: int | None = None
    hint: Cause | None = None
    retry_after: float | None = None
    line: int | None = None
    resets: str | None = None
    """When a usage limit resets, as a phrase such as "at 4:05 PM"."""
    at: float | None = None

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
        return error_brief(self.status, self.message)


def error_brief(status: int | None, message: str) -> str:
    message = message.strip() or "no message"
    return message if status is None or message.startswith(str(status)) else f"{status} {message}"
