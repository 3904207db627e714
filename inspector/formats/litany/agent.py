"""One litany conversation as a feed: its steps, its lock, its mail and its marks."""

import math
import os
import re
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from itertools import chain

from msgspec.structs import replace

from inspector.formats.litany import messages
from inspector.formats.litany.detail import StepFolderReader, log_tail
from inspector.formats.litany.history import History
from inspector.formats.litany.layout import BIRTH, Layout, is_lock_name
from inspector.formats.litany.refs import Marks, Refs
from inspector.formats.litany.resume import commands_for
from inspector.formats.litany.step import last_answer, small_request
from inspector.formats.litany.texts import StepFolderTexts
from inspector.plugin import NOBODY, Commands, Driver, Facts, Probe, ToolState
from inspector.plugin.advanced import (
    Entry,
    Evidence,
    Feed,
    Framing,
    LastTurn,
    Listing,
    Observation,
    Recorded,
    Step,
    StepReader,
    TextReader,
    TimeIsUp,
    files,
    one_line,
    unnoted,
)
from inspector.plugin.fields import moment

_HOUSEKEEPING = ("compactor", "titler")
_MOST_ATTEMPTS = 3
_GOAL = re.compile(r"<goal>\n(.*?)\n</goal>\n\n(?:Your name is (\S+)\.)?", re.DOTALL)


