"""The totals that a capture's results give for each model."""

from collections.abc import Iterator
from typing import NamedTuple

from inspector.formats.claude.messages import tokens_in
from inspector.formats.claude.records import Counts
from inspector.plugin import (
    NO_TOKENS,
    AttemptEnded,
    Content,
    Event,
    Kind,
    Response,
    SideCall,
    Tokens,
    Usage,
    with_cache_added,
)
from inspector.plugin.advanced import convert, less
from inspector.plugin.fields import Json, amount, count, dump, obj, word

_COUNTS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


class Spent(NamedTuple):
    model: str
    tokens: Tokens
    usd: float


class ModelTotals:
    def __init__(self) -> None:
        self._so_far: dict[str, Spent] = {}

    def news_in(self, result: Json) -> list[Spent]:
        """Return what was spent since the last result. `modelUsage` counts from the start of the process."""
        earlier, self._so_far = self._so_far, {each.model: each for each in _spent(result.get("modelUsage"))}
        if type(result.get("model_usage_since_last_result")) is dict:
            return list(_spent(result["model_usage_since_last_result"]))
        pairs = [(now, earlier.get(now.model, Spent("", NO_TOKENS, 0.0))) for now in self._so_far.values()]
        if any((now.tokens.total or 0) < (then.tokens.total or 0) for now, then in pairs):  # Another process.
            return list(self._so_far.values())
        return [Spent(now.model, less(now.tokens, then.tokens), max(0.0, now.usd - then.usd)) for now, then in pairs]


def _spent(by_model: object) -> Iterator[Spent]:
    for model, usage in obj(by_model).items():
        tokens = with_cache_added(*(count(obj(usage).get(name)) for name in _COUNTS))
        if any(tokens):
            yield Spent(model, tokens, amount(usage.get("costUSD")) or 0.0)


def whole_run(result: Json, spent: list[Spent], said: str, *, ended: bool) -> Iterator[Event]:
    """With `--output-format json` the result is all there is, and does not delimit the calls."""
    own = tokens_in(convert(result.get("usage"), Counts))
    spent = sorted(spent, key=lambda each: (each.tokens == own, each.usd, each.tokens.output or 0), reverse=True)
    models = [each.model for each in spent] or list(obj(result.get("modelUsage")))
    model = models[0] if spent or len(models) == 1 else None
    yield Response(model=model, is_turn=(count(result.get("num_turns")) or 1) > 1)
    if "structured_output" in result and not said:
        said = dump(result["structured_output"])
    if said:
        yield Content(Kind.TEXT, said)
    total_usd = amount(result.get("total_cost_usd"))
    if spent:
        yield Usage(spent[0].tokens, usd=spent[0].usd or (total_usd if len(spent) == 1 else None))
        yield from (SideCall("", each.model, each.tokens, each.usd) for each in spent[1:] if any(each.tokens))
    elif any(own):
        yield Usage(own, usd=total_usd)
    if ended:
        yield AttemptEnded(word(result.get("stop_reason")))
