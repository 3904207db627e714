"""The `check` command."""

from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from inspector.cli.output import Output
from inspector.model.judged.assessment import Assessment
from inspector.model.problem import Problem
from inspector.model.vocabulary import EXIT_CODES, EXIT_GATE, EXIT_USAGE, Verdict
from inspector.present import labels, units
from inspector.present.spans import Line, Span, Tone, joined
from inspector.present.standing import headcount, state_word
from inspector.present.text import one_line
from inspector.queries.check import Gates, check_of
from inspector.queries.history import History
from inspector.reading.inspection import Inspection
from inspector.rules.attention import severity
from inspector.schema.listing import Check, CheckedRow

_INDENT = [Span("  ")]


def run(history: History, options: Namespace, out: Output) -> int:
    return conclude_here(history, history.read(), options, out)


def gates_of(options: Namespace) -> Gates:
    return Gates(options.fail_on or (), options.max_cost, options.allow_unpriced)


def conclude_here(
    history: History, chosen: Sequence[Assessment], options: Namespace, out: Output, *, timed_out: bool = False
) -> int:
    check = check_of(history, chosen, strict=options.strict, timed_out=timed_out)
    if options.post_mortems:
        # These take 20 ms to import.
        from inspector.export.ci.post_mortems import with_post_mortems
        from inspector.export.redaction.secrets import Redactor

        redactor = options.reports.redactor if options.reports else Redactor(enabled=not options.no_redact)
        check = with_post_mortems(check, history, redactor, of_all=options.post_mortems == "all")
    return conclude(check, history.inspection.problems, history.inspection, options, out)


def conclude(
    check: Check, problems: Sequence[Problem], read: Inspection | None, options: Namespace, out: Output
) -> int:
    """Apply the gates, write any reports, print the verdicts, and return the exit code.

    `read` has the files of this machine that were read, over which no report may be written.
    """
    gates = gates_of(options)
    refusals = tuple(gates.refusals_of(check))
    if options.allow_unpriced and check.bill.unpriced_calls and not gates.is_over_the_cap(check.bill):
        out.warn(f"--max-cost: the cost of {units.plural(check.bill.unpriced_calls, 'call')} is left out.")
    is_stopped_at_the_cap = options.fail_fast and gates.is_over_the_cap(check.bill)
    code = 0 if is_stopped_at_the_cap and check.exit_code == EXIT_CODES[Verdict.RUNNING] else check.exit_code
    check = replace(check, refusals=refusals, exit_code=code or (EXIT_GATE if refusals else 0))
    if options.reports:
        check = cast(Check, options.reports.write(check, problems, read))
        if options.reports.uses_stdout:
            return check.exit_code
    if options.json:
        out.document(check)
    else:
        _print_verdicts(check, out)
    return check.exit_code


def _print_verdicts(check: Check, out: Output) -> None:
    shown = [each for each in check.conversations if each.counts or not each.is_finished_housekeeping]
    for each in sorted(shown, key=lambda each: (not each.needs_attention and not each.is_trouble, severity(each)[0])):
        _print_one(each, out)
    if len(shown) > 1:
        verdicts = Counter(each.verdict for each in shown)
        totals = (
            [Span(f"{verdicts[verdict]:,} {verdict}", labels.VERDICTS[verdict].tone)]
            for verdict in Verdict
            if verdicts[verdict]
        )
        out.lines(([],))
        out.paragraph(
            joined((*reversed(headcount(shown)[1:]), *totals, [Span(f"exit {check.exit_code}", Tone.STRONG)]))
        )
    elif not check.conversations and check.exit_code != EXIT_USAGE:
        out.paragraph([Span("No conversations, so no model output.", Tone.DIM)])
    for refusal in check.refusals:
        out.paragraph([Span(f"✗ {refusal}", Tone.BAD)])


def _print_one(row: CheckedRow, out: Output) -> None:
    title = [Span(labels.full_name(row), Tone.STRONG)]
    cause: Line = [Span(labels.words(row.cause), Tone.DIM)] if row.cause else []
    aside = [Span("counts only with --strict", Tone.DIM)] if not row.counts and row.is_trouble else []
    if row.attention not in (None, row.cause, row.verdict):
        cause = joined((cause, [state_word(row)]))
    out.paragraph(joined((labels.verdict_label(row), title, cause, labels.trouble_below(row), aside)))
    warnings = ((f"! {each.message}", Tone.WARN) for each in row.warnings)
    for said, tone in ((row.message, Tone.PLAIN), *warnings, (row.advice, Tone.PLAIN)):
        if said:
            out.paragraph([Span(one_line(said, 1000), tone)], _INDENT)
    # The resume command and the evidence are not wrapped, so that they can be copied.
    if row.resume:
        out.lines(([*_INDENT, Span(labels.resume_line(row), Tone.ACCENT)],))
    if row.evidence and row.is_trouble:
        out.lines(([*_INDENT, Span(f"Evidence: {labels.evidence(row.evidence)}", Tone.DIM)],))
