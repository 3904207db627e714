"""The answers of `show`."""

from dataclasses import dataclass
from typing import Any

from inspector.model.edit import Action
from inspector.model.vocabulary import Framing
from inspector.schema.amounts import Tokens
from inspector.schema.findings import Change, Interval
from inspector.schema.steps import Conversation, Step, ToolCall


@dataclass(frozen=True)
class Quotation:
    step: int
    text: str


@dataclass(frozen=True, kw_only=True)
class LastFailedTool:
    step: int
    id: str
    name: str
    exit_code: int | None
    output: str


@dataclass(frozen=True, kw_only=True)
class TranscriptEdit:
    path: str
    action: Action
    diff: str | None
    moved_to: str | None


@dataclass(frozen=True, kw_only=True)
class TranscriptEntry:
    step: int | None
    role: str
    title: str
    text: str
    tool_id: str | None
    edits: tuple[TranscriptEdit, ...]
    undone: bool = False


@dataclass(frozen=True, kw_only=True, slots=True)
class ShownConversation(Conversation):
    timeline: tuple[Interval, ...]
    changes: tuple[Change, ...]
    errors: tuple[dict[str, Any], ...]
    last_words: Quotation | None
    logs: dict[str, str]
    folder: str | None
    version: str | None
    first_prompt: Quotation | None
    latest_prompt: Quotation | None
    last_failed_tool: LastFailedTool | None
    transcript: tuple[TranscriptEntry, ...] | None


@dataclass(frozen=True, kw_only=True)
class ShownTool(ToolCall):
    stderr: str | None


@dataclass(frozen=True, kw_only=True)
class ShownAttempt:
    attempt: int
    framing: Framing | None
    tokens: Tokens
    errors: tuple[Any, ...]


@dataclass(frozen=True)
class ShownBlock:
    kind: str
    text: str


@dataclass(frozen=True)
class ShownRequest:
    settings: dict[str, str]
    problem: str | None


@dataclass(frozen=True, kw_only=True)
class ShownStep(Step):
    history: tuple[ShownAttempt, ...]
    blocks: tuple[ShownBlock, ...]
    request: ShownRequest
    logs: dict[str, str]