class Agent(Feed):
    most_steps_apart = math.inf

    def __init__(self, layout: Layout, refs: Refs | None = None) -> None:
        self._layout, self._refs = layout, refs
        self.key = self.path = layout.lone_response or layout.steps
        self.pointed_at = layout.pointed_at
        self._history = History(layout)
        self._beside = Listing(layout.beside) if layout.beside else None
        self._inbox = Listing(layout.inbox) if layout.inbox else None
        self._messages = Listing(f"{layout.worktree}/messages") if layout.worktree else None
        self.files = [layout.inbox] if layout.inbox else []
        self._marks = Marks()
        self._observation = Observation(NOBODY)
        self._closed: files.Stamp | None = None
        self._identity: tuple[object, Facts] | None = None
        self._recorded: Sequence[Recorded] = ()

    def folders(self, running: bool) -> Sequence[str]:
        newest = os.path.dirname(self._history.newest_response)
        return [folder for folder in (self._layout.steps, self._layout.inbox, running and newest) if folder]

    def observe(self, probe: Probe) -> Observation:
        if self._history.look() | bool(self._beside and self._beside.refresh()):
            self._list_locks()
        response = self._history.newest_response
        stamp = files.stamp(response)
        others = [files.stamp(path) for path in self._other_paths(os.path.dirname(response))]
        modified_at = max((each.modified_at for each in (stamp, *others) if each), default=0.0)
        driver = self._driver(probe, modified_at)
        if driver.present:
            driver = driver._replace(writing=self._is_writing(probe, driver, response, stamp))
        self._marks = self._refs.marks(self._layout.id) if self._refs else Marks()
        rest = (stamp, driver.present, self._history.revision, self._history.listing.problem, self._marks, *others)
        self._observation = Observation(driver, modified_at, response, stamp.size if stamp else 0, rest)
        return self._observation

    def read(self, time_is_up: TimeIsUp) -> bool:
        done = self._history.read(time_is_up)
        self.progress = self._history.progress
        if done:
            # The folder was listed by `observe`. Looking at it here also makes it an input of the digest.
            self.is_gone = files.status(self.path) is None and bool(self._history.steps)
            self._recorded = () if self.is_gone else (self._with_steps(self._history.steps),)
        return done

    def recorded(self) -> Sequence[Recorded]:
        return self._recorded

    def glance(self) -> Sequence[Recorded]:
        newest = self._history.newest_step
        return (self._with_steps((newest,)),) if newest else ()

    def shared_part(self) -> Hashable:
        return self._layout._replace(pointed_at=None), self._marks, self._commands(), self._observation.driver.present

    def release(self) -> None:
        self._history.release()
        self._recorded = ()

    def open_step(self, conversation: str, seq: int, bounded: bool) -> StepReader:
        history = self._history
        return StepFolderReader(self._layout, history.response(seq), partial(history.step_near, seq), bounded)

    def open_texts(self) -> TextReader:
        return StepFolderTexts(self._layout, self._history)

    def own_transcript(self) -> Iterator[Entry] | None:
        if not (self._messages and self._inbox and self._layout.worktree):
            return None
        self._messages.refresh()
        if not self._messages.names:
            return None
        # While a driver is there the inbox is not listed, and its mail is about to be delivered anyway.
        waiting = () if self._observation.driver.present else self._inbox.names
        return chain(
            messages.transcript(self._layout.worktree, self._messages.names, self._layout.name_of),
            messages.undelivered_entries(self._inbox.folder, waiting, self._layout.name_of),
        )

    def _list_locks(self) -> None:
        listings = (each for each in (self._history.listing, self._beside) if each)
        locks = [f"{each.folder}/{name}" for each in listings for name in each.names if is_lock_name(name)]
        self.files = [self._layout.inbox, *locks] if self._layout.inbox else locks

    def _other_paths(self, newest: str) -> Iterator[str]:
        yield self._layout.steps
        if self._inbox and self._messages:
            yield from (self._inbox.folder, self._messages.folder)
            yield from (f"{self._layout.worktree}/name", f"{self._layout.worktree}/title")
        if newest:
            yield from (newest, f"{newest}/meta.json", f"{newest}/stderr.log", f"{newest}/tools")
            yield from (f"{newest}/tools/{name}" for name in sorted(files.names_in(f"{newest}/tools")))

    def _driver(self, probe: Probe, since: float) -> Driver:
        # With no lock to ask about, the probe still says whether it could have seen one.
        drivers = [probe.lock_holder(path, since) for path in self.files or [f"{self._layout.steps}/lock"]]
        return next((driver for driver in drivers if driver.present), drivers[0])

    def _is_writing(self, probe: Probe, driver: Driver, response: str, stamp: files.Stamp | None) -> bool | None:
        if stamp is None or stamp == self._closed:
            return False
        writing = probe.is_written_by(driver, response, stamp.modified_at)
        steps = self._history.steps
        if writing is False and steps and steps[-1].path == response and steps[-1].framing is Framing.COMPLETE:
            self._closed = stamp
        return writing

    def _with_steps(self, steps: tuple[Step, ...]) -> Recorded:
        marks, is_at_rest = self._marks, not self._observation.driver.present
        turn = LastTurn(
            interrupted=marks.abandoned,
            budget_exhausted=marks.budget_exhausted,
            hold=self._refs.hold(marks.held) if self._refs and marks.held else None,
        )
        facts = replace(
            self._named(),
            last_activity_at=_last_recorded_time(steps) or self._last_written(),
            dated_by_file=all(step.dated_by_file for step in steps[-1:]),
            returned=marks.returned,
            last_turn=turn,
            problem=self._history.problem,
        )
        if not is_at_rest:
            return Recorded(facts, steps)
        return Recorded(self._at_rest(facts, steps), steps, last_answer(steps[-1]) if steps else "")

    def _last_written(self) -> float | None:
        response = self._history.newest_response
        paths = (response, *self._other_paths(os.path.dirname(response)))
        return max(filter(None, map(files.modified_at, paths)), default=None)

    def _commands(self) -> Commands:
        with unnoted():
            return commands_for(self._layout.workspace or "", self._layout.id, self._refs) if self._refs else Commands()

    def _at_rest(self, facts: Facts, steps: Sequence[Step]) -> Facts:
        """Add what matters only with no driver there. `litany stop` would take us for one while we list the inbox."""
        layout, turn = self._layout, facts.last_turn
        if not steps or steps[-1].no_response:
            log = f"{os.path.dirname(steps[-1].path)}/stderr.log" if steps else f"{layout.steps}/driver.log"
            if said := log_tail(log):
                turn = replace(turn, stderr=(Evidence(log, 1), said if steps else said.split("\n")[-1]))
        if not (self._inbox and self._messages):
            return replace(facts, last_turn=turn)
        self._inbox.refresh()
        self._messages.refresh()
        turn = replace(
            turn,
            undelivered=messages.undelivered(self._inbox.folder, self._inbox.names, layout.name_of),
            unanswered=messages.unanswered(self._messages.folder, self._messages.names, layout.name_of),
        )
        problem = facts.problem or (self._inbox.problem and f"its inbox cannot be read ({self._inbox.problem})")
        return replace(facts, last_turn=turn, commands=self._commands(), problem=problem)

    def _named(self) -> Facts:
        """Return the facts that seldom change, such as its name."""
        layout, first = self._layout, self._history.first_folder
        paths = [f"{layout.worktree}/{name}" for name in ("name", "title", "goal.md")] if layout.worktree else []
        stamps = (first, bool(self._observation.size), *map(files.stamp, paths))
        if self._identity and self._identity[0] == stamps:
            return self._identity[1]
        name, title, goal = [files.read_text(path).strip() for path in paths] or ("", "", "")
        if first and not (goal or name) and (stated := _GOAL.match(messages.system_prompt(small_request(first)))):
            goal, name = stated[1].strip(), stated[2] or ""
        title = one_line(title or goal.partition("\n")[0], 80)
        birth = BIRTH.search(layout.id)
        facts = Facts(
            scope=layout.workspace or layout.steps,
            id=layout.id,
            source=self.source,
            name=name or title,
            goal=title if name else "",
            path=self.key,
            project=layout.workspace or os.path.dirname(layout.beside or layout.steps),
            parent=layout.parent,
            born=(birth and moment(birth[1])) or 0.0,
            housekeeping=bool(layout.parent and self._refs and self._refs.role(layout.id) in _HOUSEKEEPING),
            retry_limit=_MOST_ATTEMPTS,
        )
        self._identity = stamps, facts
        return facts


def _last_recorded_time(steps: Sequence[Step]) -> float | None:
    """File times are lost in a copy, so a run is dated by what it recorded."""
    for step in reversed(steps[-2:]):
        tools = (tool.ended_at for tool in step.tail.tools if tool.state is not ToolState.NOT_RUN)
        if times := [each for each in (step.started_at, step.ended_at, *tools) if each]:
            return max(times)
    return None
