"""Notes which files a reading looks at, so that what was made of them can be used until one of them changes.

`files` reports every path that it touches to the `Inputs` that is active. So no format has to list what it reads.
"""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from inspector.model.frozen import Stored

SETTLED_AFTER = 2.0
"""Some file systems date a write only to two seconds, so a younger file can change again and keep its times."""
_PACKED_FROM = 4


class Fingerprint(Stored, frozen=True):
    """Some paths, and one number that stands for the state of them all."""

    paths: bytes
    is_packed: bool
    state: int

    def is_of(self, found: os.stat_result | None) -> bool:
        """Say whether it is of this one file in this state, which spares a caller that has just looked another look."""
        return found is not None and self.state == hash((_state_of(found),))

    def still_holds(self) -> bool:
        paths = zlib.decompress(self.paths) if self.is_packed else self.paths
        return self.state == state_of_all(paths.split(b"\0") if paths else ())


class Inputs:
    """The state of each path when it was first looked at. `now` is a moment before any of them was."""

    def __init__(self, now: float) -> None:
        self.is_reliable = True
        """False if one of them was too young or could not be read, or if the reading went wrong in another way."""
        self._now = now
        self._states: dict[str, int] = {}

    def __enter__(self) -> "Inputs":
        self._token = _active.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _active.reset(self._token)

    def add(self, path: str, found: os.stat_result | None) -> None:
        if path not in self._states:
            self._states[path] = _state_of(found)
            if found and (
                found.st_ctime > self._now - SETTLED_AFTER or abs(found.st_mtime - self._now) < SETTLED_AFTER
            ):
                self.is_reliable = False

    def add_all(self, other: "Inputs") -> None:
        self._states.update(other._states)
        self.is_reliable = self.is_reliable and other.is_reliable

    @property
    def state(self) -> int:
        return hash(tuple(self._states.values()))

    def fingerprint(self) -> Fingerprint:
        paths, is_packed = os.fsencode("\0".join(self._states)), len(self._states) >= _PACKED_FROM
        return Fingerprint(zlib.compress(paths, 1) if is_packed else paths, is_packed, self.state)


_active: ContextVar[Inputs | None] = ContextVar("inputs", default=None)
active = _active.get
"""Returns the `Inputs` to which paths are being added, if there is one."""


def spoil() -> None:
    """Say that what is being read must not be kept."""
    if inputs := active():
        inputs.is_reliable = False


@contextmanager
def unnoted() -> Iterator[None]:
    """Leave out files that many conversations share. What is taken from them is compared by its value instead."""
    token = _active.set(None)
    try:
        yield
    finally:
        _active.reset(token)


def state_of_all(paths: Iterable[str] | Iterable[bytes]) -> int:
    states = []
    for path in paths:
        try:
            states.append(_state_of(os.stat(path)))
        except (FileNotFoundError, NotADirectoryError):
            states.append(_state_of(None))
        except (OSError, ValueError):
            return 0
    return hash(tuple(states))


def _state_of(found: os.stat_result | None) -> int:
    """Numbers hash alike in every process, unlike texts."""
    if found is None:
        return 0
    return hash((found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns))
