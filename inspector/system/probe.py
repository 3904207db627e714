"""Is a driver there? Answered without taking a lock, opening the locked folder, or signalling anyone.

Looks are shared between conversations and kept for a while. A caller passes `since`, the time of the last write that
it has read, and "nobody" is answered only from a look taken after that.
"""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from inspector.model.driver import NOBODY, Driver
from inspector.system.files import is_forbidden, status
from inspector.system.proc import Opening, Proc

_T = TypeVar("_T")
ANY_FOLDER = "*"
_CLOCK_TICK = 0.01
_NO_PROBE = "neither /proc nor lsof can show locks or open files here"


class _Look(Generic[_T]):
    """A costly look, taken again when it is older than `lifetime`, or on demand but at a modest rate."""

    def __init__(self, take: Callable[[], _T], lifetime: float, pause: float = 0.0, rest: int = 0) -> None:
        self._take, self.lifetime, self._pause, self._rest = take, lifetime, pause, rest
        self._value: tuple[_T] | None = None
        self._wall = self._done = self._cost = 0.0

    def get(self, since: float = 0.0) -> _T:
        age = time.monotonic() - self._done
        wanted = since + _CLOCK_TICK > self._wall and age >= max(self._pause, 4 * self._cost if self._pause else 0)
        if self._value is None or wanted or age > max(self.lifetime, self._rest * self._cost):
            self._wall, start = time.time(), time.thread_time()
            self._value = (self._take(),)
            self._done, self._cost = time.monotonic(), time.thread_time() - start
        return self._value[0]


