"""The sessions of a store, each as a feed."""

import os
import time
from collections.abc import Hashable, Iterable, Iterator, Sequence
from copy import deepcopy
from functools import partial

from msgspec.structs import replace

from inspector.builder.builder import Builder
from inspector.builder.record_place import StepRange
from inspector.kit.feed import Discovery, Feed, Place, StepReader, TextReader
from inspector.kit.list_fold import RECENT, Listed, ListFold, Records
from inspector.kit.stores.store import SessionInfo, Store, StoredMessages, StoreError
from inspector.model.detail import Detail, Request, StepInFull
from inspector.model.digest import Digest
from inspector.model.driver import NOBODY, Driver, Observation
from inspector.model.events import Rewound
from inspector.model.facts import Facts, Recorded
from inspector.model.problem import Problem
from inspector.model.step import UNNUMBERED
from inspector.rules.drivers.liveness import driver_for
from inspector.rules.turns import standing
from inspector.system import inputs
from inspector.system.clock import TimeIsUp, never
from inspector.system.probe import Probe

_CLOCK_SLACK = 1.0
_GLANCED = 4 * RECENT
_STARTING = 30.0
"""Seconds for which a session with no message yet is taken to be starting, if its harness has the store open."""


class Sessions(Place):
    def __init__(self, store: Store, messages: StoredMessages) -> None:
        self._store, self._messages = store, messages
        self._feeds: dict[str, SessionFeed] = {}

    def scan(self) -> Iterator[Discovery]:
        store = self._store
        try:
            self._feeds = {
                own: self._feeds.get(own) or SessionFeed(store, self._messages, info)
                for own, info in store.sessions().items()
            }
        except StoreError as error:
            yield Problem(store.path, str(error))
        if store.warning:
            yield Problem(store.path, store.warning)
        yield from self._feeds.values()

    def folders(self) -> Iterable[str]:
        return self._store.folders()


