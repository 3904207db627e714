"""opencode's older store: a tree of JSON files that are rewritten in place."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext

from inspector.formats.opencode.parts import milliseconds
from inspector.formats.opencode.records import as_record, checkpoint_for, chosen_title
from inspector.plugin import NOBODY, Driver, Probe
from inspector.plugin.advanced import Listing, Stamp, files
from inspector.plugin.fields import Json, obj, read_object, text, word
from inspector.plugin.stores import RECENT, Listed, SessionInfo

_LOGS = 10


class Tree:
    def __init__(self, path: str) -> None:
        self.path = path
        self.warning: str | None = None
        self.shared_files: Sequence[str] = ()
        self._projects = Listing(f"{path}/session")
        self._listings: dict[str, Listing] = {}
        self._logs = Listing(f"{os.path.dirname(path)}/log")
        self._sessions: dict[str, SessionInfo] = {}
        self._files: dict[str, tuple[str, Stamp | None]] = {}
        self._created: dict[str, float] = {}
        self._recent: dict[str, list[str]] = {}

    def sessions(self) -> Mapping[str, SessionInfo]:
        changed = self._projects.refresh()
        known = self._listings
        self._listings = {
            name: known.get(name) or Listing(f"{self._projects.folder}/{name}") for name in self._projects.names
        }
        if sum(listing.refresh() for listing in self._listings.values()) or changed:
            paths = {own: f"{each.folder}/{own}.json" for each in self._listings.values() for own in _ids(each.names)}
            self._files = {own: self._files.get(own) or (path, None) for own, path in paths.items()}
            self._sessions = {own: info for own, info in self._sessions.items() if own in paths}
            for own in paths.keys() - self._sessions.keys():
                self._reread(own)
        return self._sessions

    def revision(self, session: str) -> tuple[float, Hashable]:
        self._reread(session)
        stamps = [files.stamp(f"{self.path}/message/{session}"), self._files.get(session, ("", None))[1]]
        for message in self._recent.get(session, ()):
            stamps += (files.stamp(self._message_path(session, message)), *self._part_stamps(message))
        return max((stamp.modified_at for stamp in stamps if stamp), default=0.0), tuple(stamps)

    def checksum(self, session: str) -> int:
        return 0

    def reading(self) -> AbstractContextManager[object]:
        return nullcontext()

    def messages(self, session: str) -> Sequence[Listed]:
        ids = _ids(files.names_in(f"{self.path}/message/{session}"))
        for own in ids:
            if own not in self._created:
                created = milliseconds(read_object(self._message_path(session, own)).get("time"), "created")
                if created is not None:
                    self._created[own] = created
        # Ids hold a clock that has wrapped. They place only a file that cannot be read: after the one before it.
        order, last = [], 0.0
        for own in ids:
            last = self._created.get(own, last)
            order.append((last, own))
        ids = [own for _, own in sorted(order)]
        recent = self._recent[session] = ids[-RECENT:]
        return [
            Listed(
                own,
                files.stamp(self._message_path(session, own)),
                self._part_stamps(own) if own in recent else files.stamp(f"{self.path}/part/{own}"),
            )
            for own in ids
        ]

    def load(self, session: str, message: str) -> Json:
        parts = [read_object(path) for path in self._part_paths(message)]
        return as_record(message, read_object(self._message_path(session, message)), parts)

    def holder(self, probe: Probe, since: float, folder: str) -> Driver:
        """These versions keep only their log open."""
        self._logs.refresh()
        writers = [probe.writer(f"{self._logs.folder}/{name}", since) for name in sorted(self._logs.names)[-_LOGS:]]
        return next((each for each in reversed(writers) if each.present), writers[-1] if writers else NOBODY)

    def files(self, session: str) -> Sequence[str]:
        return (self._files[session][0],) if session in self._files else ()

    def folders(self, session: str | None = None) -> Iterable[str]:
        if session is None:
            return (self._projects.folder, *(listing.folder for listing in self._listings.values()))
        return (f"{self.path}/message/{session}", *(f"{self.path}/part/{own}" for own in self._recent.get(session, ())))

    def _reread(self, session: str) -> None:
        path, known = self._files.get(session, ("", None))
        if path and ((stamp := files.stamp(path)) != known or session not in self._sessions):
            self._files[session] = path, stamp
            # Caught in the middle of a rewrite, the last good contents stand.
            if (stored := read_object(path)) or session not in self._sessions:
                created, updated = (milliseconds(stored.get("time"), name) for name in ("created", "updated"))
                about = (
                    word(stored.get("parentID")),
                    chosen_title(text(stored.get("title"))),
                    text(stored.get("directory")),
                )
                release, rewound_to = text(stored.get("version")), checkpoint_for(obj(stored.get("revert")))
                self._sessions[session] = SessionInfo(session, *about, created, updated, None, release, rewound_to)

    def _message_path(self, session: str, message: str) -> str:
        return f"{self.path}/message/{session}/{message}.json"

    def _part_paths(self, message: str) -> list[str]:
        folder = f"{self.path}/part/{message}"
        return [f"{folder}/{own}.json" for own in _ids(files.names_in(folder))]

    def _part_stamps(self, message: str) -> tuple[Stamp | None, ...]:
        return tuple(map(files.stamp, self._part_paths(message)))


def _ids(names: Iterable[str]) -> list[str]:
    return sorted(name.removesuffix(".json") for name in names if name.endswith(".json") and not name.startswith("."))
