"""Sets two runs side by side, and aligns their tool calls."""

import os
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest
from operator import eq
from typing import NamedTuple

from inspector.model.edit import Change, EditState
from inspector.model.judged.assessment import Assessment
from inspector.model.problem import InspectError
from inspector.model.tool import Tool
from inspector.queries.changes import read_changes, writing_steps
from inspector.queries.history import History
from inspector.queries.naming import choices, find
from inspector.queries.opened import Opened
from inspector.schema.codec import fields_of
from inspector.schema.comparison import ComparedCall, ComparedRow, Comparison, Pair, Parting

_MOST_ALIGNED = 2000
"""Aligning takes quadratic time, so the calls beyond these are paired in order."""


class _Call(NamedTuple):
    shown: ComparedCall
    subject: tuple[str, str]
    """The tool, and its command or file. Calls are aligned by this."""
    whole: Hashable


def compare(history: History, operands: Sequence[str], *, are_names: bool = False) -> Comparison:
    """Each operand is a path that holds one run, or else names a conversation."""
    history.read()
    runs = [
        (_at_path if os.path.exists(each) and not are_names else find)(history.everything, each) for each in operands
    ]
    opened = {each.key: each for each in history.open(runs)}
    if gone := [each for each in runs if each.key not in opened]:
        raise InspectError(f"{gone[0].path}: it was deleted while it was read")
    a, b = (opened[each.key] for each in runs)
    return comparison_of(a, b, *(list(filter(None, changes_by(history, each))) for each in (a, b)))


def _at_path(runs: Sequence[Assessment], operand: str) -> Assessment:
    path = os.path.realpath(operand)
    inside = [each for each in runs if f"{each.path}/".startswith(f"{path}/") or path.startswith(f"{each.path}/")]
    keys = {each.key for each in inside}
    tops = [each for each in inside if each.parent_key not in keys and not each.is_finished_housekeeping]
    if len(tops) != 1:
        raise InspectError(f"{operand} holds {len(tops)} runs. Name two with -c:{choices(tops)}")
    return tops[0]


def changes_by(history: History, run: Opened) -> Iterator[Change | None]:
    """None is only a chance to pause."""
    for found in read_changes(history.owner(run.key), [(run, step) for step in writing_steps(run)]):
        yield from found[2] if found else (None,)


def comparison_of(a: Opened, b: Opened, changes_of_a: Iterable[Change], changes_of_b: Iterable[Change]) -> Comparison:
    is_one_harness = a.row.source == b.row.source
    ours, theirs = (list(_calls_of(each, is_one_harness)) for each in (a, b))
    pairs = [
        Pair(one and one.shown, other and other.shown, bool(one and other and one[1:] == other[1:]))
        for one, other in _aligned(ours, theirs)
    ]
    shared = next((at for at, pair in enumerate(pairs) if not pair.same), None)
    return Comparison(
        a=_row_of(a, changes_of_a),
        b=_row_of(b, changes_of_b),
        first_difference=None if shared is None else Parting(_step_at(a, ours, shared), _step_at(b, theirs, shared)),
        calls=tuple(pairs),
    )


def _calls_of(run: Opened, is_one_harness: bool) -> Iterator[_Call]:
    """Two runs of one task often have folders of their own, so the folder is left out."""
    folder = f"{(run.facts.folder or run.row.project).rstrip('/')}/"

    def relative(text: str) -> str:
        return text.replace(folder, "").replace(folder[:-1], ".") if len(folder) > 1 else text

    for step in run.standing:
        for tool in step.tail.tools:
            subject = "shell" if tool.is_shell else tool.name.lower(), relative(tool.argument)
            whole = _whole_input(tool, relative(tool.input)) if is_one_harness else None
            yield _Call(ComparedCall(step.seq, relative(tool.brief), tool.state.value), subject, whole)


def _whole_input(tool: Tool, start: str) -> Hashable:
    """A shell's other arguments only describe its command. A checksum serves unless the input has the folder in it."""
    if tool.is_shell and not tool.writes:
        return None
    return tool.digest if start == tool.input and tool.digest is not None else start[:200]


def _aligned(ours: Sequence[_Call], theirs: Sequence[_Call]) -> Iterator[tuple[_Call | None, _Call | None]]:
    a, b = ([each.subject for each in own] for own in (ours, theirs))
    start = sum(takewhile(bool, map(eq, a, b)))
    end = start + _MOST_ALIGNED
    yield from zip(ours[:start], theirs[:start], strict=True)
    for _, a_from, a_to, b_from, b_to in SequenceMatcher(None, a[start:end], b[start:end]).get_opcodes():
        yield from zip_longest(ours[start + a_from : start + a_to], theirs[start + b_from : start + b_to])
    yield from zip_longest(ours[end:], theirs[end:])


def _step_at(run: Opened, calls: Sequence[_Call], shared: int) -> int | None:
    """Return the step of the first call that is not shared, or else the step after the last that is."""
    if shared < len(calls):
        return calls[shared].shown.step
    return next((each.seq for each in run.standing if not calls or each.seq > calls[-1].shown.step), None)


def _row_of(run: Opened, changes: Iterable[Change]) -> ComparedRow:
    tools = [tool for step in run.standing for tool in step.tail.tools]
    return ComparedRow(
        **fields_of(run.row),
        tool_counts=dict(Counter(each.name for each in tools).most_common()),
        failed_tools=sum(each.has_failed for each in tools),
        files=tuple(sorted({each.edit.path for each in changes if each.state is EditState.OK})),
    )
