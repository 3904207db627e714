"""Which Claude Code process has a session, from `<config>/sessions/<pid>.json`."""

import os
import re
import time
from collections.abc import Iterator
from functools import cache

from inspector.plugin import NOBODY, Cause, Driver, FileStart, Probe
from inspector.plugin.advanced import Listing, PlainFinder, files
from inspector.plugin.fields import Json, count, read_object, seconds, text

_SHARED_FOR = 0.05
_AT_REST = ("idle", "shell")
"""`shell` is a turn that has ended while a background command lives on."""


class _Registry:
    def __init__(self, folder: str) -> None:
        self._listing = Listing(folder)
        self._files: dict[str, tuple[files.Stamp | None, Json]] = {}
        self._looked_at = 0.0
        self.exists = False

    def entries(self, session: str, since: float) -> list[Json]:
        now = time.time()
        if since > self._looked_at or abs(now - self._looked_at) > _SHARED_FOR:
            self._looked_at = now
            self._listing.refresh()
            self.exists = files.status(self._listing.folder) is not None and not self._listing.problem
            # The `.key` files beside these are secrets.
            names = (name for name in self._listing.names if name.endswith(".json"))
            self._files = {name: self._entry(name) for name in names}
        return [entry for _, entry in self._files.values() if entry.get("sessionId") == session]

    def _entry(self, name: str) -> tuple[files.Stamp | None, Json]:
        path = f"{self._listing.folder}/{name}"
        stamp, known = files.stamp(path), self._files.get(name)
        if known and known[0] == stamp:
            return known
        # Caught in the middle of a rewrite, the last good contents stand.
        return stamp, read_object(path) or (known[1] if known else {})


_registry = cache(_Registry)


def _asking(entry: Json) -> Cause | None:
    if entry.get("status") != "waiting":
        return None
    return Cause.QUESTION if entry.get("waitingFor") == "input needed" else Cause.APPROVAL


def registered_sessions(place: str) -> Iterator[str]:
    """The place may be the configuration's folder, the one above it, or any inside its `projects`."""
    for config in {place, f"{place}/.claude", f"{place}/".rpartition("/projects/")[0]} - {""}:
        names = (name for name in files.names_in(f"{config}/sessions") if re.fullmatch(r"[0-9]+\.json", name))
        yield from (text(read_object(f"{config}/sessions/{name}").get("sessionId")) for name in names)


def driver_of_session(project: str, session: str, start: FileStart, is_subagent: bool) -> "SessionDriver":
    """`project` is the session's folder under `<config>/projects`."""
    # `projects` may be a link to another disk, with `sessions` beside the link.
    config, inside, _ = start.reached_by.rpartition("/projects/")
    projects = os.path.dirname(project)
    if inside and start.reached_by != start.path and os.path.realpath(f"{config}/projects") == projects:
        projects = f"{config}/projects"
    # Versions that record their requests are the ones known to register their process.
    registers = b'"api-request' in start.data and os.path.basename(projects) == "projects"
    return SessionDriver(f"{os.path.dirname(projects)}/sessions", session, is_subagent, registers)


class SessionDriver(PlainFinder, frozen=True):
    """Finds one session's process in the registry, which is a folder."""

    registry: str
    session: str
    is_subagent: bool
    registers: bool

    def __call__(self, probe: Probe, path: str, since: float) -> Driver:
        doubt, registry = None, _registry(self.registry)
        entries = registry.entries(self.session, since)
        if not entries and self.registers and registry.exists:
            return NOBODY
        for entry in entries:
            pid, domain = count(entry.get("pid")), text(entry.get("pidDomain"))
            namespace = probe.proc.pid_namespace()
            if namespace is None:
                doubt = "without /proc its process cannot be checked"
            elif domain and not domain.endswith(namespace):
                doubt = "its process ran in another pid namespace"
            # SIGKILL leaves the entry behind, and the pid may be another process's by now.
            elif (
                pid and (ticks := probe.proc.start_ticks(pid)) is not None and str(ticks) == str(entry.get("procStart"))
            ):
                return self._driver(pid, entry)
        if not entries:
            doubt = "no record of its process can be read beside this session"
        # A process that was killed leaves the state that it was in.
        died_asking = any(_asking(entry) is Cause.APPROVAL for entry in entries) and not self.is_subagent
        return Driver(doubt=doubt, out_of_sight=doubt is not None, died_asking=died_asking)

    def _driver(self, pid: int, entry: Json) -> Driver:
        status = entry.get("status")
        if status in _AT_REST:
            # A subagent may work on in the background.
            if not self.is_subagent:
                return Driver(pid=pid, waits_for_user=True)
        elif status == "waiting" and not self.is_subagent:
            return Driver(present=True, pid=pid, asking=_asking(entry), says_busy=True)
        if self.is_subagent:
            return Driver(present=True, pid=pid, since=seconds(entry.get("startedAt"), 1000))
        return Driver(present=True, pid=pid, says_busy=True)
