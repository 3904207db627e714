"""How the reading layer sees what is on disk. `LogFeed` does all of this for a format that has a decoder."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Protocol

from inspector.model.detail import Detail, Entry, Request, StepInFull
from inspector.model.digest import Digest
from inspector.model.driver import Driver, Observation
from inspector.model.facts import Recorded
from inspector.model.problem import Problem
from inspector.system.clock import TimeIsUp, at_once
from inspector.system.probe import Probe

WINDOW = 24 << 20
"""How much of a huge step a bounded `StepReader` reads. It holds one line of 15 MB with room to spare."""


class StepReader(Protocol):
    """Reads one step in full."""

    def read(self, time_is_up: TimeIsUp) -> Detail:
        """Read what is new. What cannot be read is the result's `problem`."""

    def request(self) -> Request:
        """Read what the step was given, which can be far larger. It is called after `read`."""


class TextReader(Protocol):
    """Reads every step of a feed in full, in one pass."""

    done: bool
    """Whether the last `read` reached the end."""

    def read(self, time_is_up: TimeIsUp) -> Iterable[StepInFull]:
        """Return the next steps. At the end come those that may still change, and they come again if read again.

        It raises OSError if any part cannot be read, but only after returning the steps that could.
        """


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
    """Something on disk that is read as a unit, and holds one conversation or several.

    Its digests are cached until a file changes that `read` looked at through `files`.
    """

    key: str
    """Equal for two feeds on the same conversation. The one with the higher `precedence` is read."""
    precedence = ""
    path = ""
    """The file or folder that it lies in. With none, it is never cached."""
    source = ""
    """The name of its format. The scanner sets it."""
    files: Sequence[str] = ()
    """The paths whose events, or whose locks, concern this feed."""
    shared_files: Sequence[str] = ()
    """Files that also change for other conversations' sake. While they stay the same, so does `shared_part`."""
    whole_texts_in: Sequence[str] = ()
    """The files, if they are JSON that holds each of its texts in one piece."""
    stored_texts: str | None = None
    """A folder of plain files that hold more of its texts."""
    parts: Sequence[str] = ()
    """The files that `keep` copies, besides those in `stored_texts`. A store that is no set of files has none."""
    kept_in = ""
    """The folder of kept runs that it is in. The scanner sets it."""
    pointed_at: int | None = None
    """The step that the operator's path named."""
    most_steps_apart = 0.0
    """How many steps are read faster one by one, with `open_step`, than in one pass over all of them."""
    seconds_a_byte = 0.0
    """If each change means reading all of it again, this much time is left between two readings for each byte."""
    progress = 0.0
    """The share of it that has been read."""
    outdated = False
    """Its file was replaced, and must be recognised again."""
    is_gone = False
    """The last `read` found that it has been deleted."""

    def observe(self, probe: Probe) -> Observation:
        """Check the driver, and the files' sizes and times, without reading them."""
        raise NotImplementedError

    def read(self, time_is_up: TimeIsUp) -> bool:
        """Read what the last `observe` found. Return False if there is more."""
        raise NotImplementedError

    def recorded(self) -> Sequence[Recorded]:
        """Return its conversations, once `read` has returned True."""
        raise NotImplementedError

    def glance(self) -> Sequence[Recorded]:
        """Return its conversations with only their newest steps, if that is quick while `read` has far to go."""
        return ()

    def driver_of(self, digest: Digest, found: Driver) -> Driver:
        """Say what the driver that `observe` found is to one of its conversations."""
        return found

    def shared_part(self) -> Hashable:
        """Return plain values for all that its reading depends on, other than the files that `read` looks at.

        It raises OSError if they cannot be had.
        """
        return None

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
        """Free what has been read. The next `read` starts from the beginning."""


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


class Unreadable(Place):
    """A file that was recognised, and cannot be opened."""

    def __init__(self, path: str, cause: str) -> None:
        self._problem = Problem(path, cause)

    def scan(self) -> Iterator[Discovery]:
        yield self._problem
