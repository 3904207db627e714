"""What is found inside conversations: errors, edits, matches and the bars of a timeline."""

from dataclasses import dataclass, field
from typing import Any

from inspector.model.judged.standing import key_of
from inspector.model.vocabulary import Cause
from inspector.schema.amounts import Time
from inspector.schema.codec import fields_of


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Where and when something was found."""

    conversation: str
    project: str = ""
    host: str | None = None
    at: Time | None = None


@dataclass(frozen=True, kw_only=True)
class StepError(Finding):
    """An error that ended an attempt at a call."""

    type: str = "step_error"
    path: str
    task_path: tuple[Any, ...]
    """The child indexes from the root, in order of birth."""
    trail: tuple[str, ...]
    full_name: str
    step: int | None
    attempt: int | None
    recovered: bool = False
    """A later attempt at the same call completed."""
    resumed: bool = False
    """The call failed for good, but the conversation went on."""
    retrying: bool = False
    undone: bool = False
    cause: Cause
    status: int | None
    message: str
    error: Any
    """The error's record, or only its message if the record is no JSON object."""
    error_text: str = ""
    """The same, verbatim."""
    own_keys: dict[str, Any] = field(default_factory=dict)
    """Further keys that a format gives its errors. JSON also has them beside the others."""

    @property
    def key(self) -> str:
        return key_of(self.path, self.conversation, self.host)

    def with_own_keys(self) -> dict[str, Any]:
        """Return it as JSON has it."""
        return self.own_keys | fields_of(self)

    @property
    def standing(self) -> str:
        return next((word for word in ("recovered", "undone", "retrying", "resumed") if getattr(self, word)), "failed")


@dataclass(frozen=True, kw_only=True)
class FailedTool(Finding):
    path: str
    full_name: str
    step: int
    tool: str
    message: str
    """The line of its output that best says why."""
    undone: bool = False


@dataclass(frozen=True, kw_only=True)
class Example(Finding):
    """Where to open one of a group's errors."""

    path: str
    step: int | None

    @property
    def key(self) -> str:
        return key_of(self.path, self.conversation, self.host)


@dataclass(frozen=True, kw_only=True)
class ErrorGroup:
    """Errors that differ only in numbers, ids and temporary paths. `message` and `example` are of the newest."""

    message: str
    tools: tuple[str, ...]
    """The tools that failed so. A provider's error has none."""
    count: int
    conversations: int
    projects: tuple[str, ...]
    first_at: Time | None
    last_at: Time | None
    example: Example


@dataclass(frozen=True, kw_only=True)
class Errors:
    errors: tuple[StepError, ...]
    failed_tools: int = 0
    tools: tuple[FailedTool, ...] | None = None
    """Those tools, if they were asked for."""
    groups: tuple[ErrorGroup, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class Change(Finding):
    """One edit of one file. A count or the diff is None where the harness did not record the lines."""

    step: int
    path: str
    state: str
    action: str
    added: int | None
    removed: int | None
    diff: str | None
    moved_to: str | None
    folder: str = ""
    """What a relative path starts from."""
    undone: bool = False
    """Its turn was undone. The file may or may not have been restored."""


@dataclass(frozen=True)
class StepOf:
    conversation: str
    step: int


@dataclass(frozen=True, kw_only=True)
class ChangedFile:
    """A file's net change. The counts and the diff are None where that cannot be told."""

    path: str
    folder: str
    action: str
    added: int | None
    removed: int | None
    diff: str | None
    moved_to: str | None
    steps: tuple[StepOf, ...]
    problem: str | None
    """Why the diff is missing, or may not apply."""


@dataclass(frozen=True, kw_only=True)
class Command(Finding):
    """A shell command."""

    step: int
    command: str
    state: str
    exit_code: int | None


@dataclass(frozen=True, kw_only=True)
class Match(Finding):
    """A line that a search found."""

    step: int
    where: str
    text: str
    name: str | None
    path: str
    label: str = ""
    source: str = ""

    @property
    def key(self) -> str:
        return key_of(self.path, self.conversation, self.host)


@dataclass(frozen=True, kw_only=True)
class Matches:
    matches: tuple[Match, ...]


@dataclass(frozen=True, kw_only=True)
class Interval:
    """One bar of a timeline. `name` is a tool's name or a child's id. What was killed has no `ended_at`."""

    conversation: str
    step: int
    kind: str
    name: str | None
    started_at: Time
    ended_at: Time | None
    project: str = ""
