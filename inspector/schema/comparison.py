"""Two runs, side by side."""

from collections.abc import Mapping
from dataclasses import dataclass

from inspector.schema.row import Row


@dataclass(frozen=True, kw_only=True, slots=True)
class ComparedRow(Row):
    tool_counts: Mapping[str, int]
    """Its tool calls, by name."""
    failed_tools: int
    files: tuple[str, ...]
    """Those that its tools changed."""


@dataclass(frozen=True)
class ComparedCall:
    step: int
    brief: str
    state: str


@dataclass(frozen=True)
class Pair:
    """A tool call of each run, or of only one. `same` says that they asked the same, whatever came of it."""

    a: ComparedCall | None
    b: ComparedCall | None
    same: bool


@dataclass(frozen=True)
class Parting:
    """The step of each run. A run that had ended by then has None."""

    a: int | None
    b: int | None


@dataclass(frozen=True, kw_only=True)
class Comparison:
    a: ComparedRow
    b: ComparedRow
    first_difference: Parting | None
    calls: tuple[Pair, ...]
