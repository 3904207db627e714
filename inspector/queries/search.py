"""Looks for a pattern in every step: prompts, text, thinking, tool input and output, and errors."""

from collections.abc import Iterable, Iterator, Sequence

from inspector.kit.feed import Feed, every_step
from inspector.model.detail import Detail, Entry, Where, shown_blocks
from inspector.model.events import Kind
from inspector.model.judged.assessment import Assessment
from inspector.model.step import Step
from inspector.model.vocabulary import Role
from inspector.present.text import uncoloured
from inspector.queries.filter import EVERYTHING, Filter
from inspector.queries.history import History
from inspector.queries.pattern import Pattern
from inspector.reading.details import FeedTexts
from inspector.reading.once import find_feeds, in_workers
from inspector.reading.tracked import Tracked
from inspector.rules.judge import judge_all
from inspector.schema.amounts import time_of
from inspector.schema.findings import Match
from inspector.system import files
from inspector.system.json_values import dump, parse, text
from inspector.system.records import unpacked_name

_LONGEST_LINE = 1000
_TRIED_HERE = 8
"""The first files are tried before any worker starts, so that the first matches come at once."""
_WORTH_FORKING = 64


def search_all(history: History, pattern: Pattern) -> Iterator[Match]:
    """Yield the matches as they are found, the newest files' first. With no filter, other files are not decoded."""
    chosen: dict[Tracked, list[Assessment]] | None = None
    if history.filter == EVERYTHING:
        feeds = find_feeds(history.inspection, history.progress, may_fork=history.may_fork, wants_digests=False)
    else:
        chosen = history.by_feed(history.read())
        feeds = [each for each in history.inspection.tracked.values() if each in chosen]
    for tracked in _candidates(feeds, pattern, history.may_fork):
        runs = _conversations_in(tracked, history) if chosen is None else chosen[tracked]
        yield from filter(None, search_feed(tracked, runs, pattern, history.filter))


def search_feed(
    tracked: Tracked, runs: Sequence[Assessment], pattern: Pattern, filter: Filter
) -> Iterator[Match | None]:
    """Yield each line of these conversations that matches, in one pass over their feed. None is a chance to pause."""
    by_id = {each.id: each for each in runs}
    for found in every_step(FeedTexts(tracked)):
        if found and (run := by_id.get(found.conversation_id)):
            step, at = found.step, found.step.ended_at or found.step.started_at or run.last_active
            in_flight = run.newest is not None and run.newest.in_flight and run.newest.seq == step.seq
            if filter.wants_call(at or 0.0, step.tail.model, in_flight=in_flight):
                yield from _matches_in(run, step, found.detail, at, pattern)
        yield None


def may_match(feed: Feed, pattern: Pattern) -> bool:
    if not feed.whole_texts_in or any(map(pattern.may_be_in, feed.whole_texts_in)):
        return True
    names = map(unpacked_name, files.names_in(feed.stored_texts) if feed.stored_texts else ())
    return any(pattern.occurs_in(_plain(files.stored_text(f"{feed.stored_texts}/{name}"))) for name in names)


def _plain(said: str) -> str:
    return (uncoloured(said) if "\x1b" in said else said).replace("\r\n", "\n")


def _candidates(feeds: Sequence[Tracked], pattern: Pattern, may_fork: bool) -> Iterator[Tracked]:
    """Rule files out by their bytes, on every core."""

    def answer(tracked: Tracked) -> bool:
        return may_match(tracked.feed, pattern)

    yield from filter(answer, feeds[:_TRIED_HERE])
    rest, done = feeds[_TRIED_HERE:], 0
    if may_fork and len(rest) >= _WORTH_FORKING:
        for done, is_candidate in enumerate(in_workers(rest, answer), 1):
            if is_candidate:
                yield rest[done - 1]
    yield from filter(answer, rest[done:])


def _conversations_in(tracked: Tracked, history: History) -> Sequence[Assessment]:
    tracked.catch_up()
    return judge_all(tracked.sightings, history.now)


def _matches_in(run: Assessment, step: Step, detail: Detail, at: float | None, pattern: Pattern) -> Iterator[Match]:
    for where, said in _texts(step, detail):
        if pattern.occurs_in(plain := _plain(said)):
            for line in _matching_lines(pattern, plain):
                yield Match(
                    conversation=run.id,
                    project=run.project,
                    at=time_of(at),
                    step=step.seq,
                    where=where.value,
                    text=line,
                    name=run.name or None,
                    label=run.label,
                    source=run.source,
                    path=run.facts.path,
                )


def _texts(step: Step, detail: Detail) -> Iterator[tuple[Where, str]]:
    yield from _given(detail.inputs)
    results = dict(detail.results)
    for block in shown_blocks(step, detail):
        if block.kind is not Kind.TOOL:
            yield Where.THINKING if block.kind is Kind.THINKING else Where.TEXT, block.text
        elif not (block.tool_id in results and results[block.tool_id].input):
            yield Where.TOOL_INPUT, _arguments(block.text)
    for result in results.values():
        yield Where.TOOL_INPUT, _arguments(result.input)
        yield from ((Where.TOOL_OUTPUT, result.output), (Where.TOOL_OUTPUT, result.stderr))
    yield from ((Where.ERROR, error.brief) for attempt in step.tail.history for error in attempt.errors)
    if step.no_response:
        yield from ((Where.ERROR, said) for name, said in detail.logs if name == "stderr.log")
    yield from _given(detail.afterwards)


def _given(entries: Iterable[Entry]) -> Iterator[tuple[Where, str]]:
    return ((Where.TOOL_OUTPUT if entry.role is Role.TOOL_RESULT else Where.PROMPT, entry.text) for entry in entries)


def _arguments(given: str) -> str:
    """Return a tool's input as lines of plain text, so that a pattern need not be spelled with JSON's escapes."""
    values, lines = [parse(given.encode()) if given.startswith(("{", "[")) else None], []
    if values[0] is None:
        return given
    while values:
        value = values.pop()
        if type(value) is dict:
            values += reversed(value.values())
        elif type(value) is list and not all(type(each) is str for each in value):
            values += reversed(value)
        else:
            lines.append(" ".join(value) if type(value) is list else text(value) or dump(value))
    return "\n".join(lines)


def _matching_lines(pattern: Pattern, said: str) -> Iterator[str]:
    """A line that is very long is cut around its first match."""
    at = 0
    while at < len(said) and (match := pattern.regex.search(said, at)):
        start = said.rfind("\n", 0, match.start()) + 1
        at = end if (end := said.find("\n", max(match.start(), match.end() - 1))) >= 0 else len(said)
        first = max(start, match.start() - _LONGEST_LINE // 4) if at - start > _LONGEST_LINE else start
        last = min(at, first + _LONGEST_LINE)
        yield f"{'…' if first > start else ''}{said[first:last]}{'…' if last < at else ''}"
        at += 1
