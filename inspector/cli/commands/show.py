"""The `show` command: a post-mortem, a transcript or one step, made to be handed on."""

from argparse import Namespace

from inspector.api.publish import publish_change, publish_step, publish_timeline
from inspector.cli import documents
from inspector.cli.output import Output
from inspector.export.markdown.report import FailedTool, PostMortem, post_mortems, step_in_full
from inspector.export.redaction.cleaning import cleaned
from inspector.export.redaction.secrets import Redactor
from inspector.kit.edits import with_edits
from inspector.kit.feed import Depth
from inspector.model.conversation import Conversation
from inspector.model.cost import Prices
from inspector.model.detail import Detail, Entry, Request, inputs_asked, shown_blocks
from inspector.model.events import Kind
from inspector.model.step import Step
from inspector.present.labels import tool_state
from inspector.queries.post_mortem import gather, with_transcript
from inspector.reading.inspection import Inspection
from inspector.reading.once import read_once
from inspector.rules.choice import find_step, only_top
from inspector.rules.cost import step_cost
from inspector.rules.errors import find_errors
from inspector.system.clock import never
from inspector.system.json_values import Json


def run(inspection: Inspection, options: Namespace, out: Output) -> int:
    tree = read_once(inspection, Depth.WHOLE, out.progress)
    redactor = Redactor(enabled=not options.no_redact)
    points_at_step = len(tree) == 1 and tree[0].facts.pointed_at is not None
    if options.step is not None or (points_at_step and not options.transcript):
        _show_step(inspection, only_top(tree, "--step"), options, out, redactor)
        return 0
    reports = gather(inspection, [each for each in tree if each is tree[0] or not each.is_finished_housekeeping], tree)
    if options.transcript:
        reports = [with_transcript(inspection, each) for each in reports]
    if options.json:
        _print(out, {"conversations": [_report_document(each) for each in cleaned(reports, redactor)]}, redactor)
    else:
        out.write(f"{post_mortems(reports, inspection.clock.now(), redactor) or 'No conversations.'}\n")
    return 0


def _show_step(
    inspection: Inspection, conversation: Conversation, options: Namespace, out: Output, redactor: Redactor
) -> None:
    step = find_step(conversation, options.step or str(conversation.facts.pointed_at))
    reader = inspection.open_step(conversation, step.seq, bounded=False)
    detail, request = with_edits(step, reader.read(never)), reader.request()
    if options.json:
        fields = _step_document(*cleaned((step, detail, request._replace(news=())), redactor), inspection.prices)
        fields["request"] = redactor.json(fields["request"])  # Only now do its settings have their names as keys.
        _print(out, {"conversation": redactor(conversation.facts.id), "step": fields}, redactor)
    else:
        cost = step_cost(step, inspection.prices)
        out.write(step_in_full(conversation, step, detail, request, cost, redactor) + "\n")


def _print(out: Output, fields: Json, redactor: Redactor) -> None:
    documents.print_document(out, fields | {"secrets_replaced": redactor.count if redactor.enabled else None})


def _report_document(report: PostMortem) -> Json:
    conversation, facts = report.conversation, report.conversation.facts
    fields = documents.conversation(conversation, report.prices, facts.last_activity_at or 0.0, with_steps=True)
    fields |= documents.verdict(conversation)
    fields |= {
        "timeline": list(publish_timeline(conversation, report.timeline)),
        "changes": [publish_change(conversation, each) for each in report.changes],
        "errors": [documents.finding(each) for each in find_errors((conversation,))],
        "last_words": _quotation(report.last_words),
        "logs": dict(report.logs),
        "folder": facts.folder or None,
        "branch": facts.branch or None,
        "version": facts.version or None,
        "first_prompt": _quotation(report.first_prompt),
        "latest_prompt": _quotation(report.latest_prompt),
        "last_failed_tool": _failed_tool_document(report.failed_tool) if report.failed_tool else None,
    }
    if report.transcript is not None:
        fields["transcript"] = [_entry_document(each) for each in report.transcript]
    return fields


def _quotation(said: tuple[int, str] | None) -> Json | None:
    return {"step": said[0], "text": said[1]} if said else None


def _failed_tool_document(failed: FailedTool) -> Json:
    tool = failed.tool
    return {"step": failed.seq, "id": tool.id, "name": tool.name, "exit_code": tool.exit_code, "output": failed.output}


def _entry_document(entry: Entry) -> Json:
    return {
        "step": entry.step,
        "role": entry.role.name.lower(),
        "title": entry.title,
        "text": entry.text,
        "tool_id": entry.tool_id or None,
        "edits": [
            {"path": edit.path, "action": edit.action, "diff": edit.diff, "moved_to": edit.moved_to or None}
            for edit in entry.edits
        ],
    }


def _step_document(step: Step, detail: Detail, request: Request, prices: Prices) -> Json:
    blocks, results = shown_blocks(step, detail), dict(detail.results)
    asked = inputs_asked(blocks)
    tools = [
        {
            "id": tool.id,
            "name": tool.name,
            "state": tool_state(tool, result := results.get(tool.id)).replace(" ", "_"),
            "exit_code": tool.exit_code,
            "seconds": tool.seconds,
            "input": (result and result.input) or asked.get(tool.id),
            "output": result and result.output,
            "stderr": result and result.stderr,
        }
        for tool in step.tail.tools
    ]
    history = [
        {
            "attempt": each.number,
            "framing": each.framing,
            "tokens": each.tokens._asdict(),
            "errors": [*map(documents.error, each.errors)],
        }
        for each in step.tail.history
    ]
    return {
        "seq": step.seq,
        **vars(publish_step(step, prices)),
        "history": history,
        "blocks": [
            {"kind": b.kind.name.lower(), "text": b.text} for b in blocks if b.kind in (Kind.TEXT, Kind.THINKING)
        ],
        "tools": tools,
        "request": {"settings": dict(request.settings), "problem": request.problem},
        "logs": dict(detail.logs),
    }
