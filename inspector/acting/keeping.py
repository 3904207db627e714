"""Copies files into the folder of kept runs. Whenever it is stopped, every copy there is whole, and none is lost."""

import errno
import fcntl
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum, auto
from itertools import count
from typing import BinaryIO

from inspector.discovery.kept import MARKER, VERSION, copy_of, version_problem
from inspector.model.problem import InspectError
from inspector.system import files
from inspector.system.inputs import SETTLED_AFTER
from inspector.system.packing import unpacking, zstd

_CHUNK = 1 << 20
_DRAFT = ".draft"


class Outcome(StrEnum):
    ADDED = auto()
    CONTINUED = auto()
    DIVERGED = auto()
    """The file no longer begins with its copy, which stays under a numbered name."""
    UNCHANGED = auto()


@contextmanager
def holding(folder: str) -> Iterator[None]:
    """Make the folder if need be, and wait until no other `keep` writes there. What is made meanwhile is private."""
    mask = os.umask(0o077)
    try:
        os.makedirs(folder, exist_ok=True)
        with open(f"{folder}/.lock", "wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if problem := version_problem(folder):
                raise InspectError(f"{folder}: {problem}")
            if not os.path.exists(f"{folder}/{MARKER}"):
                with _draft_in(folder) as draft:
                    draft.write(f"{json.dumps({'version': VERSION})}\n".encode())
                _move(f"{folder}/{_DRAFT}", f"{folder}/{MARKER}")
            yield
    finally:
        os.umask(mask)


def keep_file(path: str, folder: str) -> Outcome:
    """Call it while `holding` the folder. Raises OSError if the file cannot be read or its copy written."""
    copy, draft = copy_of(path, folder), f"{folder}/{_DRAFT}"
    original, old = os.stat(path), files.status(copy)
    # A file can change again without its times showing it, unless it had been at rest when it was copied.
    if old and old.st_mtime_ns == original.st_mtime_ns and old.st_ctime > original.st_ctime + SETTLED_AFTER:
        return Outcome.UNCHANGED
    with _draft_in(folder) as packed:
        _pack(path, packed)
        os.utime(packed.fileno(), ns=(original.st_atime_ns, original.st_mtime_ns))
    outcome = _against(copy, draft) if old else Outcome.ADDED
    os.makedirs(os.path.dirname(copy), exist_ok=True)
    if outcome is Outcome.DIVERGED:
        _move(copy, next(name for number in count(1) if not os.path.lexists(name := copy_of(path, folder, number))))
    _move(draft, copy)
    return outcome


@contextmanager
def _draft_in(folder: str) -> Iterator[BinaryIO]:
    try:
        with open(f"{folder}/{_DRAFT}", "wb") as draft:
            yield draft
            draft.flush()
            os.fsync(draft)
    except BaseException:
        with suppress(OSError):
            os.unlink(f"{folder}/{_DRAFT}")
        raise


def _pack(path: str, packed: BinaryIO) -> None:
    options = {zstd().CompressionParameter.checksum_flag: 1}
    with open(files.open_regular(path)[0], "rb") as file, zstd().ZstdFile(packed, "w", options=options) as target:
        try:
            shutil.copyfileobj(unpacking(path, file), target, _CHUNK)
        except (OSError, MemoryError):
            raise
        except Exception as error:  # Each library has an error type of its own for damaged data.
            raise OSError(errno.EINVAL, f"is damaged ({error})", path) from error
    packed.flush()


def _against(copy: str, draft: str) -> Outcome:
    with zstd().open(copy) as old, zstd().open(draft) as new:
        with suppress(EOFError, zstd().ZstdError):
            while chunk := old.read(_CHUNK):
                if new.read(len(chunk)) != chunk:
                    return Outcome.DIVERGED
            return Outcome.CONTINUED if new.read(1) else Outcome.UNCHANGED
        return Outcome.DIVERGED


def _move(source: str, target: str) -> None:
    """The new name is on the disk before this returns."""
    os.replace(source, target)
    folder = os.open(os.path.dirname(target), os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
