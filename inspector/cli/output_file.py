"""Writes an output file whole or not at all, and never over an input."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from inspector.cli.own_files import holds_a_run, is_input
from inspector.model.problem import InspectError
from inspector.reading.inspection import Inspection


def check_writable(path: str, inspection: Inspection) -> None:
    """Raise an `InspectError` if it is already plain that `write_whole` would fail."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    with _explained(path):
        if os.path.isdir(target) or path.endswith("/"):
            raise InspectError(f"{path or repr(path)}: it is a folder, so it is not written. Name a file.")
        if is_input(target, inspection) or holds_a_run(target):
            raise _refusal(path)
        if _is_stream(path):
            return
        if not os.path.isdir(folder):
            raise InspectError(f"{path}: cannot be written: there is no folder {folder}. Make it first.")
        if not os.access(folder, os.W_OK) or (os.path.exists(target) and not os.access(target, os.W_OK)):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


def write_whole(path: str, data: bytes, inspection: Inspection) -> None:
    """Replace the file at `path` in one step, unless it is an input. A device or a pipe is written to instead."""
    check_writable(path, inspection)
    with _explained(path):
        if _is_stream(path):
            _write_to_stream(path, data)
        else:
            _replace(os.path.realpath(path), data)


def append_whole(path: str, data: bytes, inspection: Inspection) -> None:
    """Add to the end of a file that is not an input. If only a part fits, that part is removed again."""
    # The content is not judged here, since what was appended earlier may quote a run's records.
    if is_input(os.path.realpath(path), inspection):
        raise _refusal(path)
    with _explained(path):
        size = os.path.getsize(path) if os.path.exists(path) else 0
        try:
            _write_to_stream(path, data)
        except BaseException:
            with suppress(OSError):
                os.truncate(path, size)
            raise


def standard_descriptor(path: str) -> int | None:
    """Return 1 if the path leads to our standard output, 2 if to our standard error, and otherwise None."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


def _refusal(path: str) -> InspectError:
    return InspectError(f"{path}: it is one of the inputs or a part of a run, so it is not written. Name another file.")


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InspectError(f"{path}: cannot be written: {(error.strerror or str(error)).lower()}.") from None


def _is_stream(path: str) -> bool:
    """Say whether the path is a device, a pipe or one of our descriptors, none of which may be replaced."""
    try:
        is_regular = stat.S_ISREG(os.stat(path).st_mode)
    except FileNotFoundError:
        return False
    is_descriptor = os.path.realpath(os.path.dirname(path)) == os.path.realpath("/dev/fd")
    return not is_regular or is_descriptor or standard_descriptor(path) is not None


def _write_to_stream(path: str, data: bytes) -> None:
    descriptor = standard_descriptor(path)
    if descriptor:
        sys.stdout.flush()
    # Opening /dev/stdout anew would lose our position in a file, and fails on a socket.
    with open(os.dup(descriptor) if descriptor else path, "ab") as stream:
        stream.write(data)


def _replace(target: str, data: bytes) -> None:
    # `tempfile` would make the draft private, where an output file should follow the umask.
    draft = os.path.join(os.path.dirname(target), f".yog-inspect-{os.urandom(8).hex()}")
    try:
        with open(draft, "xb") as file:
            with suppress(OSError):  # There may be no earlier file, or no permissions on this file system.
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
