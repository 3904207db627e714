"""Folds one conversation's events. Each kind of event has one method, and `HANDLERS` says which."""

from collections import Counter
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

from msgspec.structs import replace

from inspector.builder.branches import Branches
from inspector.builder.call_builder import CallBuilder
from inspector.builder.failures import error_from
from inspector.builder.identity_builder import NO_TITLE, IdentityBuilder
from inspector.builder.questions import QUESTION_TOOLS, question_in
from inspector.builder.record_place import RecordPlace
from inspector.builder.turn import Cue, Turn
from inspector.model.detail import Entry
from inspector.model.error import Error
from inspector.model.events import (
    AttemptEnded,
    AttemptFailed,
    AttemptStarted,
    AwaitsApproval,
    BudgetExhausted,
    CallExpected,
    Checkpoint,
    CommandFailed,
    Compaction,
    Content,
    Damaged,
    Doubt,
    Interrupted,
    NoOutput,
    Note,
    Prompt,
    Repeated,
    Response,
    RetryAnnounced,
    Rewound,
    RunnerError,
    RunUsage,
    SideCall,
    Titled,
    TitleRank,
    ToolAsked,
    ToolDenied,
    ToolEnded,
    ToolHeld,
    TurnEnded,
    TurnStarted,
    Unknown,
    Usage,
)
from inspector.model.facts import NOT_JSON, UNPARSEABLE, Evidence, Facts, Hold, LastTurn, OpenQuestion, Recorded
from inspector.model.step import Aside
from inspector.model.tool import ToolState
from inspector.model.vocabulary import Role
from inspector.present.text import one_line
from inspector.system.json_values import text

_COUNTED_KINDS = 50


class _Stop(NamedTuple):
    """What ended or holds up the last turn, other than the model. The next prompt or call clears it."""

    interrupted: Evidence | None = None
    budget_exhausted: Evidence | None = None
    runner_error: RunnerError | None = None
    hold: Hold | None = None
    awaits_approval: bool = False
    empty_reason: str | None = None
    command_error: str | None = None


_NO_STOP = _Stop()


def _doubt_about(kind: str) -> str:
    if kind == UNPARSEABLE:
        return "it ends with a record that does not parse"
    return f"it ends with a record of a kind that this release does not know: {one_line(kind)}"


