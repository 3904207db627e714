"""Follows every file through the edits that were applied, in the order of time."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from inspector.model.edit import Action, Change, EditState, NetChange, whole_path
from inspector.model.hunks import SignedLine, written
from inspector.rules.patching.file_state import FileState, InexpressibleError

_CONTEXT = 3


class _File:
    def __init__(self, path: str) -> None:
        self.first_path, self.state = path, FileState()
        self.changes: list[Change] = []
        self.problem: tuple[Change, str] | None = None
        self.is_lost = False

    def take(self, change: Change) -> None:
        self.changes.append(change)
        try:
            if not self.is_lost:
                self.state.take(change.edit)
        except InexpressibleError as error:
            self.lose(change, str(error))
        if self.state.doubt and not self.problem:
            self.problem = change, self.state.doubt

    def lose(self, change: Change, why: str) -> None:
        self.problem, self.is_lost = (change, why), True

    def net(self, path: str) -> NetChange:
        state, first, last = self.state, self.changes[0].edit, self.changes[-1].edit
        exists = last.action is not Action.DELETED
        existed = first.action is not Action.CREATED if self.is_lost else state.existed
        diff = None if self.is_lost else "\n".join(_hunks(list(state.net())))
        ends = self.first_path if existed else None, path if exists else None
        return NetChange(*ends, diff, tuple(self.changes), self.problem)


def net_changes(changes: Sequence[Change]) -> list[NetChange]:
    files: dict[str, _File] = {}
    replaced: list[tuple[str, _File]] = []
    for change in _in_order_of_time([each for each in changes if each.state is EditState.OK]):
        file = files.get(change.file) or files.setdefault(change.file, _File(change.file))
        file.take(change)
        target = whole_path(change.folder, change.edit.moved_to or change.edit.path)
        if target != change.file:
            if earlier := files.get(target):
                replaced.append((target, earlier))
                if earlier.state.exists:
                    for each in (file, earlier):
                        each.lose(change, "it moves a file onto another")
            files[target] = files.pop(change.file)
    return [file.net(path) for path, file in (*replaced, *files.items())]


def _in_order_of_time(changes: Sequence[Change]) -> list[Change]:
    """Each conversation's edits keep their own order, whatever its clock did."""
    timed = []
    for _, own in groupby(changes, attrgetter("key")):
        reached = 0.0
        for change in own:
            reached = max(reached, change.at or 0.0)
            timed.append((reached, change))
    return [change for _, change in sorted(timed, key=lambda each: each[0])]


def _hunks(lines: Sequence[tuple[str, str | None]]) -> Iterator[str]:
    is_shown = [False] * len(lines)
    for at in (at for at, (sign, _) in enumerate(lines) if sign != " "):
        is_shown[at] = True
        for step in (-1, 1):
            for near in range(at + step, at + step * (_CONTEXT + 1), step):
                if not 0 <= near < len(lines) or lines[near][1] is None or lines[near][0] != " ":
                    break
                is_shown[near] = True
    old = new = 0
    for shown, run in groupby(zip(is_shown, lines, strict=True), lambda each: each[0]):
        hunk: list[SignedLine] = [(sign, line or "") for _, (sign, line) in run]
        yield from written(hunk, old, new) if shown else ()
        old, new = old + sum(sign != "+" for sign, _ in hunk), new + sum(sign != "-" for sign, _ in hunk)
