"""The `search` command, which follows grep's habits."""

import shlex
from argparse import Namespace
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import attrgetter

from inspector.cli.output import Output
from inspector.kit.commands import operand, option
from inspector.present import labels, units
from inspector.present.match_text import found_line
from inspector.present.spans import Line, Span, Tone, clip, joined
from inspector.present.text import one_line
from inspector.queries.history import History
from inspector.queries.pattern import Pattern
from inspector.queries.search import search_all
from inspector.schema.amounts import moment_of
from inspector.schema.findings import Match, Matches

_PIPE_WIDTH = 1100


def run(history: History, options: Namespace, out: Output) -> int:
    pattern = pattern_of(options)
    return print_matches(search_all(history, pattern), pattern, options, out)


def pattern_of(options: Namespace) -> Pattern:
    return Pattern(options.pattern, regex=options.regex, ignore_case=options.ignore_case)


def print_matches(matches: Iterable[Match], pattern: Pattern, options: Namespace, out: Output) -> int:
    """Print each match as it is found, and return 1 if there was none."""
    if options.files_with_matches:
        matches = _first_of_each(matches)
    matches = islice(matches, options.limit)
    if options.json:
        out.document(Matches(matches=(found := tuple(matches))))
        return 0 if found else 1
    code = 1
    for _, own in groupby(matches, attrgetter("key")):
        first = next(own)
        name = labels.on_host(first.name or "", first.host)
        if options.files_with_matches:
            out.lines(([Span("\t".join((one_line(first.conversation), labels.command(first.path), one_line(name))))],))
        else:
            out.lines((_heading(first),) if code else ([], _heading(first)))
            out.lines((_row(first, pattern, out),))
            out.lines(_row(each, pattern, out) for each in own)
            out.lines(([Span(f"  $ {labels.command(_opening(first, options))}", Tone.DIM)],))
        code = 0
        if not out.held:
            out.flush()
    return code


def _first_of_each(matches: Iterable[Match]) -> Iterator[Match]:
    seen = set()
    for match in matches:
        if match.key not in seen:
            seen.add(match.key)
            yield match


def _heading(match: Match) -> Line:
    about = [Span(" · ".join(one_line(each) for each in (match.source, match.project) if each), Tone.DIM)]
    return joined(([Span(one_line(labels.on_host(match.label, match.host), 80), Tone.ACCENT)], about))


def _row(match: Match, pattern: Pattern, out: Output) -> Line:
    at = units.short_time(moment_of(match.at), out.clock.now())
    lead = Span(f"  {at}  step {match.step:<4} {labels.words(match.where):<11}  ", Tone.DIM)
    line = found_line(match.text, pattern.spans_in(match.text), out.width and out.width - len(lead.text))
    return clip([lead, *line], out.width or _PIPE_WIDTH)


def _opening(match: Match, options: Namespace) -> str:
    """Return the command that opens the screen at a match."""
    to_host = ("--on" if match.host in options.on else "--via", match.host) if match.host else ()
    chosen = option("--conversation" if match.conversation.startswith("-") else "-c", match.conversation)
    return shlex.join(("yog-inspect", *to_host, *operand(match.path), *chosen, "--step", str(match.step)))
