"""The queries on opencode's SQLite database, of either version."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from inspector.formats.opencode.records import as_record, checkpoint_for, chosen_title
from inspector.plugin.fields import Json, amount, parse, seconds
from inspector.plugin.stores import RECENT, ContentTable, Database, Listed, SessionInfo, StoreError

_SESSION_TABLES = ("session", "session_v2")
_CONTENT_TABLES = [
    ContentTable(name, "session_id", "time_updated", "data", 1000) for name in ("message", "part", "session_message")
]
_OPTIONAL = ("cost", "version", "revert")
_VERSION_2 = "v2:"
"""Marks the ids of messages that are in version 2's table."""


class OpencodeDatabase(Database):
    def __init__(self, path: str) -> None:
        super().__init__(path, _CONTENT_TABLES, _SESSION_TABLES)
        self._of_version_2: set[str] = set()

    def list_sessions(self) -> Iterable[SessionInfo]:
        newer = [name for name in self.tables - set(_SESSION_TABLES) if re.fullmatch("session_v[0-9]+", name)]
        self.warning = f"its table {newer[0]} is of a newer opencode than this release can read" if newer else None
        if self.tables and self.tables.isdisjoint(_SESSION_TABLES):
            raise StoreError("it has no such table as opencode keeps its sessions in")
        found = [(info, table) for table in self.tables.intersection(_SESSION_TABLES) for info in self._in_table(table)]
        # A migrated session is in both versions' tables, and the one that was written last is its present.
        latest: dict[str, tuple[SessionInfo, str]] = {}
        for info, table in sorted(found, key=lambda each: (each[0].updated or 0.0, each[1]), reverse=True):
            latest.setdefault(info.id, (info, table))
        self._of_version_2 = {own for own, (_, table) in latest.items() if table == "session_v2"}
        return [info for info, _ in latest.values()]

    def messages(self, session: str) -> Sequence[Listed]:
        if session in self._of_version_2:
            sql = "SELECT id, time_updated, length(data) FROM session_message WHERE session_id = ? ORDER BY seq"
            # A session that an upgrade has listed may still have its messages only in the old tables.
            if (found := self.query(sql, session)) or "message" not in self.tables:
                return [Listed(f"{_VERSION_2}{own}", tuple(version)) for own, *version in found]
        # Ids hold a clock that has wrapped, so they do not sort by time.
        sql = (
            "SELECT id, time_updated, length(data), (SELECT count(*) FROM part WHERE message_id = message.id) "
            "FROM message WHERE session_id = ? ORDER BY time_created, id"
        )
        listed = [Listed(str(own), (updated, size), parts) for own, updated, size, parts in self.query(sql, session)]
        sql = "SELECT count(*), max(time_updated), sum(length(data)) FROM part WHERE message_id = ?"
        listed[-RECENT:] = [each._replace(parts_version=self.query(sql, each.id)[0]) for each in listed[-RECENT:]]
        return listed

    def load(self, session: str, message: str) -> Json:
        if message.startswith(_VERSION_2):
            own = message.removeprefix(_VERSION_2)
            found = self.query("SELECT type, data FROM session_message WHERE id = ?", own)
            kind, data = found[0] if found else (None, None)
            document = _document(own, data)
            return as_record(own, {"type": kind, **(document or {"damaged": True})}, ())
        found = self.query("SELECT id, data FROM message WHERE id = ?", message)
        parts = self.query("SELECT id, data FROM part WHERE message_id = ? ORDER BY time_created, id", message)
        return as_record(message, _document(*found[0]) if found else None, [_document(*part) for part in parts])

    def _in_table(self, table: str) -> Iterable[SessionInfo]:
        optional = ", ".join(name if name in self.columns_of(table) else "NULL" for name in _OPTIONAL)
        sql = f"SELECT id, parent_id, title, directory, time_created, time_updated, {optional} FROM {table}"
        for own, parent, title, folder, created, updated, usd, release, revert in self.query(sql):
            about = str(own), parent and str(parent), chosen_title(str(title or "")), str(folder or "")
            times = seconds(created, 1000), seconds(updated, 1000)
            rewound_to = checkpoint_for(_document(own, revert) or {})
            yield SessionInfo(*about, *times, amount(usd) or None, str(release or ""), rewound_to)


def _document(own: str, data: Any) -> Json | None:
    value = parse(data.encode() if type(data) is str else data) if type(data) in (str, bytes) else None
    return {"id": own, **value} if type(value) is dict else None
