"""The public functions."""

import os
from collections.abc import Iterator, Sequence

from inspector.api import values
from inspector.api.publish import (
    publish_change,
    publish_conversation,
    publish_cost,
    publish_match,
    publish_tail,
    publish_timeline,
)
from inspector.discovery.opening import open_defaults, open_paths
from inspector.discovery.plugins import plugin_warnings
from inspector.formats.litany.decoder import ResponseDecoder
from inspector.kit.feed import Depth
from inspector.model.problem import InspectError
from inspector.model.step import Step
from inspector.pricing.price_list import PriceList
from inspector.queries.changes import changes_of
from inspector.queries.pattern import Pattern
from inspector.queries.search import search_all
from inspector.reading.inspection import Inspection
from inspector.reading.once import choose, details_of, read_once
from inspector.rules.choice import Period, children_by_parent
from inspector.rules.classifier import Classifier
from inspector.rules.summary import summarise
from inspector.rules.timeline import timeline_of
from inspector.rules.verdict import STALLED_AFTER
from inspector.system.encoding import as_utf8
from inspector.system.growing import CHUNK
from inspector.system.probe import Probe

Path = str | os.PathLike[str]


def classify(data: bytes) -> values.Tail:
    """Classify the bytes of a litany `response.json`. Bytes alone cannot tell a call in flight from a killed one."""
    decoder, classifier, data = ResponseDecoder(), Classifier(), as_utf8(bytes(data))
    for at in range(0, len(data), CHUNK):
        classifier.feed(decoder.feed(data[at : at + CHUNK]))
    return publish_tail(Step(1, classifier.tail(unterminated_end=decoder.has_unterminated_end())))


def open_path(
    *paths: Path,
    conversation: str | None = None,
    stalled_after: float = STALLED_AFTER,
    strict: bool = False,
    prices: Path | None = None,
    content: bool = True,
) -> values.Reading:
    """Read anything that the command accepts as a path. Raises `InspectError` where the command would exit with 2.

    Without `content`, the steps' text and the tools' input and output are left out, which halves the time.
    """
    return reading_of(_inspect(paths, conversation, stalled_after), strict, prices, content)


def open_default_places(
    *, stalled_after: float = STALLED_AFTER, strict: bool = False, prices: Path | None = None, content: bool = True
) -> values.Reading:
    """Read the current folder and every harness's default place, as the command does when it is given no path."""
    return reading_of(Inspection(open_defaults((), os.environ), stalled_after=stalled_after), strict, prices, content)


def reading_of(
    inspection: Inspection, strict: bool = False, prices: Path | None = None, content: bool = True
) -> values.Reading:
    inspection.use_prices(price_list := PriceList(os.fspath(prices) if prices else None))
    chosen, now = read_once(inspection, Depth.WHOLE), inspection.clock.now()
    details = details_of(inspection, chosen if content else ())
    return values.Reading(
        conversations=tuple(publish_conversation(each, price_list, now, details[each.key]) for each in chosen),
        exit_code=inspection.exit_code(chosen, strict=strict),
        problems=(*(f"{problem.path}: {problem.cause}" for problem in inspection.problems), *plugin_warnings()),
        cost=publish_cost(summarise(chosen, Period(), price_list).cost),
    )


def changes(*paths: Path, conversation: str | None = None) -> tuple[values.Change, ...]:
    """Return every edit that the conversations' tools made or tried, in order."""
    inspection = _inspect(paths, conversation)
    by_key = {each.key: each for each in read_once(inspection, Depth.WHOLE)}
    return tuple(
        publish_change(by_key[each.key], each) for each in changes_of(inspection, list(by_key.values())).changes
    )


def timeline(*paths: Path, conversation: str | None = None) -> tuple[values.Interval, ...]:
    """Return when each call, failed attempt, backoff, tool, child and wait for the user began and ended."""
    inspection = _inspect(paths, conversation)
    tree, now = read_once(inspection, Depth.WHOLE), inspection.clock.now()
    children = children_by_parent(tree)
    return tuple(part for each in tree for part in publish_timeline(each, timeline_of(each, children[each.key], now)))


def search(
    pattern: str, *paths: Path, conversation: str | None = None, regex: bool = False, ignore_case: bool = False
) -> Iterator[values.Match]:
    """Yield each line that matches, as it is found. The pattern is literal, and ignores case if it has no capital."""
    found = search_all(
        _inspect(paths, conversation), Pattern(pattern, regex=regex, ignore_case=ignore_case), share=False
    )
    return (publish_match(facts, each) for facts, own in found for each in own)


def _inspect(paths: Sequence[Path], conversation: str | None, stalled_after: float = STALLED_AFTER) -> Inspection:
    if not paths:
        raise InspectError("no path was given")
    probe = Probe()
    inspection = Inspection(open_paths([os.fspath(path) for path in paths], (), probe), probe, stalled_after)
    choose(inspection, conversation, Period(), None)
    return inspection
