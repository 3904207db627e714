"""Finds the conversation or the step that the operator has named, or says what there is to choose from."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby

from inspector.model.judged.assessment import Assessment
from inspector.model.problem import InspectError, NothingFoundError
from inspector.model.step import Step
from inspector.rules.short_ids import SHORTEST, file_mark

_LISTED = 20


def find(conversations: Sequence[Assessment], wanted: str) -> Assessment:
    """Find one by its id or name, by a unique prefix of either, or by the end of its id, or by its file."""
    start, _, mark = wanted.rpartition("@")
    if marked := [each for each in conversations if start and file_mark(each.facts.path) == f"@{mark}"]:
        conversations, wanted = marked, start
    folded, path = wanted.casefold(), os.path.realpath(wanted)
    tests: tuple[Callable[[Assessment], bool], ...] = (
        lambda each: each.id == wanted,
        lambda each: each.label == wanted,
        lambda each: each.label.casefold() == folded,
        lambda each: len(wanted) >= SHORTEST and each.id.startswith(wanted),
        lambda each: each.id.startswith(wanted) or each.label.casefold().startswith(folded),
        lambda each: len(wanted) >= SHORTEST and each.id.endswith(wanted),
        lambda each: each.facts.path == path and not each.facts.in_parents_file,
    )
    for test in tests:
        matches = [each for each in conversations if test(each)]
        # A child's id may begin with its parent's, and is chosen along with it anyway.
        by_id = {each.key for each in matches if each.id.startswith(wanted)}
        matches = [each for each in matches if not (each.key in by_id and each.parent_key in by_id)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InspectError(f"'{wanted}' matches {len(matches)} conversations. Choose by id:{choices(matches)}")
    there = f"There are:{choices(conversations)}" if conversations else "There are none yet."
    raise NothingFoundError(f"no conversation has an id or name that starts with '{wanted}'", there)


def has_id(conversation: Assessment, word: str) -> bool:
    """Say whether a word is a conversation's id, or a short form of it."""
    start = word.partition("@")[0]
    return conversation.id.startswith(start) or conversation.id.endswith(start)


def choices(conversations: Sequence[Assessment]) -> str:
    uses = Counter(each.id for each in conversations)
    lines = [
        f"{each.id}{file_mark(each.facts.path)}  {each.name or each.facts.alias}  in {each.facts.path}"
        if uses[each.id] > 1
        else f"{each.id}  {each.name or each.facts.alias}"
        for each in conversations[:_LISTED]
    ]
    if len(conversations) > _LISTED:
        lines.append(f"… and {len(conversations) - _LISTED} more: see `yog-inspect list`")
    return "".join(f"\n  {line}" for line in lines)


def only_top(conversations: Sequence[Assessment], needed_by: str) -> Assessment:
    keys = {each.key for each in conversations}
    tops = [each for each in conversations if each.parent_key not in keys]
    if len(tops) != 1:
        raise InspectError(f"{needed_by} needs one conversation, and there are {len(tops)}. Add -c:{choices(tops)}")
    return tops[0]


def find_step(label: str, steps: Sequence[Step], wanted: str) -> Step:
    seq = int(wanted) if wanted.isdecimal() and len(wanted) < 20 else None
    if step := next((each for each in steps if each.seq == seq), None):
        return step
    # Consecutive numbers are all at the same distance from their index.
    groups = groupby(enumerate(steps), lambda pair: pair[1].seq - pair[0])
    ranges = [[f"{step.seq:03}" for _, step in group] for _, group in groups]
    named = (", ".join(seqs) if len(seqs) < 10 else f"{seqs[0]} to {seqs[-1]}" for seqs in ranges)
    there = f"Its steps are {', '.join(named)}." if ranges else "It has no steps."
    raise InspectError(f"{label} has no step {wanted}. {there}")
