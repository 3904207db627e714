"""Looks for a pattern in every step: prompts, text, thinking, tool input and output, and errors."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from inspector.kit.feed import Depth, Feed, every_step
from inspector.model.detail import Detail, Entry, shown_blocks
from inspector.model.events import Kind
from inspector.model.facts import Facts
from inspector.model.match import Found, Where
from inspector.model.role import Role
from inspector.model.step import Step
from inspector.present.text import uncoloured
from inspector.queries.pattern import Pattern
from inspector.reading.inspection import Inspection
from inspector.reading.once import read_once
from inspector.reading.tracked import Tracked
from inspector.rules.choice import Choice
from inspector.system.json_values import dump, parse, text
from inspector.system.workers import share_out

_LONGEST_LINE = 1000
_FIRST_BATCH = 8


def search_feed(feed: Feed, pattern: Pattern) -> Iterator[Found | None]:
    """Yield each line that matches, in one pass over the feed. None is only a chance to pause."""
    for each in every_step(feed.open_texts()):
        for where, said in _texts(each.step, each.detail) if each else ():
            if each and pattern.occurs_in(plain := uncoloured(said) if "\x1b" in said else said):
                for line, spans in _matching_lines(pattern, plain):
                    yield Found(each.conversation_id, each.step.seq, where, line, spans)
        yield None


def may_match(feed: Feed, pattern: Pattern) -> bool:
    return not feed.whole_texts_in or any(map(pattern.may_be_in, feed.whole_texts_in))


def search_all(
    inspection: Inspection, pattern: Pattern, *, share: bool = True
) -> Iterator[tuple[Facts, Iterator[Found]]]:
    """Yield each chosen conversation that has matches, newest first, with those matches as they are found."""
    chosen = None
    if inspection.choice == Choice():
        for _ in inspection.scan():
            pass
        feeds = list(inspection.tracked.values())
    else:
        tree = read_once(inspection, Depth.GLANCE)
        feeds, chosen = list(inspection.by_feed(tree)), {each.key for each in tree}
    for tracked in _candidates(feeds, pattern) if share else (each for each in feeds if may_match(each.feed, pattern)):
        tracked.catch_up()
        matches = filter(None, search_feed(tracked.feed, pattern))
        for own, found in groupby(matches, attrgetter("conversation_id")):
            facts = _facts_of(tracked, own)
            if facts and (chosen is None or facts.key in chosen):
                yield facts, found


def _candidates(feeds: Sequence[Tracked], pattern: Pattern) -> Iterator[Tracked]:
    """Rule files out by their bytes, on every core, in batches that grow so that the first matches come at once."""
    start, size = 0, _FIRST_BATCH
    while batch := range(start, min(len(feeds), start + size)):
        answers = share_out(batch, lambda at: may_match(feeds[at].feed, pattern), lambda at: None) if start else {}
        yield from (feeds[at] for at in batch if (answers[at] if at in answers else may_match(feeds[at].feed, pattern)))
        start, size = batch.stop, size * 32


def _facts_of(tracked: Tracked, conversation_id: str) -> Facts | None:
    for depth in (Depth.GLANCE, Depth.WHOLE):  # A glance may not see a child in the middle of a file.
        tracked.deepen(depth)
        if tracked.behind:
            tracked.catch_up()
        if facts := next((each for each in tracked.facts if each.id == conversation_id), None):
            return facts
    return None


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


def _matching_lines(pattern: Pattern, said: str) -> Iterator[tuple[str, tuple[tuple[int, int], ...]]]:
    at = 0
    while at < len(said) and (match := pattern.regex.search(said, at)):
        start = said.rfind("\n", 0, match.start()) + 1
        at = end if (end := said.find("\n", max(match.start(), match.end() - 1))) >= 0 else len(said)
        first = max(start, match.start() - _LONGEST_LINE // 4) if at - start > _LONGEST_LINE else start
        last = min(at, first + _LONGEST_LINE)
        lead = "…" if first > start else ""
        line, shift = f"{lead}{said[first:last].removesuffix(chr(13))}{'…' if last < at else ''}", first - len(lead)
        spans = [
            (each.start() - shift, each.end() - shift) for each in pattern.regex.finditer(said, match.start(), last)
        ]
        yield line, tuple(spans) or ((match.start() - shift, min(last, match.end()) - shift),)
        at += 1
