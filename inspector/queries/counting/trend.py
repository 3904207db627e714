"""Says what moved each project's bill from one period to the next.

A bill is a product: calls, tokens a call, the model's price and, for prompts, what the cache makes of that price. Its
change is shared out among those by the logarithmic mean Divisia index, which leaves no remainder and favours no order.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from inspector.schema.totals import Move, Reason, Totals

_Factors = Sequence[tuple[Reason, float]]
_NOTHING = 1e-9


def moves_in(project: Totals) -> Iterator[Move]:
    """`project` has its `previous`, and a group for each model."""
    before, parts = project.previous or project, dict.fromkeys(Reason, 0.0)
    for (old_usd, old), (new_usd, new) in zip(_products(before), _products(project), strict=True):
        if old and new:
            mean = old_usd if math.isclose(old_usd, new_usd) else (new_usd - old_usd) / math.log(new_usd / old_usd)
            for (reason, was), (_, now) in zip(old, new, strict=True):
                parts[reason] += mean * math.log(now / was)
        else:
            parts[Reason.OTHER if before.steps and project.steps else Reason.CALLS] += new_usd - old_usd
    lost, gained = _change_of_model(project.groups)
    for reason, usd in parts.items():
        if abs(usd) > _NOTHING:
            yield Move(
                reason=reason,
                project=project.key or "",
                usd=round(usd, 10),
                before=_measures(before).get(reason),
                after=_measures(project).get(reason),
                previous_model=lost if reason is Reason.MODEL else None,
                model=gained if reason is Reason.MODEL else None,
            )


def _products(totals: Totals) -> Iterator[tuple[float, _Factors]]:
    """Yield the dollars for prompts, for output and for the rest, each with its factors if none of them is zero."""
    split, calls, prompt, output = totals.cost_split, totals.steps, totals.tokens.prompt, totals.tokens.output
    plain, counted = split.prompts_without_cache, (Reason.CALLS, calls)
    if calls and prompt and plain and split.prompts:
        prices = (Reason.MODEL, plain / prompt), (Reason.CACHE, split.prompts / plain)
        yield split.prompts, (counted, (Reason.PROMPTS, prompt / calls), *prices)
    else:
        yield split.prompts, ()
    if calls and output and split.output:
        yield split.output, (counted, (Reason.OUTPUT, output / calls), (Reason.MODEL, split.output / output))
    else:
        yield split.output, ()
    yield split.other, (counted, (Reason.OTHER, split.other / calls)) if calls and split.other else ()


def _measures(totals: Totals) -> Mapping[Reason, float | None]:
    calls, tokens = totals.steps, totals.tokens
    return {
        Reason.CALLS: calls,
        Reason.PROMPTS: round((tokens.prompt or 0) / calls) if calls else None,
        Reason.OUTPUT: round((tokens.output or 0) / calls) if calls else None,
        Reason.CACHE: totals.cached_share or 0.0,
    }


def _change_of_model(models: Sequence[Totals]) -> tuple[str | None, str | None]:
    """Return the models whose shares of the tokens fell and rose the most, if any changed."""
    now = Counter({each.key: each.tokens.total or 0 for each in models})
    before = Counter({each.key: each.previous.tokens.total or 0 for each in models if each.previous})
    gains = {key: now[key] / (now.total() or 1) - before[key] / (before.total() or 1) for key in now}
    if max(gains.values(), default=0.0) < _NOTHING:
        return None, None
    return min(gains, key=gains.__getitem__), max(gains, key=gains.__getitem__)
