"""A capture that has been started, but holds nothing to recognise its format by yet."""

import os
from collections.abc import Sequence

from inspector.kit.feed import Depth, Feed, FixedTexts, TextReader
from inspector.model.driver import NOBODY, Driver, Observation
from inspector.model.facts import Facts
from inspector.system import files
from inspector.system.clock import TimeIsUp
from inspector.system.probe import Probe


class EmptyCapture(Feed):
    """It is a conversation with no step for as long as someone has it open for writing."""

    def __init__(self, path: str) -> None:
        self.key = path
        self._modified_at: float | None = None

    def observe(self, probe: Probe) -> Observation:
        self._modified_at = files.modified_at(self.key)
        return Observation(NOBODY if self._modified_at is None else probe.writer(self.key, self._modified_at))

    def read(self, depth: Depth, time_is_up: TimeIsUp) -> bool:
        return True

    def facts(self, driver: Driver) -> Sequence[Facts]:
        folder, name = os.path.split(self.key)
        facts = Facts(self.key, name, "unknown", "", self.key, folder, driver=driver)
        return [facts._replace(last_activity_at=self._modified_at)] if driver.present else []

    def open_texts(self) -> TextReader:
        return FixedTexts(tuple)
