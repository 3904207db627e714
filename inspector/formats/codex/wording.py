"""What rollouts and captures say in the same way."""

from collections.abc import Iterator
from typing import Any

from inspector.plugin import AttemptEnded, AttemptFailed, BudgetExhausted, Cause, LimitReading, Tokens
from inspector.plugin.fields import Json, amount, count, obj, seconds, text

_OUTPUT_LIMIT = "Incomplete response returned, reason: max_output_tokens"
_NO_BUDGET = "shared rollout token budget exhausted"
_CAUSES = {
    "unauthorized": Cause.AUTH,
    "usage_limit_exceeded": Cause.RATE_LIMIT,
    "rate_limit_exceeded": Cause.RATE_LIMIT,
    "bad_request": Cause.BAD_REQUEST,
    "context_window_exceeded": Cause.BAD_REQUEST,
    "internal_server_error": Cause.PROVIDER,
    "server_overloaded": Cause.PROVIDER,
}


def tokens_in(usage: Any) -> Tokens:
    """`input_tokens` includes the cached ones, and `output_tokens` the reasoning."""
    names = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
    return Tokens(*(count(obj(usage).get(name)) for name in names))


def error_event(error: Json) -> AttemptEnded | BudgetExhausted | AttemptFailed:
    """Codex reports the output limit and the end of a budget as errors, though no call failed."""
    said, info = text(error.get("message")), error.get("codex_error_info")
    if _OUTPUT_LIMIT in said:
        return AttemptEnded("max_output_tokens")
    if info == "session_budget_exceeded" or said.startswith(_NO_BUDGET):
        return BudgetExhausted()
    status = next((count(obj(detail).get("http_status_code")) for detail in obj(info).values()), None)
    return AttemptFailed(said, status, _CAUSES.get(text(info)))


def limits_in(limits: Json, at: float | None) -> Iterator[LimitReading]:
    for key in ("primary", "secondary"):
        window = obj(limits.get(key))
        if (percent := amount(window.get("used_percent"))) is not None:
            hours = round((count(window.get("window_minutes")) or 0) / 60)
            name = f"{hours // 24}-day" if hours >= 48 else f"{hours}-hour" if hours else key
            resets_in = seconds(window.get("resets_in_seconds"))
            yield LimitReading(
                name, percent / 100, seconds(window.get("resets_at")) or (at and resets_in and at + resets_in)
            )


def is_a_search(item: Json) -> bool:
    """The tool that searches the web also opens pages, which is not charged for."""
    return text(obj(item.get("action")).get("type")) in ("search", "")
