"""What a format reports about one conversation, with no judgement in it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec import field

from inspector.model.error import Error
from inspector.model.events import LimitReading, RunnerError, Trial
from inspector.model.frozen import Stored
from inspector.model.step import Step

UNPARSEABLE = "(unparseable record)"
NOT_JSON = "(unparseable line)"
"""The names under which a broken record, and a line of plain text, are counted as skipped."""


@dataclass(frozen=True)
class Evidence:
    """The file, and the line in it, that shows something to be so."""

    path: str
    line: int | None = None


class Hold(NamedTuple):
    """A tool call that awaits approval."""

    evidence: Evidence
    tool_id: str = ""
    tool: str = ""
    reason: str = ""


class OpenQuestion(NamedTuple):
    """A question for the user that has no answer yet. If it `blocks`, its tool call returns only with the answer."""

    text: str
    options: tuple[str, ...]
    tool_id: str
    blocks: bool
    evidence: Evidence


class Mail(NamedTuple):
    evidence: Evidence
    sender: str
    deposited_at: float | None = None
    waiting: int = 1


class Commands(NamedTuple):
    """Argument lists that would move the run on. `tell` takes a message as one more argument."""

    resume: tuple[str, ...] = ()
    tell: tuple[str, ...] = ()
    folder: str | None = None


class Container(NamedTuple):
    """A node that makes no calls and only holds others."""

    has_output: bool
    error: Error | None = None


class OwnError(NamedTuple):
    """An error that a format reports in a shape of its own. `errors --json` keeps those keys."""

    error: Error
    keys: dict[str, Any]


class LastTurn(Stored, frozen=True):
    """How a conversation's last turn ended or was held up, apart from what its newest step shows."""

    is_over: bool = False
    """The format records that it ended, so a live process only waits for its user."""
    may_go_on: bool = False
    """The newest call looks ended, but a live driver may still add to it or retry it."""
    interrupted: Evidence | None = None
    hold: Hold | None = None
    awaits_approval: bool = False
    """The driver has asked for a tool call to be approved, and cannot go on without the answer."""
    question: OpenQuestion | None = None
    just_compacted: bool = False
    budget_exhausted: Evidence | None = None
    runner_error: RunnerError | None = None
    undelivered: Mail | None = None
    unanswered: Mail | None = None
    empty_reason: str | None = None
    command_error: str | None = None
    """What a local command said as it failed, if nothing has followed."""
    stderr: tuple[Evidence, str] | None = None
    doubt: str | None = None
    """Why its last records leave the verdict uncertain once no driver is there, as a clause."""


class Facts(Stored, frozen=True):
    """What the files say of a conversation, apart from its steps."""

    scope: str
    """Where `id` is unique and `parent` is looked up, such as the workspace."""
    id: str
    source: str
    name: str
    path: str
    project: str = ""
    goal: str = ""
    """What it is about, where that is not its name."""
    alias: str = ""
    """What to call it if it has no name, where that tells more than its id."""
    parent: str | None = None
    in_parents_file: bool = False
    born: float = 0.0
    folder: str = ""
    """The working folder, where it was recorded. `project` falls back on the folder that holds the file."""
    branch: str = ""
    """The git branch on which it began."""
    version: str = ""
    """The version of the harness that began it."""
    last_activity_at: float | None = None
    dated_by_file: bool = True
    """No time is recorded, so `last_activity_at` is a file's modification time, which a copy loses."""
    housekeeping: bool = False
    returned: bool = False
    """Its parent was told how it ended."""
    told_of: dict[str, str] = field(default_factory=dict)
    """The same, where the format records it on the parent: the children's ids, each with any name that it gave them."""
    last_turn: LastTurn = LastTurn()
    retry_limit: int | None = None
    """The most attempts at a call, where a driver killed while waiting to retry leaves the bytes of a failure."""
    hides_failures: bool = False
    """A call that fails may leave no record, and then looks like one that was killed."""
    kept: bool = False
    """It is read from a copy that `keep` made."""
    is_capture: bool = False
    """It is what a harness printed, which has less than the session that the harness may also have stored."""
    reported_usd: float | None = None
    reported_through: int | None = None
    """The last step that `reported_usd` takes in. None is all of them."""
    context_window: int | None = None
    limits: tuple[LimitReading, ...] = ()
    trial: Trial | None = None
    container: Container | None = None
    own_errors: tuple[OwnError, ...] = ()
    commands: Commands = Commands()
    skipped: tuple[tuple[str, int], ...] = ()
    """Record types that we do not know, and lines that do not parse, with their counts."""
    problem: str | None = None
    """Why some or all of it could not be read."""


class Recorded(NamedTuple):
    """All that a feed has read of one conversation. A digest is made from it."""

    facts: Facts
    steps: tuple[Step, ...] = ()
    last_answer: str = ""
    """The text of the newest call, if it completed and asked for no tool."""
    denied: frozenset[str] = frozenset()
    """The ids of tool calls that a later record says were refused permission."""
