"""A patch that `git apply` takes: each file's net change, byte for byte."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inspector.model.edit import Change, EditState, NetChange
from inspector.present.changes_text import DIFF_TONES, change_heading, diff_lines, file_heading, net_counts
from inspector.present.log_guard import LogGuard
from inspector.present.spans import Span, Tone, plain
from inspector.present.text import one_line, safe
from inspector.rules.patching.net_changes import net_changes

_PLAIN_NAME = re.compile(r"[!#-\[\]-~]+")
_REFUSED_BY_GIT = re.compile(r"(?i)(?:^|/)\.git(?:/|$)|\0")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Patch(NamedTuple):
    lines: list[Span]
    """Without their line breaks, and not sanitised."""
    problems: list[tuple[Change, str]]
    """Each edit that it lacks or may have wrong, and why."""

    @property
    def text(self) -> str:
        """A harness writes half of a surrogate pair to a file as the replacement character."""
        return _SURROGATE.sub("\ufffd", "".join(f"{line.text}\n" for line in self.lines))


def patch_of(changes: Sequence[Change], root: str) -> Patch:
    """Paths start from `root`. What was not applied or cannot be expressed is there as a comment."""
    patch, inside = Patch([], []), f"{root.rstrip('/')}/"
    # A path is free for another file only once its own has gone.
    files = (_checked(each, root) for each in net_changes(changes))
    for file in sorted(files, key=lambda each: each.new_path is not None and not _is_moved(each)):
        patch.problems.extend([file.problem] if file.problem and (file.old_path or file.new_path) else [])
        patch.lines.append(_comment(plain(file_heading(file, net_counts(file)))))
        if file.diff is None:
            patch.lines.extend(line for change in file.changes for line in _commented_out(change))
        elif file.diff or file.old_path != file.new_path:
            old, new = (path and path.removeprefix(inside) for path in (file.old_path, file.new_path))
            patch.lines.extend(Span(line, Tone.STRONG) for line in _headers(old, new, has_hunks=bool(file.diff)))
            lines = file.diff.split("\n") if file.diff else ()
            patch.lines.extend(Span(line, DIFF_TONES.get(line[:1], Tone.PLAIN)) for line in lines)
    patch.lines.extend(line for each in changes if each.state is not EditState.OK for line in _commented_out(each))
    return patch


def _checked(file: NetChange, root: str) -> NetChange:
    paths, inside = [path for path in (file.old_path, file.new_path) if path], f"{root.rstrip('/')}/"
    if any(not path.startswith(inside) for path in paths):
        return file._replace(diff=None, problem=(file.changes[0], f"it lies outside {one_line(root)}"))
    if any(_REFUSED_BY_GIT.search(path.removeprefix(inside)) for path in paths):
        return file._replace(diff=None, problem=(file.changes[0], "git writes no file of that name"))
    return file


def _is_moved(file: NetChange) -> bool:
    return file.old_path is not None and file.old_path != file.new_path


def _headers(old: str | None, new: str | None, *, has_hunks: bool) -> Iterator[str]:
    before, after = _quoted(f"a/{old or new}"), _quoted(f"b/{new or old}")
    yield f"diff --git {before} {after}"
    if not (old and new):
        yield f"{'new' if new else 'deleted'} file mode 100644"
    elif old != new:
        yield from (f"rename from {_quoted(old)}", f"rename to {_quoted(new)}")
    if has_hunks:
        yield from (f"--- {before if old else '/dev/null'}", f"+++ {after if new else '/dev/null'}")


def _quoted(name: str) -> str:
    if _PLAIN_NAME.fullmatch(name):
        return name
    data = _SURROGATE.sub("\ufffd", name).encode()
    return '"{}"'.format(
        "".join(chr(each) if 32 <= each < 127 and each not in b'"\\' else f"\\{each:03o}" for each in data)
    )


def _commented_out(change: Change) -> Iterator[Span]:
    yield _comment(plain(change_heading(change)))
    yield from (_comment(line.text) for line in diff_lines(change.edit))


def _comment(text: str) -> Span:
    return Span(LogGuard()(f"# {safe(text)}"), Tone.DIM)
