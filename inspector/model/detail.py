"""A step in full, and the entries of a transcript: what is read only when somebody looks."""

from collections.abc import Iterable
from enum import StrEnum, auto
from typing import NamedTuple

from inspector.model.edit import Edit
from inspector.model.events import Kind
from inspector.model.facts import Evidence
from inspector.model.step import Step
from inspector.model.tool import ToolState
from inspector.model.vocabulary import Role


class Block(NamedTuple):
    attempt: int
    kind: Kind
    text: str
    name: str = ""
    tool_id: str = ""
    closed: bool = False


class Result(NamedTuple):
    """What a tool was given and gave back. `state` corrects the step's, where the detail knows better."""

    input: str = ""
    output: str = ""
    stderr: str = ""
    state: ToolState | None = None
    problem: str | None = None
    edits: tuple[Edit, ...] = ()

    @property
    def all_output(self) -> str:
        return "\n".join(filter(None, (self.output, self.stderr)))


class Entry(NamedTuple):
    role: Role
    title: str
    text: str = ""
    alarming: bool = False
    step: int | None = None
    tool_id: str = ""
    edits: tuple[Edit, ...] = ()
    undone: bool = False


class Request(NamedTuple):
    settings: tuple[tuple[str, str], ...] = ()
    news: tuple[Entry, ...] = ()
    """What the model was sent that it had not been sent in the step before."""
    problem: str | None = None


class Detail(NamedTuple):
    blocks: tuple[Block, ...] = ()
    """Of every attempt."""
    results: tuple[tuple[str, Result], ...] = ()
    """By tool call id."""
    files: tuple[Evidence, ...] = ()
    """Each with the line at which this step starts in it."""
    stored: tuple[tuple[str, str], ...] = ()
    """The names and contents of raw records that are in no text file."""
    logs: tuple[tuple[str, str], ...] = ()
    """The name and the end of each log that has something in it."""
    inputs: tuple[Entry, ...] = ()
    """What was recorded before the call, where every step is read in one pass."""
    afterwards: tuple[Entry, ...] = ()
    """What was recorded after the call, if no other call followed."""
    cut: str | None = None
    """What was left out of a huge step."""
    progress: float = 1.0
    problem: str | None = None
    """Why some or all of it could not be read."""


class StepInFull(NamedTuple):
    conversation_id: str
    step: Step
    detail: Detail


def shown_blocks(step: Step, detail: Detail) -> tuple[Block, ...]:
    """A retry starts the answer again, so only the latest attempt's text is the step's. A turn keeps all of its own."""
    latest = max(step.tail.attempts + step.tail.attempt_open, detail.blocks[-1].attempt if detail.blocks else 0)
    return tuple(block for block in detail.blocks if step.is_turn or block.attempt == latest)


def inputs_asked(blocks: Iterable[Block]) -> dict[str, str]:
    """Return the input that the model wrote for each tool, by the tool call's id."""
    return {block.tool_id: block.text for block in blocks if block.kind is Kind.TOOL}


class Where(StrEnum):
    """The part of a step in which a search found a line."""

    PROMPT = auto()
    TEXT = auto()
    THINKING = auto()
    TOOL_INPUT = auto()
    TOOL_OUTPUT = auto()
    ERROR = auto()
