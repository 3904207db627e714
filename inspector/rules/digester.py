"""Makes a conversation's digest from its facts and its steps."""

import re
from collections.abc import Sequence
from operator import attrgetter

from msgspec.structs import replace

from inspector.model.digest import Batch, Digest, TurnStart
from inspector.model.facts import Facts, Recorded
from inspector.model.step import Step
from inspector.model.tokens import add_tokens
from inspector.model.tool import NOT_STARTED
from inspector.rules.loops import loops_in
from inspector.rules.signs import signs_in
from inspector.rules.tally import batch_of, call_of, calls_beside, identity_of
from inspector.rules.turns import last_prompt_size, last_turn, standing

BATCH_SIZE = 64
"""A question that divides a batch unpacks all of it, and a growing conversation makes its last batch again."""
_WORKTREE = re.compile(r"/\.(?:(?:claude|gemini|qwen|opencode)/)?worktrees/[^/]+")
"""Where harnesses make worktrees inside a repository, whose project those belong to."""
_LONGEST_QUESTION = 200


def _closing_question(answer: str) -> str:
    line = answer.rstrip("*_ \n").rpartition("\n")[2]
    if not line.endswith("?"):
        return ""
    return line if len(line) <= _LONGEST_QUESTION else line.rpartition(". ")[2][-_LONGEST_QUESTION:]


class Digester:
    """Digests one conversation again and again as it grows. A batch is made again only if its steps have changed."""

    def __init__(self) -> None:
        self._batches: dict[int, tuple[Sequence[Step], set[int], Batch]] = {}
        """By the index of its first step, each batch with the steps and the repeats that it was made from."""

    def digest(self, recorded: Recorded) -> Digest:
        facts, steps = recorded.facts, recorded.steps
        loops = list(loops_in(map(attrgetter("signature"), steps)))
        repeats = {at for loop in loops for at in loop[1:]}
        batches = tuple(self._batch(facts, steps, start, repeats) for start in range(0, len(steps), BATCH_SIZE))
        kept = standing(steps)
        if len(kept) < len(steps):
            recorded, loops = recorded._replace(steps=kept), list(loops_in(map(attrgetter("signature"), kept)))
        turn = last_turn(kept)
        earlier_tools = [tool for step in kept[-2:-1] for tool in step.tail.tools if tool.state not in NOT_STARTED]
        return Digest(
            facts=replace(facts, project=_WORKTREE.sub("", facts.project, 1)),
            newest=kept[-1] if kept else None,
            step_count=len(steps),
            started_at=steps[0].started_at if steps else None,
            turn_start=TurnStart(turn[0].started_at, turn[0].path, turn[0].line) if turn else None,
            closing_question=_closing_question(recorded.last_answer),
            last_tool=earlier_tools[-1].brief if earlier_tools else "",
            models=tuple(dict.fromkeys(model for batch in batches for model in batch.tally.models if model)),
            tokens=add_tokens(batch.tally.tokens for batch in batches),
            last_prompt_size=last_prompt_size(kept),
            compactions=tuple([step.seq for step in steps if step.after_compaction]),
            signs=signs_in(recorded, turn, loops),
            batches=batches,
        )

    def _batch(self, facts: Facts, steps: Sequence[Step], start: int, repeats: set[int]) -> Batch:
        own, indexes = steps[start : start + BATCH_SIZE], range(start, start + BATCH_SIZE)
        own_repeats = repeats.intersection(indexes) if repeats else repeats
        known = self._batches.get(start)
        if known is None or known[:2] != (own, own_repeats):
            calls, identities = [], []
            for at, step in enumerate(own, start):
                calls.append(call_of(step, at in own_repeats))
                identities.append(identity := identity_of(step, facts))
                for call, own_identity in calls_beside(step, identity) if step.side_calls or step.run_usage else ():
                    calls.append(call)
                    identities.append(own_identity)
            known = self._batches[start] = own, own_repeats, batch_of(calls, identities)
        return known[2]
