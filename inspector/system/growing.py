"""A file that is appended to, of which each byte is read once."""

import os
from collections.abc import Callable, Iterator

from inspector.system import inputs
from inspector.system.clock import TimeIsUp, never
from inspector.system.encoding import ENCODING_SHOWS, to_utf8
from inspector.system.files import Stamp, open_regular, stamp_of

CHUNK = 96 << 10
_UNHURRIED_CHUNK = 256 << 10
"""This is decoded 5% faster, and anything larger no longer fits the processor's caches."""
_FINGERPRINT = 64


class RewrittenError(OSError):
    """The bytes already read are no longer the file's. Whatever was made of them must be thrown away."""

    def __init__(self, path: str) -> None:
        super().__init__(None, "it was rewritten while it was read", path)


class GrowingFile:
    """Yields UTF-8, and offsets count the bytes that it yields. No descriptor is kept between reads."""

    keeps_lines = True
    """Whether the lines that it yields are the file's own."""
    problem: str | None = None

    def __init__(self, path: str, start: int = 0) -> None:
        self.path = path
        self.stamp: Stamp | None = None
        self.offset = start
        self._position = 0
        self._first = self._last = b""
        self._convert: Callable[[bytes], bytes] | None = None
        self._converted, self._converted_to = b"", 0
        """The last piece that was converted, and the offset of its end."""

    @property
    def progress(self) -> float:
        """The share that is read of what was there at the last look."""
        if self.stamp is None:
            return 0.0
        return self._position / self.stamp.size if self._position < self.stamp.size else 1.0

    def chunks(self, time_is_up: TimeIsUp, end: int | None = None) -> Iterator[bytes]:
        """Yield what is new before `end`: at least one chunk, and then more until time is up."""
        descriptor, found = open_regular(self.path)
        try:
            old, self.stamp = self.stamp, stamp_of(found)
            if old and self._position and not self._continues(descriptor, old, self.stamp):
                raise RewrittenError(self.path)
            if not self._position and not self._seek_start(descriptor, found.st_size):
                return
            yield self._unread_part(end)
            size = _UNHURRIED_CHUNK if time_is_up is never else CHUNK
            while self._position < found.st_size and (end is None or self.offset < end):
                wanted = size if end is None or self._convert else min(size, end - self.offset)
                data = os.pread(descriptor, min(wanted, found.st_size - self._position), self._position)
                if not data:
                    raise RewrittenError(self.path)
                self._position += len(data)
                self._last = (self._last + data[-_FINGERPRINT:])[-_FINGERPRINT:]
                if self._convert:
                    self._keep(self._convert(data))
                    yield self._unread_part(end)
                else:
                    self.offset += len(data)
                    yield data
                if time_is_up():
                    return
        except OSError:
            inputs.spoil()
            raise
        finally:
            os.close(descriptor)

    def _keep(self, converted: bytes) -> None:
        self._converted = converted
        self._converted_to += len(converted)

    def _unread_part(self, end: int | None) -> bytes:
        """Take what lies between `offset` and `end` from the last converted piece."""
        stop = self._converted_to if end is None else min(end, self._converted_to)
        if stop <= self.offset:
            return b""
        begins_at = self._converted_to - len(self._converted)
        part, self.offset = self._converted[self.offset - begins_at : stop - begins_at], stop
        if stop == self._converted_to:
            self._converted = b""
        return part

    def _seek_start(self, descriptor: int, size: int) -> bool:
        self._first = os.pread(descriptor, _FINGERPRINT, 0)
        if len(self._first) < ENCODING_SHOWS and not self._first.endswith(b"\n"):
            # So few bytes do not tell the encoding, and are no line either.
            self._position = 0
            self.stamp = self.stamp and self.stamp._replace(size=0)
            return False
        self._convert = to_utf8(self._first)
        if self._convert is None:
            self._position = min(self.offset, size)
        return True

    def _continues(self, descriptor: int, old: Stamp, new: Stamp) -> bool:
        if new == old:
            return True
        rewritten_in_place = new.size == old.size and new.modified_at != old.modified_at
        return (
            new.inode == old.inode
            and new.size >= self._position
            and not rewritten_in_place
            and os.pread(descriptor, len(self._first), 0) == self._first
            and os.pread(descriptor, len(self._last), self._position - len(self._last)) == self._last
        )
