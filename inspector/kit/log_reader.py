"""Passes the records of a file through a decoder to a builder."""

import io
import os
from collections.abc import Sequence

from inspector.builder.builder import Builder, spoiled_by
from inspector.kit.format import Log
from inspector.model.events import Event, Repeated, TitleRank, TurnStarted, Unknown
from inspector.model.facts import NOT_JSON, UNPARSEABLE
from inspector.system import files
from inspector.system.clock import TimeIsUp, never
from inspector.system.growing import CHUNK
from inspector.system.json_values import parse_object
from inspector.system.lines import Lines
from inspector.system.records import is_plain, open_records, split_run_together
from inspector.system.typed_json import parser_for

_START_READ = 128 << 10
_ENDS_READ = (64 << 10, 256 << 10, 1 << 20, 4 << 20, 16 << 20)
_WORTH_A_GLANCE = 2 << 20
_Parsed = tuple[object, bytes, int, int, int]
"""A record or None, its line, that line's number, and the offsets of its start and end."""


class LogReader:
    """Reads on from `start`, each byte once. With `earlier`, the files that this one continues come first."""

    def __init__(self, path: str, log: Log, start: int = 0, *, keep_text: bool = False, earlier: bool = False) -> None:
        self._paths = [*log.earlier_files, path] if earlier else [path]
        self._log = log
        self._parse_line = parser_for(log.fields, keep_text) if log.fields else parse_object
        self.builder = Builder(path, keep_text=keep_text)
        self._line = 0
        self._is_numbered = True
        self._taken_early = False
        """The last line was taken before its newline came."""
        self._open(start)

    @property
    def progress(self) -> float:
        return 0.0 if self._paths else self.file.progress

    @property
    def problem(self) -> str | None:
        return self._lines.problem or self.file.problem

    def read(self, time_is_up: TimeIsUp, end: int | None = None) -> bool:
        """Read up to `end`, or all there is. Return False if time ran out first."""
        while True:
            for chunk in self.file.chunks(time_is_up, end):
                self.feed(chunk)
            if end is not None and self.file.offset >= end:
                break
            if self.file.progress < 1:
                return False
            if not self._paths:
                break
            self.feed_unfinished()
            self.builder.fold((TurnStarted(), Repeated()))
            self._open(0)
        self.feed_unfinished()
        return True

    def jump(self, offset: int) -> None:
        """Go on from the start of a later line, with a new decoder, and without line numbers."""
        self._is_numbered = False
        self.builder.forget_calls()
        self._start_at(offset)

    def feed(self, data: bytes) -> None:
        for offset, run in self._lines.feed(data):
            lines = io.BytesIO(run)
            if self._taken_early:
                self._taken_early = False
                lines.readline()
            self._take(lines, offset)

    def feed_unfinished(self) -> None:
        """Take a last line that parses, although it lacks its newline."""
        line = b"" if self._taken_early else self._lines.unfinished()
        if line and parse_object(line) is not None:
            self._take(io.BytesIO(line), self._lines.offset)
            self._taken_early = True

    def _take(self, lines: io.BytesIO, offset: int) -> None:
        """Parse all of the lines, then decode them all, and then fold them all.

        Each stage then stays in the processor's caches, which takes a sixth less time than going line by line.
        """
        batch: list[_Parsed] = []
        self._line = self._parse_into(batch, lines, offset, self._line)
        decoded = self._decode(batch)
        builder, place, keeps_lines = self.builder, self.builder.place, self.file.keeps_lines and self._is_numbered
        for (_, line, number, start, end), events in zip(batch, decoded, strict=True):
            place.raw, place.start, place.end = line, start, end
            place.line = number if keeps_lines else None
            try:
                builder.fold(events)
            except Exception as error:  # noqa: BLE001 - it is counted, and shown with the other unusable records.
                builder.fold(spoiled_by(error))

    def _parse_into(self, batch: list[_Parsed], lines: io.BytesIO, offset: int, number: int) -> int:
        """Parse the lines that follow the one with that number, and return the number of the last."""
        is_skipped = self._log.skip.match if self._log.skip else None
        parse_line = self._parse_line
        for line in lines:
            number += 1
            if is_skipped and is_skipped(line):
                continue
            record, end = parse_line(line), offset + lines.tell()
            if record is None:
                self._mend_into(batch, line, end - len(line), number)
            else:
                batch.append((record, line, number, end - len(line), end))
        return number

    def _mend_into(self, batch: list[_Parsed], line: bytes, start: int, number: int) -> None:
        if line.startswith(b"{") and (pieces := split_run_together(line)):
            self._parse_into(batch, io.BytesIO(pieces[0]), start, number - 1)
            self._parse_into(batch, io.BytesIO(pieces[1]), start + len(pieces[0]), number - 1)
        elif line.lstrip().startswith(b"{"):
            batch.append((None, line, number, start, start + len(line)))
        elif not line.isspace():
            self.builder.main.skip(NOT_JSON, may_matter=False)

    def _decode(self, batch: list[_Parsed]) -> list[Sequence[Event]]:
        decoded: list[Sequence[Event]] = []
        for record, _, _, _, _ in batch:
            try:
                decoded.append((Unknown(UNPARSEABLE),) if record is None else [*self._decoder.decode(record)])
            except Exception as error:  # noqa: BLE001
                decoded.append(spoiled_by(error))
        return decoded

    def _open(self, start: int) -> None:
        self.builder.place.path = path = self._paths.pop(0)
        self.file = open_records(path, start)
        self._start_at(start)

    def _start_at(self, offset: int) -> None:
        self._lines, self._line, self._taken_early = Lines(offset), 0, False
        self._decoder = self._log.decoder()


def read_ends(path: str, log: Log) -> LogReader | None:
    """Read a large file's start for who it is, and its end for how it stands. Return None if that cannot be done."""
    size = os.path.getsize(path)
    if size < _WORTH_A_GLANCE or log.earlier_files or not is_plain(path):
        return None
    for window in (each for each in _ENDS_READ if each + _START_READ < size):
        reader = LogReader(path, log)
        for end in range(_START_READ // 16, _START_READ + 1, _START_READ // 16):
            if reader.builder.main.title.rank < TitleRank.PROMPT:
                reader.read(never, end)
        last_lines = files.read_end(path, window).partition(b"\n")[2]
        reader.jump(size - len(last_lines))
        for at in range(0, len(last_lines), CHUNK):
            reader.feed(last_lines[at : at + CHUNK])
        reader.feed_unfinished()
        # The first call in the window may have lost its start, so the newest counts only if another precedes it.
        if len(reader.builder.main.calls.steps()) > 1:
            return reader
    return None
