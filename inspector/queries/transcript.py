"""A conversation from top to bottom."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from inspector.discovery.plugin_guard import PLUGIN_ERRORS
from inspector.kit.edits import intended_edits, with_edits, with_outcome
from inspector.kit.feed import FixedTexts, TextReader, every_step
from inspector.model.detail import Detail, Entry, StepInFull, shown_blocks
from inspector.model.edit import Contents, Edit
from inspector.model.events import Kind
from inspector.model.step import Step
from inspector.model.tool import Tool, ToolState
from inspector.model.vocabulary import Role
from inspector.present.labels import step_trouble, tool_outcome
from inspector.present.text import uncoloured
from inspector.queries.history import History
from inspector.queries.opened import Opened
from inspector.queries.steps import Details, details_of
from inspector.reading.details import FeedStep, FeedTexts
from inspector.reading.tracked import Tracked

MOST_STEPS = 10_000
_MOST_TEXT = {Role.TOOL_RESULT: 4_000, Role.TOOL_CALL: 4_000}
_MOST_PROSE = 50_000
_ROLES = {Kind.TEXT: Role.TEXT, Kind.THINKING: Role.THINKING, Kind.TOOL: Role.TOOL_CALL, Kind.OTHER: Role.NOTE}


class Transcript:
    """Each update reads only what its feed has gained since the last. An `uncut` one leaves nothing out."""

    def __init__(self, tracked: Tracked, *, uncut: bool = False, texts: TextReader | None = None) -> None:
        self._uncut = uncut
        self.entries: tuple[Entry, ...] = ()
        self._tracked, self._texts = tracked, texts or FeedTexts(tracked)
        self._by_step: dict[int, list[Entry]] = {}

    def update(self, conversation: Opened) -> Iterator[None]:
        """Bring `entries` up to date, yielding at each chance to pause."""
        entries: list[Entry] = []
        try:
            own = self._tracked.feed.own_transcript()
            for entry in self._from_steps(conversation) if own is None else self._from_own(conversation, own):
                if entry:
                    entries.append(entry)
                yield
        except PLUGIN_ERRORS as error:
            self._tracked.note_loss(error)
        self.entries = tuple(entries)

    def _from_steps(self, conversation: Opened) -> Iterator[Entry | None]:
        shown = {step.seq: step for step in (conversation.steps if self._uncut else conversation.steps[-MOST_STEPS:])}
        first = next(iter(shown), 0)
        for found in every_step(self._texts):
            if found and found.conversation_id == conversation.row.id and found.step.seq >= first:
                # Only the conversation's own step knows whether it is in flight.
                step = shown.get(found.step.seq, found.step)
                self._by_step[step.seq] = self._entries_of(step, found.detail)
            yield None
        if left_out := len(conversation.steps) - len(shown):
            yield Entry(Role.GAP, f"{left_out:,} earlier steps are only in the steps table")
        for seq, step in shown.items():
            entries = self._by_step.get(seq, ())
            yield from (each._replace(undone=True) for each in entries) if step.undone else entries

    def _from_own(self, conversation: Opened, own: Iterator[Entry]) -> Iterator[Entry | None]:
        """A format's own transcript holds only what succeeded, and only a tool call's id tells an entry's step."""
        step_of = {tool.id: step.seq for step in conversation.steps for tool in step.tail.tools}
        tools = {tool.id: tool for step in conversation.steps for tool in step.tail.tools}
        answered: set[str] = set()
        mail: list[Entry] = []
        speech: list[Entry] = []
        for entry in (self._shortened(_as_its_tool_went(each, tools.get(each.tool_id))) for each in own):
            if entry.role in (Role.UNDELIVERED, Role.TEXT, Role.THINKING):
                (mail if entry.role is Role.UNDELIVERED else speech).append(entry)
                yield None
                continue
            yield from (each._replace(step=step_of.get(entry.tool_id)) for each in (*speech, entry))
            speech = []
            if entry.role is Role.TOOL_RESULT:
                answered.add(entry.tool_id)
        yield from speech
        if conversation.steps:
            yield from self._unrecorded(conversation.row.id, conversation.steps[-1], answered)
        yield from mail

    def _unrecorded(self, conversation_id: str, newest: Step, answered: set[str]) -> Iterator[Entry | None]:
        if newest.in_flight or not newest.tail.attempts or newest.tail.error:
            for detail in FeedStep(self._tracked, (conversation_id, newest.seq), bounded=not self._uncut).read_whole():
                yield from self._entries_of(newest, detail) if detail else (None,)
            return
        for tool in newest.tail.tools:
            if tool.id not in answered and not tool.inner:
                title, is_bad = f"{tool.brief} ({tool_outcome(tool)})", tool.state is ToolState.UNANSWERED
                yield Entry(Role.NOTE, title, alarming=is_bad, step=newest.seq, tool_id=tool.id)

    def _entries_of(self, step: Step, detail: Detail) -> list[Entry]:
        entries = (*detail.inputs, *_said(step, with_edits(step, detail)), *detail.afterwards)
        return [self._shortened(entry)._replace(step=step.seq) for entry in entries]

    def _shortened(self, entry: Entry) -> Entry:
        return entry if self._uncut else _shortened(entry)


