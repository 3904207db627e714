"""The totals that Copilot CLI records as it exits. Older versions have no other record of prompt tokens."""

from collections.abc import Iterator

from inspector.formats.copilot.agent import tokens_in
from inspector.plugin import NO_TOKENS, Event, RunTotals, RunUsage, Tokens
from inspector.plugin.advanced import less
from inspector.plugin.fields import Json, count, obj


class SessionTotals:
    """After a resume, some versions count on from the earlier totals, and others from nothing."""

    def __init__(self) -> None:
        self.calls = 0
        self._calls_before_resume = 0
        self._resumed_at: float | None = None
        self._earlier: dict[str, Tokens] = {}

    def resume(self, at: float | None) -> None:
        self._calls_before_resume, self._resumed_at = self.calls, at

    def shut_down(self, data: Json) -> Iterator[Event]:
        models = {name: obj(each) for name, each in obj(data.get("modelMetrics")).items()}
        totals = {name: tokens_in(obj(each.get("usage"))) for name, each in models.items()}
        requests = sum(count(obj(each.get("requests")).get("count")) or 0 for each in models.values())
        has_grown = not any(any(less(then, totals.get(name, NO_TOKENS))) for name, then in self._earlier.items())
        counts_on = has_grown and requests >= self.calls - self._calls_before_resume / 2
        earlier, self._earlier = self._earlier if counts_on else {}, totals
        if news := tuple(RunUsage(name, less(now, earlier.get(name, NO_TOKENS))) for name, now in totals.items()):
            yield RunTotals(news, None if counts_on else self._resumed_at)
