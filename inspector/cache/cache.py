"""Values by kind, path and name. They are loaded a page at a time, and written a batch at a time."""

import os
import time
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from msgspec import DecodeError, msgpack

from inspector.cache.cache_file import CacheFile, Entry

_T = TypeVar("_T")
_WRITTEN_EVERY = 0.5
"""Seconds. A first reading that is killed loses no more than this."""
_PAGE = 500


class Cache:
    """With no file it stores nothing, but still carries what worker processes have read.

    It does not know whether a value is still true. Each value has its own `Fingerprint` for that.
    """

    def __init__(self, file: CacheFile | None = None) -> None:
        self.names_in_use: dict[str, set[str]] = {}
        """For some paths, all the names that they still have."""
        self.searched: set[str] = set()
        """The folders under which a file that has entries, and was not asked about, may be gone."""
        self.has_answered = False
        self.is_sparse = False
        """Few entries will be asked for, so each is loaded alone, and no others are checked."""
        self._file = file
        self._loaded: dict[bytes, bytes] = {}
        """What has been loaded and not yet asked for."""
        self._edges: list[bytes] = []
        """The start and then the end of each range of keys that has been loaded, in order."""
        self._asked: set[str] = set()
        self._unwritten: list[Entry] = []
        self._written_at = time.monotonic()
        self._has_written = self._is_collecting = False

    @property
    def is_storing(self) -> bool:
        return self._file is not None or self._is_collecting

    def take(self, kind: str, path: str, decoder: "msgpack.Decoder[_T]", name: str = "") -> _T | None:
        """Return a value, which is then no longer kept in memory. To ask in order of path keeps the least there."""
        key = os.fsencode(f"{kind}\0{path}\0{name}")
        self._asked.add(path)
        if data := self._loaded.pop(key, None) or self._load_from(key):
            self.has_answered = True
            try:
                return decoder.decode(data)
            except DecodeError:  # A plug-in may have put a wrong type in it.
                return None
        return None

    def put(self, kind: str, path: str, value: Any, name: str = "") -> None:
        # A text with half a surrogate pair in it cannot be encoded, as when a file's name is not UTF-8.
        with suppress(UnicodeEncodeError, OverflowError, TypeError, RecursionError):
            if self.is_storing:
                self._add([Entry(os.fsencode(f"{kind}\0{path}\0{name}"), msgpack.encode(value))])

    @contextmanager
    def collecting(self) -> Iterator[list[Entry]]:
        """Gather what is put meanwhile in a list, so that a worker process can send it back."""
        unwritten, self._unwritten, self._is_collecting = self._unwritten, [], True
        try:
            yield self._unwritten
        finally:
            self._unwritten, self._is_collecting = unwritten, False

    def absorb(self, entries: Collection[Entry]) -> None:
        """Take in what a worker process has collected."""
        self._loaded.update(entries)
        if self._file:
            self._add(entries)

    def flush(self) -> None:
        if self._file and self._unwritten:
            self._file.write(self._unwritten)
            self._has_written = True
        self._unwritten, self._written_at = [], time.monotonic()

    def close(self) -> None:
        """Write the rest, and drop the entries that are of no more use."""
        self.flush()
        # Other folders are checked only along with a write, so that a command which reads little stays quick.
        if not self.is_sparse and (self._has_written or self.searched or self.names_in_use):
            self.drop_unwanted(("",) if self._has_written else (*self.searched, *self.names_in_use))

    def drop_unwanted(self, roots: tuple[str, ...]) -> None:
        """Under those paths, drop the entries whose files are gone, or whose names a path no longer has."""
        unwanted = []
        for key in self._file.all_keys() if self._file else ():
            path, _, name = os.fsdecode(key).partition("\0")[2].partition("\0")
            if name and path in self.names_in_use:
                is_wanted = name in self.names_in_use[path]
            else:
                is_wanted = path in self._asked or not path.startswith(roots) or os.path.lexists(path)
            if not is_wanted:
                unwanted.append(key)
        if self._file and unwanted:
            self._file.write((), unwanted)

    def _load_from(self, key: bytes) -> bytes | None:
        """Load a page that starts at a key, unless it has been loaded, and return that key's value."""
        at = bisect_right(self._edges, key)
        if self._file is None or self._is_collecting or at % 2:
            return None
        end = min([key.partition(b"\0")[0] + b"\1", *self._edges[at : at + 1]])
        size = 1 if self.is_sparse else _PAGE
        page = self._file.entries_from(key, end, size)
        self._edges[at:at] = key, (page[-1].key + b"\0" if len(page) == size else end)
        for each in page:
            self._loaded.setdefault(*each)
        return self._loaded.pop(key, None)

    def _add(self, entries: Iterable[Entry]) -> None:
        self._unwritten += entries
        if not self._is_collecting and time.monotonic() - self._written_at > _WRITTEN_EVERY:
            self.flush()
