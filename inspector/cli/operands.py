"""Opens what a command line names: paths, the folders of projects, and conversations' ids."""

import os
import re
from argparse import Namespace
from contextlib import suppress

from inspector.cli.output import Output
from inspector.discovery import opening
from inspector.discovery.recognition import Recognition
from inspector.discovery.scanner import PathScanner
from inspector.model.problem import InspectError
from inspector.queries.filter import Filter
from inspector.queries.history import History
from inspector.queries.naming import has_id
from inspector.reading.inspection import Inspection
from inspector.rules.cost import no_prices
from inspector.rules.verdict import GRACE
from inspector.system.probe import Probe

_LIKE_AN_ID = re.compile(r"(?=.*[0-9])[\w@:-]{6,}|[a-f]{8}")


def open_history(
    paths: list[str], piped: list[PathScanner], recognition: Recognition, options: Namespace, out: Output
) -> History:
    """With `--wait`, keep trying for a while: a run that just started may have no folder yet."""
    deadline = out.clock.monotonic() + GRACE
    while options.wait and out.clock.monotonic() < deadline:
        with suppress(InspectError):
            return _open(paths, piped, recognition, options, out, is_last_try=False)
        out.clock.sleep(0.1)
    return _open(paths, piped, recognition, options, out, is_last_try=True)


def _open(
    paths: list[str],
    piped: list[PathScanner],
    recognition: Recognition,
    options: Namespace,
    out: Output,
    *,
    is_last_try: bool,
) -> History:
    probe, may_fill = Probe(), options.may_be_empty
    ids = [path for path in paths if is_last_try and _LIKE_AN_ID.fullmatch(path) and not os.path.lexists(path)]
    paths = [path for path in paths if path not in ids]
    folders = {path for path in paths if is_last_try and os.path.isdir(path)}
    places = [
        opening.open_path(path, recognition, options.source, probe, may_fill or path in folders) for path in paths
    ]
    projects = [path for path, place in zip(paths, places, strict=True) if path in folders and not place.recognised]
    filter = options.filter._replace(homes=tuple(each.path for each in (*places, *piped)) if projects else ())
    if projects:
        places += (
            PathScanner(each, recognition, options.source)
            for each in opening.default_places(options.source, os.environ)
        )
    elif not (places or piped):
        opener = opening.open_harnesses_places if options.name == "keep" else opening.open_defaults
        places = opener(recognition, options.source, os.environ)
        if not (may_fill or ids or any(map(opening.holds_anything, places))):
            raise opening.nothing_found(places)
    inspection = Inspection([*places, *piped], recognition, probe)
    prices = options.price_list if options.is_priced else no_prices
    history = History(inspection, filter, prices, options.stalled_after, progress=out.progress, may_fork=True)
    for path in projects:
        _say_what_it_means(path, history, out, may_be_empty=may_fill)
    if ids:
        history.read()
    for word in (word for word in ids if not any(has_id(each, word) for each in history.everything)):
        raise InspectError(opening.missing(word, ", and no conversation has that id"))
    history.choose([*(options.conversation or ()), *ids], options.lock)
    return history


def _say_what_it_means(path: str, history: History, out: Output, *, may_be_empty: bool) -> None:
    if not may_be_empty:
        history.read()
        if not Filter(homes=(os.path.realpath(path),)).select(history.everything):
            raise InspectError(opening.unrecognised(path))
    out.warn(f"{path} holds no runs, so these are the runs whose project it is.")
