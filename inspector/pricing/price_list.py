"""Prices: the operator's own, and then the list prices."""

import json
import time
from collections.abc import Sequence

from inspector.model.cost import DAY, PRICE_NAMES, PricePeriod, Rates, tiers_of
from inspector.model.problem import InspectError
from inspector.present.text import one_line
from inspector.system import files

_EXAMPLE = '{"my-model": {"input": 3, "output": 15}}'

LISTED: dict[str, Sequence[PricePeriod]] = {}
"""The list prices that have been looked up so far, by model."""


class PriceList:
    """Call it to get a model's rates. Importing genai-prices takes 0.15 s, so that waits until a price is needed."""

    def __init__(self, path: str | None = None) -> None:
        self._own = _read_prices(path) if path else {}

    def __call__(self, model: str, at: float | None) -> Sequence[Rates]:
        if self._own and model.lower() in self._own:
            return self._own[model.lower()]
        if (history := LISTED.get(model)) is None:
            from inspector.pricing.listed_prices import history_of

            history = LISTED[model] = history_of(model)
        at = at or time.time()
        for tiers, since, daily_from, daily_for in reversed(history):
            if at >= since and (daily_for == DAY or (at - daily_from) % DAY < daily_for):
                return tiers
        return history[0].tiers if history else ()

    def knows(self, model: str) -> bool:
        """Say whether asking for the model's rates would need no look-up."""
        return model in LISTED or model.lower() in self._own


def _read_prices(path: str) -> dict[str, Sequence[Rates]]:
    try:
        document = json.loads(files.read_start(path, whole=True))
    except OSError as error:
        raise InspectError(f"{path}: the prices cannot be read: {files.describe(error, path)}") from None
    except (ValueError, RecursionError) as error:
        raise InspectError(f"{path}: the prices are not JSON: {error}") from None
    if type(document) is not dict:
        raise InspectError(f"{path}: the prices must be one object, such as {_EXAMPLE}")
    for model, entry in document.items():
        if fault := _fault_in(entry):
            raise InspectError(f"{path}: the entry '{one_line(model, 80)}' {fault}")
    return {
        model.lower(): tiers_of([[(0, float(entry[key]))] if key in entry else [] for key in PRICE_NAMES])
        for model, entry in document.items()
    }


def _fault_in(entry: object) -> str | None:
    if type(entry) is not dict:
        return f"is not an object of dollars for a million tokens, as in {_EXAMPLE}"
    for key, value in entry.items():
        if key not in PRICE_NAMES:
            return f"has the unknown key '{one_line(key, 40)}'. The keys are {', '.join(PRICE_NAMES)}"
        if type(value) not in (int, float) or not 0 <= value < 1e9:
            return f"has {one_line(json.dumps(value), 40)} for '{key}', which must be a number from 0 up"
    return next((f"lacks '{key}'" for key in ("input", "output") if key not in entry), None)
