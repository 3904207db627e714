"""Totals over conversations."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from inspector.model.cost import Cost, CostSplit
from inspector.model.vocabulary import Framing, Verdict
from inspector.schema.amounts import Limit, Time, Tokens


@dataclass(frozen=True)
class TimeSpent:
    """Seconds, as far as the files record them. `retries` is the waits that providers or drivers announced."""

    model: float | None = None
    retries: float | None = None
    tools: float | None = None
    total: float | None = None
    """The time in which any of those was under way."""


@dataclass(frozen=True)
class Wasted:
    count: int = 0
    """Of attempts, or of steps."""
    tokens: Tokens = Tokens()
    cost: Cost = Cost()


@dataclass(frozen=True)
class Waste:
    """Nothing counts under two of these."""

    failed_attempts: Wasted = Wasted()
    killed_steps: Wasted = Wasted()
    loops: Wasted = Wasted()
    """The steps of a loop after its first."""

    @property
    def parts(self) -> tuple[Wasted, ...]:
        return self.failed_attempts, self.killed_steps, self.loops


@dataclass(frozen=True)
class ErrorCount:
    error: str
    count: int


@dataclass(frozen=True, kw_only=True)
class Block:
    """A plan's five-hour window. Only an open one has a rate and a projection."""

    started_at: Time
    ends_at: Time
    recorded: bool
    """The harness recorded it. Otherwise it is guessed from the times of the calls."""
    is_open: bool
    usd_per_hour: float | None = None
    projected_usd: float | None = None


class Reason(StrEnum):
    """What can move a bill."""

    CALLS = auto()
    PROMPTS = auto()
    OUTPUT = auto()
    MODEL = auto()
    CACHE = auto()
    OTHER = auto()


@dataclass(frozen=True, kw_only=True)
class Move:
    """What one reason added to one project's bill. `before` and `after` are calls, tokens a call, or a cached share."""

    reason: Reason
    project: str
    host: str | None = None
    usd: float
    before: float | None = None
    after: float | None = None
    previous_model: str | None = None
    model: str | None = None
    """The model whose share of the tokens grew the most, at the cost of `previous_model`'s."""


@dataclass(frozen=True, kw_only=True)
class Trend:
    """The `parts` add up to the `difference`, in dollars, from the period before."""

    previous_since: Time
    since: Time
    until: Time
    difference: float
    parts: tuple[Move, ...]


@dataclass(frozen=True, kw_only=True)
class Shortfall:
    """A harness deletes its runs after some days, and the total reaches further back."""

    source: str
    days: float
    setting: str
    message: str
    host: str | None = None


@dataclass(frozen=True, kw_only=True)
class Totals:
    """The totals of everything that was chosen, or with a `key` of one group of that."""

    key: str | None = None
    label: str | None = None
    host: str | None = None
    conversations: int
    steps: int
    copied_steps: int = 0
    """Steps that are left out because a fork copied them."""
    attempts: int
    retries: int
    attempts_exact: bool
    tokens: Tokens
    cost: Cost
    cost_split: CostSplit
    share: float | None = None
    """A group's part of the cost of all, or of the group that it is in."""
    tool_calls: int
    failed_tools: int
    graded: int = 0
    """How many of the conversations have a reward."""
    reward: float | None = None
    """The mean of those."""
    waste: Waste
    cached_share: float | None
    seconds: TimeSpent
    framing: dict[Framing, int]
    verdicts: dict[Verdict, int]
    stopReasons: dict[str, int]
    errors: tuple[ErrorCount, ...]
    limits: tuple[Limit, ...] = ()
    """The latest readings of each source's plan."""
    skipped_records: int = 0
    skipped_kinds: dict[str, int] = field(default_factory=dict)
    by: str | None = None
    groups: tuple["Totals", ...] = ()
    block: Block | None = None
    previous: "Totals | None" = None
    """The same, of the period before."""
    trend: Trend | None = None
    retention: tuple[Shortfall, ...] = ()
