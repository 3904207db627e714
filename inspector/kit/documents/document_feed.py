"""A JSON document as a feed. Only the items that are new or changed are decoded, and a torn file changes nothing."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from inspector.builder.builder import Builder
from inspector.builder.record_place import StepRange
from inspector.kit.documents.contents import ClosingDecoder, Contents
from inspector.kit.documents.document import Document, TornError, divide, document_bytes, salvage
from inspector.kit.feed import StepReader, TextReader
from inspector.kit.list_fold import Listed, ListFold, Records
from inspector.kit.log_feed import LogFeed
from inspector.model.detail import Detail, Request, StepInFull
from inspector.model.facts import Evidence, Recorded
from inspector.system import files, inputs
from inspector.system.clock import TimeIsUp, never
from inspector.system.growing import RewrittenError
from inspector.system.json_values import dump

_STILL_WRITING = 1.0
"""Seconds for which a torn document is waited for. After that, its writer was killed."""
_PAUSE = 0.01


class DocumentFeed(LogFeed):
    most_steps_apart = 64
    seconds_a_byte = 1e-8  # To find what has changed takes a tenth of this.
    contents: Contents | None = None
    builder: Builder | None = None
    _fold: ListFold | None = None

    def release(self) -> None:
        super().release()
        self.contents = self.builder = self._fold = None

    def glance(self) -> Sequence[Recorded]:
        return ()

    def open_step(self, conversation: str, seq: int, bounded: bool) -> StepReader:
        return _DocumentStep(self, conversation, seq)

    def open_texts(self) -> TextReader:
        return _DocumentTexts(self, self._base().id)

    def new_fold(self, load: Callable[[str], object], *, keep_text: bool = False) -> ListFold:
        return ListFold(Records(self.path, partial(ClosingDecoder, self._log.decoder), load), keep_text=keep_text)

    def present_contents(self) -> Contents | None:
        """Return what the files hold, or held last if they are torn. None says to try again."""
        state = [files.stamp(each) for each in self.files]
        if self.contents and state == self.contents.state:
            return self.contents
        try:
            documents = [self._document_at(each) for each in (*self._outline.earlier_files, self.path)]
        except TornError:
            inputs.spoil()
            if self.contents is None:
                time.sleep(_PAUSE)
            return self.contents
        return Contents(documents, state, self.contents)

    def _document_at(self, path: str) -> Document:
        data, key = document_bytes(path), self._outline.list_key or ""
        try:
            return divide(data, key)
        except TornError:
            if self.contents or abs(time.time() - (files.modified_at(path) or 0.0)) < _STILL_WRITING:
                raise
            return salvage(data, key)

    def _read_on(self, time_is_up: TimeIsUp) -> Sequence[Recorded] | None:
        contents = self.present_contents()
        if contents is None:
            return None
        if self.contents and contents.is_another_run_than(self.contents):
            raise RewrittenError(self.path)
        self.contents = contents
        if self._fold is None:
            self._fold = self.new_fold(lambda name: self.contents and self.contents.load(name))
            self._note_what_was_opened()
        builder, self.progress = self._fold.advance(contents.listed, time_is_up), self._fold.progress
        self.builder = builder or self.builder
        return self._recorded_by(builder) if builder else None


class _DocumentStep:
    """Folds one step's own items. A child's steps all lie in one record, so its step is picked from among them."""

    def __init__(self, feed: DocumentFeed, conversation: str, seq: int) -> None:
        self._feed, self._conversation, self._seq = feed, conversation, seq

    def read(self, time_is_up: TimeIsUp) -> Detail:
        key, (_, start, end) = self._locate()
        contents, whole_file = self._feed.contents, (Evidence(self._feed.path),)
        if start is None or contents is None:
            return Detail(files=whole_file)
        if key:
            texts = self._folded(contents, contents.listed[1:]).texts("", at_end=True)
            wanted = self._conversation, self._seq
            detail = next((each.detail for each in texts if (each.conversation_id, each.step.seq) == wanted), Detail())
        else:
            detail = self._folded(contents, contents.listed[start:end]).first_step()[0]
        own = [each.id for each in contents.listed[start:end] if each.id.isdigit()]
        stored = tuple((f"item {int(name) + 1}", dump(contents.load(name), pretty=True)) for name in own)
        return detail._replace(
            stored=stored, files=() if stored else whole_file, afterwards=() if end else detail.afterwards
        )

    def request(self) -> Request:
        key, (inputs_from, start, _) = self._locate()
        if key or (contents := self._feed.contents) is None:
            return Request()
        return Request(news=self._folded(contents, contents.listed[max(1, inputs_from) : start]).all_inputs())

    def _locate(self) -> tuple[str, StepRange]:
        if (builder := self._feed.builder) is None:
            return "", StepRange(0, None, None)
        key = builder.key_of(self._conversation)
        return key, builder.conversations[key].calls.range_of(self._seq)

    def _folded(self, contents: Contents, listed: Sequence[Listed]) -> Builder:
        fold = self._feed.new_fold(contents.load, keep_text=True)
        return fold.advance([contents.listed[0], *listed], never) or fold.builder


class _DocumentTexts:
    def __init__(self, feed: DocumentFeed, main_id: str) -> None:
        self.done = True
        self._feed, self._main_id = feed, main_id
        self._fold: ListFold | None = None
        self._contents: Contents | None = None

    def read(self, time_is_up: TimeIsUp) -> Iterable[StepInFull]:
        was_done, self.done = self.done, True
        if was_done or self._contents is None:
            self._contents = self._feed.present_contents()
        if self._contents is None:
            self.done = False
            return ()
        self._fold = self._fold or self._feed.new_fold(
            lambda name: self._contents and self._contents.load(name), keep_text=True
        )
        whole = self._fold.advance(self._contents.listed, time_is_up)
        self.done = whole is not None
        texts = list((whole or self._fold.builder).texts(self._main_id, at_end=self.done))
        for conversation in self._fold.builder.conversations.values():
            conversation.calls.finished.clear()
        return texts
