"""What a format reports about one conversation: facts, with no judgement in them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from inspector.model.cost import Charge
from inspector.model.driver import NOBODY, Driver
from inspector.model.error import Error
from inspector.model.events import LimitReading
from inspector.model.frozen import Frozen
from inspector.model.step import Step
from inspector.model.vocabulary import Framing, StopReason

UNPARSEABLE = "(unparseable record)"
NOT_JSON = "(unparseable line)"
"""The names under which a broken record, and a line of plain text, are counted as skipped."""


class Evidence(NamedTuple):
    path: str
    line: int | None = None


class StepTotals(Frozen, frozen=True, array_like=True):
    """What totals need of a step. It passes between processes much faster than the step would."""

    identity: str | None
    at: float | None
    model: str | None
    framing: Framing
    stop_reason: StopReason | None
    attempts: int
    retries: int
    attempts_exact: bool
    errors: tuple[str, ...]
    tokens: tuple[int | None, ...]
    call_time: tuple[float, float] | None
    retry_seconds: float
    tool_times: tuple[tuple[float, float], ...]
    charges: tuple[Charge, ...]
    failed_attempts: int
    signature: int | None


class Hold(NamedTuple):
    """A tool call that awaits approval."""

    evidence: Evidence
    tool_id: str = ""
    tool: str = ""
    reason: str = ""


class Question(NamedTuple):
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
    """An error that a format reports in a shape of its own, which `errors --json` prints as it is."""

    error: Error
    wire: dict[str, Any]


class Facts(NamedTuple):
    scope: str
    """Where `id` is unique and `parent` is looked up, such as the workspace."""
    id: str
    source: str
    name: str
    path: str
    project: str = ""
    title: str = ""
    """What it is about, where that is not its name."""
    alias: str = ""
    """What to call it if it has no name, where that tells more than its id."""
    parent: str | None = None
    born: float = 0.0
    steps: tuple[Step, ...] = ()
    earlier: tuple[StepTotals, ...] = ()
    """The steps before `steps`, if only their totals were wanted."""
    driver: Driver = NOBODY
    last_activity_at: float | None = None
    dated_by_file: bool = True
    """No time is recorded, so `last_activity_at` is a file's modification time, which a copy loses."""
    is_read: bool = True
    """Enough is read for a verdict."""
    progress: float = 1.0
    """The share of the steps that is read."""
    numbered: bool = True
    """False while only the end of a file is read, when step and line numbers are not known."""
    pointed_at: int | None = None
    """The step that the operator's path named."""
    housekeeping: bool = False
    returned: bool = False
    """Its parent was told how it ended."""
    told_of: Mapping[str, str] = {}
    """The same, where the format records it on the parent: the children's ids, each with any name that it gave them."""
    turn_over: bool = False
    """The format records that the last turn ended, so a live process only waits for its user."""
    may_go_on: bool = False
    """The newest call looks ended, but a live driver may still add to it or retry it."""
    interrupted: Evidence | None = None
    hold: Hold | None = None
    awaits_approval: bool = False
    """The driver has asked for a tool call to be approved, and cannot go on without the answer."""
    question: Question | None = None
    denied: frozenset[str] = frozenset()
    """The ids of tool calls that a later record says were refused permission."""
    last_answer: str = ""
    """The text of the newest call, if it completed and asked for no tool."""
    just_compacted: bool = False
    budget_exhausted: Evidence | None = None
    undelivered: Mail | None = None
    unanswered: Mail | None = None
    empty_reason: str | None = None
    stderr: tuple[Evidence, str] | None = None
    retry_limit: int | None = None
    """The most attempts at a call, where a driver killed while waiting to retry leaves the bytes of a failure."""
    hides_failures: bool = False
    """A call that fails may leave no record, and then looks like one that was killed."""
    reported_usd: float | None = None
    context_window: int | None = None
    limits: tuple[LimitReading, ...] = ()
    container: Container | None = None
    own_errors: tuple[OwnError, ...] = ()
    commands: Commands = Commands()
    skipped: tuple[tuple[str, int], ...] = ()
    """Record types that we do not know, and lines that do not parse, with their counts."""
    doubt_at_rest: str | None = None
    """Why its last records leave the verdict uncertain once no driver is there, as a clause."""
    problem: str | None = None
    """Why some or all of it could not be read."""
    folder: str = ""
    """The working folder, where it was recorded. `project` falls back on the folder that holds the file."""
    branch: str = ""
    """The git branch on which it began."""
    version: str = ""
    """The version of the harness that began it."""

    @property
    def key(self) -> str:
        return f"{self.path}\0{self.id}"

    @property
    def label(self) -> str:
        return self.name or self.alias or self.id
