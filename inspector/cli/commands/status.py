"""The `status` command. It is run again and again, so it reads only what is recent, and always prints its line."""

import os
import select
import sys
from argparse import Namespace
from collections.abc import Sequence

from inspector.cli.output import Output
from inspector.discovery.opening import default_places
from inspector.discovery.recognition import Recognition
from inspector.model.judged.assessment import Assessment
from inspector.model.problem import InspectError
from inspector.present.status_line import Told, session_line, status_line
from inspector.pricing.price_list import PriceList
from inspector.queries.counting.moments import parse_moment
from inspector.queries.counting.totals import totals_of
from inspector.queries.families import with_descendants
from inspector.queries.filter import Period
from inspector.queries.history import History
from inspector.reading.recent import read_recent
from inspector.rules.attention import RECENT, urgency
from inspector.schema.status import Status
from inspector.system.json_values import Json, amount, obj, parse, seconds, text

_TIME_LIMIT = 2.0
_NAMED = 2
_WINDOWS = {"five_hour": "5h", "seven_day": "7d"}


def run(paths: Sequence[str], recognition: Recognition, options: Namespace, out: Output) -> int:
    given = _standard_input() if options.claude_code else {}
    transcript = text(given.get("transcript_path"))
    own_file = [transcript] if transcript.endswith(".jsonl") and os.path.isfile(transcript) else []
    missing = [path for path in paths if not os.path.exists(path)]
    out.warn_once(f"{path}: no such file or folder." for path in missing)
    places = [*own_file, *(paths or default_places(options.source, os.environ))]
    now = out.clock.now()
    inspection, is_whole = read_recent(places, recognition, options.source, now - RECENT, out.clock.limit(_TIME_LIMIT))
    history = History(inspection, options.filter, _prices(recognition, options, out), options.stalled_after)
    runs = history.judge()
    own = next((each for each in history.everything if _is_meant(each, given, own_file)), None)
    family = {each.key for each in with_descendants(runs, (own.key,) if own else ())}
    others = [each for each in runs if each.key not in family]
    status = _status_of(others, history, is_whole=is_whole and not (missing or inspection.problems))
    if options.json:
        out.document(status)
    elif options.claude_code:
        out.lines((session_line(own and history.row(own), _told(given), status, now),))
    else:
        out.lines((status_line(status),))
    return 0


def _prices(recognition: Recognition, options: Namespace, out: Output) -> PriceList:
    try:
        return PriceList(recognition.cache, options.prices)
    except InspectError as error:
        out.warn(str(error))
        return PriceList(recognition.cache)


def _status_of(runs: Sequence[Assessment], history: History, *, is_whole: bool) -> Status:
    in_need = sorted((each for each in runs if each.needs_you), key=urgency)
    today = history.filter._replace(period=Period(parse_moment("today")(history.now)))
    return Status(
        need_you=len(in_need),
        running=sum(each.running for each in runs),
        cost=totals_of(today.select(history.everything), today, history.prices).cost,
        names=tuple(each.label for each in in_need[:_NAMED]),
        is_whole=is_whole,
    )


def _is_meant(run: Assessment, given: Json, own_file: Sequence[str]) -> bool:
    if own_file:
        return run.path == os.path.realpath(own_file[0]) and not run.facts.in_parents_file
    return run.id == given.get("session_id")


def _standard_input() -> Json:
    """Read until it is whole. Whoever writes it may keep the pipe open."""
    data = b""
    while sys.stdin and not obj(parse(data)) and len(data) < 1 << 20 and select.select([sys.stdin], [], [], 0.5)[0]:
        if not (more := os.read(sys.stdin.fileno(), 1 << 20)):
            break
        data += more
    return obj(parse(data))


def _told(given: Json) -> Told:
    def share(holder: object) -> float | None:
        used = amount(obj(holder).get("used_percentage"))
        return None if used is None else min(used, 999) / 100

    limits = {short: obj(obj(given.get("rate_limits")).get(name)) for name, short in _WINDOWS.items()}
    windows = {
        name: (used, seconds(each.get("resets_at")))
        for name, each in limits.items()
        if (used := share(each)) is not None
    }
    return Told(amount(obj(given.get("cost")).get("total_cost_usd")), share(given.get("context_window")), windows)
