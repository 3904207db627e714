"""What a format is: a small value that says how to recognise its files, and a decoder that says what happened."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from inspector.kit.driver_finders import DriverFinder, FileWriter
from inspector.kit.feed import Place
from inspector.model.events import Decoder, Event
from inspector.model.facts import Commands, Facts
from inspector.system.json_values import Json
from inspector.system.typed_json import Fields


class Match(IntEnum):
    """How well a file fits a format. The best match takes the file."""

    NO = 0
    NAME_ONLY = 1
    """It is named like a run, but does not read like one. If no format does better, that is reported as a problem."""
    WEAK = 2
    CERTAIN = 3


class FileStart(NamedTuple):
    """The first bytes of a file, and the JSON objects among them."""

    path: str
    data: bytes
    records: Sequence[Json]
    reached_by: str = ""
    """The same path by way of the one that was searched, with that one's links as the operator named them."""


class Log(NamedTuple):
    """How to read one file of JSON records."""

    decoder: Callable[[], Decoder]
    resume: Callable[[Facts], Commands] = lambda facts: Commands()
    driver: DriverFinder = FileWriter()
    """By default it is whoever has the file open for writing, as for a capture."""
    interactive: bool = False
    """A driver that is still there once its turn has ended is waiting for its user."""
    retry_limit: int | None = None
    """The most attempts at a call. Give it where a kill during the wait for a retry looks like a failure."""
    hides_failures: bool = False
    """A call that fails may leave no record, and then looks like one that was killed."""
    list_key: str | None = None
    """The file is one JSON document, which may be rewritten, and its records are the list at this key.

    The decoder is first given the rest of the document, for what never changes. After the records, its
    `close(rest)`, if it has one, says how the run stands. That is asked again whenever the file or a side file changes.
    """
    scope: str | None = None
    """Files with one scope can be each other's parents and children."""
    side_files: Sequence[str] = ()
    """Whenever one of these changes, `side_events` is asked again."""
    side_events: Callable[[], Iterable[Event]] = tuple
    series: str | None = None
    """Files of one series are one conversation. Only the one whose name sorts last is opened."""
    earlier_files: Sequence[str] = ()
    """The files that this one continues, oldest first."""
    whole_texts: bool = False
    """For speed: no text is streamed in pieces, so a search can rule the file out by its bytes."""
    stored_texts: str | None = None
    """A folder of plain files from which the decoder takes more text. A search looks there before ruling it out."""
    skip: re.Pattern[bytes] | None = None
    """For speed: matches the start of records that say nothing, which are then not parsed."""
    fields: type[Fields] | None = None
    """For speed: the decoder is given each record as one of these, in place of a dict."""


class Retention(NamedTuple):
    """How long a harness keeps its runs."""

    what: str
    """Such as "Relay deletes its logs"."""
    days: float
    setting: str
    """The setting that changes it, and where that is."""


class Format(NamedTuple):
    name: str
    description: str
    """What its files are called, for the message that says what was looked for."""
    match: Callable[[FileStart], Match]
    open: Callable[[FileStart], Log | Place]
    """Opens a file that matched. A `Place` is for a store that is no sequence of records."""
    default_places: Callable[[Mapping[str, str]], Sequence[str]] = lambda environment: ()
    relatives: Callable[[str], Iterable[str]] = lambda path: ()
    """Finds the files that belong with a file that the operator named, such as its children's."""
    open_folder: Callable[[str, frozenset[str]], Place | None] = lambda path, names: None
    """Opens a folder that is one store, given the names in it."""
    open_named: Callable[[str], Place | None] = lambda path: None
    """Opens a path that the operator named, and that makes sense only with its surroundings."""
    held_sessions: Callable[[str], Iterable[str]] | None = None
    """Given a place, names the sessions that processes may hold. Without it, `status` goes by their start times."""
    retention: Callable[[str], Retention | None] | None = None
    """Given a run's path, says whether the harness will delete it."""
    no_runs_among: Callable[[frozenset[str]], Iterable[str]] | None = None
    """Given the names in a folder, returns those that it knows to hold no run, which are then not searched."""
