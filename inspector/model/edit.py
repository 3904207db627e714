"""What a tool call did to one file, or was meant to do."""

from enum import StrEnum, auto
from typing import NamedTuple

from inspector.model.frozen import Frozen


class Action(StrEnum):
    CREATED = auto()
    EDITED = auto()
    DELETED = auto()
    WRITTEN = auto()
    """It was written whole, and whatever it held before is not recorded."""


class Edit(Frozen, frozen=True):
    """`diff` is the hunks of a unified diff, or None where the lines are not recorded.

    `applied` says whether it took effect. A decoder gives that only where the tool did other things too.
    """

    path: str
    action: Action = Action.EDITED
    diff: str | None = None
    moved_to: str = ""
    applied: bool | None = None

    @property
    def added(self) -> int | None:
        return None if self.diff is None else self.diff.count("\n+")

    @property
    def removed(self) -> int | None:
        return None if self.diff is None or self.action is Action.WRITTEN else self.diff.count("\n-")


class EditState(StrEnum):
    OK = auto()
    FAILED = auto()
    NEVER_RETURNED = auto()
    NOT_RUN = auto()
    RUNNING = auto()


class Change(NamedTuple):
    """An edit in its conversation. The edit's path is relative to the conversation's folder, if it is inside."""

    key: str
    seq: int
    at: float | None
    edit: Edit
    state: EditState
    folder: str = ""
    undone: bool = False

    @property
    def file(self) -> str:
        """The edit's whole path."""
        return self.edit.path if self.edit.path.startswith("/") else f"{self.folder.rstrip('/')}/{self.edit.path}"
