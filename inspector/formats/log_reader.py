"""Passes the records of a file through a decoder to a builder."""

import io

from inspector.formats.builder.builder import Builder
from inspector.formats.format import Log, for_lines
from inspector.model.events import Repeated, TurnStarted
from inspector.model.facts import NOT_JSON, UNPARSEABLE
from inspector.system.clock import TimeIsUp
from inspector.system.json_values import parse
from inspector.system.lines import Lines
from inspector.system.records import open_records, split_run_together


class LogReader:
    """Reads on from `start`, each byte once. With `earlier`, the files that this one continues come first."""

    def __init__(self, path: str, log: Log, start: int = 0, *, keep_text: bool = False, earlier: bool = False) -> None:
        self._paths = [*log.earlier_files, path] if earlier else [path]
        self._log, self._keep_text = log, keep_text
        self.builder = Builder(path, keep_text=keep_text)
        self._line = 0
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
        """Go on from the start of a later line, with a new decoder."""
        self.builder.forget_calls()
        self._start_at(offset)

    def feed(self, data: bytes) -> None:
        for offset, run in self._lines.feed(data):
            lines = io.BytesIO(run)
            if self._taken_early:
                self._taken_early = False
                lines.readline()
            self._line = self._take(lines, offset, self._line)

    def feed_unfinished(self) -> None:
        """Take a last line that parses, although it lacks its newline."""
        line = b"" if self._taken_early else self._lines.unfinished()
        if line and type(parse(line)) is dict:
            self._line = self._take(io.BytesIO(line), self._lines.offset, self._line)
            self._taken_early = True

    def _take(self, lines: io.BytesIO, offset: int, number: int) -> int:
        """Fold the lines that follow the one with that number, and return the number of the last."""
        is_skipped = self._log.skip.match if self._log.skip else None
        decoder, builder, place = self._decoder, self.builder, self.builder.place
        keep_text, keeps_lines = self._keep_text, self.file.keeps_lines
        for line in lines:
            number += 1
            if is_skipped and is_skipped(line):
                continue
            end = offset + lines.tell()
            try:
                events = decoder.decode_line(line, keep_text)
                if events is None:
                    self._take_damaged(line, end - len(line), number)
                    continue
                place.raw, place.start, place.end = line, end - len(line), end
                place.line = number if keeps_lines else None
                builder.fold(events)
            except Exception as error:  # noqa: BLE001 - it is counted, and shown with the other unusable records.
                builder.main.spoil(error)
        return number

    def _take_damaged(self, line: bytes, start: int, number: int) -> None:
        if line.startswith(b"{") and (pieces := split_run_together(line)):
            self._take(io.BytesIO(pieces[0]), start, number - 1)
            self._take(io.BytesIO(pieces[1]), start + len(pieces[0]), number - 1)
        elif line.lstrip().startswith(b"{"):
            self.builder.main.skip(UNPARSEABLE)
        elif not line.isspace():
            self.builder.main.skip(NOT_JSON, may_matter=False)

    def _open(self, start: int) -> None:
        self.builder.place.path = path = self._paths.pop(0)
        self.file = open_records(path, start, self._log.list_key)
        self._start_at(start)

    def _start_at(self, offset: int) -> None:
        self._lines, self._line, self._taken_early = Lines(offset), 0, False
        self._decoder = for_lines(self._log.decoder())
