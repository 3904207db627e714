"""One file as a run's edits go by. Often only the lines around the edits are known."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from inspector.model.edit import Action, Edit, Replacement
from inspector.model.hunks import Hunk, compared, hunks_in, lines_of

MOST_LINES = 2_000_000
_CHANGED_MEANWHILE = "it does not follow from the edits before it, so something else has changed the file"
_UNPLACED = "neither its place in the file nor the lines around it are recorded"


class InexpressibleError(Exception):
    """The message says why no patch can have an edit, as a clause."""


class FileState:
    def __init__(self) -> None:
        self.existed = self.exists = True
        self.doubt = ""
        """Why the net change may not apply, as a clause."""
        self._original: list[str | None] = []
        self._lines: list[int | str] = []
        """Each present line is new, or is the index of an original one."""
        self._has_end = self._is_touched = False

    def take(self, edit: Edit) -> None:
        known = edit.contents
        if not self._is_touched and edit.action in (Action.CREATED, Action.WRITTEN):
            self.existed, self._has_end = False, True
            if edit.action is Action.WRITTEN:
                self.doubt = "what it replaced is not recorded, so the patch takes the file to be new"
        elif known.before is not None:
            self._learn_whole(lines_of(known.before))
        self._is_touched = True
        if edit.action is Action.DELETED:
            self._delete(edit)
        elif known.after is not None and self._is_known:
            self._become(lines_of(known.after))
        elif edit.action is Action.WRITTEN:
            raise InexpressibleError("what it replaced is not recorded")
        else:
            self._change(edit)
        self.exists = edit.action is not Action.DELETED

    def net(self) -> Iterator[tuple[str, str | None]]:
        """Yield each line with its sign. An unchanged one may be unknown."""
        done = 0
        added: list[str] = []
        for line in (*self._lines, len(self._original)):
            if isinstance(line, str):
                added.append(line)
                continue
            if added or done < line:
                yield from compared([each or "" for each in self._original[done:line]], added)
            yield from ((" ", each) for each in self._original[line : line + 1])
            done, added = line + 1, []

    @property
    def _is_known(self) -> bool:
        return self._has_end and None not in self._original

    def _present(self, start: int = 0, end: int | None = None) -> list[str | None]:
        return [line if isinstance(line, str) else self._original[line] for line in self._lines[start:end]]

    def _learn_whole(self, lines: list[str]) -> None:
        if self._is_known:  # A change that no edit made, as by a formatter, becomes part of the net change.
            self._become(lines)
        elif len(lines) < len(self._lines) or not self._learn(0, lines):
            raise InexpressibleError(_CHANGED_MEANWHILE)
        self._has_end = True

    def _learn(self, start: int, lines: Sequence[str]) -> bool:
        """Note that these lines are at that place, unless what is known says otherwise."""
        end = start + len(lines)
        if end > MOST_LINES:
            raise InexpressibleError(f"it lies past line {MOST_LINES:,}")
        missing = end - len(self._lines)
        pairs = zip(self._present(start, end), lines, strict=False)
        if (missing > 0 and self._has_end) or any(known not in (None, line) for known, line in pairs):
            return False
        self._lines += range(len(self._original), len(self._original) + missing)
        self._original += [None] * missing
        for own, line in zip(self._lines[start:end], lines, strict=True):
            if isinstance(own, int):
                self._original[own] = line
        return True

    def _become(self, lines: list[str]) -> None:
        self._put(0, compared([each or "" for each in self._present()], lines))

    def _put(self, start: int, lines: Sequence[tuple[str, str]]) -> None:
        end = start + sum(sign != "+" for sign, _ in lines)
        old = iter(self._lines[start:end])
        placed = [(sign, line if sign == "+" else next(old)) for sign, line in lines]
        self._lines[start:end] = [line for sign, line in placed if sign != "-"]

    def _delete(self, edit: Edit) -> None:
        if not self._is_known and edit.diff is not None:
            self._learn_whole([line for hunk in hunks_in(edit.diff) for line in hunk.old])
        if not self._is_known:
            raise InexpressibleError("what the deleted file held is not recorded")
        self._lines = []

    def _change(self, edit: Edit) -> None:
        hunks, known = hunks_in(edit.diff or ""), edit.contents
        if edit.diff is None:
            raise InexpressibleError("its lines are not recorded")
        is_numbered = all(hunk.start is not None for hunk in hunks)
        if known.replacements and (not is_numbered or (known.doubt and self._is_known)):
            for each in known.replacements:
                self._replace(each)
            return
        self.doubt = self.doubt or known.doubt
        gained = reached = 0
        for hunk in (each for each in hunks if each.lines):
            reached = self._place_of(hunk, gained, reached)
            self._put(reached, hunk.lines)
            gained, reached = gained + len(hunk.new) - len(hunk.old), reached + len(hunk.new)
            # A diff that has context leaves it out only at the end of the file.
            if hunk.start is not None and hunk.lines[-1][0] != " " and reached == len(self._lines):
                self._has_end = True

    def _place_of(self, hunk: Hunk, gained: int, reached: int) -> int:
        old = hunk.old
        if hunk.start is not None and self._learn(hunk.start + gained, old):
            return hunk.start + gained
        present = self._present()
        places = [at for at in range(reached, len(present)) if present[at] == old[0]] if old else []
        places = [at for at in places if present[at : at + len(old)] == old]
        if len(places) != 1 or (hunk.start is None and not self._is_known):
            raise InexpressibleError(_UNPLACED if hunk.start is None else _CHANGED_MEANWHILE)
        return places[0]

    def _replace(self, replacement: Replacement) -> None:
        """The tool has checked that the text occurs once, so it is enough to find it among the known lines."""
        old, new, everywhere = replacement
        start = 0
        for is_known, run in groupby(self._present(), lambda line: line is not None):
            lines = [line or "" for line in run]
            text, end = "".join(lines), start + len(lines)
            if is_known and old and old in text and (self._is_known or not everywhere):
                changes = compared(lines, lines_of(text.replace(old, new, -1 if everywhere else 1)))
                if changes[-1][0] == " " or (self._has_end and end == len(self._lines)):
                    self._put(start, changes)
                    return
            start = end
        raise InexpressibleError(_CHANGED_MEANWHILE if self._is_known else _UNPLACED)
