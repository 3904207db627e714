"""The public functions."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from inspector.discovery.opening import open_defaults, open_for_names, open_paths
from inspector.discovery.plugins import plugin_warnings
from inspector.formats.litany.decoder import ResponseDecoder
from inspector.model.problem import InspectError
from inspector.model.step import Step
from inspector.present.step_table import public_step
from inspector.pricing.price_list import PriceList
from inspector.queries import comparison, recurring
from inspector.queries.changes import changes_of, public_change
from inspector.queries.counting.moments import parse_moment
from inspector.queries.counting.summary import summary_of
from inspector.queries.counting.totals import totals_of
from inspector.queries.errors import error_report
from inspector.queries.families import children_by_parent
from inspector.queries.filter import Filter, Period
from inspector.queries.history import History
from inspector.queries.pattern import Pattern
from inspector.queries.search import search_all
from inspector.queries.steps import conversations_of, intervals_of
from inspector.reading.inspection import Inspection, recognition_for
from inspector.rules.classifier import Classifier
from inspector.rules.cost import no_prices
from inspector.rules.timeline import timeline_of
from inspector.rules.verdict import STALLED_AFTER
from inspector.schema.comparison import Comparison
from inspector.schema.findings import Change, ErrorGroup, Interval, Match
from inspector.schema.steps import Reading, Tail
from inspector.schema.totals import Totals
from inspector.system.encoding import as_utf8
from inspector.system.growing import CHUNK
from inspector.system.probe import Probe

Path = str | os.PathLike[str]


def classify(data: bytes) -> Tail:
    """Classify the bytes of a litany `response.json`. Bytes alone cannot tell a call in flight from a killed one."""
    decoder, classifier, data = ResponseDecoder(), Classifier(), as_utf8(bytes(data))
    for at in range(0, len(data), CHUNK):
        classifier.feed(decoder.feed(data[at : at + CHUNK]))
    step = public_step(Step(1, classifier.tail(unterminated_end=decoder.has_unterminated_end())), no_prices)
    return Tail(**{name: getattr(step, name) for name in Tail.__dataclass_fields__})


def open_path(
    *paths: Path,
    conversation: str | None = None,
    stalled_after: float = STALLED_AFTER,
    strict: bool = False,
    prices: Path | None = None,
    content: bool = True,
) -> Reading:
    """Read anything that the command accepts as a path. Raises `InspectError` where the command would exit with 2.

    Without `content`, the steps' text and the tools' input and output are left out, which halves the time.
    """
    with closing((history := _history(paths, conversation, stalled_after)).inspection.cache):
        return reading_of(history, strict, prices, content)


def open_default_places(
    *, stalled_after: float = STALLED_AFTER, strict: bool = False, prices: Path | None = None, content: bool = True
) -> Reading:
    """Read the current folder and every harness's default place, as the command does when it is given no path."""
    with closing((history := _default_history(stalled_after)).inspection.cache):
        return reading_of(history, strict, prices, content)


def reading_of(history: History, strict: bool = False, prices: Path | None = None, content: bool = True) -> Reading:
    history.use_prices(_price_list(history, prices))
    conversations = tuple(conversations_of(history, history.open(), with_content=content))
    chosen = history.read()
    return Reading(
        conversations=conversations,
        exit_code=history.exit_code(chosen, strict=strict),
        problems=(*(f"{each.path}: {each.cause}" for each in history.inspection.problems), *plugin_warnings()),
        cost=totals_of(chosen, history.filter, history.prices).cost,
    )


def changes(*paths: Path, conversation: str | None = None) -> tuple[Change, ...]:
    """Return every edit that the conversations' tools made or tried, in order."""
    with _losing_nothing(_history(paths, conversation)) as history:
        opened = history.open()
        rows = {each.key: each.row for each in opened}
        return tuple(public_change(rows[each.key], each) for each in changes_of(history, opened).changes)


