"""What a format can say about a conversation.

A decoder turns each record into these events, and the builder folds them into steps. No event says how a call or a
conversation is to be judged.
"""

from collections.abc import Iterable, Mapping
from enum import Enum, IntEnum, auto
from typing import Any, Protocol

from inspector.model.edit import Edit
from inspector.model.frozen import Frozen
from inspector.model.tokens import Tokens
from inspector.model.tool import ToolKind, ToolState
from inspector.model.vocabulary import Cause, Role


class At(Frozen, frozen=True):
    """The following events of this record happened at this time, in seconds since 1970."""

    time: float | None


class InChild(Frozen, frozen=True):
    """The following events of this record belong to a child in the same file. The key "" is the file's own run."""

    key: str


# Which conversation this is.


class About(Frozen, frozen=True):
    """Identifies the conversation. The first value that is given for each field stands.

    `seller` is the price list's name for whoever bills the calls, where that is not the model's maker.
    """

    id: str = ""
    project: str = ""
    parent: str = ""
    branch: str = ""
    version: str = ""
    seller: str = ""


class Moved(Frozen, frozen=True):
    """The conversation goes on in another working folder, and is to be resumed there."""

    project: str


class TitleRank(IntEnum):
    """A higher rank wins. Up to `PROMPT` the first title of a rank stands, and above it the last."""

    GUESS = auto()
    PROMPT = auto()
    SUMMARY = auto()
    GENERATED = auto()
    CHOSEN = auto()


class Titled(Frozen, frozen=True):
    """Names the conversation. Only the first line is used."""

    title: str
    rank: TitleRank = TitleRank.CHOSEN


class Trial(Frozen, frozen=True):
    """The run is one try at a benchmark's task. Its reward is a grade, and never sets the verdict.

    Any other log inside `folder` is of the same run, and only the richest is shown.
    """

    task: str
    reward: float | None = None
    folder: str = ""


class Housekeeping(Frozen, frozen=True):
    """Says whether the harness began this conversation for its own ends, and not to answer anyone."""

    is_housekeeping: bool = True


class Returned(Frozen, frozen=True):
    """This conversation's parent was told how it ended."""


class ChildReturned(Frozen, frozen=True):
    """This conversation was told how a child ended. `name` serves if the child has none."""

    id: str
    name: str = ""


# What the model is given.


class Prompt(Frozen, frozen=True):
    """Somebody asked for something, so a call is owed.

    A call that was still unanswered is lost, unless the prompt `joins` the turn under way. `title` is the user's own
    words, where the text wraps them in markup.
    """

    text: str
    joins: bool = False
    title: str | None = None


class Note(Frozen, frozen=True):
    """Something for the transcript that owes no call, such as injected context or a command that the user ran."""

    title: str
    text: str = ""
    role: Role = Role.NOTE


class Compaction(Frozen, frozen=True):
    """Earlier messages were replaced by a summary."""

    summary: str = ""


# A model call.


class AttemptStarted(Frozen, frozen=True):
    """A request went out. If one was out already, that one failed for a reason that is not recorded.

    `exact` says that the format records every attempt at this call.
    """

    model: str | None = None
    exact: bool = False
    settings: Mapping[str, object] | None = None


class Response(Frozen, frozen=True):
    """The following events of this record belong to the model's response with this key.

    A recent call with the same key is amended. Another key while a call is open is a retry. Calls with one `identity`
    are copies of each other, and count once. `is_turn` says that the format does not delimit the calls of this turn.
    With `word`, the record says why the model stopped, and needs no `AttemptEnded`.
    """

    key: str | None = None
    model: str | None = None
    identity: str | None = None
    exact: bool = False
    started_at: float | None = None
    is_turn: bool = False
    word: str | None = None


class Kind(Enum):
    TEXT = auto()
    THINKING = auto()
    TOOL = auto()
    OTHER = auto()


class Content(Frozen, frozen=True):
    """A block of the model's answer, or with `block` a streamed piece of one. A tool's text is its input."""

    kind: Kind
    text: str = ""
    name: str = ""
    tool_id: str = ""
    block: int | None = None
    closes: bool = True


class Usage(Frozen, frozen=True):
    """The attempt's token counts so far. An unknown count keeps its earlier value, unless this `replaces` them all.

    `usd` is the harness's own price, and `hour_cache_write` is the part of the cache write that is kept for an hour.
    `tier` is a class of service that has its own prices, such as `fast`, `priority`, `flex` or `batch`.
    """

    tokens: Tokens
    replaces: bool = False
    usd: float | None = None
    hour_cache_write: int = 0
    tier: str = ""
    web_searches: int = 0


class SideCall(Frozen, frozen=True):
    """A call that is no step, such as an advisor's or a compaction's. It counts with the newest step."""

    purpose: str
    model: str | None
    tokens: Tokens
    usd: float | None = None


class RunUsage(Frozen, frozen=True):
    """One model's tokens over a whole run whose calls have no counts. They count in totals, and in no step."""

    model: str | None
    tokens: Tokens


class RunTotals(Frozen, frozen=True):
    """Each model's tokens since the last such totals, or `since` that time, with those of children in the same file.

    What they have beyond the calls' own counts becomes `RunUsage`.
    """

    models: tuple[RunUsage, ...]
    since: float | None = None


class AttemptEnded(Frozen, frozen=True):
    """The model stopped, and `word` is the provider's reason. With no call open or owed, this amends the newest.

    A `tentative` end is a best reading, which holds only once the driver has gone or moved on.
    """

    word: str | None = None
    tentative: bool = False


