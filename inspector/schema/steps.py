"""Steps, and a conversation with its steps."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from inspector.model.cost import Cost
from inspector.model.vocabulary import Ending, Framing, StopReason
from inspector.schema.amounts import Time, Tokens
from inspector.schema.codec import fields_of
from inspector.schema.row import Row


@dataclass(frozen=True, kw_only=True)
class Tail:
    """How one model call ended."""

    framing: Framing
    ending: Ending
    stop_reason: StopReason | None
    raw_stop_reason: str | None
    attempts: int
    attempt_open: bool
    error_text: str | None
    model: str | None
    tokens: Tokens

    @property
    def whole(self) -> bool:
        """Complete, and not cut short by the output limit."""
        return self.ending is Ending.OWN_TERMS


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    """`brief` is its name and its most telling argument. `input` and `output` are None unless content was asked for."""

    id: str
    name: str
    brief: str
    state: str
    exit_code: int | None
    seconds: float | None
    input: str | None = None
    output: str | None = None


@dataclass(frozen=True)
class Counted:
    tokens: Tokens
    cost: Cost


@dataclass(frozen=True, kw_only=True)
class Step(Tail):
    """A call in its conversation. Only here can the framing be `in_flight`."""

    seq: int
    attempts_exact: bool
    unit: Literal["call", "turn"]
    started_at: Time | None
    ended_at: Time | None
    damage: str | None
    cost: Cost = Cost()
    tools: tuple[ToolCall, ...] = ()
    text: str | None = None
    """What the model said, if content was asked for."""
    seconds: float | None = None
    """How long it took, with its tools."""
    brief: str = ""
    """Its error or what it did, in a line."""
    reply: Literal["tool_call", "answer", "no_text"] = "no_text"
    """What the model's reply is, whatever stop reason was recorded."""
    retry_announced: bool = False
    """The open attempt has been promised, but not yet made."""
    dated_by_file: bool = False
    undone: bool = False
    """The user went back, and on from an earlier point. It was still paid for."""
    copied: bool = False
    """It counts in another conversation, such as the one that this was forked from."""
    counted: Counted | None = None
    """What it adds to the totals, where that is not its own tokens and cost."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Conversation(Row):
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What was on disk at one moment. Iterating gives the conversations, parents before their children."""

    conversations: tuple[Conversation, ...]
    exit_code: int
    """What `yog-inspect check` would exit with."""
    problems: tuple[str, ...]
    """Files and folders that could not be read."""
    cost: Cost = Cost()
    """The total, in which a call that a fork copied counts once."""

    def __iter__(self) -> Iterator[Conversation]:
        return iter(self.conversations)


@dataclass(frozen=True, kw_only=True)
class StepsDocument:
    conversations: tuple[Conversation, ...]


def flat_steps(conversation: Conversation, *, with_content: bool) -> Iterator[dict[str, Any]]:
    """Yield a row for each step, in which nothing nests but the content that was asked for."""
    whose = {name: getattr(conversation, name) for name in ("name", "source", "parent", "state", "project", "host")}
    for step in conversation.steps:
        row = {"conversation": conversation.id, **whose, "seq": step.seq, **fields_of(step)}
        del row["tokens"], row["cost"], row["tools"], row["counted"]
        amounts = step.counted or step
        row |= {f"{name}_tokens": count for name, count in fields_of(amounts.tokens).items()}
        row |= {"cost_usd": amounts.cost.usd, "cost_basis": amounts.cost.basis, "tool_count": len(step.tools)}
        row["failed_tool_count"] = sum(tool.state == "failed" for tool in step.tools)
        row["tool_names"] = " ".join(tool.name for tool in step.tools)
        yield row | {"tools": step.tools} if with_content else row
