"""Asks hosts for a JSON document, all at once, within limits of time and size."""

import os
import re
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from inspector.present import units
from inspector.present.text import one_line
from inspector.remote.host import Host
from inspector.schema import codec
from inspector.system.json_values import Json, obj, text

MOST_BYTES = 256 << 20
_MOST_ERROR_BYTES = 64 << 10
_MOST_AT_ONCE = 64
_TICK = 0.05
# A login script may print before the document does, and a terminal makes it indented.
_DOCUMENT_START = re.compile(rb'\{(\r?\n *)?"schema":')
_OWN_MESSAGE = re.compile("^yog-inspect(?: [a-z]+)?: (?:error: )?(.*(?:\n  [^-].*)*)", re.MULTILINE)
_OLDEST = (0, 3)
_TOO_OLD = "its yog-inspect is older than 0.3.0. Upgrade it there"
_NOT_FOUND = re.compile(r"yog-inspect.{0,30}(not found|no such file)", re.IGNORECASE)


class Answer(NamedTuple):
    """With both a document and a failure, the document may be incomplete."""

    host: Host
    document: Json | None = None
    failure: str | None = None
    warnings: tuple[str, ...] = ()
    has_nothing: bool = False
    """Its only failure is that it has no runs, or not the one that was chosen."""
    was_refused: bool = False
    """Its yog-inspect ran, and gave a message in place of a document."""


class _NoAnswerError(Exception):
    """The message says why, as a clause."""


def ask_all(hosts: Sequence[Host], ask_one: Callable[[Host, threading.Event], Answer]) -> Generator[Answer, None, None]:
    """Yield each answer as it comes. Closing the iterator ends the commands that are still running."""
    stop = threading.Event()
    with ThreadPoolExecutor(_MOST_AT_ONCE) as pool:
        try:
            for asked in as_completed([pool.submit(ask_one, host, stop) for host in hosts]):
                yield asked.result()
        finally:
            stop.set()


def ask(host: Host, arguments: Sequence[str], timeout: float, stop: threading.Event, given: str = "") -> Answer:
    """`given` is the command's standard input."""
    command = host.command(arguments)
    try:
        with TemporaryFile() if given else open(os.devnull, "r+b") as stdin:
            stdin.write(given.encode())
            stdin.seek(0)
            code, printed, errors = _run(command, stdin, timeout, stop)
    except _NoAnswerError as error:
        return Answer(host, failure=str(error))
    except OSError as error:
        return Answer(host, failure=f"cannot run {command[0]} here: {error.strerror}")
    said = [one_line(each) for each in _OWN_MESSAGE.findall(errors)]
    if start := _DOCUMENT_START.search(printed):
        data, end, _ = printed[start.start() :].partition(b"\n}" if start[1] else b"\n")
        return _read(host, data + end, code, said)
    if code == 127 or (not said and _NOT_FOUND.search(errors)):
        return Answer(host, failure="yog-inspect is not installed there, or is not on its PATH")
    last_line = errors.strip().rpartition("\n")[2]
    why = said[-1].removesuffix(" Looked for:") if said else one_line(last_line)
    return Answer(host, failure=why or f"it gave no answer, and its command exited with {code}", was_refused=bool(said))


def _read(host: Host, data: bytes, code: int, warnings: Sequence[str]) -> Answer:
    try:
        document = obj(codec.parse(data))
    except (ValueError, RecursionError):
        return Answer(host, failure="its answer is not whole JSON")
    if tuple(map(int, re.findall("[0-9]{1,9}", text(document.get("version")))[:2])) < _OLDEST:
        return Answer(host, failure=_TOO_OLD)
    if document.get("schema") != codec.SCHEMA:
        return Answer(host, failure="its answer is not one that this version reads")
    if "nothing" in document:
        return Answer(host, failure=one_line(text(document["nothing"])), has_nothing=True)
    is_whole = code == document.get("exit_code", 1 if document.get("matches") == [] else 0)
    failure = None if is_whole else f"its answer may be incomplete, as it exited with {code}"
    return Answer(host, document, failure, tuple(warnings))


def _run(command: Sequence[str], stdin: IO[bytes], timeout: float, stop: threading.Event) -> tuple[int, bytes, str]:
    """`communicate` has no limit on size, and waits for any helper that keeps a pipe open, as ssh's master may."""
    deadline = time.monotonic() + timeout
    pipe, printed, errors = subprocess.PIPE, bytearray(), bytearray()
    if stop.is_set():
        raise _NoAnswerError("it was not waited for")
    process = subprocess.Popen(command, stdin=stdin, stdout=pipe, stderr=pipe, start_new_session=True)
    with process, selectors.DefaultSelector() as selector:
        for stream, kept in ((process.stdout, printed), (process.stderr, errors)):
            selector.register(stream or 0, selectors.EVENT_READ, kept)
        try:
            while True:
                has_exited = process.poll() is not None
                ready = selector.select(0 if has_exited else _TICK if selector.get_map() else _TICK / 10)
                for key, _ in ready:
                    key.data.extend(chunk := os.read(key.fd, 1 << 20))
                    if not chunk:
                        selector.unregister(key.fileobj)
                del errors[:-_MOST_ERROR_BYTES]
                if has_exited and not ready:
                    return process.returncode, bytes(printed), errors.decode(errors="replace")
                _check_limits(len(printed), deadline, timeout, stop)
        finally:
            if process.poll() is None:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)


def _check_limits(size: int, deadline: float, timeout: float, stop: threading.Event) -> None:
    if size > MOST_BYTES:
        raise _NoAnswerError(f"its answer is over {MOST_BYTES >> 20} MiB. Narrow it with --since or -c")
    if stop.is_set():
        raise _NoAnswerError("it was not waited for")
    if time.monotonic() > deadline:
        raise _NoAnswerError(f"it did not answer within {units.duration(timeout)}. --host-timeout allows longer")