def timeline(*paths: Path, conversation: str | None = None) -> tuple[Interval, ...]:
    """Return when each call, failed attempt, backoff, tool, child and wait for the user began and ended."""
    with _losing_nothing(_history(paths, conversation)) as history:
        opened = history.open()
    children = children_by_parent(each.row for each in opened)
    timelines = ((each.row, timeline_of(each.steps, children[each.key], history.now)) for each in opened)
    return tuple(bar for row, own in timelines for bar in intervals_of(row, own))


def search(
    pattern: str, *paths: Path, conversation: str | None = None, regex: bool = False, ignore_case: bool = False
) -> Iterator[Match]:
    """Yield each line that matches, as it is found. The pattern is literal, and ignores case if it has no capital."""
    opened, wanted = _history(paths, conversation), Pattern(pattern, regex=regex, ignore_case=ignore_case)

    def matches() -> Iterator[Match]:
        with _losing_nothing(opened) as history:
            yield from search_all(history, wanted)

    return matches()


def summary(
    *paths: Path,
    by: str | None = None,
    since: str | None = None,
    until: str | None = None,
    trend: bool = False,
    prices: Path | None = None,
) -> Totals:
    """Return what `summary --json` prints. The words are the command's, and so are the places if no path is given."""
    with _losing_nothing(_period_of(paths, since, until)) as history:
        if trend:
            history.filter = history.filter._replace(period=history.filter.period.for_a_trend(history.now))
        history.use_prices(_price_list(history, prices))
        return summary_of(history, history.read(), history.filter, by, trend=trend)


def error_groups(*paths: Path, since: str | None = None, until: str | None = None) -> tuple[ErrorGroup, ...]:
    """Return the errors and failed tools that recur, the commonest first. With no path, the default places are read."""
    with _losing_nothing(_period_of(paths, since, until)) as history:
        return recurring.error_groups(error_report(history.read(), history.filter, with_tools=True))


def compare(a: Path, b: Path, *, prices: Path | None = None) -> Comparison:
    """Set two runs side by side. Each is a path, or the id of a conversation in the default places."""
    operands, recognition = (os.fspath(a), os.fspath(b)), recognition_for(use_cache=True)
    inspection = Inspection(open_for_names(operands, recognition, (), os.environ), recognition)
    with _losing_nothing(History(inspection)) as history:
        history.use_prices(_price_list(history, prices))
        return comparison.compare(history, operands)


def _price_list(history: History, prices: Path | None) -> PriceList:
    return PriceList(history.inspection.cache, os.fspath(prices) if prices else None)


def _period_of(paths: Sequence[Path], since: str | None, until: str | None) -> History:
    history = _history(paths, None) if paths else _default_history()
    words = {"since": since, "until": until}
    bounds = {name: parse_moment(word, at_end=name == "until")(history.now) for name, word in words.items() if word}
    history.filter = Filter(period=Period(**bounds))
    return history


def _default_history(stalled_after: float = STALLED_AFTER) -> History:
    recognition = recognition_for(use_cache=True)
    return History(Inspection(open_defaults(recognition, (), os.environ), recognition), stalled_after=stalled_after)


def _history(paths: Sequence[Path], conversation: str | None, stalled_after: float = STALLED_AFTER) -> History:
    if not paths:
        raise InspectError("no path was given")
    probe, recognition = Probe(), recognition_for(use_cache=True)
    places = open_paths([os.fspath(path) for path in paths], recognition, (), probe)
    history = History(Inspection(places, recognition, probe), stalled_after=stalled_after)
    history.choose([] if conversation is None else [conversation])
    return history


@contextmanager
def _losing_nothing(history: History) -> Iterator[History]:
    """These functions return no list of problems, so each problem is given as a Python warning."""
    with closing(history.inspection.cache):
        yield history
    for problem in history.inspection.problems:
        warnings.warn(f"{problem.path}: cannot be read: {problem.cause}", RuntimeWarning, stacklevel=4)
