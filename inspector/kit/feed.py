"""How the reading layer sees what is on disk. `LogFeed` does all of this for a format that has a decoder."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Protocol

from inspector.model.detail import Detail, Entry, Request, StepInFull
from inspector.model.driver import Driver, Observation
from inspector.model.facts import Facts
from inspector.model.problem import Problem
from inspector.system.clock import TimeIsUp, at_once
from inspector.system.probe import Probe

WINDOW = 24 << 20
"""How much of a huge step a bounded `StepReader` reads. It holds one line of 15 MB with room to spare."""


class Depth(IntEnum):
    """How much of a feed is wanted."""

    GLANCE = 1
    """Enough for a verdict, perhaps without step and line numbers."""
    NEWEST = 2
    """The newest step, exactly."""
    WHOLE = 3
    """Every step."""


class StepReader(Protocol):
    """Reads one step in full."""

    def read(self, time_is_up: TimeIsUp) -> Detail:
        """Read what is new. It never raises for what is on disk."""

    def request(self) -> Request:
        """Read what the step was given, which can be far larger. It is called after `read`."""


class TextReader(Protocol):
    """Reads every step of a feed in full, in one pass."""

    done: bool
    """Whether the last `read` reached the end."""

    def read(self, time_is_up: TimeIsUp) -> Iterable[StepInFull]:
        """Return the next steps. At the end come those that may still change, and they come again if read again."""


class FixedTexts:
    """The `TextReader` of steps that are in memory already."""

    done = True

    def __init__(self, steps: Callable[[], Iterable[StepInFull]]) -> None:
        self._steps = steps

    def read(self, time_is_up: TimeIsUp) -> Iterable[StepInFull]:
        return self._steps()


def every_step(texts: TextReader) -> Iterator[StepInFull | None]:
    """Read on to the end. None is only a chance to pause."""
    while True:
        yield from texts.read(at_once)
        if texts.done:
            return
        yield None


class Feed:
    """Something on disk that is read as a unit, and holds one conversation or several."""

    key: str
    """Equal for two feeds on the same conversation. The one with the higher `precedence` is read."""
    precedence = ""
    files: Sequence[str] = ()
    """The paths whose events, or whose locks, concern this feed."""
    whole_texts_in: Sequence[str] = ()
    """The files, if they are JSON that holds each of its texts in one piece."""
    outdated = False
    """Its file was replaced, and must be recognised again."""

    def observe(self, probe: Probe) -> Observation:
        """Check the driver, and the files' sizes and times, without reading them."""
        raise NotImplementedError

    def read(self, depth: Depth, time_is_up: TimeIsUp) -> bool:
        """Read what the last `observe` found. Return False if there is more."""
        raise NotImplementedError

    def facts(self, driver: Driver) -> Sequence[Facts]:
        """Return what has been read so far."""
        raise NotImplementedError

    def open_step(self, conversation: str, seq: int, bounded: bool) -> StepReader:
        raise NotImplementedError

    def open_texts(self) -> TextReader:
        raise NotImplementedError

    def own_transcript(self) -> Iterator[Entry] | None:
        """Return None if the format keeps no transcript apart from its steps."""
        return None

    def folders(self, running: bool) -> Sequence[str]:
        """Return the folders to watch for this feed alone."""
        return ()

    def release(self) -> None:
        """Free what reading on would need, once the facts have been taken for good."""


Discovery = Feed | Problem | None
"""What a scan finds. None is only a chance to pause."""


class Place:
    """Where feeds appear."""

    def scan(self) -> Iterator[Discovery]:
        """Yield every feed that is there now, the same object each time. It is cheap when nothing changed."""
        raise NotImplementedError

    def folders(self) -> Iterable[str]:
        """Return the folders to watch for new feeds."""
        return ()


class SingleFeed(Place):
    def __init__(self, feed: Feed) -> None:
        self.feed = feed

    def scan(self) -> Iterator[Discovery]:
        yield self.feed
