"""One conversation's numbered steps: the newest as it grows, and each older one once."""

import os
import time
from bisect import bisect_left

from inspector.formats.litany.layout import RESPONSE, Layout, is_step_name
from inspector.formats.litany.step import StepFolder
from inspector.plugin.advanced import Listing, Step, TimeIsUp, files

_AUDITED = 24
_AUDIT_PAUSE = 0.1


class History:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.listing = Listing(layout.steps)
        self.revision = 0
        """Goes up whenever a step comes or goes, or an older one changes."""
        self._names: dict[int, str] = {1: ""} if layout.lone_response else {}
        self._seqs = list(self._names)
        self._audit_at, self._audited = 0, 0.0
        self.release()

    def release(self) -> None:
        """Forget the steps that have been read, but not which there are."""
        self.steps: tuple[Step, ...] = ()
        """All of them, as of the last time that `read` returned True."""
        self._steps: dict[int, Step] = {}
        self._stamps: dict[int, int | None] = {}
        """Of the older steps that are read for good."""
        self._newest: StepFolder | None = None
        self._older: StepFolder | None = None
        self._unread = self._seqs[:-1]

    @property
    def newest_step(self) -> Step | None:
        return self._steps.get(self._seqs[-1]) if self._seqs else None

    @property
    def newest_response(self) -> str:
        return self.response(self._seqs[-1]) if self._seqs else ""

    @property
    def first_folder(self) -> str | None:
        return os.path.dirname(self.response(self._seqs[0])) if self._seqs else None

    @property
    def progress(self) -> float:
        if not self._seqs:
            return 1.0
        newest = self._newest.file.progress if self._newest and self._newest.file.stamp else float(bool(self._steps))
        return (len(self._seqs) - 1 - len(self._unread) + newest) / len(self._seqs)

    @property
    def problem(self) -> str | None:
        return self.listing.problem or (self._newest.problem if self._newest else None)

    def response(self, seq: int) -> str:
        return self._layout.lone_response or f"{self._layout.steps}/{self._names.get(seq, seq)}/{RESPONSE}"

    def step_near(self, seq: int, offset: int) -> Step | None:
        at = bisect_left(self._seqs, seq) + offset
        if not 0 <= at < len(self._seqs):
            return None
        return self._steps.get(self._seqs[at]) or Step(self._seqs[at], path=self.response(self._seqs[at]))

    def look(self) -> bool:
        """Notice new, deleted and changed steps. Whether the folder's names changed."""
        changed = self.listing.refresh()
        if changed and not self._layout.lone_response:
            # Of `7` and `007`, the padded one is the engine's.
            names = {int(name): name for name in sorted(filter(is_step_name, self.listing.names), key=len)}
            for seq in self._steps.keys() - names.keys():
                self._forget(seq)
            self._names, self._seqs = names, sorted(names)
            if self._seqs:
                self._stamps.pop(self._seqs[-1], None)
            self._list_unread()
        elif self._stamps and time.monotonic() - self._audited > _AUDIT_PAUSE:
            self._audit()
        return changed

    def read(self, time_is_up: TimeIsUp) -> bool:
        """Read the newest step, and then the older ones that are unread. Return False if there is more."""
        if not self._read_newest(time_is_up):
            return False
        while self._unread:
            if not self._read_older(self._unread[-1], time_is_up) or (self._unread and time_is_up()):
                return False
        self.steps = tuple(map(self._steps.__getitem__, self._seqs))
        return True

    def _read_newest(self, time_is_up: TimeIsUp) -> bool:
        if not self._seqs:
            self._newest = None
            return True
        seq = self._seqs[-1]
        if self._newest is None or self._newest.file.path != self.response(seq):
            # The step that was the newest is read to its end by the same reader, so no byte is read twice.
            self._older, self._newest = self._newest, self._open(seq)
        if not self._newest.read(time_is_up):
            return False
        self._steps[seq] = self._newest.step()
        return True

    def _read_older(self, seq: int, time_is_up: TimeIsUp) -> bool:
        if self._older is None or self._older.file.path != self.response(seq):
            self._older = self._open(seq)
        if not self._older.read(time_is_up):
            return False
        self._steps[seq] = self._older.step()
        self._stamps[seq] = _version(self._older.file.stamp or files.stamp(self.response(seq)))
        self._older = None
        self._unread.pop()
        return True

    def _open(self, seq: int) -> StepFolder:
        at = bisect_left(self._seqs, seq)
        before = f"{self._layout.steps}/{self._names[self._seqs[at - 1]]}" if at else None
        return StepFolder(seq, self.response(seq), before)

    def _audit(self) -> None:
        """Older steps are not watched, so a few are checked at each look."""
        self._audited = time.monotonic()
        start = self._audit_at if self._audit_at < len(self._seqs) else 0
        self._audit_at = start + _AUDITED
        checked = (seq for seq in self._seqs[start : self._audit_at] if seq in self._stamps)
        if changed := [seq for seq in checked if self._stamps[seq] != _version(files.stamp(self.response(seq)))]:
            for seq in changed:
                del self._stamps[seq]
            self._list_unread()

    def _list_unread(self) -> None:
        self._unread = [seq for seq in self._seqs[:-1] if seq not in self._stamps]
        self.revision += 1

    def _forget(self, seq: int) -> None:
        del self._steps[seq]
        self._stamps.pop(seq, None)


def _version(stamp: files.Stamp | None) -> int | None:
    """One number is kept for each step. Any write or replacement moves the change time, and an append the size."""
    return stamp and stamp.changed_ns + stamp.size
