"""One conversation's calls in order, and the call that it is owed."""

import math
from array import array
from collections import deque
from copy import deepcopy
from typing import Any

from msgspec.structs import replace

from inspector.builder.call_builder import CallBuilder
from inspector.builder.record_place import RecordPlace, StepRange
from inspector.builder.step_text import StepText
from inspector.builder.turn import NEXT_TURN, OWING, Cue, Turn
from inspector.model.detail import Entry
from inspector.model.events import ToolAsked, ToolEnded
from inspector.model.step import Aside, Step
from inspector.model.tool import ToolState
from inspector.model.vocabulary import Framing, Role

_AMENDABLE = 4
"""How many of the latest calls a later record may still add to."""
_RESULTS_COMPARED = 8
_SAME_MOMENT = 0.25
"""Seconds within which a prompt that follows a tool's result was waiting for it, and took the next call's place."""
_UNDER_WAY, _AFTER_RESULT = Turn.UNDER_WAY, NEXT_TURN[Cue.LAST_RESULT]
_AFTER_PROMPT = Turn.OWES_FOR_PROMPT
_AFTER_ACTIVITY = NEXT_TURN[Cue.MODEL_ACTIVITY]


class CallList:
    """With `keep_text`, each call keeps its inputs and its text, and waits in `finished` until it is collected."""

    def __init__(self, place: RecordPlace, keep_text: bool) -> None:
        self.turn = _UNDER_WAY
        self.newest: CallBuilder | None = None
        self.recent: list[CallBuilder] = []
        self.finished: list[tuple[Step, CallBuilder]] = []
        self.inputs: list[Entry] = []
        """What the next call will be given, if the text is kept."""
        self.inputs_from: int | None = None
        self.compacted = False
        """There has been a compaction since the newest call."""
        self._place, self._keep_text = place, keep_text
        self._owed_since: tuple[float | None, int | None] = None, None
        """The time and the line."""
        self._steps: list[Step] = []
        self._ranges = array("q")
        """Three numbers for each call, as in `StepRange`."""
        self._awaiting: dict[str, CallBuilder] = {}
        self._answered_late: set[CallBuilder] = set()
        self._last_results: deque[int] = deque(maxlen=_RESULTS_COMPARED)
        self._early_asides: tuple[Aside, ...] = ()
        self.seller = ""
        self.totalled_through = 0
        """The last step that a run's totals have taken in."""

    @property
    def count(self) -> int:
        return len(self._ranges) // 3

    @property
    def open_call(self) -> CallBuilder | None:
        return self.newest if self.newest and self.newest.is_open else None

    @property
    def owes(self) -> bool:
        """Whether a call is owed that has no record yet."""
        return self.turn in OWING and not self.open_call

    def move(self, cue: Cue) -> None:
        self.turn = NEXT_TURN[cue][self.turn]
        self._owed_since = self._place.time, self._place.line

    def current(self) -> CallBuilder:
        """Return the open call, or else begin a new one."""
        call, place, turn = self.newest, self._place, self.turn
        if call and call.is_open:
            return call
        if len(self.recent) == _AMENDABLE:
            self._settle(self.recent.pop(0))
        text = None
        if self._keep_text:
            text, self.inputs = StepText(self.inputs), []
        started_at = self._owed_since[0] if turn in OWING else None
        call = self.newest = CallBuilder(call.seq + 1 if call else 1, place, started_at or place.time, text)
        call.after_prompt, call.after_compaction = turn is _AFTER_PROMPT, self.compacted
        call.seller, call.side_calls, self._early_asides = self.seller, self._early_asides, ()
        self.recent.append(call)
        self._ranges.fromlist([place.start if self.inputs_from is None else self.inputs_from, place.start, 0])
        self.inputs_from, self.compacted, self.turn = None, False, _AFTER_ACTIVITY[turn]
        return call

    def find(self, key: str) -> CallBuilder | None:
        for call in self.recent:
            if call.key == key:
                return call
        return None

    def add_input(self, entry: Entry) -> None:
        """Give an entry to the next call."""
        if self.inputs_from is None:
            self.inputs_from = self._place.start
        if self._keep_text:
            self.inputs.append(entry)

    def add_aside(self, aside: Aside) -> None:
        """It counts with the newest step, or else with the first."""
        if self.newest:
            self.newest.side_calls += (aside,)
        else:
            self._early_asides += (aside,)

    def take_in_totals(self, since: float | None) -> list[Step]:
        """Return the steps that a run's totals newly take in, and mark those that completed."""
        settled, first = len(self._steps), self.totalled_through
        steps = [*self._steps[first:], *(call.step() for call in self.recent if call.seq > first)]
        steps = [each for each in steps if (each.started_at or math.inf) >= (since or 0.0)]
        for step in (each for each in steps if each.framing is Framing.COMPLETE):
            if step.seq <= settled:
                self._steps[step.seq - 1] = replace(step, is_totalled=True)
            else:
                self.recent[step.seq - settled - 1].is_totalled = True
        self.totalled_through = self.count
        return steps

    def ask(self, call: CallBuilder, asked: ToolAsked) -> None:
        call.ask(asked, self._place.time)
        self._awaiting[asked.id] = call
        self.turn = _AFTER_ACTIVITY[self.turn]

    def answer(self, ended: ToolEnded) -> None:
        place, call = self._place, self._awaiting.pop(ended.id, None)
        if call is None or call.seq <= len(self._steps):
            is_alarming = ended.state not in (ToolState.OK, ToolState.RETURNED)
            self.add_input(Entry(Role.TOOL_RESULT, "result", ended.output, is_alarming, tool_id=ended.id))
            if call:
                self._answered_late.add(call)
        elif self.inputs_from is None:
            self.inputs_from = place.start
        if call:
            call.answer(ended, place.time, self._last_results)
            call.end = place.end
        # With no call at all, the reading began after the one that asked.
        if call is self.newest and ended.owes_call and not (call and (call.unanswered or call.is_turn)):
            self.turn, self._owed_since = _AFTER_RESULT[self.turn], (place.time, place.line)

    def give_up(self, *, even_if_sudden: bool = False) -> None:
        """Note that the open or owed call will never be answered."""
        (since, line), now = self._owed_since, self._place.time
        sudden = self.turn is Turn.OWES_FOR_RESULTS and since and now and now - since < _SAME_MOMENT
        if self.owes and (even_if_sudden or not sudden):
            lost = self.current()
            lost.end, lost.line = lost.start, line
        if self.newest:
            self.newest.is_open = self.newest.tentative = False
        self.move(Cue.TURN_START)

    def steps(self) -> tuple[Step, ...]:
        while self._answered_late:
            call = self._answered_late.pop()
            call.is_totalled = self._steps[call.seq - 1].is_totalled
            self._steps[call.seq - 1], self._ranges[call.seq * 3 - 1] = call.step(), call.end
        return (*self._steps, *self.unsettled_steps())

    def unsettled_steps(self) -> list[Step]:
        """Return the steps of the recent calls, and then of the call that is owed."""
        steps = [call.step() for call in self.recent]
        if self.owes:
            (since, line), seq = self._owed_since, self.count + 1
            owed = Step(seq, path=self._place.path, line=line, started_at=since, attempts_exact=False)
            steps.append(replace(owed, after_prompt=self.turn is _AFTER_PROMPT, after_compaction=self.compacted))
        return steps

    def range_of(self, seq: int) -> StepRange:
        if seq * 3 > len(self._ranges):
            return StepRange(self._place.end if self.inputs_from is None else self.inputs_from, None, None)
        inputs, start, end = self._ranges[seq * 3 - 3 : seq * 3]
        if seq <= len(self._steps):
            return StepRange(inputs, start, end)
        call = self.recent[seq - len(self._steps) - 1]
        return StepRange(inputs, start, None if call is self.newest and not self.owes else call.end)

    def __deepcopy__(self, memo: dict[int, Any]) -> "CallList":
        """Copy what can change, and share the settled steps."""
        memo[id(self._steps)] = list(self._steps)
        twin = object.__new__(CallList)
        twin.__dict__ = deepcopy(self.__dict__, memo)
        return twin

    def _settle(self, call: CallBuilder) -> None:
        self._steps.append(call.step(final=True))
        self._ranges[call.seq * 3 - 1] = call.end
        if call.text:
            self.finished.append((self._steps[-1], call))
