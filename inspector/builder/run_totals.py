"""Works out what a harness's totals for a run have beyond the counts of its calls."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from inspector.model.events import RunUsage
from inspector.model.step import Step
from inspector.model.tokens import NO_TOKENS, Tokens, add_tokens, less


def beyond(totals: Sequence[RunUsage], steps: Iterable[Step]) -> Iterator[RunUsage]:
    """Totals may spell a model another way than its calls do. Such calls are set against the largest totals first."""
    named = {each.model for each in totals}
    counted: dict[str | None, Tokens] = defaultdict(lambda: NO_TOKENS)
    for step in steps:
        own = ((step.tail.model, each.tokens) for each in step.tail.history)
        for model, tokens in (*own, *((each.model or step.tail.model, each.tokens) for each in step.side_calls)):
            key = model if model in named else None
            counted[key] = add_tokens((counted[key], tokens))
    unmatched = counted.pop(None, NO_TOKENS)
    for total in sorted(totals, key=lambda each: -(each.tokens.total or 0)):
        left = less(total.tokens, counted[total.model])
        left, unmatched = less(left, unmatched), less(unmatched, left)
        if any(left):
            yield RunUsage(total.model, left)
