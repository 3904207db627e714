"""Finds the harnesses that have deleted runs which a total would otherwise have had."""

import os

from inspector.discovery.plugins import all_formats
from inspector.model.cost import DAY
from inspector.queries.history import History
from inspector.schema.totals import Shortfall

_ALL_TIME = 730 * DAY
"""A total with no start is taken to reach back this far, so that a long setting ends the notice."""


def shortfalls(history: History, since: float) -> tuple[Shortfall, ...]:
    """A total of chosen conversations, or of files that were named, has all that was asked for."""
    folders = tuple(f"{place.path}/" for place in history.inspection.places if os.path.isdir(place.path))
    found = []
    for own in (each for each in all_formats() if each.retention and not history.filter.keys):
        runs = [run.facts for run in history.everything if run.source == own.name]
        stored = next((each for each in reversed(runs) if not each.kept and each.path.startswith(folders)), None)
        retention = own.retention(stored.path) if own.retention and stored else None
        if retention is None or max(since, history.now - _ALL_TIME) >= history.now - retention.days * DAY - 60:
            continue
        first_kept = min((each.born for each in runs if each.kept), default=None)
        if first_kept is None or 0 < since < first_kept:
            message = (
                f"{retention.what} after {retention.days:g} days, so this total may be short. "
                f"Raise {retention.setting}, or save runs with `yog-inspect keep`."
            )
            found.append(Shortfall(source=own.name, days=retention.days, setting=retention.setting, message=message))
    return tuple(found)
