"""The `formats` command, which answers "why is my run not listed?"."""

import os
from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from inspector.cli.output import Output
from inspector.discovery.kept import kept_folder
from inspector.discovery.opening import default_places
from inspector.discovery.plugins import all_formats, plugins
from inspector.discovery.recognition import Recognition
from inspector.kit.format import Format
from inspector.model.problem import InspectError
from inspector.present import labels, units
from inspector.present.spans import Span, Tone, joined
from inspector.present.text import one_line
from inspector.queries.place_report import PlaceReport, report_on, variables_of
from inspector.system.json_values import Json

_EXAMPLES = 3
_INDENT, _DEEPER = [Span("  ")], [Span("    ")]


def run(paths: Sequence[str], recognition: Recognition, options: Namespace, out: Output) -> int:
    """With paths, only those are searched, as by any other command."""
    if "-" in options.paths or options.conversation:
        raise InspectError("formats looks at places on disk, so it takes neither - nor -c")
    report = partial(report_on, recognition=recognition, sources=options.source)
    formats = [each for each in all_formats() if not options.source or each.name in options.source]
    homes = {each: [] if paths else list(map(report, each.default_places(os.environ))) for each in formats}
    kept = report(kept_folder()) if not paths and os.path.isdir(kept_folder()) else None
    named = list(map(report, paths)) or [
        _current_folder(report(os.path.curdir, depth=1), default_places(options.source, os.environ))
    ]
    if options.json:
        listed = [_about(each) | {"places": list(map(_document, homes[each]))} for each in formats]
        failed = [{"name": each.name, "package": each.package, "message": each.warning} for each in plugins()]
        fields = {"formats": listed, "paths": list(map(_document, named)), "kept": kept and _document(kept)}
        out.document(fields | {"plugin_failures": [each for each in failed if each["message"]]})
        return 0
    for each in formats:
        about = _about(each)
        origin = [Span(f"from {one_line(about['package'])}", Tone.ACCENT)] if about["package"] else []
        out.paragraph(joined(([Span(each.name, Tone.STRONG)], [Span(one_line(each.description))], origin)))
        for home in homes[each]:
            _print_place(out, home, is_default=True)
        if not paths:
            moved = _variables_in_words(about["variables"])
            if note := moved if homes[each] else "no default place: name its file":
                out.paragraph([Span(note, Tone.DIM)], _INDENT)
    if kept:
        out.lines(([], [Span("Kept runs", Tone.STRONG)]))
        _print_place(out, kept, is_default=True)
    out.lines(([], [Span("In the paths that you named" if paths else "In this folder, one level deep", Tone.STRONG)]))
    for place in named:
        _print_place(out, place, is_default=False)
    if any(place.passed_over and os.path.isdir(place.path) for place in named):
        out.paragraph([Span("A path that you name is read whatever its name, and is searched deeper.", Tone.DIM)])
    return 0


def _current_folder(report: PlaceReport, homes: Sequence[str]) -> PlaceReport:
    """What lies in a default place is found there, however deep it is from here."""
    inside = tuple(f"{os.path.realpath(home)}/" for home in homes)
    return report._replace(passed_over=tuple(each for each in report.passed_over if not each[0].startswith(inside)))


def _variables_in_words(names: Sequence[str]) -> str:
    if in_use := [name for name in names if os.environ.get(name)]:
        return f"moved by {', '.join(in_use)}, so its usual place may not be searched"
    return f"can be moved by {', '.join(names)}" if names else ""


def _about(own: Format) -> Json:
    package = next((each.package for each in plugins() if each.format and each.format.name == own.name), None)
    variables = variables_of(own, os.environ)
    return {"name": own.name, "description": own.description, "package": package, "variables": variables}


def _document(report: PlaceReport) -> Json:
    return report._asdict() | {
        "problems": [{"path": path, "reason": cause} for path, cause in report.problems],
        "passed_over": [{"path": path, "reason": reason} for path, reason in report.passed_over],
    }


def _print_place(out: Output, report: PlaceReport, *, is_default: bool) -> None:
    found = ", ".join(f"{count:,} {source}" for source, count in report.counts_by_source.items())
    total = units.plural(sum(report.counts_by_source.values()), "conversation")
    if not report.exists:
        said = Span("not there", Tone.DIM) if report.exists is False else Span("cannot be read", Tone.BAD)
    elif found:
        said = Span(total if is_default and len(report.counts_by_source) == 1 else f"{total} ({found})", Tone.GOOD)
    else:
        said = Span("no conversations", Tone.WARN)
    folded = f", of which {report.housekeeping:,} housekeeping, shown by `list --all`" if report.housekeeping else ""
    out.paragraph([Span(f"{labels.command(report.path)}: "), said, Span(folded, Tone.DIM)], _INDENT)
    for path, cause in report.problems:
        out.paragraph([Span(f"✗ {labels.command(path)}: {one_line(cause)}", Tone.BAD)], _DEEPER)
    by_reason = defaultdict(list)
    for path, reason in report.passed_over:
        # A harness keeps many other files in its own place, of which only the likely runs are worth naming.
        if not is_default or not found or ".jsonl" in os.path.basename(path):
            by_reason[reason].append(labels.command(os.path.relpath(path, os.path.realpath(report.path))))
    for reason, names in by_reason.items():
        more = f" and {len(names) - _EXAMPLES:,} more" if len(names) > _EXAMPLES else ""
        listed = "" if names == ["."] else f": {', '.join(names[:_EXAMPLES])}{more}"
        out.paragraph([Span(f"passed over ({reason})", Tone.DIM), Span(listed)], _DEEPER)
