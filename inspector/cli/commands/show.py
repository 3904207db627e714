"""The `show` command: a post-mortem, a transcript or one step, made to be handed on."""

from argparse import Namespace

from inspector.cli.output import Output
from inspector.export.markdown.report import post_mortems, step_in_full
from inspector.export.redaction.cleaning import cleaned
from inspector.export.redaction.secrets import Redactor
from inspector.kit.edits import with_edits
from inspector.queries.history import History
from inspector.queries.naming import find_step, only_top
from inspector.queries.opened import Opened
from inspector.queries.post_mortem import gather
from inspector.queries.shown import shown_conversation, shown_step
from inspector.queries.transcript import whole_transcripts
from inspector.reading.details import read_step
from inspector.rules.cost import step_cost


def run(history: History, options: Namespace, out: Output) -> int:
    redactor = Redactor(enabled=not options.no_redact)
    opened = history.open() if options.step is None else history.open([only_top(history.read(), "--step")])
    points_at_step = len(opened) == 1 and opened[0].pointed_at is not None
    if opened and (options.step is not None or (points_at_step and not options.transcript)):
        _show_step(history, opened[0], options, out, redactor)
        return 0
    chosen = [each for each in opened if each is opened[0] or not each.row.is_finished_housekeeping]
    reports = gather(history, chosen)
    if options.transcript:
        transcripts = dict(whole_transcripts(history, chosen))
        reports = [each._replace(transcript=transcripts[each.conversation.key]) for each in reports]
    if options.json:
        _print(out, {"conversations": list(map(shown_conversation, cleaned(reports, redactor)))}, redactor)
    else:
        out.write(f"{post_mortems(reports, history.now, redactor) or 'No conversations.'}\n")
    return 0


def _show_step(history: History, opened: Opened, options: Namespace, out: Output, redactor: Redactor) -> None:
    row = opened.row
    step = find_step(row.label, opened.steps, options.step or str(opened.pointed_at))
    detail, request = read_step(history.owner(row.key), (row.id, step.seq))
    detail = with_edits(step, detail)
    if options.json:
        # The settings are a dict, since a name may show that its value is a secret.
        parts = cleaned((step, detail, request.problem, dict(request.settings)), redactor)
        shown = shown_step(*parts, history.prices)
        _print(out, {"conversation": redactor(row.id), "project": redactor(row.project), "step": shown}, redactor)
    else:
        out.write(step_in_full(row, step, detail, request, step_cost(step, history.prices), redactor) + "\n")


def _print(out: Output, document: object, redactor: Redactor) -> None:
    out.document(document, secrets_replaced=redactor.count if redactor.enabled else None)
