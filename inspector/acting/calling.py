"""Decides when to call the operator about a run."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from inspector.model.judged.standing import Standing
from inspector.rules.attention import MUST_LAST, YOUR_TURN, AttentionWatch

_S = TypeVar("_S", bound=Standing)


class Caller(Generic[_S]):
    """Tells which runs have come to need attention, once that has lasted."""

    def __init__(self, since: float) -> None:
        self._watch = AttentionWatch(since)
        self._due: dict[str, float] = {}
        self._runs: Sequence[_S] = ()

    def take(self, runs: Sequence[_S], now: float, *, is_first_reading: bool) -> bool:
        """Return whether there is news."""
        self._runs, news = runs, self._watch.newly_in_need(runs, is_first_reading=is_first_reading)
        self._due |= {each.key: now + MUST_LAST for each in news}
        return bool(news)

    def due(self, now: float, *, is_last: bool = False) -> list[_S]:
        """At the end, only a turn that has just begun is not yet sure."""
        runs = [each for each in self._runs if each.key in self._due and each.needs_attention] if self._due else []
        due = [each for each in runs if self._due[each.key] <= now or (is_last and each.attention != YOUR_TURN)]
        self._due = {key: at for key, at in self._due.items() if at > now}
        return due
