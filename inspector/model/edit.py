"""What a tool call did to one file, or was meant to do."""

import posixpath
from enum import StrEnum, auto
from typing import NamedTuple

from inspector.model.frozen import Frozen


class Action(StrEnum):
    CREATED = auto()
    EDITED = auto()
    DELETED = auto()
    WRITTEN = auto()
    """It was written whole, and whatever it held before is not recorded."""


class Replacement(NamedTuple):
    old: str
    new: str
    everywhere: bool = False


class Contents(Frozen, frozen=True):
    """What is recorded of a file's exact text, besides a diff. None is unknown."""

    before: str | None = None
    after: str | None = None
    replacements: tuple[Replacement, ...] = ()
    doubt: str = ""
    """Why the diff may not be the file's exact text, as a clause."""


class Edit(Frozen, frozen=True):
    """`diff` is the hunks of a unified diff, or None where the lines are not recorded.

    `applied` says whether it took effect. A decoder gives that only where the tool did other things too.
    """

    path: str
    action: Action = Action.EDITED
    diff: str | None = None
    moved_to: str = ""
    applied: bool | None = None
    contents: Contents = Contents()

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
        return whole_path(self.folder, self.edit.path)


class NetChange(NamedTuple):
    """What all the edits that were applied to a file come to. A path is None where there was or is no such file."""

    old_path: str | None
    new_path: str | None
    diff: str | None
    """None if it cannot be told."""
    changes: tuple[Change, ...]
    problem: tuple[Change, str] | None = None
    """The edit for which the diff is missing or in doubt, and why."""

    @property
    def edit(self) -> Edit:
        """The same as one edit, whose path is that of its first."""
        first = self.changes[0].edit
        action = Action.DELETED if self.new_path is None else Action.EDITED if self.old_path else first.action
        moves = [each.edit.moved_to for each in self.changes if each.edit.moved_to and self.new_path != self.old_path]
        return Edit(first.path, action, self.diff, moves[-1] if moves else "", applied=True)


def whole_path(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
