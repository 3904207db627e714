"""Which of a conversation's calls lead to where it stands, once its user has gone back and on from an earlier point."""

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from inspector.model.step import Step

_State = TypeVar("_State")


class _Path(NamedTuple):
    """Some consecutive calls by their numbers, and the path that led to the first of them."""

    before: "_Path | None"
    first: int
    last: int
    owed: bool
    """One more call was owed. It belongs here too if it was never answered."""


class Branches(Generic[_State]):
    """Each checkpoint also keeps the caller's own state."""

    def __init__(self) -> None:
        self._checkpoints: dict[str, tuple[_Path, _State]] = {}
        self._before: _Path | None = None
        self._first = 1

    def __contains__(self, key: str) -> bool:
        return key in self._checkpoints

    def save(self, key: str, calls: int, owes: bool, state: _State) -> None:
        self._checkpoints[key] = _Path(self._before, self._first, calls, owes), state

    def go_back(self, key: str | None, calls: int) -> _State | None:
        """Go on from a checkpoint, or with None from the start, after that many calls in all."""
        self._first = calls + 1
        self._before, state = (None, None) if key is None else self._checkpoints[key]
        return state

    def marked(self, steps: tuple[Step, ...]) -> tuple[Step, ...]:
        """Return the steps, with those marked that do not lead here."""
        if self._first == 1:
            return steps
        kept, path = set(range(self._first, len(steps) + 1)), self._before
        while path:
            kept.update(range(path.first, path.last + 1 + (path.owed and _was_lost(steps[path.last : path.last + 1]))))
            path = path.before
        return tuple([step if step.seq in kept else replace(step, undone=True) for step in steps])

    def __deepcopy__(self, memo: dict[int, Any]) -> "Branches[_State]":
        """Paths and states are never changed, so a copy shares them."""
        twin: Branches[_State] = Branches()
        twin._checkpoints, twin._before, twin._first = dict(self._checkpoints), self._before, self._first
        return twin


def _was_lost(steps: Sequence[Step]) -> bool:
    return any(not step.tail.history for step in steps)
