"""The edits on the page, file by file. A family's diffs stand once, with its topmost conversation."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from inspector.export.html.cutting import fair_limit
from inspector.export.html.page_text import LONGEST_TEXT, Piece, diff_pieces
from inspector.model.edit import Change, EditState, NetChange
from inspector.queries.post_mortem import PostMortem
from inspector.rules.patching.net_changes import net_changes


class Diff(NamedTuple):
    change: Change
    anchor: str
    pieces: Sequence[Piece] | None
    """None where it stands with an ancestor."""


class ChangedFile(NamedTuple):
    net: NetChange | None
    """None if no edit of it was applied."""
    diffs: Sequence[Diff]


class FamilyChanges(NamedTuple):
    """Those of a conversation and of its descendants."""

    changes: Sequence[Change]
    nets: Sequence[NetChange]
    shell_commands: int
    is_top: bool


def family_changes(reports: Sequence[PostMortem]) -> dict[str, FamilyChanges]:
    by_key = {each.conversation.key: each for each in reports}
    members: dict[str, list[PostMortem]] = {key: [] for key in by_key}
    for report in reports:
        key: str | None = report.conversation.key
        while key in by_key:
            members[key].append(report)
            key = by_key[key].conversation.row.parent_key
    found = {}
    for key, own in members.items():
        changes = [change for each in own for change in each.changes]
        nets = own[0].files if len(own) == 1 else net_changes(changes)
        is_top = by_key[key].conversation.row.parent_key not in by_key
        found[key] = FamilyChanges(changes, nets, sum(each.shell_commands for each in own), is_top)
    return found


def diff_anchors(families: Sequence[FamilyChanges], most: int) -> dict[int, str]:
    """Choose the last edits of each family, and return their ids on the page by their own."""
    tops = [each.changes for each in families if each.is_top]
    most_each = fair_limit(map(len, tops), most)
    shown = (change for changes in tops for change in changes[-most_each:])
    return {id(change): f"d{at}" for at, change in enumerate(shown)}


def files_of(family: FamilyChanges, anchors: Mapping[int, str], characters: int) -> list[ChangedFile]:
    """`characters` is the room for each diff, on average."""
    shown = [each for each in family.changes if id(each) in anchors]
    limit = min(LONGEST_TEXT, fair_limit((len(each.edit.diff or "") for each in shown), characters * len(shown)))
    groups: list[tuple[NetChange | None, list[Change]]] = [(net, list(net.changes)) for net in family.nets]
    by_file = {change.file: own for _, own in groups for change in own}
    for change in (each for each in shown if each.state is not EditState.OK):
        if change.file not in by_file:
            groups.append((None, by_file.setdefault(change.file, [])))
        by_file[change.file].append(change)

    def diffs_of(changes: Sequence[Change]) -> list[Diff]:
        own = sorted((each for each in changes if id(each) in anchors), key=lambda each: each.at or 0.0)
        return [Diff(each, anchors[id(each)], diff_pieces(each.edit, limit) if family.is_top else None) for each in own]

    return [ChangedFile(net, diffs) for net, own in groups if (diffs := diffs_of(own))]
