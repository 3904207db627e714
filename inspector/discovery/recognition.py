"""Recognises one file by its content. The format that matches it best takes it."""

import time
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from inspector.discovery.plugins import all_formats
from inspector.kit.feed import Place, SingleFeed
from inspector.kit.format import FileStart, Format, Log, Match
from inspector.kit.log_feed import LogFeed
from inspector.model.problem import Problem
from inspector.system import files
from inspector.system.records import first_records, records_start, unpacked_name

_FIRST_RECORDS = 60
_START_SIZES = (4 << 10, 64 << 10, 1 << 20, files.MAX_BYTES)
_STILL_BEING_WRITTEN = 60.0
_SURELY_RUNS = (".jsonl", ".db")


class Claim(NamedTuple):
    source: str
    place: Place


class FileRecogniser:
    """A file is recognised once, and again after a change only if it may have been caught too early, or is replaced."""

    def __init__(self, path: str, formats: Sequence[Format] = (), *, is_named: bool = False) -> None:
        self.path, self._formats = path, formats or all_formats()
        self.format: Format | None = None
        self.claim: Claim | None = None
        self.problem: Problem | None = None
        self._is_named, self._match, self._may_improve = is_named, Match.NO, True
        self._tried: files.Stamp | None = None

    @property
    def is_open(self) -> bool:
        """Whether `recognise` may still say something new."""
        return self._may_improve or self._was_replaced

    def recognise(self, stamp: files.Stamp | None, reached_by: str) -> None:
        if self._was_replaced:
            self.format, self.claim, self._match, self._tried = None, None, Match.NO, None
        if stamp is None or stamp == self._tried:
            self.problem = stamp and self.problem
            return
        self._tried, self.problem = stamp, None
        is_young = not stamp.size or time.time() - stamp.modified_at < _STILL_BEING_WRITTEN
        try:
            self._claim(reached_by, is_young)
        except FileNotFoundError:
            return
        except OSError as error:
            if self._is_named or unpacked_name(self.path).lower().endswith(_SURELY_RUNS):
                self.problem = Problem(self.path, files.describe(error, self.path))
        self._may_improve = self._match < Match.CERTAIN and (self._is_named or is_young or self.problem is not None)

    @property
    def _was_replaced(self) -> bool:
        return self.claim is not None and isinstance(self.claim.place, SingleFeed) and self.claim.place.feed.outdated

    def _claim(self, reached_by: str, is_young: bool) -> None:
        for size in _START_SIZES:
            data = records_start(self.path, size)
            start = FileStart(self.path, data, first_records(data, _FIRST_RECORDS), reached_by)
            match, best = max(((each.match(start), each) for each in self._formats), key=itemgetter(0))
            has_enough = len(start.records) >= _FIRST_RECORDS or len(data) < size // 4
            # Only a file that must be a run is worth reading further than this for its first record.
            is_costly = size == _START_SIZES[-2] and (
                start.records or not (self._is_named or _is_json_lines(self.path))
            )
            if match is Match.CERTAIN or has_enough or is_costly:
                break
        if match > max(self._match, Match.NAME_ONLY):
            opened = best.open(start)
            place = SingleFeed(LogFeed(best.name, opened, start)) if isinstance(opened, Log) else opened
            self.format, self.claim, self._match = best, Claim(best.name, place), match
        elif match is Match.NAME_ONLY and not self.claim and data.strip() and (b"\n" in data or not is_young):
            self.problem = Problem(self.path, f"it is named like {best.description}, but holds no record of one")


def _is_json_lines(path: str) -> bool:
    return unpacked_name(path).lower().endswith(".jsonl")
