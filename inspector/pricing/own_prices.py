"""Reads the file that `--prices` names."""

import json
from collections.abc import Sequence

from inspector.model.cost import PRICE_NAMES, PricePeriod, tiers_of
from inspector.model.problem import InspectError
from inspector.present.text import one_line
from inspector.system import files

_SEARCHES = "web_search"
_KEYS = (*PRICE_NAMES, _SEARCHES)
_EXAMPLE = '{"my-model": {"input": 3, "output": 15}}'


def read_prices(path: str) -> dict[str, Sequence[PricePeriod]]:
    """Return the prices by model, with its name in small letters."""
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
        model.lower(): (
            PricePeriod(
                tiers_of([[(0, float(entry[key]))] if key in entry else [] for key in PRICE_NAMES]),
                web_search=entry.get(_SEARCHES),
            ),
        )
        for model, entry in document.items()
    }


def _fault_in(entry: object) -> str | None:
    if type(entry) is not dict:
        return f"is not an object of dollars for a million tokens, as in {_EXAMPLE}"
    for key, value in entry.items():
        if key not in _KEYS:
            return f"has the unknown key '{one_line(key, 40)}'. The keys are {', '.join(_KEYS)}"
        if type(value) not in (int, float) or not 0 <= value < 1e9:
            return f"has {one_line(json.dumps(value), 40)} for '{key}', which must be a number from 0 up"
    return next((f"lacks '{key}'" for key in ("input", "output") if key not in entry), None)
