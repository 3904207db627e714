"""Opens a file as one JSON record a line, even if it is compressed, one array or indented."""

import errno
import json
import os
import re
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, islice, repeat

from inspector.system import files
from inspector.system.clock import TimeIsUp
from inspector.system.encoding import to_utf8
from inspector.system.files import MAX_BYTES
from inspector.system.growing import CHUNK, GrowingFile, RewrittenError
from inspector.system.json_values import MAX_VALUES, Json, is_too_dense, parse
from inspector.system.packing import unpacking

MAX_UNPACKED = 2 << 30
_PACKED = (".gz", ".zst")
_BACKUP = re.compile(r"\.~[0-9]+~$")
_NOT_NESTED = re.compile(rb'(?<![:\[, ])\{"')
_MOST_SPLITS = 32
_LAYOUT_SHOWS = 4 << 10
# The first record either opens an array, or is spread over lines, or ends at a bare carriage return.
_FIRST_RECORD = re.compile(rb'^[ \t]*(?:(?P<document>\[\s*\{\s*"|\{\s*\n\s*"|\{"[^\n]*\}\r\{)|\{)', re.MULTILINE)
_BETWEEN_RECORDS = re.compile(r"[^{]*")


def unpacked_name(name: str) -> str:
    """A numbered backup, as in `a.jsonl.~1~.zst`, has its original's name too."""
    stem, extension = os.path.splitext(name)
    return _BACKUP.sub("", stem) if extension.lower() in _PACKED else name


def is_plain(path: str) -> bool:
    """Say whether the file's own bytes are UTF-8 records, one a line, so that it can be read from any offset."""
    if unpacked_name(path) != path:
        return False
    start = files.read_bytes(path, _LAYOUT_SHOWS)
    return to_utf8(start) is None and _document_start(start) is None


def open_records(path: str, start: int = 0) -> GrowingFile:
    if unpacked_name(path) == path and _document_start(files.read_start(path, _LAYOUT_SHOWS)) is None:
        return GrowingFile(path, start)
    return _ConvertedFile(path, start)


def records_start(path: str, limit: int) -> bytes:
    """Return the file's first bytes, unpacked and in UTF-8."""
    if unpacked_name(path) == path:
        return files.read_start(path, limit)
    return b"".join(islice(unpacked_chunks(path), limit // CHUNK + 1))[:limit]


def records_end(path: str, limit: int) -> bytes:
    """Return the file's last bytes, unpacked."""
    if unpacked_name(path) == path:
        return files.read_end(path, limit)
    return b"".join(deque(unpacked_chunks(path), limit // CHUNK + 2))[-limit:]


def first_records(start: bytes, most: int) -> list[Json]:
    """Return the whole JSON objects among a file's first bytes."""
    if _document_start(start) is None:
        lines: Iterable[bytes] = start.split(b"\n", most)[:most]
    else:
        lines = islice(_lines_of_document(start), most)
    parsed = (parse(line) for line in lines if line.rstrip().endswith(b"}"))
    return [record for record in parsed if type(record) is dict]


def unpacked_chunks(path: str, size: int = CHUNK) -> Generator[bytes, None, None]:
    """Yield the whole file in UTF-8. Raises OSError if it is damaged or too large."""
    descriptor, _ = files.open_regular(path)
    with open(descriptor, "rb", buffering=0) as packed:
        try:
            file = unpacking(path, packed)
            data = file.read(size)
            convert = to_utf8(data) or bytes
            while data:
                yield convert(data)
                if file is not packed and file.tell() > MAX_UNPACKED:
                    raise OSError(f"it holds more than the {MAX_UNPACKED >> 30} GiB limit")
                data = file.read(size)
        except MemoryError:
            raise
        except Exception as error:  # Each library has an error type of its own for damaged data.
            raise OSError(errno.EINVAL, f"is damaged or too large to unpack ({error})", path) from error


def _document_start(start: bytes) -> int | None:
    first = _FIRST_RECORD.search(start, 0, _LAYOUT_SHOWS)
    return first.start() if first and first["document"] else None


def _lines_of_document(data: bytes) -> Iterator[bytes]:
    """Yield each outermost object on a line of its own. What does not parse is yielded as it is, and ends it."""
    document, at, decoder = data[_document_start(data) :].decode(errors="replace"), 0, json.JSONDecoder()
    while (gap := _BETWEEN_RECORDS.match(document, at)) and (start := gap.end()) < len(document):
        try:
            at = decoder.raw_decode(document, start)[1]
        except (ValueError, RecursionError):
            at = len(document)
        yield document[start:at].replace("\n", " ").encode() + b"\n"


class _ConvertedFile(GrowingFile):
    """A file that cannot be read from an offset. It is converted from its start, and any change is a rewrite."""

    def __init__(self, path: str, start: int) -> None:
        super().__init__(path, start)
        self._pieces = _converted_pieces(path)
        self._ended = False

    @property
    def progress(self) -> float:
        """How much it holds is not known before its end."""
        return 1.0 if self._ended else 0.5

    def chunks(self, time_is_up: TimeIsUp, end: int | None = None) -> Iterator[bytes]:
        old, self.stamp = self.stamp, files.stamp_of(os.stat(self.path))
        if old and old != self.stamp:
            raise RewrittenError(self.path)
        yield self._unread_part(end)
        while not self._ended and (end is None or self.offset < end):
            piece, self.keeps_lines = next(self._pieces, (None, self.keeps_lines))
            self._ended = piece is None
            self._keep(piece or b"")
            yield self._unread_part(end)
            if time_is_up():
                return


def _converted_pieces(path: str) -> Iterator[tuple[bytes, bool]]:
    """Yield a file's records in pieces, each with whether its lines are the file's own."""
    chunks = unpacked_chunks(path)
    start = next(chunks, b"")
    if _document_start(start) is None:
        yield from zip(chain((start,), chunks), repeat(True))
        return
    data = b"".join((start, *islice(chunks, MAX_BYTES // CHUNK)))
    if len(data) > MAX_BYTES or is_too_dense(data):
        limit = f"is one JSON document past the limit of {MAX_BYTES >> 20} MiB or {MAX_VALUES:,} values"
        raise OSError(errno.EFBIG, f"{limit}. `jq -c '.[]'` puts an array's records on lines", path)
    yield from zip(_lines_of_document(data), repeat(False))


def split_run_together(line: bytes) -> tuple[bytes, bytes] | None:
    """Split a line that does not parse before a whole record that ends it, as when a newline or more was lost."""
    starts = islice(_NOT_NESTED.finditer(line, 1), _MOST_SPLITS)
    at = next((each.start() for each in starts if type(parse(line[each.start() :], strict=True)) is dict), None)
    return (line[:at], line[at:]) if at else None
