"""Totals over conversations."""

from dataclasses import dataclass, field

from inspector.model.cost import Cost
from inspector.model.vocabulary import Framing, Verdict
from inspector.schema.amounts import Limit, Tokens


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


@dataclass(frozen=True)
class ErrorCount:
    error: str
    count: int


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