class ConversationBuilder(IdentityBuilder):
    def __init__(self, place: RecordPlace, keep_text: bool) -> None:
        super().__init__(place, keep_text)
        self.branches: Branches[tuple[_Stop, OpenQuestion | None, bool, Titled]] = Branches()
        self.skipped: Counter[str] = Counter()
        self.amended: CallBuilder | None = None
        """The call that the current record has named."""
        self._question: OpenQuestion | None = None
        self._denied: set[str] = set()
        self._stop = _NO_STOP
        self._doubt: str | None = None
        self._is_turn_spoiled = False

    def recorded(self, base: Facts) -> Recorded:
        """Return what the events so far say. `base` has what is known without them."""
        calls, steps = self.calls, self.branches.marked(self.calls.steps())
        newest = None if calls.owes or (steps and steps[-1].undone) else calls.newest
        times = (
            at for step in steps[-1:] for at in (step.started_at, step.ended_at, *(t.ended_at for t in step.tail.tools))
        )
        recorded_at = max(filter(None, times), default=None)
        doubt = "a record of its last turn could not be decoded" if self._is_turn_spoiled else self._doubt
        if doubt is None and not steps:
            doubt = next((_doubt_about(kind) for kind in self.skipped if kind != NOT_JSON), None)
        last_turn = LastTurn(
            is_over=calls.turn is Turn.OVER or self._stop.runner_error is not None,
            may_go_on=newest is not None and (newest.tentative or type(newest.ending) is Error),
            question=self._question,
            just_compacted=calls.compacted,
            doubt=doubt,
            **self._stop._asdict(),
        )
        facts = replace(
            self._identified(base),
            last_activity_at=recorded_at or base.last_activity_at,
            dated_by_file=base.dated_by_file and recorded_at is None,
            last_turn=last_turn,
            skipped=tuple(sorted(self.skipped.items())),
        )
        return Recorded(facts, steps, newest.last_answer if newest else "", frozenset(self._denied))

    def skip(self, kind: str, *, may_matter: bool = True) -> None:
        """Count a record that cannot be used."""
        self.skipped[kind if kind in self.skipped or len(self.skipped) < _COUNTED_KINDS else "(others)"] += 1
        if may_matter:
            self._doubt = _doubt_about(kind)

    def _call(self) -> CallBuilder:
        """Return the call that the current record is about, and extend it over that record."""
        return self.amended or self._extend(self.calls.current())

    def _extend(self, call: CallBuilder) -> CallBuilder:
        call.end, call.line = self._place.end, self._place.line
        self._stop, self._doubt = _NO_STOP, None
        return call

    def _move(self, cue: Cue) -> None:
        self.calls.move(cue)
        self._doubt = None

    def _take_prompt(self, event: Prompt) -> None:
        if not event.joins:
            self.calls.give_up()
            self._is_turn_spoiled = False
        self._take_title(Titled(event.text if event.title is None else event.title, TitleRank.PROMPT))
        self.calls.add_input(Entry(Role.PROMPT, "user", event.text))
        self._expect_call(event)

    def _expect_call(self, event: Prompt | CallExpected) -> None:
        self._stop, self._question = _NO_STOP, None
        self._move(Cue.PROMPT)

    def _take_note(self, event: Note) -> None:
        self.calls.add_input(Entry(event.role, event.title, event.text))

    def _take_compaction(self, event: Compaction) -> None:
        self.calls.compacted = True
        self.calls.add_input(Entry(Role.GAP, "Earlier messages were compacted", event.summary))

    def _start_attempt(self, event: AttemptStarted) -> None:
        self._call().request(event, self._place)

    def _take_response(self, event: Response) -> None:
        call, place = self.calls.newest, self._place
        # A decoder may give one event again for each record of an answer, and only the first has any news.
        if call is None or call.response is not event:
            call = (event.key and self.calls.find(event.key)) or self.calls.current()
            call.respond(event, place)
        if event.word and place.time:
            call.ended_at = place.time
        self.amended, call.end, call.line = call, place.end, place.line
        self._stop, self._doubt = _NO_STOP, None

    def _take_content(self, event: Content) -> None:
        (self.amended or self._call()).take_content(event)

    def _take_usage(self, event: Usage) -> None:
        (self.amended or self._call()).classifier.take_usage(event)

    def _take_side_call(self, event: SideCall) -> None:
        if self.amended:
            self.amended.side_calls += (Aside(event.model, event.tokens, event.usd, None),)
        else:
            self.calls.add_aside(Aside(event.model, event.tokens, event.usd, self._place.time))

    def _take_run_usage(self, event: RunUsage) -> None:
        if call := self.calls.newest:
            call.run_usage += (event,)
            self.calls.take_in_totals(None)

    def _end_attempt(self, event: AttemptEnded) -> None:
        call = self.amended
        if call is None:
            call = self.calls.newest if self.calls.newest and not self.calls.owes else self.calls.current()
            self._extend(call)
        call.finish(event.word, event.tentative, self._place.time)

    def _fail_attempt(self, event: AttemptFailed) -> None:
        self._call().fail(error_from(event, self._place), self._place.time)

    def _announce_retry(self, event: RetryAnnounced) -> None:
        call = self.calls.newest
        if call and (call.is_open or type(call.ending) is Error):
            call.retry(event.after, self._place)
            self._extend(call)
            self._move(Cue.MODEL_ACTIVITY)

    def _ask_tool(self, event: ToolAsked) -> None:
        self.calls.ask(self.amended or self._call(), event)
        if event.name in QUESTION_TOOLS:
            self._question = question_in(event, self._place.evidence)

    def _end_tool(self, event: ToolEnded) -> None:
        self.calls.answer(event)
        question = self._question
        if question and question.tool_id == event.id and (question.blocks or event.state is ToolState.FAILED):
            self._question = None
        self._doubt = None

    def _deny_tool(self, event: ToolDenied) -> None:
        self._denied.add(event.id)

    def _hold_tool(self, event: ToolHeld) -> None:
        self._stop = _Stop(hold=Hold(self._place.evidence, event.id, event.name))
        self._move(Cue.TURN_END)

    def _await_approval(self, event: AwaitsApproval) -> None:
        self._stop = self._stop._replace(awaits_approval=event.is_waiting)

    def _start_turn(self, event: TurnStarted) -> None:
        self.calls.give_up()

    def _end_turn(self, event: TurnEnded) -> None:
        self._move(Cue.TURN_END)

    def _interrupt(self, event: Interrupted) -> None:
        if self._stop.interrupted:
            return
        if event.in_tool:
            self._move(Cue.TURN_END)
        self.calls.give_up(even_if_sudden=True)
        self.calls.add_input(Entry(Role.NOTE, "Interrupted by the operator", alarming=True))
        self._stop, self._question = _Stop(interrupted=self._place.evidence), None
        self._move(Cue.TURN_END)

    def _exhaust_budget(self, event: BudgetExhausted) -> None:
        self._stop = _Stop(budget_exhausted=self._place.evidence)
        self._move(Cue.TURN_END)

    def _take_runner_error(self, event: RunnerError) -> None:
        self._stop = _Stop(runner_error=event)

    def _take_no_output(self, event: NoOutput) -> None:
        self._stop = _Stop(empty_reason=event.reason)
        self._move(Cue.TURN_END)

    def _fail_command(self, event: CommandFailed) -> None:
        if self.calls.open_call or self.calls.turn is Turn.OWES_FOR_RESULTS:
            return
        if self.calls.owes or not self.calls.count:
            self._take_no_output(NoOutput(event.message))
        else:
            self._stop = self._stop._replace(command_error=event.message)

    def _save_checkpoint(self, event: Checkpoint) -> None:
        state = self._stop, self._question, self.calls.compacted, self.title
        self.branches.save(event.key, self.calls.count, self.calls.owes, state)

    def _rewind(self, event: Rewound) -> None:
        if not (event.key in self.branches if event.key is not None else self.calls.count or self.calls.owes):
            return
        self.calls.give_up(even_if_sudden=True)
        state = self.branches.go_back(event.key, self.calls.count) or (_NO_STOP, None, False, NO_TITLE)
        self._stop, self._question, self.calls.compacted, title = state
        if self.title.rank <= TitleRank.PROMPT:
            self.title = title
        self._is_turn_spoiled = False
        self._move(Cue.TURN_END)

    def _skip_copy(self, event: Repeated) -> None:
        # A step's range is read by a new decoder, which could not tell that this record is a copy.
        self.calls.inputs_from = None

    def _take_damage(self, event: Damaged) -> None:
        self._call().damage = event.reason

    def _take_doubt(self, event: Doubt) -> None:
        self._doubt = event.reason

    def _skip_unknown(self, event: Unknown) -> None:
        self.skip(text(event.kind)[:60] or "(no type)")
        self._is_turn_spoiled = self._is_turn_spoiled or event.spoils_turn

    HANDLERS: ClassVar[dict[type, Callable[[Any, Any], None]]] = {
        **IdentityBuilder.HANDLERS,
        Prompt: _take_prompt,
        Note: _take_note,
        Compaction: _take_compaction,
        AttemptStarted: _start_attempt,
        Response: _take_response,
        Content: _take_content,
        Usage: _take_usage,
        SideCall: _take_side_call,
        RunUsage: _take_run_usage,
        AttemptEnded: _end_attempt,
        AttemptFailed: _fail_attempt,
        RetryAnnounced: _announce_retry,
        ToolAsked: _ask_tool,
        ToolEnded: _end_tool,
        ToolDenied: _deny_tool,
        ToolHeld: _hold_tool,
        AwaitsApproval: _await_approval,
        TurnStarted: _start_turn,
        CallExpected: _expect_call,
        TurnEnded: _end_turn,
        Interrupted: _interrupt,
        BudgetExhausted: _exhaust_budget,
        RunnerError: _take_runner_error,
        NoOutput: _take_no_output,
        CommandFailed: _fail_command,
        Checkpoint: _save_checkpoint,
        Rewound: _rewind,
        Repeated: _skip_copy,
        Damaged: _take_damage,
        Doubt: _take_doubt,
        Unknown: _skip_unknown,
    }
