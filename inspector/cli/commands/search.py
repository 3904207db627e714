"""The `search` command, which follows grep's habits."""

import shlex
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from inspector.cli.output import Output
from inspector.kit.commands import operand, option
from inspector.model.facts import Facts
from inspector.model.match import Found
from inspector.present import labels
from inspector.present.match_text import found_line
from inspector.present.spans import Line, Span, Tone, clip, joined
from inspector.present.text import one_line
from inspector.queries.pattern import Pattern
from inspector.queries.search import search_all
from inspector.reading.inspection import Inspection

_PIPE_WIDTH = 1100


def run(inspection: Inspection, options: Namespace, out: Output) -> int:
    matches = search_all(inspection, Pattern(options.pattern, regex=options.regex, ignore_case=options.ignore_case))
    if options.json:
        return _print_json(out, matches, names_only=options.files_with_matches)
    return 0 if print_matches(out, matches, (), names_only=options.files_with_matches) else 1


def print_matches(
    out: Output, matches: Iterable[tuple[Facts, Iterator[Found]]], to_host: Sequence[str], *, names_only: bool
) -> bool:
    """Print each match as it is found, and say whether there was any. `to_host` is the option that names its host."""
    listed: set[str] = set()
    for facts, found in matches:
        first = next(found)
        if not names_only:
            out.lines(([], _heading(facts)) if listed else (_heading(facts),))
            out.lines(_row(each, out.width) for each in chain((first,), found))
            chosen = option("--conversation" if facts.id.startswith("-") else "-c", facts.id)
            opening = shlex.join(("yog-inspect", *to_host, *operand(facts.path), *chosen, "--step", str(first.seq)))
            out.lines(([Span(f"  $ {labels.command(opening)}", Tone.DIM)],))
        elif facts.key not in listed:
            cells = (one_line(facts.id), labels.command(facts.path), one_line(facts.name))
            out.lines(([Span("\t".join(cells))],))
        listed.add(facts.key)
        out.flush()
    return bool(listed)


def _heading(facts: Facts) -> Line:
    about = [Span(" · ".join(one_line(each) for each in (facts.source, facts.project) if each), Tone.DIM)]
    return joined(([Span(one_line(facts.label, 80), Tone.ACCENT)], about))


def _row(found: Found, cells: int | None) -> Line:
    lead = Span(f"  step {found.seq:<4} {labels.words(found.where):<11}  ", Tone.DIM)
    return clip([lead, *found_line(found, cells and cells - len(lead.text))], cells or _PIPE_WIDTH)


def _print_json(out: Output, matches: Iterable[tuple[Facts, Iterator[Found]]], *, names_only: bool) -> int:
    from inspector.api.publish import publish_match
    from inspector.cli.documents import print_document

    published = [
        vars(publish_match(facts, each))
        | {"label": facts.label, "source": facts.source, "project": facts.project, "host": None}
        for facts, found in matches
        for each in islice(found, 1 if names_only else None)
    ]
    print_document(out, {"matches": published})
    return 0 if published else 1
