"""Reading files and folders that may be missing, huge, or not files at all."""

import errno
import os
import stat
import time
from collections.abc import Iterator
from typing import NamedTuple

from inspector.system import inputs
from inspector.system.encoding import as_utf8
from inspector.system.packing import unpacking, zstd

MAX_BYTES = 64 << 20
"""The longest line, and the largest JSON document, that is parsed."""


class Stamp(NamedTuple):
    """Differs whenever a file was written, replaced, or made readable."""

    inode: int
    size: int
    modified_at: float
    changed_ns: int


def _stat(path: str) -> os.stat_result:
    """Call `os.stat`, and note the path as an input of whatever is being read."""
    noted = inputs.active()
    if noted is None:
        return os.stat(path)
    try:
        found = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        noted.add(path, None)
        raise
    except (OSError, ValueError):
        inputs.spoil()
        raise
    noted.add(path, found)
    return found


def status(path: str) -> os.stat_result | None:
    try:
        return _stat(path)
    except (OSError, ValueError):
        return None


def is_forbidden(path: str) -> bool:
    """Whether we may not even know if it exists."""
    try:
        os.stat(path)
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)
    return False


def stamp(path: str) -> Stamp | None:
    found = status(path)
    return stamp_of(found) if found else None


def stamp_of(found: os.stat_result) -> Stamp:
    return Stamp(found.st_ino, found.st_size, found.st_mtime, found.st_ctime_ns)


def modified_at(path: str) -> float | None:
    found = status(path)
    return found.st_mtime if found else None


def require_regular(path: str) -> None:
    """Raise OSError for anything but a regular file. Opening a FIFO would block us, or wake its writer."""
    mode = _stat(path).st_mode
    if not stat.S_ISREG(mode):
        kind = "a folder" if stat.S_ISDIR(mode) else "a pipe" if stat.S_ISFIFO(mode) else "a device or socket"
        raise OSError(errno.EINVAL, f"is {kind}, not a file", path)


def open_regular(path: str) -> tuple[int, os.stat_result]:
    require_regular(path)
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        inputs.spoil()
        raise
    return descriptor, os.fstat(descriptor)


def read_bytes(path: str, limit: int = MAX_BYTES, *, whole: bool = False) -> bytes:
    """Read up to `limit` bytes. With `whole`, a longer file is refused."""
    descriptor, found = open_regular(path)
    try:
        if whole and found.st_size > limit:
            raise OSError(errno.EFBIG, f"is larger than the {limit >> 20} MiB limit", path)
        return os.read(descriptor, min(limit, found.st_size))
    except OSError:
        inputs.spoil()
        raise
    finally:
        os.close(descriptor)


def read_start(path: str, limit: int = MAX_BYTES, *, whole: bool = False) -> bytes:
    """Read like `read_bytes`, but as UTF-8 with no BOM."""
    return as_utf8(read_bytes(path, limit, whole=whole))


def read_end(path: str, limit: int) -> bytes:
    descriptor, found = open_regular(path)
    try:
        if found.st_size > limit:
            return os.pread(descriptor, limit, found.st_size - limit)
    finally:
        os.close(descriptor)
    return read_start(path, limit)


def read_side_file(path: str, limit: int = MAX_BYTES, *, whole: bool = False) -> bytes:
    """Read like `read_start`. A file that is not there may have been packed along with its run."""
    if status(path) or not status(f"{path}.zst"):
        return read_start(path, limit, whole=whole)
    with open(open_regular(f"{path}.zst")[0], "rb") as packed:
        try:
            data = unpacking(".zst", packed).read(limit + 1)
        except (EOFError, zstd().ZstdError) as error:
            raise OSError(errno.EINVAL, "is damaged", path) from error
    if whole and len(data) > limit:
        raise OSError(errno.EFBIG, f"is larger than the {limit >> 20} MiB limit", path)
    return as_utf8(data[:limit])


def read_text(path: str, limit: int = 4096) -> str:
    """For files that are only nice to have: empty if it cannot be read."""
    try:
        return read_side_file(path, limit).decode(errors="replace")
    except (OSError, ValueError):
        return ""


def stored_text(path: str) -> str:
    """Read a file that a harness keeps beside a run. A link is not followed, since it could lead anywhere."""
    is_its_own = all(os.path.realpath(each) == each for each in (path, f"{path}.zst"))
    return read_text(path, MAX_BYTES) if is_its_own else ""


def describe(error: OSError, path: str | None = None) -> str:
    """Return the file's name and the cause, as a clause."""
    name = os.path.basename(path or error.filename or "")
    cause = error.strerror or str(error)
    if not name:
        return cause
    if isinstance(error, FileNotFoundError):
        return f"{name} is missing"
    return f"{name} {cause}" if cause.startswith("is ") else f"{name}: {cause[:1].lower()}{cause[1:]}"


def names_in(folder: str) -> list[str]:
    if inputs.active() and status(folder) is None:
        return []
    try:
        return os.listdir(folder)
    except NotADirectoryError:
        return []
    except (OSError, ValueError):
        inputs.spoil()
        return []


class Listing:
    """A folder's names, listed again only when it has changed. The folder is open only for that instant."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.names: frozenset[str] = frozenset()
        self.problem: str | None = None
        self._stamp: Stamp | None = None
        self._trusted_at: float | None = None

    def refresh(self) -> bool:
        """Whether the names differ from last time."""
        problem = None
        try:
            found = _stat(self.folder)
            now = time.time()
            if stamp_of(found) == self._stamp and (self._trusted_at is None or now < self._trusted_at):
                return False
            # A second change within the clock's tick leaves the stamp as it is, so a fresh stamp is checked once more.
            tick = 0.02 if found.st_mtime_ns % 1_000_000_000 else 2.0
            self._trusted_at = found.st_mtime + tick if abs(now - found.st_mtime) < tick else None
            self._stamp = stamp_of(found)
            names = frozenset(os.listdir(self.folder))
        except (FileNotFoundError, NotADirectoryError):
            names, self._stamp = frozenset(), None
        except OSError as error:
            names, problem = frozenset(), describe(error)
            inputs.spoil()
        changed = names != self.names or problem != self.problem
        if changed:
            self.names, self.problem = names, problem
        return changed


def files_below(folder: str, depth: int) -> Iterator[str]:
    """Yield the paths under a folder, at most `depth` folders down, in order of name."""
    for name in sorted(names_in(folder)):
        path = f"{folder}/{name}"
        if "." in name and not os.path.isdir(path):
            yield path
        elif depth:
            yield from files_below(path, depth - 1)