class AttemptFailed(Frozen, frozen=True):
    """The attempt ended in an error. `message` may hold a status and a provider's JSON, which are read from it.

    `text` is the error as recorded, where that is not the whole record.
    """

    message: str
    status: int | None = None
    cause: Cause | None = None
    text: str | None = None


class RetryAnnounced(Frozen, frozen=True):
    """The attempt that failed last will be made again, after that many seconds."""

    after: float | None = None


# Tools.


class ToolAsked(Frozen, frozen=True):
    """The model asked for a tool. `streamed` says that its input has come as `Content` already.

    `kind` is needed only for a shell or a writing tool whose name is not one of the usual.
    """

    id: str
    name: str
    input: object
    streamed: bool = False
    kind: ToolKind | None = None


class ToolEnded(Frozen, frozen=True):
    """A tool's result. A call's last result owes the next call, unless the format stores each call before making it.

    `edits` are those that the result records. Whatever they leave out is taken from the tool's input.
    For speed, a decoder may give a `checksum` of the output, and then needs the output only where that repeats.
    """

    id: str
    output: str = ""
    state: ToolState = ToolState.OK
    exit_code: int | None = None
    owes_call: bool = True
    edits: tuple[Edit, ...] = ()
    checksum: int | None = None


class ToolDenied(Frozen, frozen=True):
    """Says afterwards that a tool call was refused permission, where its result did not."""

    id: str


class ToolHeld(Frozen, frozen=True):
    """The run stopped, to wait for this tool call to be approved."""

    id: str
    name: str = ""


class AwaitsApproval(Frozen, frozen=True):
    """Says whether the driver is at a permission prompt. Unlike with `ToolHeld`, the run dies if the driver does."""

    is_waiting: bool = True


# Money and limits.


class ReportedCost(Frozen, frozen=True):
    """The harness's own total for the run so far."""

    usd: float | None


class ContextWindow(Frozen, frozen=True):
    """The most tokens that a prompt of this run may have."""

    tokens: int | None


class LimitReading(Frozen, frozen=True):
    """How much of one of a plan's usage windows is used, from 0 to 1."""

    name: str
    used: float | None
    resets_at: float | None = None


# Turns.


class TurnStarted(Frozen, frozen=True):
    """The driver has moved on, so a call that was still unanswered is lost."""


class CallExpected(Frozen, frozen=True):
    """A call is owed, for a prompt that is recorded elsewhere or not at all."""


class TurnEnded(Frozen, frozen=True):
    """No call is owed, and a driver that is still alive only waits for its user."""


class Interrupted(Frozen, frozen=True):
    """The operator stopped the turn. If that was `in_tool`, the next call was never made."""

    in_tool: bool = False


class BudgetExhausted(Frozen, frozen=True):
    """A limit on turns, tokens or money stopped the run."""


class RunnerError(Frozen, frozen=True):
    """Whatever ran the agent says, in the file at `path`, that something other than a model call went wrong.

    `BUDGET`, `OUTPUT_LIMIT`, `REFUSAL` and `NO_ANSWER` leave the run incomplete, and `BY_OPERATOR` killed.
    `ENVIRONMENT` and `VERIFIER` are not the agent's fault. Any other cause is a failure.
    """

    message: str
    cause: Cause = Cause.OTHER
    path: str = ""


class NoOutput(Frozen, frozen=True):
    """The run ended with nothing from the model, for this reason."""

    reason: str


class CommandFailed(Frozen, frozen=True):
    """A command that the user gave to the harness itself has failed, so it owes no call."""

    message: str


# Undoing.


class Checkpoint(Frozen, frozen=True):
    """Names the conversation as it now stands, so that the user can go back to it."""

    key: str


class Rewound(Frozen, frozen=True):
    """The user went back to a checkpoint, or with None to the start. The calls that do not lead there are undone.

    A key that names no checkpoint changes nothing.
    """

    key: str | None


# The record itself.


class Repeated(Frozen, frozen=True):
    """The record is a copy of an earlier one, or of a parent's."""


class Damaged(Frozen, frozen=True):
    """Some of the current call's record could not be read, for this reason."""

    reason: str


class Doubt(Frozen, frozen=True):
    """If nothing follows, the verdict is uncertain for this reason, which is a clause."""

    reason: str


class Unknown(Frozen, frozen=True):
    """The record is of a kind that the decoder does not know. It is counted, and shown.

    If it `spoils_turn`, it may have been the one that ended a call, so the verdict is uncertain until the next prompt.
    """

    kind: object
    spoils_turn: bool = False


Event = (
    At
    | InChild
    | About
    | Moved
    | Titled
    | Trial
    | Housekeeping
    | Returned
    | ChildReturned
    | Prompt
    | Note
    | Compaction
    | AttemptStarted
    | Response
    | Content
    | Usage
    | SideCall
    | RunUsage
    | RunTotals
    | AttemptEnded
    | AttemptFailed
    | RetryAnnounced
    | ToolAsked
    | ToolEnded
    | ToolDenied
    | ToolHeld
    | AwaitsApproval
    | ReportedCost
    | ContextWindow
    | LimitReading
    | TurnStarted
    | CallExpected
    | TurnEnded
    | Interrupted
    | BudgetExhausted
    | RunnerError
    | NoOutput
    | CommandFailed
    | Checkpoint
    | Rewound
    | Repeated
    | Damaged
    | Doubt
    | Unknown
)


class Decoder(Protocol):
    """Turns each record into events. It may be started at any record, and any field may hold any type."""

    def decode(self, record: Any, /) -> Iterable[Event]:
        """The record is a `Json`, unless the `Log` has `fields`."""
