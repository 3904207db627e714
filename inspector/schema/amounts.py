"""Tokens, times and limits."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from msgspec import Meta

from inspector.model.events import LimitReading
from inspector.model.tokens import Counts

Time = Annotated[datetime, Meta(tz=True)]


def time_of(moment: float | None) -> datetime | None:
    return None if moment is None else datetime.fromtimestamp(moment, UTC)


def moment_of(time: datetime | None) -> float | None:
    return time.timestamp() if time else None


@dataclass(frozen=True)
class Tokens:
    """None is unknown, never zero. `prompt` includes the cached part."""

    prompt: int | None = None
    output: int | None = None
    cache_read: int | None = None
    cache_write: int | None = None

    @property
    def counts(self) -> Counts:
        return self.prompt, self.output, self.cache_read, self.cache_write

    @property
    def total(self) -> int | None:
        return None if self.prompt is None and self.output is None else (self.prompt or 0) + (self.output or 0)


@dataclass(frozen=True, kw_only=True)
class Limit:
    """One of a plan's usage windows, as the harness last recorded it. `used` runs from 0 to 1."""

    name: str
    used: float | None
    resets_at: Time | None
    source: str = ""


def limit_of(reading: LimitReading, source: str) -> Limit:
    return Limit(name=reading.name, used=reading.used, resets_at=time_of(reading.resets_at), source=source)