class Probe:
    def __init__(self, proc: str = "/proc") -> None:
        self.proc = Proc(proc)
        self._table = _Look(self.proc.lock_table, lifetime=0.05, rest=20)
        # A scan of every descriptor takes 5 µs for each, so an idle inspector spends at most 0.2% of its time on it.
        self._descriptors = _Look(self.proc.descriptors, lifetime=1.0, pause=0.1, rest=500)
        self._lsof = _Look(_lsof, lifetime=2.0, pause=0.5)
        self._remote = _Look(self.proc.remote_devices, lifetime=30.0)
        self._programs: dict[str, _Look[dict[str, list[int]]]] = {}
        self._holders: dict[str, int] = {}
        self._writers: dict[str, Opening] = {}
        self._asked: dict[int, str] = {}
        self._locked: set[int] = set()

    @contextmanager
    def at_leisure(self) -> Iterator[None]:
        """For one reading of everything. The kernel makes each look at the lock table wait about 7 ms."""
        self._table.lifetime, usual = 0.5, self._table.lifetime
        try:
            yield
        finally:
            self._table.lifetime = usual

    def lock_holder(self, path: str, since: float) -> Driver:
        """Who holds an exclusive lock on the file or folder."""
        target = status(path)
        if target is None:
            if is_forbidden(path):
                return Driver(out_of_sight=True, doubt="we have no permission to look at its lock")
            return self._nobody(status(os.path.dirname(os.path.dirname(path))))
        self._asked[target.st_ino] = path
        pid = self._in_table(path, target, 0.0) or self._in_table(path, target, since)
        if pid is None and (last := self._holders.pop(path, None)):
            # The table is no consistent snapshot, so the last holder is asked before its lock counts as gone.
            if any(each.locks for each in self.proc.openings_by(last, _name(path), target) or ()):
                pid = last
            since = time.time()
        if pid is None:
            # In a pid namespace the table omits a lock whose taker has exited, though its descriptor lives on.
            openings = self._openings(path, target, since)
            pid = next((each.pid for each in openings if each.locks), None)
            if pid is None and any(each.locks is None for each in openings):
                return Driver(present=True, doubt="lsof shows its lock open, but not whether it is held")
        if pid is None:
            return self._nobody(target)
        self._holders[path] = pid
        return Driver(present=True, pid=pid if pid > 0 else None)

    def is_written_by(self, driver: Driver, path: str, since: float) -> bool | None:
        """Whether a driver, or a helper of its, has the file open for writing. None if we may not look."""
        target = status(path)
        if target is None:
            return False
        # Only a conversation's newest step is asked about, so one descriptor is remembered for all of its steps.
        steps = os.path.dirname(os.path.dirname(path))
        if (last := self._writers.pop(steps, None)) and self._still_writes(last, target):
            self._writers[steps] = last
            return True
        own = self.proc.openings_by(driver.pid, _name(path), target) if driver.pid and self.proc.available else []
        if opening := _writing(own or ()) or _writing(self._openings(path, target, since)):
            self._writers[steps] = opening
            return True
        return None if own is None or (not driver.pid and _is_foreign(target)) else False

    def writer(self, path: str, since: float) -> Driver:
        """Who has the file open for writing."""
        target = status(path)
        if target is None:
            return NOBODY
        opening = self._writers.pop(path, None)
        if not (opening and self._still_writes(opening, target)):
            opening = _writing(self._openings(path, target, time.time() if opening else since))
        if opening:
            self._writers[path] = opening
            return Driver(present=True, pid=opening.pid)
        if _is_foreign(target):
            return Driver(
                out_of_sight=True, doubt="its file belongs to another user, whose processes cannot be inspected"
            )
        return self._nobody(target)

    def programs_in(self, program: str, folder: str, since: float) -> list[int]:
        """The pids of the processes that run the program in that working folder, the oldest first."""
        if program not in self._programs:
            self._programs[program] = _Look(lambda: self.proc.folders_of(program), lifetime=1.0, pause=0.1, rest=500)
        pids = _in_folder(self._programs[program].get(since), folder)
        if any(self.proc.start_ticks(pid) is None for pid in pids):  # It has gone, but a younger one may live.
            pids = _in_folder(self._programs[program].get(time.time()), folder)
        return [pid for pid in pids if self.proc.start_ticks(pid) is not None]

    def is_alive(self, pid: int, since: float) -> bool:
        """Whether a process has that id and had started by `since`. A later one has only been given the same number."""
        started_at = self.proc.started_at(pid)
        return started_at is not None and started_at <= since

    def likely_driver(self, program: str, folder: str, since: float, later: Iterable[float] = ()) -> Driver:
        """Guess at the driver of a program that leaves no sign: one in the folder that is older than the last write.

        `later` has the times at which other sessions there were last written. Each accounts for one process.
        """
        if not (folder and self.proc.available):
            return Driver(out_of_sight=True, doubt=f"its {program} process cannot be looked for")
        pids = self.programs_in(program, folder, since)
        for written_at in sorted(later, reverse=True) if pids and self.is_alive(pids[0], since) else ():
            pids = self._without_writer(pids, written_at)
        if pid := next((each for each in reversed(pids) if self.is_alive(each, since)), None):
            where = "" if folder == ANY_FOLDER else " in its folder"
            return Driver(present=True, pid=pid, doubt=f"a {program} process runs{where}, but names no session")
        return Driver(doubt=f"{program} keeps no record of which process has this session")

    def flipped_locks(self) -> list[str]:
        """Of the paths ever asked about, those whose lock came or went since the last call. Neither makes an event."""
        locked = set(self._table.get() or ())
        flipped, self._locked = locked ^ self._locked, locked
        return [self._asked[inode] for inode in flipped if inode in self._asked]

    def remote_system(self, target: os.stat_result | None) -> str | None:
        return self._remote.get().get(target.st_dev) if target else None

    def _without_writer(self, pids: list[int], written_at: float) -> list[int]:
        writer = next((pid for pid in reversed(pids) if self.is_alive(pid, written_at)), None)
        return [pid for pid in pids if pid != writer]

    def _still_writes(self, last: Opening, target: os.stat_result) -> bool:
        now = self.proc.opening(last.pid, last.descriptor, target)
        return now is not None and now.writes

    def _in_table(self, path: str, target: os.stat_result, since: float) -> int | None:
        for device, pid in (self._table.get(since) or {}).get(target.st_ino, ()):
            # On overlayfs and btrfs the table names another device than `stat` does.
            if device == target.st_dev or self.proc.openings_by(pid, _name(path), target):
                return pid or -1
        return None

    def _openings(self, path: str, target: os.stat_result, since: float) -> list[Opening]:
        if not self.proc.available:
            return (self._lsof.get(since) or {}).get(os.path.realpath(path), [])
        candidates = self._descriptors.get(since).get(_name(path), ())
        return [opening for pid, descriptor in candidates if (opening := self.proc.opening(pid, descriptor, target))]

    def _nobody(self, target: os.stat_result | None) -> Driver:
        if not self.proc.available and self._lsof.get() is None:
            return Driver(out_of_sight=True, doubt=_NO_PROBE)
        if kind := self.remote_system(target):
            return Driver(
                out_of_sight=True,
                doubt=f"it is on a network file system ({kind}), where other machines' drivers do not show",
            )
        return NOBODY


def _in_folder(pids: dict[str, list[int]], folder: str) -> list[int]:
    return [pid for own in pids.values() for pid in own] if folder == ANY_FOLDER else pids.get(folder, [])


def _lsof() -> dict[str, list[Opening]] | None:
    from inspector.system.lsof import open_files  # Its `subprocess` takes 4 ms to import.

    return open_files()


def _writing(openings: Iterable[Opening]) -> Opening | None:
    return next((each for each in openings if each.writes), None)


def _name(path: str) -> str:
    return os.path.basename(os.path.realpath(path) if os.path.islink(path) else path)


def _is_foreign(target: os.stat_result) -> bool:
    return os.geteuid() not in (0, target.st_uid)
