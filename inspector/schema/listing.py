"""The answers of `list` and `check`."""

from dataclasses import dataclass

from inspector.model.cost import Cost
from inspector.schema.row import Row


@dataclass(frozen=True, kw_only=True)
class Listing:
    conversations: tuple[Row, ...]
    filtered_out: int = 0


@dataclass(frozen=True, kw_only=True, slots=True)
class CheckedRow(Row):
    counts: bool
    """Whether it counts towards the exit code."""
    busy_seconds: float | None = None
    """The time of its calls and tools."""
    post_mortem: str | None = None
    """In Markdown, if a report for CI quotes it."""


@dataclass(frozen=True)
class Bill:
    """What `--max-cost` goes by: the cost, with a harness's own total wherever ours may fall short of it."""

    usd: float = 0.0
    unpriced_calls: int = 0
    """Calls that completed, and that no price and no such total covers."""
    unpriced_models: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Check:
    exit_code: int
    refusals: tuple[str, ...] = ()
    """Why a gate refused."""
    timed_out: bool = False
    cost: Cost = Cost()
    """The total, in which a call that a fork copied counts once."""
    bill: Bill = Bill()
    conversations: tuple[CheckedRow, ...]
    secrets_replaced: int | None = None
