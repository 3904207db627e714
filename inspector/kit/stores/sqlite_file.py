"""Opens another program's SQLite database without creating or changing any file beside it."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Collection, Hashable, Iterator
from contextlib import closing, contextmanager
from urllib.parse import quote

from inspector.kit.stores.store import StoreError
from inspector.system import files, inputs

_BUSY_SECONDS = 0.2
_INDEX_HEADER = 48


class SqliteFile:
    """Only the `tables` can be read, since the same file may hold credentials."""

    def __init__(self, path: str, tables: Collection[str]) -> None:
        self.path, self._tables = path, {*tables, "sqlite_master"}
        self._copy: tuple[Hashable, tempfile.TemporaryDirectory[str]] | None = None

    def stamps(self) -> tuple[Hashable, Hashable]:
        """Return values for the file, which is None if that is gone, and for its log. Each commit changes one."""
        # Not the change time: as root, SQLite sets a WAL's owner whenever it opens one.
        main, log = files.stamp(self.path), files.stamp(f"{self.path}-wal")
        # A commit shows only once this header says so. It is written later, through memory, and moves no stamp.
        try:
            header = files.read_bytes(f"{self.path}-shm", _INDEX_HEADER) if log else None
        except OSError:
            header = None
        return main, log and (log[:3], header)

    @contextmanager
    def connected(self) -> Iterator[sqlite3.Connection]:
        """The connection lasts no longer than this: an open one would stop a closing writer from tidying its WAL."""
        try:
            with inputs.unnoted(), closing(sqlite3.connect(self._address(), uri=True, timeout=_BUSY_SECONDS)) as opened:
                opened.text_factory = lambda data: data.decode(errors="replace")
                opened.set_authorizer(self._authorise)
                yield opened
        except sqlite3.Error as error:
            raise StoreError(f"SQLite says: {error}") from error
        except StoreError:
            raise
        except OSError as error:
            raise StoreError(files.describe(error)) from error

    def _authorise(self, action: int, table: str | None, *_: str | None) -> int:
        return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in self._tables else sqlite3.SQLITE_OK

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
        stamps = self.stamps()
        if self._copy is None or self._copy[0] != stamps:
            if self._copy:
                self._copy[1].cleanup()
            self._copy, folder = None, tempfile.TemporaryDirectory(prefix="yog-inspect-")
            for suffix in ("", "-wal"):
                shutil.copyfile(self.path + suffix, f"{folder.name}/copy.db{suffix}")
            self._copy = stamps, folder
        return f"{self._copy[1].name}/copy.db"