def _as_its_tool_went(entry: Entry, tool: Tool | None) -> Entry:
    """Have an entry of a format's own transcript agree with the steps."""
    if entry.role is Role.TOOL_RESULT and tool and tool.state in (ToolState.OK, ToolState.FAILED):
        return entry._replace(alarming=tool.went_wrong)
    if entry.role is Role.TOOL_CALL and Tool("", entry.title, entry.text[:200]).writes:
        return entry._replace(edits=with_outcome(intended_edits(entry.text), tool.state if tool else ToolState.OK))
    return entry


def _said(step: Step, detail: Detail) -> Iterator[Entry]:
    results, tools = dict(detail.results), {tool.id: tool for tool in step.tail.tools}
    for block in shown_blocks(step, detail):
        result = results.get(block.tool_id) if block.kind is Kind.TOOL else None
        title = block.name if block.kind in (Kind.TOOL, Kind.OTHER) else step.tail.model or "model"
        said, edits = (result.input or block.text, _for_showing(result.edits)) if result else (block.text, ())
        yield Entry(_ROLES[block.kind], title, said, tool_id=block.tool_id, edits=edits)
        if result and (tool := tools.get(block.tool_id)):
            output = result.all_output
            yield Entry(Role.TOOL_RESULT, tool_outcome(tool, result), output, tool.went_wrong, tool_id=tool.id)
    if trouble := step_trouble(step):
        yield Entry(Role.NOTE, f"Step {step.seq} {trouble}", alarming=True)


def _for_showing(edits: tuple[Edit, ...]) -> tuple[Edit, ...]:
    return tuple(replace(edit, contents=Contents()) for edit in edits)


def _shortened(entry: Entry) -> Entry:
    most = _MOST_TEXT.get(entry.role, _MOST_PROSE)
    if entry.role is Role.TOOL_RESULT:
        entry = entry._replace(text=uncoloured(entry.text))
    if len(entry.text) <= most:
        return entry
    start, end = entry.text[: most // 2], entry.text[-most // 2 :]
    return entry._replace(text=f"{start}\n… {len(entry.text) - most:,} more characters are in its step …\n{end}")


def whole_transcripts(history: History, conversations: Sequence[Opened]) -> Iterator[tuple[str, tuple[Entry, ...]]]:
    """Yield each conversation's key and its transcript, with nothing left out. Each feed is read once."""
    for tracked, own in history.by_feed(conversations).items():
        details = details_of(history, own) if len(own) > 1 else None
        for each in own:
            texts = None if details is None else _in_memory(each, details.pop(each.key))
            transcript = Transcript(tracked, uncut=True, texts=texts)
            for _ in transcript.update(each):
                pass
            yield each.key, transcript.entries


def _in_memory(conversation: Opened, details: Details) -> TextReader:
    steps = [
        StepInFull(conversation.row.id, step, details[step.seq]) for step in conversation.steps if step.seq in details
    ]
    return FixedTexts(lambda: steps)
