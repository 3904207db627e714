"""One model call, and the tools that it asked for."""

from typing import final

from inspector.model.error import Error
from inspector.model.events import RunUsage
from inspector.model.frozen import Stored
from inspector.model.tail import Tail
from inspector.model.tokens import Tokens, add_tokens
from inspector.model.vocabulary import Ending, Framing, StopReason

UNNUMBERED = 0
"""The number of a step that was found at the end of a large file, before the steps above it were counted."""


class Aside(Stored, frozen=True):
    """A call that is no step, such as an advisor's or a compaction's."""

    model: str | None
    tokens: Tokens
    usd: float | None
    at: float | None
    """The time of its own record, if it has one. That tells it from others, and a fork's copy has the same."""


@final
class Step(Stored, frozen=True):
    """One model call and the tools it asked for. Only the steps view sets `in_flight`."""

    seq: int
    tail: Tail = Tail()
    path: str = ""
    line: int | None = None
    started_at: float | None = None
    ended_at: float | None = None
    attempts_exact: bool = True
    identity: str | None = None
    """Equal for a call and the copies that forks made of it."""
    is_turn: bool = False
    """The format does not delimit calls, so this step is a whole turn."""
    side_calls: tuple[Aside, ...] = ()
    """The tail's tokens include theirs."""
    signature: int | None = None
    """Equal for steps that made the same tool calls with the same results, or were empty."""
    after_prompt: bool | None = None
    """None where the format does not say."""
    after_compaction: bool = False
    damage: str | None = None
    run_usage: tuple[RunUsage, ...] = ()
    """What the totals of the run that this step ends have beyond the counts of its calls."""
    seller: str = ""
    is_totalled: bool = False
    """A run's totals make up for whatever counts it lacks."""
    undone: bool = False
    """The user went back, and on from an earlier point."""
    dated_by_file: bool = False
    no_response: bool = False
    in_flight: bool = False
    blocks_are_whole: bool = False
    """A finished call has all its blocks, so they say whether it asked for tools, whatever its stop reason."""

    @property
    def counted_tokens(self) -> Tokens:
        """What it adds to a total."""
        if not self.run_usage:
            return self.tail.tokens
        return add_tokens((self.tail.tokens, *(each.tokens for each in self.run_usage)))

    @property
    def framing(self) -> Framing:
        return Framing.IN_FLIGHT if self.in_flight else self.tail.framing

    @property
    def ending(self) -> Ending:
        return Ending.UNREAD if self.in_flight else self.tail.ending

    @property
    def error(self) -> Error | None:
        return None if self.in_flight else self.tail.error

    @property
    def raw_stop_reason(self) -> str | None:
        return None if self.in_flight else self.tail.raw_stop_reason

    @property
    def stop_reason(self) -> StopReason | None:
        return None if self.in_flight else self.tail.stop_reason

    @property
    def seconds(self) -> float | None:
        return None if self.started_at is None or self.ended_at is None else max(0.0, self.ended_at - self.started_at)

    @property
    def seconds_with_tools(self) -> float | None:
        ends = [at for at in (self.ended_at, *(tool.ended_at for tool in self.tail.tools)) if at is not None]
        return max(0.0, max(ends) - self.started_at) if ends and self.started_at is not None else None

    @property
    def wants_next_step(self) -> bool:
        by_reason = self.tail.stop_reason is StopReason.TOOL_USE and not (self.blocks_are_whole and self.tail.text)
        return (bool(self.tail.tools) or by_reason) and not self.is_turn
