"""A capture that has been started, but holds nothing to recognise its format by yet."""

import os
from collections.abc import Sequence

from inspector.kit.feed import Feed, FixedTexts, TextReader
from inspector.model.driver import NOBODY, Observation
from inspector.model.facts import Facts, Recorded
from inspector.system import files
from inspector.system.clock import TimeIsUp
from inspector.system.probe import Probe


class EmptyCapture(Feed):
    """It is a conversation with no step for as long as someone has it open for writing."""

    def __init__(self, path: str) -> None:
        self.key = path
        self._observation = Observation(NOBODY)

    def observe(self, probe: Probe) -> Observation:
        modified_at = files.modified_at(self.key)
        driver = NOBODY if modified_at is None else probe.writer(self.key, modified_at)
        self._observation = Observation(driver, modified_at or 0.0, others=driver.present)
        return self._observation

    def read(self, time_is_up: TimeIsUp) -> bool:
        return True

    def recorded(self) -> Sequence[Recorded]:
        folder, name = os.path.split(self.key)
        facts = Facts(self.key, name, "unknown", "", self.key, folder, last_activity_at=self._observation.modified_at)
        return [Recorded(facts)] if self._observation.driver.present else []

    def open_texts(self) -> TextReader:
        return FixedTexts(tuple)
