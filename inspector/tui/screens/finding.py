"""Finds the next match or problem, for the keys `n` and `N`."""

from collections.abc import Sequence
from itertools import pairwise

from inspector.live.search_view import Match
from inspector.model.conversation import Conversation
from inspector.model.step import Step
from inspector.present.labels import is_problem
from inspector.rules.context import starts_turn


def next_match(matches: Sequence[Match], key: str, seq: int, direction: int) -> Match:
    """Find the match after this step, wrapping round. Each conversation's matches must be in order."""
    ordered = matches[::direction]
    own = [at for at, match in enumerate(ordered) if match.key == key]
    ahead = [at for at in own if (ordered[at].seq - seq) * direction > 0]
    return ordered[ahead[0] if ahead else (own[-1] + 1) % len(ordered) if own else 0]


def next_problem(
    listed: Sequence[Conversation], shown: Conversation, seq: int | None, direction: int
) -> tuple[str, int | None] | None:
    """Find the next troubled step of this conversation, or else the next conversation that needs attention.

    With no `seq`, as in the list, only conversations are looked for.
    """
    problems = [step.seq for step in shown.steps[::direction] if seq is not None and is_problem(step)]
    if ahead := [each for each in problems if (each - (seq or 0)) * direction > 0]:
        return shown.key, ahead[0]
    ordered = listed[::direction]
    at = next((at for at, each in enumerate(ordered) if each.key == shown.key), -1)
    for each in (*ordered[at + 1 :], *ordered[: max(0, at)]):
        if each.needs_attention:
            return each.key, None
    return (shown.key, problems[0]) if problems and problems != [seq] else None


def next_prompt(steps: Sequence[Step], seq: int, direction: int) -> int | None:
    """Find the next step that answers a prompt."""
    starts = [step.seq for before, step in pairwise((None, *steps)) if step and starts_turn(step, before)]
    return next((each for each in starts[::direction] if (each - seq) * direction > 0), None)
