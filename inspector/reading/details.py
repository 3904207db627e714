"""Reads steps in full. What cannot be read becomes its feed's problem, so that no part is lost in silence."""

from collections.abc import Iterator, Mapping

from inspector.discovery.plugin_guard import PLUGIN_ERRORS
from inspector.kit.feed import StepReader, TextReader, every_step
from inspector.model.detail import Detail, Request, StepInFull
from inspector.reading.tracked import Tracked
from inspector.system.clock import TimeIsUp, at_once

StepId = tuple[str, int]
"""A conversation's id, and the number of one of its steps."""


class FeedTexts:
    """The `TextReader` of a tracked feed."""

    def __init__(self, tracked: Tracked) -> None:
        self.done = False
        self._tracked = tracked
        self._texts: TextReader | None = None

    def read(self, time_is_up: TimeIsUp) -> Iterator[StepInFull]:
        try:
            self._texts = self._texts or self._tracked.feed.open_texts()
            yield from self._texts.read(time_is_up)
            self.done = self._texts.done
        except PLUGIN_ERRORS as error:
            self._tracked.note_loss(error)
            self.done = True


class FeedStep:
    """The `StepReader` of one step of a tracked feed. If `bounded`, it reads only a part of a huge step."""

    def __init__(self, tracked: Tracked, step: StepId, *, bounded: bool) -> None:
        self._tracked, self._step, self._bounded = tracked, step, bounded
        self._reader: StepReader | None = None

    def read(self, time_is_up: TimeIsUp) -> Detail:
        try:
            return self._opened().read(time_is_up)
        except PLUGIN_ERRORS as error:
            self._tracked.note_loss(error)
            return Detail()

    def request(self) -> Request:
        try:
            return self._opened().request()
        except PLUGIN_ERRORS as error:
            self._tracked.note_loss(error)
            return Request()

    def read_whole(self) -> Iterator[Detail | None]:
        """Yield None at each chance to pause, and then the step."""
        while (detail := self.read(at_once)).progress < 1:
            yield None
        if detail.problem:
            self._tracked.note_loss(OSError(detail.problem))
        yield detail

    def _opened(self) -> StepReader:
        self._reader = self._reader or self._tracked.feed.open_step(*self._step, self._bounded)
        return self._reader


def read_step(tracked: Tracked, step: StepId) -> tuple[Detail, Request]:
    reader = FeedStep(tracked, step, bounded=False)
    return next(filter(None, reader.read_whole())), reader.request()


def read_details(tracked: Tracked, wanted: Mapping[StepId, bool]) -> Iterator[tuple[StepId, Detail] | None]:
    """Yield some steps, and None at each chance to pause. `wanted` says of each whether its inputs are wanted too.

    A few are read one by one where the feed allows that, and otherwise all come from one pass.
    """
    if len(wanted) > tracked.feed.most_steps_apart:
        for found in every_step(FeedTexts(tracked)):
            own = found and (found.conversation_id, found.step.seq)
            yield (own, found.detail) if found and own and own in wanted else None
        return
    for own, wants_inputs in wanted.items():
        reader = FeedStep(tracked, own, bounded=False)
        for detail in reader.read_whole():
            yield detail and (own, detail._replace(inputs=reader.request().news) if wants_inputs else detail)
