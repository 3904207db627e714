"""A file that is appended to, of which each byte is read once."""

import codecs
import os
import time
from collections.abc import Iterator

from inspector.system.files import Stamp, open_regular, stamp_of, utf16_of

CHUNK = 256 << 10
_FINGERPRINT = 64


class RewrittenError(Exception):
    """The bytes already read are no longer the file's. Whatever was made of them must be thrown away."""


class GrowingFile:
    """Yields UTF-8, from UTF-16 too. `start` counts yielded bytes. No descriptor is kept between reads."""

    def __init__(self, path: str, start: int = 0) -> None:
        self.path = path
        self.stamp: Stamp | None = None
        self._start = start
        self._position = 0
        self._first = self._last = b""
        self._decoder: codecs.IncrementalDecoder | None = None
        self._to_discard = 0

    @property
    def progress(self) -> float:
        """1 once everything that was there at the last look has been read."""
        if self.stamp is None:
            return 0.0
        return self._position / self.stamp.size if self._position < self.stamp.size else 1.0

    def chunks(self, deadline: float) -> Iterator[bytes]:
        """What is new: at least one chunk, and then more until the monotonic `deadline`."""
        descriptor, found = open_regular(self.path)
        try:
            old, self.stamp = self.stamp, stamp_of(found)
            if old and self._position and not self._continues(descriptor, old, self.stamp):
                raise RewrittenError(self.path)
            if not self._position and not self._seek_start(descriptor, found.st_size):
                return
            while self._position < found.st_size:
                data = os.pread(descriptor, min(CHUNK, found.st_size - self._position), self._position)
                if not data:
                    raise RewrittenError(self.path)
                self._position += len(data)
                self._last = (self._last + data[-_FINGERPRINT:])[-_FINGERPRINT:]
                yield self._transcode(self._decoder, data) if self._decoder else data
                if time.monotonic() >= deadline:
                    return
        finally:
            os.close(descriptor)

    def _seek_start(self, descriptor: int, size: int) -> bool:
        self._first = os.pread(descriptor, _FINGERPRINT, 0)
        if len(self._first) == 1:
            # One byte does not tell the encoding, and is no line either.
            self.stamp = self.stamp and self.stamp._replace(size=0)
            return False
        if codec := utf16_of(self._first):
            self._decoder, self._to_discard = codecs.getincrementaldecoder(codec)("replace"), self._start
        else:
            self._position = min(self._start, size)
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

    def _transcode(self, decoder: codecs.IncrementalDecoder, data: bytes) -> bytes:
        data = decoder.decode(data).encode()
        discarded = min(self._to_discard, len(data))
        self._to_discard -= discarded
        return data[discarded:]
