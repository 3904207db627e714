"""The SQLite file that holds the cache. Whatever is wrong with it only makes it hold nothing."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple
from urllib.parse import quote
from zlib import crc32

import platformdirs

_BUSY_SECONDS = 0.1
"""Another command's write takes a few milliseconds. A lock that lasts longer than this is not waited for."""
_SCHEMA = "CREATE TABLE entries (key BLOB PRIMARY KEY, checksum INTEGER, value BLOB)"
_MEANS_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)


class Entry(NamedTuple):
    key: bytes
    value: bytes


def default_location() -> str:
    """Machines that share a home each have a file, since SQLite's locks do not hold over every network."""
    return os.path.join(platformdirs.user_cache_dir("yog-inspect"), f"{quote(os.uname().nodename, safe='')}.cache")


class CacheFile:
    """Entries that another `version` of the code wrote are not read, and go with the first write."""

    def __init__(self, path: str, version: int) -> None:
        self.path, self._version = os.path.abspath(path), version
        self._is_locked = False

    def entries_from(self, start: bytes, end: bytes, most: int) -> list[Entry]:
        """Return the first entries whose keys are in that range, in order."""
        sql = "SELECT key, checksum, value FROM entries WHERE key >= ? AND key < ? ORDER BY key LIMIT ?"
        entries = []
        with suppress(OSError, sqlite3.Error), self._reading() as connection:
            for key, checksum, value in connection.execute(sql, (start, end, most)):
                # SQLite notices damage to its own structure, but not to the values in it.
                if not (type(key) is type(value) is bytes and checksum == crc32(value, crc32(key))):
                    raise sqlite3.DatabaseError("an entry is damaged")
                entries.append(Entry(key, value))
        return entries

    def all_keys(self) -> list[bytes]:
        with suppress(OSError, sqlite3.Error), self._reading() as connection:
            return [key for (key,) in connection.execute("SELECT key FROM entries") if type(key) is bytes]
        return []

    def write(self, entries: Iterable[Entry], unwanted: Iterable[bytes] = ()) -> None:
        """Store entries, and delete those with the unwanted keys, all or nothing."""
        with suppress(OSError, sqlite3.Error):
            self._create()
            with self._connected() as connection:
                for setting in ("auto_vacuum = FULL", "secure_delete = ON", "synchronous = OFF"):
                    connection.execute(f"PRAGMA {setting}")
                connection.execute("BEGIN IMMEDIATE")
                if not self._is_ours(connection):
                    connection.execute("DROP TABLE IF EXISTS entries")
                    connection.execute(_SCHEMA)
                    connection.execute(f"PRAGMA user_version = {self._user_version}")
                connection.executemany("DELETE FROM entries WHERE key = ?", zip(unwanted))
                rows = ((key, crc32(value, crc32(key)), value) for key, value in entries)
                connection.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows)
                connection.execute("COMMIT")

    def delete(self) -> None:
        for path in (f"{self.path}-journal", self.path):
            with suppress(FileNotFoundError, NotADirectoryError):
                os.unlink(path)

    @property
    def _user_version(self) -> int:
        return self._version % 0x7FFFFFFF + 1

    def _is_ours(self, connection: sqlite3.Connection) -> bool:
        return bool(connection.execute("PRAGMA user_version").fetchone() == (self._user_version,))

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with self._connected() as connection:
            connection.execute("BEGIN")
            if not self._is_ours(connection):
                raise FileNotFoundError(self.path)
            yield connection

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        """No connection outlives its use, so none is open when a worker is forked."""
        if not os.path.isfile(self.path) or os.stat(self.path).st_uid != os.geteuid():
            raise PermissionError(self.path)
        address, patience = f"file:{quote(os.fsencode(self.path))}?mode=rw", 0 if self._is_locked else _BUSY_SECONDS
        try:
            with closing(sqlite3.connect(address, patience, isolation_level=None, uri=True)) as connection:
                yield connection
            self._is_locked = False
        except (sqlite3.Error, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            self._is_locked = code == sqlite3.SQLITE_BUSY
            if code in _MEANS_DAMAGE:
                self.delete()
            raise OSError(self.path) from error

    def _create(self) -> None:
        folder = above = os.path.dirname(self.path)
        while not os.path.exists(above):
            above = os.path.dirname(above)
        # Under `sudo`, HOME may still be the user's, where a folder of root's would lock them out of their own cache.
        if os.stat(above).st_uid not in ((os.geteuid(),) if above == folder else (os.geteuid(), 0)):
            raise PermissionError(folder)
        os.makedirs(folder, mode=0o700, exist_ok=True)
        with suppress(FileExistsError):
            os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))
