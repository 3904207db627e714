"""opencode's SQLite database, read without creating or changing any file beside it.

Only the tables of sessions and their messages are queried: the same file holds credentials.
"""

import os
import re
import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import quote

from inspector.formats.opencode.store import RECENT, Listed, SessionInfo, StoreError, as_record
from inspector.plugin import Driver, Probe
from inspector.plugin.advanced import files
from inspector.plugin.fields import Json, amount, parse, seconds

_SESSION_TABLES = {"session": 1, "session_v2": 2}
_CONTENT_TABLES = ("message", "part", "session_message")
_TABLES = (*_SESSION_TABLES, *_CONTENT_TABLES, "sqlite_master")
_WATCHED_ROWS = 200
"""Updates in place hit recent rows, so comparing this many finds the sessions that were written to."""
_MEASURED_ROWS = 8
"""Measuring a part reads it, and tool output is large, so only this many of the newest are compared by size too."""
_VERSION_2 = "v2:"
"""Marks the ids of messages that are in version 2's table."""
_BUSY_SECONDS = 0.2
_INDEX_HEADER = 48


class Database:
    def __init__(self, path: str) -> None:
        self.path = path
        self.warning: str | None = None
        self._stamps: Hashable = None
        self._tables: set[str] = set()
        self._sizes: dict[str, int] = {}
        self._deletions = 0
        self._failure: str | None = None
        self._sessions: dict[str, SessionInfo] = {}
        self._revisions: Counter[str] = Counter()
        self._written_at: dict[str, float] = {}
        self._latest: dict[str, set[tuple[Any, ...]]] = {}
        self._copy: tuple[Hashable, tempfile.TemporaryDirectory[str]] | None = None
        self._connection: sqlite3.Connection | None = None

    def sessions(self) -> Mapping[str, SessionInfo]:
        stamps = self._look()
        if stamps[0] is None:
            self._stamps, self._sessions, self._latest = None, {}, {}
            return {}
        if stamps != self._stamps:
            self._failure = None
            try:
                with self.reading():
                    self._refresh()
            except StoreError as error:
                if "locked" in str(error):
                    raise
                self._failure = str(error)  # Not tried again until the file changes.
            self._stamps = stamps
        if self._failure:
            raise StoreError(self._failure)
        return self._sessions

    def revision(self, session: str) -> tuple[float, Hashable]:
        try:
            info = self.sessions().get(session)
        except StoreError as error:
            return 0.0, str(error)
        return max(self._written_at.get(session, 0.0), (info and info.updated) or 0.0), (
            info,
            self._revisions[session],
            self._deletions,
        )

    @contextmanager
    def reading(self) -> Iterator[None]:
        """The connection lasts no longer than this: an open one would stop a closing writer from tidying its WAL."""
        try:
            with closing(sqlite3.connect(self._address(), uri=True, timeout=_BUSY_SECONDS)) as self._connection:
                self._connection.text_factory = lambda data: data.decode(errors="replace")
                self._connection.set_authorizer(_authorise)
                yield
        except sqlite3.Error as error:
            raise StoreError(f"SQLite says: {error}") from error
        except OSError as error:
            raise StoreError(files.describe(error)) from error
        finally:
            self._connection = None

    def messages(self, session: str) -> Sequence[Listed]:
        if (info := self._sessions.get(session)) and info.version == 2:
            sql = "SELECT id, time_updated, length(data) FROM session_message WHERE session_id = ? ORDER BY seq"
            # A session that an upgrade has listed may still have its messages only in the old tables.
            if (found := self._query(sql, session)) or "message" not in self._tables:
                return [Listed(f"{_VERSION_2}{own}", tuple(version), None) for own, *version in found]
        # Ids hold a clock that has wrapped, so they do not sort by time.
        sql = (
            "SELECT id, time_updated, length(data), (SELECT count(*) FROM part WHERE message_id = message.id) "
            "FROM message WHERE session_id = ? ORDER BY time_created, id"
        )
        listed = [Listed(str(own), (updated, size), parts) for own, updated, size, parts in self._query(sql, session)]
        sql = "SELECT count(*), max(time_updated), sum(length(data)) FROM part WHERE message_id = ?"
        listed[-RECENT:] = [each._replace(parts_version=self._query(sql, each.id)[0]) for each in listed[-RECENT:]]
        return listed

    def load(self, session: str, message: str) -> Json:
        if message.startswith(_VERSION_2):
            own = message.removeprefix(_VERSION_2)
            found = self._query("SELECT type, data FROM session_message WHERE id = ?", own)
            kind, data = found[0] if found else (None, None)
            document = _document(own, data)
            return as_record(own, {"type": kind, **(document or {"damaged": True})}, ())
        found = self._query("SELECT id, data FROM message WHERE id = ?", message)
        parts = self._query("SELECT id, data FROM part WHERE message_id = ? ORDER BY time_created, id", message)
        return as_record(message, _document(*found[0]) if found else None, [_document(*part) for part in parts])

    def holder(self, probe: Probe, since: float) -> Driver:
        return probe.writer(self.path, since)

    def files(self, session: str) -> Sequence[str]:
        return self.path, f"{self.path}-wal"

    def folders(self, session: str | None = None) -> Iterable[str]:
        return () if session else (os.path.dirname(self.path),)

    def _look(self) -> tuple[Hashable, Hashable]:
        # Not the change time: as root, SQLite sets a WAL's owner whenever it opens one.
        main, log = files.stamp(self.path), files.stamp(f"{self.path}-wal")
        # A commit shows only once this header says so. It is written later, through memory, and moves no stamp.
        try:
            header = files.read_bytes(f"{self.path}-shm", _INDEX_HEADER) if log else None
        except OSError:
            header = None
        return main, log and (log[:3], header)

    def _address(self) -> str:
        """Plain `mode=ro` creates and rewrites a WAL database's side files, so each case is opened in its own way."""
        path, options = self.path, "mode=ro"
        for suffix in ("", "-journal", "-wal", "-shm"):
            if os.path.exists(path + suffix):
                files.require_regular(path + suffix)  # SQLite would wait for ever on a pipe.
        if os.path.exists(f"{path}-wal"):
            if os.path.exists(f"{path}-shm"):
                options += "&readonly_shm=1"
            else:
                path = self._private_copy()
        elif files.read_bytes(path, 20)[18:19] == b"\x02":
            options += "&immutable=1"
        return f"file:{quote(os.fsencode(path))}?{options}"

    def _private_copy(self) -> str:
        stamps = self._look()
        if self._copy is None or self._copy[0] != stamps:
            if self._copy:
                self._copy[1].cleanup()
            self._copy, folder = None, tempfile.TemporaryDirectory(prefix="yog-inspect-")
            for suffix in ("", "-wal"):
                shutil.copyfile(self.path + suffix, f"{folder.name}/copy.db{suffix}")
            self._copy = stamps, folder
        return f"{self._copy[1].name}/copy.db"

    def _query(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        assert self._connection is not None, "queries belong inside `reading`"
        return self._connection.execute(sql, values).fetchall()

    def _refresh(self) -> None:
        self._tables = {name for (name,) in self._query("SELECT name FROM sqlite_master WHERE type = 'table'")}
        newer = [name for name in self._tables - _SESSION_TABLES.keys() if re.fullmatch("session_v[0-9]+", name)]
        self.warning = f"its table {newer[0]} is of a newer opencode than this release can read" if newer else None
        if self._tables and not self._tables & _SESSION_TABLES.keys():
            raise StoreError("it has no such table as opencode keeps its sessions in")
        columns, found = "id, parent_id, title, directory, time_created, time_updated", []
        for table in self._tables & _SESSION_TABLES.keys():
            present = {column[1] for column in self._query(f"PRAGMA table_info({table})")}
            optional = ", ".join(name if name in present else "NULL" for name in ("cost", "version"))
            rows = self._query(f"SELECT {optional}, {columns} FROM {table}")
            for usd, release, own, parent, title, folder, *times in rows:
                about = str(own), parent and str(parent), str(title or ""), str(folder or "")
                created, updated = (seconds(each, 1000) for each in times)
                info = SessionInfo(*about, created, updated, _SESSION_TABLES[table], amount(usd) or None)
                found.append(info._replace(release=str(release or "")))
        # A migrated session is in both versions' tables, and the one that was written last is its present.
        self._sessions = {}
        for info in sorted(found, key=lambda info: (info.updated or 0.0, info.version), reverse=True):
            self._sessions.setdefault(info.id, info)
        for table in self._tables.intersection(_CONTENT_TABLES):
            self._note_changes(table)

    def _note_changes(self, table: str) -> None:
        known = self._latest.get(table, set())
        top, known_top = self._query(f"SELECT max(rowid) FROM {table}")[0][0] or 0, max(known, default=(0,))[0]
        old_top = min(top, known_top or top)
        sql = f"SELECT rowid, session_id, time_updated, CASE WHEN rowid > ? THEN length(data) END FROM {table}"
        rows = set(self._query(f"{sql} WHERE rowid > ?", old_top - _MEASURED_ROWS, old_top - _WATCHED_ROWS))
        for _, session, updated, _ in rows ^ known:
            self._revisions[session] += 1
            self._written_at[session] = max(self._written_at.get(session, 0.0), seconds(updated, 1000) or 0.0)
        # A row that is deleted further up shows only in the count, which does not say whose it was.
        size = self._query(f"SELECT count(*) FROM {table}")[0][0]
        if known and size != self._sizes[table] + sum(1 for row in rows if row[0] > known_top):
            self._deletions += 1
        self._sizes[table] = size
        self._latest[table] = {
            (rowid, session, updated, length if rowid > top - _MEASURED_ROWS else None)
            for rowid, session, updated, length in rows
            if rowid > top - _WATCHED_ROWS
        }


def _authorise(action: int, table: str | None, *_: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in _TABLES else sqlite3.SQLITE_OK


def _document(own: str, data: Any) -> Json | None:
    value = parse(data.encode() if type(data) is str else data) if type(data) in (str, bytes) else None
    return {"id": own, **value} if type(value) is dict else None
