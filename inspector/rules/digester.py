"""Makes a conversation's digest from its facts and its steps."""

from collections.abc import Sequence
from operator import attrgetter

from inspector.model.digest import Batch, Digest, TurnStart
from inspector.model.facts import Recorded
from inspector.model.step import Step
from inspector.model.tokens import add_tokens
from inspector.model.tool import NOT_STARTED
from inspector.rules.loops import loops_in
from inspector.rules.signs import signs_in
from inspector.rules.tally import batch_of, call_of, identity_of
from inspector.rules.turns import last_prompt_size, last_turn

BATCH_SIZE = 64
"""A question that divides a batch unpacks all of it, and a growing conversation makes its last batch again."""


class Digester:
    """Digests one conversation again and again as it grows. A batch is made again only if its steps have changed."""

    def __init__(self) -> None:
        self._batches: dict[int, tuple[Sequence[Step], set[int], Batch]] = {}
        """By the index of its first step, each batch with the steps and the repeats that it was made from."""

    def digest(self, recorded: Recorded) -> Digest:
        steps = recorded.steps
        turn, loops = last_turn(steps), list(loops_in(map(attrgetter("signature"), steps)))
        repeats = {at for loop in loops for at in loop[1:]}
        batches = tuple(self._batch(steps, start, repeats) for start in range(0, len(steps), BATCH_SIZE))
        earlier_tools = [tool for step in steps[-2:-1] for tool in step.tail.tools if tool.state not in NOT_STARTED]
        return Digest(
            facts=recorded.facts,
            newest=steps[-1] if steps else None,
            step_count=len(steps),
            started_at=steps[0].started_at if steps else None,
            turn_start=TurnStart(turn[0].started_at, turn[0].path, turn[0].line) if turn else None,
            last_tool=earlier_tools[-1].brief if earlier_tools else "",
            models=tuple(dict.fromkeys(model for batch in batches for model in batch.tally.models if model)),
            tokens=add_tokens(batch.tally.tokens for batch in batches),
            last_prompt_size=last_prompt_size(steps),
            compactions=tuple([step.seq for step in steps if step.after_compaction]),
            signs=signs_in(recorded, turn, loops),
            batches=batches,
        )

    def _batch(self, steps: Sequence[Step], start: int, repeats: set[int]) -> Batch:
        own, indexes = steps[start : start + BATCH_SIZE], range(start, start + BATCH_SIZE)
        own_repeats = repeats.intersection(indexes) if repeats else repeats
        known = self._batches.get(start)
        if known is None or known[:2] != (own, own_repeats):
            calls = [call_of(step, at in own_repeats) for at, step in enumerate(own, start)]
            known = self._batches[start] = own, own_repeats, batch_of(calls, list(map(identity_of, own)))
        return known[2]