class SessionFeed(Feed):
    most_steps_apart = 64

    def __init__(self, store: Store, messages: StoredMessages, info: SessionInfo) -> None:
        self.store, self.messages, self.info, self.path = store, messages, info, store.path
        # After an upgrade a database and an older store beside it hold the same sessions, and the database is newer.
        self.key = f"{os.path.dirname(store.path)}#{info.id}"
        self.precedence = "database" if store.shared_files else ""
        self.files, self.shared_files = store.files(info.id), store.shared_files
        self._modified_at, self._is_new = 0.0, False
        self._revision: Hashable = None
        self.release()

    def release(self) -> None:
        self.listed: Sequence[Listed] = ()
        self.builder: Builder | None = None
        self._fold: ListFold | None = None
        self._listed_at: Hashable = ()
        self._recorded: Recorded | None = None
        self._glanced: Sequence[Recorded] | None = None

    def folders(self, running: bool) -> Sequence[str]:
        return list(self.store.folders(self.info.id)) if running else ()

    def observe(self, probe: Probe) -> Observation:
        self._modified_at, self._revision = self.store.revision(self.info.id)
        driver = self.store.holder(probe, self._modified_at, self.info.directory)
        if driver.present:
            started_at = probe.proc.started_at(driver.pid) if driver.pid else None
            doubt = f"a process of {self.source} has its store open, but names no session"
            driver = driver._replace(doubt=doubt, since=started_at and started_at - _CLOCK_SLACK)
        self._is_new = time.time() - self._modified_at <= _STARTING
        return Observation(driver, self._modified_at, others=(self._revision, self._is_new))

    def read(self, time_is_up: TimeIsUp) -> bool:
        try:
            with inputs.unnoted():
                info = self.store.sessions().get(self.info.id)
            self.is_gone = info is None
            if info is None:
                return True
            self.info, self._fold = info, self._fold or self.new_fold()
            with self.store.reading():
                if self._listed_at != self._revision:
                    self.listed, self._listed_at = self.store.messages(info.id), self._revision
                builder = self._fold.advance(self.listed, time_is_up)
        except StoreError as error:
            known = self._recorded or Recorded(self._base())
            self._recorded = known._replace(facts=replace(known.facts, problem=str(error)))
            return True
        self.progress = self._fold.progress
        if builder:
            self.builder, self._recorded = builder, self._recorded_by(builder)
        return builder is not None

    def recorded(self) -> Sequence[Recorded]:
        return (self._recorded,) if self._recorded and not self.is_gone else ()

    def glance(self) -> Sequence[Recorded]:
        if self._glanced is None:
            try:
                with self.store.reading():
                    end = self._recorded_by(self._folded(self.listed[-_GLANCED:]))
            except StoreError:  # `read` meets the same, and says so.
                return ()
            self._glanced = [end._replace(steps=(replace(step, seq=UNNUMBERED),)) for step in standing(end.steps)[-1:]]
        return self._glanced

    def driver_of(self, digest: Digest, found: Driver) -> Driver:
        if digest.newest is None and found.present and not self._is_new:
            return NOBODY
        # Only a message that was created after the process started can be its work.
        worked_at = (digest.newest and digest.newest.started_at) or self._modified_at
        return driver_for(digest.facts.last_turn, found, worked_at)

    def shared_part(self) -> Hashable:
        return self.store.sessions().get(self.info.id), self.store.checksum(self.info.id)

    def open_step(self, conversation: str, seq: int, bounded: bool) -> StepReader:
        return _StoredStep(self, seq)

    def open_texts(self) -> TextReader:
        return _StoredTexts(self)

    def new_fold(self, *, keep_text: bool = False) -> ListFold:
        load, messages = partial(self.store.load, self.info.id), self.messages
        return ListFold(Records(self.path, messages.decoder, load, messages.is_rewritten_idly), keep_text=keep_text)

    def text_of(self, start: int, end: int | None) -> Builder:
        """Fold some of the messages, and keep their text."""
        with self.store.reading():
            return self._folded(self.listed[start:end], keep_text=True)

    def _folded(self, listed: Sequence[Listed], *, keep_text: bool = False) -> Builder:
        fold = self.new_fold(keep_text=keep_text)
        return fold.advance(listed, never) or fold.builder

    def _recorded_by(self, builder: Builder) -> Recorded:
        if self.info.rewound_to:
            builder = deepcopy(builder)  # The user can still redo.
            builder.fold((Rewound(self.info.rewound_to),))
        return builder.main.recorded(self._base())

    def _base(self) -> Facts:
        info, path = self.info, self.store.path
        facts = Facts(
            scope=os.path.dirname(path),
            id=info.id,
            source=self.source,
            name=info.title,
            path=path,
            project=info.directory,
            parent=info.parent,
            born=info.created or 0.0,
            folder=info.directory,
            version=info.release,
            last_activity_at=info.updated,
            dated_by_file=False,
            reported_usd=info.usd,
            hides_failures=self.messages.hides_failures,
        )
        return replace(facts, commands=self.messages.resume(facts))


class _StoredStep:
    def __init__(self, feed: SessionFeed, seq: int) -> None:
        self._feed, self._seq = feed, seq

    def read(self, time_is_up: TimeIsUp) -> Detail:
        feed, (_, start, end) = self._feed, self._range()
        if start is None or start >= len(feed.listed):
            return Detail()
        try:
            detail = feed.text_of(start, end).first_step()[0]._replace(afterwards=())
            with feed.store.reading():
                message = feed.store.load(feed.info.id, feed.listed[start].id)
        except StoreError as error:
            return Detail(problem=str(error))
        return detail._replace(stored=tuple(feed.messages.raw(message)))

    def request(self) -> Request:
        inputs_from, start, _ = self._range()
        try:
            return Request(news=self._feed.text_of(inputs_from, start).all_inputs())
        except StoreError as error:
            return Request(problem=str(error))

    def _range(self) -> StepRange:
        builder = self._feed.builder
        return builder.main.calls.range_of(self._seq) if builder else StepRange(0, None, None)


class _StoredTexts:
    def __init__(self, feed: SessionFeed) -> None:
        self.done = True
        self._store, self._session, self._fold = feed.store, feed.info.id, feed.new_fold(keep_text=True)
        self._listed: Sequence[Listed] = ()

    def read(self, time_is_up: TimeIsUp) -> Iterable[StepInFull]:
        was_done, self.done = self.done, True
        if self._session not in self._store.sessions():
            raise StoreError(f"the session {self._session} was deleted while it was read")
        with self._store.reading():
            if was_done:
                self._listed = self._store.messages(self._session)
            whole = self._fold.advance(self._listed, time_is_up)
        self.done = whole is not None
        texts = list((whole or self._fold.builder).texts(self._session, at_end=self.done))
        self._fold.builder.main.calls.finished.clear()
        return texts
