"""What happened since the last look, as a sequence of updates that does not depend on when we looked."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from operator import attrgetter
from typing import NamedTuple

from inspector.kit.feed import StepReader
from inspector.live.monitor import Monitor
from inspector.live.scheduler import SLICE
from inspector.model.detail import Block, Detail
from inspector.model.events import Kind
from inspector.model.judged.assessment import Assessment
from inspector.model.step import Step
from inspector.model.tail import Attempt
from inspector.model.tool import NOT_STARTED, Tool, ToolState
from inspector.model.vocabulary import Framing
from inspector.queries.history import History
from inspector.reading.details import FeedStep
from inspector.schema.row import Row
from inspector.system.clock import TimeIsUp

_WAITING = (ToolState.RUNNING, ToolState.QUEUED)


class UpdateKind(StrEnum):
    TEXT = auto()
    BLOCK_END = auto()
    ATTEMPT_FAILED = auto()
    RETRY = auto()
    TOOL_START = auto()
    TOOL_END = auto()
    STEP_END = auto()


class Update(NamedTuple):
    what: UpdateKind
    conversation: Row
    step: Step
    block: Block | None = None
    text: str = ""
    """What is new of the block."""
    cut: bool = False
    attempt: Attempt | None = None
    tool: Tool | None = None


class _StepCursor:
    """How much of one step has been told."""

    def __init__(self, seq: int, reader: StepReader) -> None:
        self.seq, self.reader = seq, reader
        self.detail = Detail(progress=0.0)
        self._sent: dict[int, int] = {}
        self._ended: set[int] = set()
        self._failed = self._retried = 0
        self._tools: dict[str, ToolState] = {}
        self._framing: Framing | None = None

    def advance(self, conversation: Row, step: Step, time_is_up: TimeIsUp) -> Iterator[Update]:
        self.detail = self.reader.read(time_is_up)
        update, tail = Update(UpdateKind.TEXT, conversation, step), step.tail
        blocks, is_read = self.detail.blocks, self.detail.progress == 1
        for at, block in enumerate(blocks):
            if block.attempt > tail.attempts + 1:
                return  # The text is ahead of the step's row, which has yet to say how the last attempt ended.
            yield from self._attempts(update, before=block.attempt)
            followed = at + 1 < len(blocks)
            attempt_over = is_read and (block.attempt <= tail.attempts or not step.in_flight)
            if block.kind in (Kind.TEXT, Kind.THINKING):
                goes_on = followed and blocks[at + 1].attempt == block.attempt
                completed = tail.framing is Framing.COMPLETE and block.attempt == tail.attempts
                cut = not (block.closed or goes_on or completed)
                yield from self._block(
                    update._replace(block=block, cut=cut), at, block.closed or followed or attempt_over
                )
            elif step.is_turn:
                yield from self._tool_events(update, [tool for tool in tail.tools if tool.id == block.tool_id])
        if not is_read:
            return
        yield from self._attempts(update, before=tail.attempts + 1)
        if not step.in_flight:
            if step.framing is not self._framing:
                self._framing = step.framing
                yield update._replace(what=UpdateKind.STEP_END)
            if tail.whole or any(tool.state not in NOT_STARTED for tool in tail.tools):
                yield from self._tool_events(update, tail.tools)

    def _block(self, update: Update, at: int, is_over: bool) -> Iterator[Update]:
        text = update.block.text if update.block else ""
        if len(text) > self._sent.get(at, 0):
            yield update._replace(text=text[self._sent.get(at, 0) :], cut=False)
            self._sent[at] = len(text)
            self._ended.discard(at)
        if is_over and text and at not in self._ended:
            self._ended.add(at)
            yield update._replace(what=UpdateKind.BLOCK_END)

    def _attempts(self, update: Update, before: int) -> Iterator[Update]:
        tail = update.step.tail
        for attempt in tail.history:
            if attempt.number < before and attempt.framing is not None:
                if attempt.number > self._failed and attempt.errors:
                    self._failed = attempt.number
                    yield update._replace(what=UpdateKind.ATTEMPT_FAILED, attempt=attempt)
                if self._retried < attempt.number < tail.attempts + tail.attempt_open:
                    self._retried = attempt.number
                    yield update._replace(what=UpdateKind.RETRY, attempt=attempt)

    def _tool_events(self, update: Update, tools: Sequence[Tool]) -> Iterator[Update]:
        for tool in tools:
            told = self._tools.get(tool.id, ToolState.QUEUED)
            if tool.state is told or (tool.state in _WAITING and told not in (ToolState.QUEUED, ToolState.HELD)):
                continue
            self._tools[tool.id] = tool.state
            if told in NOT_STARTED and tool.state not in NOT_STARTED:
                yield update._replace(what=UpdateKind.TOOL_START, tool=tool)
            if tool.state not in _WAITING:
                yield update._replace(what=UpdateKind.TOOL_END, tool=tool)


class Narrator:
    """Conversations that are there at first start at their newest step, unless `from_start`. Later ones start at 1."""

    def __init__(self, history: History, monitor: Monitor, *, from_start: bool) -> None:
        self.behind = False
        self._history, self._monitor, self._from_start = history, monitor, from_start
        self._cursors: dict[str, _StepCursor] = {}
        self._told: dict[str, object] = {}
        self._present_at_first: set[str] | None = None

    def narrate(self, tree: Sequence[Assessment]) -> Iterator[Update]:
        if self._present_at_first is None:
            self._present_at_first = set() if self._from_start else {each.key for each in tree if each.newest}
        self.behind = False
        # What is over comes first, so that live text ends up last.
        for conversation in sorted(tree, key=lambda each: each.running):
            if self._told.get(conversation.key) == (conversation.digest, conversation.driver):
                continue
            if conversation.housekeeping and not self._from_start and not conversation.is_trouble:
                continue
            yield from self._conversation(conversation, conversation.key in self._present_at_first)

    def _conversation(self, run: Assessment, from_newest: bool) -> Iterator[Update]:
        tracked, opened, cursor = self._history.owner(run.key), self._history.opened(run), self._cursors.get(run.key)
        self._monitor.read_steps(tracked)
        if not opened.is_whole:
            self.behind = True
            return
        if cursor and opened.steps and opened.steps[-1].seq < cursor.seq:
            cursor, from_newest = None, False  # The file was replaced by a shorter one.
        first = cursor.seq if cursor else opened.steps[-1].seq if from_newest and opened.steps else 0
        for step in opened.steps[bisect_left(opened.steps, first, key=attrgetter("seq")) :]:
            if cursor is None or cursor.seq != step.seq:
                reader = FeedStep(tracked, (run.id, step.seq), bounded=False)
                cursor = self._cursors[run.key] = _StepCursor(step.seq, reader)
            yield from cursor.advance(opened.row, step, self._monitor.scheduler.clock.limit(10 * SLICE))
            if cursor.detail.progress < 1:
                self.behind = True
                return
        self._told[run.key] = run.digest, run.driver
