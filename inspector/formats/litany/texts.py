"""Reads every step of a litany conversation in full."""

from collections.abc import Iterable, Iterator
from functools import partial

from inspector.formats.litany.detail import StepFolderReader
from inspector.formats.litany.history import History
from inspector.formats.litany.layout import Layout
from inspector.plugin import Role
from inspector.plugin.advanced import Step, StepInFull, TimeIsUp, at_once


class StepFolderTexts:
    """A step comes again only if it has changed, or is the newest."""

    def __init__(self, layout: Layout, history: History) -> None:
        self.done = True
        self._layout, self._history = layout, history
        self._problem: str | None = None
        self._given: dict[int, Step] = {}
        self._steps: Iterator[StepInFull | None] = iter(())

    def read(self, time_is_up: TimeIsUp) -> Iterable[StepInFull]:
        if self.done:
            self._steps, self.done = self._every_step(), False
        for found in self._steps:
            if found or time_is_up():
                return [found] if found else []
        problem, self._problem, self.done = self._problem, None, True
        if problem:
            raise OSError(problem)
        return ()

    def _every_step(self) -> Iterator[StepInFull | None]:
        history = self._history
        while not history.read(at_once):
            yield None
        steps = history.steps
        for step in steps:
            if step is steps[-1] or self._given.get(step.seq) != step:
                reader = StepFolderReader(self._layout, step.path, partial(history.step_near, step.seq), True)
                while (detail := reader.read(at_once)).progress < 1:
                    yield None
                self._problem = self._problem or detail.problem
                # A tool's result is in the step that called it.
                inputs = tuple(entry for entry in reader.request().news if entry.role is not Role.TOOL_RESULT)
                self._given[step.seq] = step
                yield StepInFull(self._layout.id, step, detail._replace(inputs=inputs))
