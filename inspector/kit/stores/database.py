"""A store in an SQLite database. It notices which sessions have changed, and a harness's subclass has the queries."""

import os
import sqlite3
import time
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import dropwhile
from typing import Any, NamedTuple
from zlib import crc32

from msgspec import msgpack

from inspector.kit.stores.sqlite_file import SqliteFile
from inspector.kit.stores.store import SessionInfo, StoreError
from inspector.model.driver import Driver
from inspector.system.json_values import seconds
from inspector.system.probe import Probe

_WATCHED_ROWS = 200
"""Updates in place hit recent rows, so comparing this many finds the sessions that were written to."""
_MEASURED_ROWS = 8
"""Measuring a row reads it, and tool output is large, so only this many of the newest are compared by size too."""
_CHECKSUMS_FOR = 0.02
"""Opening the database takes longer than most checksums, so one connection makes them for this many seconds."""


class ContentTable(NamedTuple):
    """A table whose rows belong to sessions, with the names of three of its columns."""

    name: str
    session: str
    written_at: str
    data: str
    per_second: int = 1
    """How many units of `written_at` make a second."""


class Database:
    """A subclass adds `list_sessions`, `messages` and `load`, each of which calls `query`."""

    def __init__(self, path: str, content_tables: Sequence[ContentTable], other_tables: Sequence[str]) -> None:
        self.path = path
        self.warning: str | None = None
        self.shared_files: Sequence[str] = path, f"{path}-wal"
        self.tables: set[str] = set()
        """The names of all that it has."""
        self._file = SqliteFile(path, (*other_tables, *(table.name for table in content_tables)))
        self._content_tables = content_tables
        self._connection: sqlite3.Connection | None = None
        self._stamps: Hashable = None
        self._failure: str | None = None
        self._sessions: dict[str, SessionInfo] = {}
        self._sizes: dict[str, int] = {}
        self._deletions = 0
        self._revisions: Counter[str] = Counter()
        self._written_at: dict[str, float] = {}
        self._latest: dict[str, set[tuple[Any, ...]]] = {}
        self._checksums: dict[str, int] = {}

    def list_sessions(self) -> Iterable[SessionInfo]:
        """Query the sessions, newest first."""
        raise NotImplementedError

    def query(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        return self._rows(sql, *values).fetchall()

    def columns_of(self, table: str) -> set[str]:
        return {column[1] for column in self.query(f"PRAGMA table_info({table})")}

    def sessions(self) -> Mapping[str, SessionInfo]:
        stamps = self._file.stamps()
        if stamps[0] is None:
            self._stamps, self._sessions, self._latest = None, {}, {}
            return {}
        if stamps != self._stamps:
            self._failure, self._checksums = None, {}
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
        written_at = max(self._written_at.get(session, 0.0), (info and info.updated) or 0.0)
        return written_at, (info, self._revisions[session], self._deletions)

    def checksum(self, session: str) -> int:
        sessions = self.sessions()
        if session not in self._checksums:
            deadline = time.monotonic() + _CHECKSUMS_FOR
            with self.reading() as connection:
                connection.text_factory = bytes
                for each in dropwhile(lambda other: other != session, sessions):
                    self._checksums[each] = self._checksum_of(each)
                    if time.monotonic() > deadline:
                        break
        return self._checksums.get(session, 0)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._file.connected() as self._connection:
                yield self._connection
        finally:
            self._connection = None

    def holder(self, probe: Probe, since: float, folder: str) -> Driver:
        return probe.writer(self.path, since)

    def files(self, session: str) -> Sequence[str]:
        return self.shared_files

    def folders(self, session: str | None = None) -> Iterable[str]:
        return () if session else (os.path.dirname(self.path),)

    def _rows(self, sql: str, *values: object) -> sqlite3.Cursor:
        assert self._connection is not None, "queries belong inside `reading`"
        return self._connection.execute(sql, values)

    def _present_tables(self) -> list[ContentTable]:
        return [table for table in self._content_tables if table.name in self.tables]

    def _checksum_of(self, session: str) -> int:
        checksum = 0
        for table in self._present_tables():
            for row in self._rows(f"SELECT * FROM {table.name} WHERE {table.session} = ?", session):
                checksum = crc32(msgpack.encode(row), checksum)
        return checksum

    def _refresh(self) -> None:
        self.tables = {name for (name,) in self.query("SELECT name FROM sqlite_master WHERE type = 'table'")}
        self._sessions = {info.id: info for info in self.list_sessions()}
        for table in self._present_tables():
            self._note_changes(table)

    def _note_changes(self, table: ContentTable) -> None:
        name, session, written_at, data, per_second = table
        known = self._latest.get(name, set())
        top, known_top = self.query(f"SELECT max(rowid) FROM {name}")[0][0] or 0, max(known, default=(0,))[0]
        old_top = min(top, known_top or top)
        sql = f"SELECT rowid, {session}, {written_at}, CASE WHEN rowid > ? THEN length({data}) END FROM {name}"
        rows = set(self.query(f"{sql} WHERE rowid > ?", old_top - _MEASURED_ROWS, old_top - _WATCHED_ROWS))
        for _, own, updated, _ in rows ^ known:
            self._revisions[own] += 1
            self._written_at[own] = max(self._written_at.get(own, 0.0), seconds(updated, per_second) or 0.0)
        # A row that is deleted further up shows only in the count, which does not say whose it was.
        size = self.query(f"SELECT count(*) FROM {name}")[0][0]
        if known and size != self._sizes[name] + sum(1 for row in rows if row[0] > known_top):
            self._deletions += 1
        self._sizes[name] = size
        self._latest[name] = {
            (rowid, own, updated, length if rowid > top - _MEASURED_ROWS else None)
            for rowid, own, updated, length in rows
            if rowid > top - _WATCHED_ROWS
        }
