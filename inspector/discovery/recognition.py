"""Recognises one file by its content. The format that matches it best takes it."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from msgspec import msgpack

from inspector.cache.cache import Cache
from inspector.kit.documents.document_feed import DocumentFeed
from inspector.kit.driver_finders import finder_from
from inspector.kit.feed import Place, SingleFeed
from inspector.kit.format import FileStart, Format, Log, Match
from inspector.kit.log_feed import LogFeed, OpenedLog, Outline, outline_of
from inspector.model.frozen import Stored
from inspector.model.problem import Problem
from inspector.system import files
from inspector.system.clock import Clock
from inspector.system.inputs import Fingerprint, Inputs
from inspector.system.records import first_records, records_start, unpacked_name

_FIRST_RECORDS = 60
_START_SIZES = (4 << 10, 64 << 10, 1 << 20, files.MAX_BYTES)
_STILL_BEING_WRITTEN = 60.0
_REWRITING = 0.05
"""Seconds for which a document may be empty because it is being written again."""
_SURELY_RUNS = (".jsonl", ".db")
_KIND = "format"


class Claim(NamedTuple):
    source: str
    place: Place


class Recognition(NamedTuple):
    """What every file of one search is recognised with."""

    formats: Sequence[Format]
    cache: Cache
    clock: Clock
    looks_at: Callable[[str], bool] | None = None
    """Says whether a file in a folder is worth recognising at all."""


class _Recognised(Stored, frozen=True):
    """What the cache holds of a file: that it is a log of some format, or with no outline that it is no run."""

    fingerprint: Fingerprint
    match: Match
    source: str
    outline: Outline | None
    reached_by: str


_RECOGNISED = msgpack.Decoder(_Recognised)


class FileRecogniser:
    """A file is recognised once, and again after a change only if it may have been caught too early, or is replaced.

    `reached_by` is its path by way of the links that the operator named, if there are any.
    """

    kept_in = ""
    """The folder of kept runs that it is in."""

    def __init__(self, path: str, recognition: Recognition, reached_by: str = "", *, is_named: bool = False) -> None:
        self.path, self._recognition, self._reached_by, self._is_named = path, recognition, reached_by, is_named
        found = self._first_seen = files.status(path)
        self.size, self.modified_at = (found.st_size, found.st_mtime) if found else (0, 0.0)
        """As they were when the file was first seen."""
        self.format: Format | None = None
        self.claim: Claim | None = None
        self.problem: Problem | None = None
        self._match = Match.NO
        self._may_improve = True
        self._tried: files.Stamp | None = None

    def recall(self) -> bool:
        """Take what the cache says of the file, if that still holds. Return whether nothing is left to find out."""
        if self._tried is None and self._may_improve:
            known = self._recognition.cache.take(_KIND, self.path, _RECOGNISED)
            # A file that is named is read further before it is given up on.
            is_enough = known and known.reached_by == self._reached_by
            if known and is_enough and (known.match is Match.CERTAIN or not self._is_named):
                self._take_if_it_holds(known)
        return not self._may_improve

    def recognise(self) -> None:
        """Bring `claim` and `problem` up to date. It is cheap if there is nothing new to find out."""
        if self._was_replaced:
            self.format = self.claim = None
            self._match, self._may_improve, self._tried = Match.NO, True, None
        if self.recall():
            return
        stamp = files.stamp(self.path)
        if (
            stamp
            and not stamp.size
            and self.path.endswith(".json")
            and abs(time.time() - stamp.modified_at) < _REWRITING
        ):
            time.sleep(_REWRITING)
            stamp = files.stamp(self.path)
        if stamp is None or stamp == self._tried:
            self.problem = stamp and self.problem
            return
        self._tried, self.problem = stamp, None
        is_young = not stamp.size or time.time() - stamp.modified_at < _STILL_BEING_WRITTEN
        try:
            self._recognise_afresh(is_young)
        except FileNotFoundError:
            return
        except OSError as error:
            if self._is_named or unpacked_name(self.path).lower().endswith(_SURELY_RUNS):
                self.problem = Problem(self.path, files.describe(error, self.path))
        self._may_improve = self._match < Match.CERTAIN and (self._is_named or is_young or self.problem is not None)

    @property
    def _was_replaced(self) -> bool:
        return self.claim is not None and isinstance(self.claim.place, SingleFeed) and self.claim.place.feed.outdated

    def _take_if_it_holds(self, known: _Recognised) -> None:
        first_seen, self._first_seen = self._first_seen, None
        if not (known.fingerprint.is_of(first_seen) or known.fingerprint.still_holds()):
            return
        self._match, self._may_improve = known.match, False
        if known.outline and known.outline.driver:
            own = self.format = next(each for each in self._recognition.formats if each.name == known.source)
            feed = _feed_class(known.outline)(
                self.path, known.outline, finder_from(known.outline.driver), partial(self._reopen, own)
            )
            self.claim = Claim(own.name, SingleFeed(feed))

    def _recognise_afresh(self, is_young: bool) -> None:
        outline = None
        with Inputs(self._recognition.clock.now()) as inputs:
            match, best, start = self._best_match(self._recognition.formats)
            if match > max(self._match, Match.NAME_ONLY):
                place = best.open(start)
                if isinstance(place, Log):
                    opened = OpenedLog(place, inputs)
                    outline = outline_of(place, start)
                    place = SingleFeed(_feed_class(outline)(self.path, outline, place.driver, lambda: opened))
                self.format, self.claim, self._match = best, Claim(best.name, place), match
        if match is Match.NAME_ONLY and not self.claim and start.data.strip() and (b"\n" in start.data or not is_young):
            self.problem = Problem(self.path, f"it is named like {best.description}, but holds no record of one")
        is_final = match is Match.CERTAIN or not (is_young or self._is_named)
        is_describable = outline.driver is not None if outline else match is Match.NO
        if is_final and is_describable and inputs.is_reliable:
            known = _Recognised(inputs.fingerprint(), match, best.name, outline, self._reached_by)
            self._recognition.cache.put(_KIND, self.path, known)

    def _reopen(self, own: Format) -> OpenedLog | None:
        with Inputs(self._recognition.clock.now()) as inputs:
            match, _, start = self._best_match([own])
            log = own.open(start) if match > Match.NAME_ONLY else None
        return OpenedLog(log, inputs) if isinstance(log, Log) else None

    def _best_match(self, formats: Sequence[Format]) -> tuple[Match, Format, FileStart]:
        for size in _START_SIZES:
            data = records_start(self.path, size)
            start = FileStart(self.path, data, first_records(data, _FIRST_RECORDS), self._reached_by or self.path)
            match, best = _best_of(formats, start)
            has_enough = len(start.records) >= _FIRST_RECORDS or len(data) < size // 4
            # Only a file that must be a run is worth reading further than this for its first record.
            is_costly = size == _START_SIZES[-2] and (
                start.records or not (self._is_named or _is_json_lines(self.path))
            )
            if match is Match.CERTAIN or has_enough or is_costly:
                break
        return match, best, start


def _feed_class(outline: Outline) -> type[LogFeed]:
    return DocumentFeed if outline.list_key else LogFeed


def _best_of(formats: Sequence[Format], start: FileStart) -> tuple[Match, Format]:
    """Of two formats that match equally well, the earlier takes the file."""
    match, best = Match.NO, formats[0]
    for each in formats:
        if match < Match.CERTAIN and (own := each.match(start)) > match:
            match, best = own, each
    return match, best


def _is_json_lines(path: str) -> bool:
    return unpacked_name(path).lower().endswith(".jsonl")
