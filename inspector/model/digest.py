"""What the files say of one conversation, in a form that is small enough to keep for a whole history.

A digest is the same whoever asks and whenever: it has no liveness, price, local day, wording or option in it.
"""

from inspector.model.cost import Charge, Spend
from inspector.model.error import Error
from inspector.model.facts import Facts
from inspector.model.frozen import Stored
from inspector.model.step import Step
from inspector.model.tokens import Counts
from inspector.model.vocabulary import Framing, StopReason
from inspector.model.warning import Sign


class ToolUse(Stored, frozen=True):
    """What totals need of a tool call."""

    name: str
    started_at: float | None
    ended_at: float | None
    failure: str | None = None
    """The telling line of its output, if it failed."""


class Call(Stored, frozen=True):
    """What totals need of a step, or of a call that counts with one."""

    seq: int
    started_at: float | None
    ended_at: float | None
    model: str | None
    framing: Framing
    stop_reason: StopReason | None
    attempts: int
    attempts_exact: bool
    charges: tuple[Charge, ...]
    tools: tuple[ToolUse, ...]
    repeats: bool = False
    """It is in a loop, and is not that loop's first step."""
    retries: int = 0
    failed_attempts: int = 0
    retry_seconds: float = 0.0
    errors: tuple[tuple[int, Error], ...] = ()
    """Each with the number of its attempt."""
    undone: bool = False
    is_step: bool = True

    @property
    def at(self) -> float | None:
        return self.ended_at or self.started_at


class BusyTime(Stored, frozen=True):
    """The seconds that some calls and their tools took between `start` and `end`. What overlaps counts once."""

    start: float
    end: float
    in_calls: float | None
    waited: float
    """The part of `in_calls` that providers or drivers announced as waits before a retry."""
    in_tools: float | None
    total: float


class Tally(Stored, frozen=True):
    """Some calls, added up."""

    steps: int
    calls: int
    earliest: float | None
    latest: float | None
    undated: int
    models: tuple[str | None, ...]
    framing: tuple[int, ...]
    """A count for each `Framing`, in order."""
    stop_reasons: tuple[int, ...]
    """A count for each of `STOP_REASON_KEYS`, in order."""
    attempts: int
    retries: int
    attempts_exact: bool
    errors: tuple[tuple[str, int], ...]
    tool_calls: int
    failed_tools: int
    tokens: Counts
    time: BusyTime | None
    recorded_usd: float | None
    """The sum of the prices that the harness recorded. `spends` has the tokens of the other charges."""
    spends: tuple[Spend, ...]
    uncounted: int
    """How many steps lack a count that their price needs."""
    is_totalled: bool
    """Some of its tokens are known only from a run's totals."""
    has_waste: bool
    has_call_in_flight: bool = False


class Batch(Stored, frozen=True):
    """Some consecutive calls. Most questions need only their tally, so the calls themselves stay packed."""

    tally: Tally
    packed_calls: bytes
    identities: bytes
    """A number for each call, which is the same for the copies that forks and other machines hold."""


class TurnStart(Stored, frozen=True):
    """The first step of a turn."""

    at: float | None
    path: str
    line: int | None


class Digest(Stored, frozen=True):
    facts: Facts
    newest: Step | None
    """The last step that was not undone."""
    step_count: int
    started_at: float | None
    """When the first call began."""
    turn_start: TurnStart | None
    closing_question: str
    """The question that the last answer ends on, if it does."""
    last_tool: str
    """In brief, the last tool that was started in the step before the newest."""
    models: tuple[str, ...]
    tokens: Counts
    last_prompt_size: int | None
    compactions: tuple[int, ...]
    """The steps that came first after each compaction."""
    signs: tuple[Sign, ...]
    batches: tuple[Batch, ...]
