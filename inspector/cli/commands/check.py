"""The `check` command."""

from argparse import Namespace
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from inspector.cli import documents
from inspector.cli.output import Output
from inspector.kit.feed import Depth
from inspector.model.conversation import Conversation, Judgement
from inspector.model.vocabulary import EXIT_GATE, EXIT_USAGE, Verdict
from inspector.present import labels, units
from inspector.present.cost_text import dollars, money
from inspector.present.spans import Line, Span, Tone, joined
from inspector.present.standing import cautions, headcount, state_word
from inspector.present.text import one_line
from inspector.reading.inspection import Inspection
from inspector.reading.once import read_once, whole
from inspector.rules.attention import urgency
from inspector.rules.summary import summarise
from inspector.rules.tree import counted
from inspector.system.json_values import Json

_INDENT = [Span("  ")]


def run(inspection: Inspection, options: Namespace, out: Output) -> int:
    tree = read_once(inspection, Depth.WHOLE, out.progress, send=None if options.reports else whole)
    return conclude(inspection, tree, inspection.exit_code(tree, strict=options.strict), options, out)


def conclude(inspection: Inspection, tree: Sequence[Conversation], code: int, options: Namespace, out: Output) -> int:
    """Write any reports, print the verdicts, and return the exit code once the gates have had their say."""
    refusals = list(_refusals(inspection, tree, options, out))
    code = EXIT_GATE if refusals and not code else code
    fields: Json = {"exit_code": code, "refusals": refusals}
    if options.reports:
        tree = options.reports.write(inspection, tree, refusals, code)
        fields["secrets_replaced"] = options.reports.secrets_replaced
        if options.reports.uses_stdout:
            return code
    counts = {each.key for each in counted(tree, strict=options.strict)}
    if options.json:
        verdicts = [documents.verdict(each) | {"counts": each.key in counts} for each in tree if each.judgement]
        documents.print_document(out, fields | {"conversations": verdicts})
    else:
        print_verdicts(out, tree, counts, refusals, code)
    return code


def _refusals(inspection: Inspection, tree: Sequence[Conversation], options: Namespace, out: Output) -> Iterator[str]:
    kinds = Counter(warning.kind for each in tree for warning in each.warnings)
    for kind, count in kinds.items():
        if {kind, "any"} & set(options.fail_on or ()):
            yield f"--fail-on: {units.plural(count, 'conversation')} with the warning {kind}."
    if options.max_cost is not None:
        cost = summarise(tree, options.period, inspection.prices).cost
        if (cost.usd or 0.0) > options.max_cost:
            yield f"--max-cost: it cost {money(cost)}, which is over {dollars(options.max_cost)}."
        elif cost.unpriced_steps:
            out.warn(f"--max-cost: {units.plural(cost.unpriced_steps, 'step')} could not be priced. See --prices.")


def print_verdicts(
    out: Output, tree: Sequence[Conversation], counts: Collection[str], refusals: Sequence[str], code: int
) -> None:
    shown = [each for each in tree if each.key in counts or not each.is_finished_housekeeping]
    for each in sorted(shown, key=lambda each: (not each.needs_attention and not each.is_trouble, urgency(each)[0])):
        if each.judgement:
            _print_one(out, each, each.judgement, counts=each.key in counts)
    if len(shown) > 1:
        verdicts = Counter(each.verdict for each in shown)
        totals = (
            [Span(f"{verdicts[verdict]:,} {verdict}", labels.VERDICTS[verdict].tone)]
            for verdict in Verdict
            if verdicts[verdict]
        )
        out.lines(([],))
        out.paragraph(joined((*reversed(headcount(shown)[1:]), *totals, [Span(f"exit {code}", Tone.STRONG)])))
    elif not tree and code != EXIT_USAGE:
        out.paragraph([Span("No conversations, so no model output.", Tone.DIM)])
    for refusal in refusals:
        out.paragraph([Span(f"✗ {refusal}", Tone.BAD)])


def _print_one(out: Output, conversation: Conversation, judgement: Judgement, *, counts: bool) -> None:
    title = [Span(one_line(conversation.lineage.title), Tone.STRONG)]
    cause: Line = [Span(labels.words(judgement.cause), Tone.DIM)] if judgement.cause else []
    aside = [Span("counts only with --strict", Tone.DIM)] if not counts and conversation.is_trouble else []
    if conversation.attention not in (None, judgement.cause, judgement.verdict):
        cause = joined((cause, [state_word(conversation)]))
    out.paragraph(joined((labels.verdict_label(conversation), title, cause, labels.trouble_below(conversation), aside)))
    warnings = ((f"! {said}", Tone.WARN) for said in cautions(conversation))
    for said, tone in ((judgement.message, Tone.PLAIN), *warnings, (judgement.advice, Tone.PLAIN)):
        if said:
            out.paragraph([Span(one_line(said, 1000), tone)], _INDENT)
    # The resume command and the evidence are not wrapped, so that they can be copied.
    if judgement.resume:
        out.lines(([*_INDENT, Span(labels.resume_line(conversation, judgement.resume), Tone.ACCENT)],))
    if judgement.evidence and conversation.is_trouble:
        out.lines(([*_INDENT, Span(f"Evidence: {labels.evidence(judgement.evidence)}", Tone.DIM)],))
