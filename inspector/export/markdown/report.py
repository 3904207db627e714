"""The post-mortem as Markdown. Text from disk cannot leave its table cell or its code fence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from inspector.export.markdown.syntax import code, fenced, heading, inline, paragraph, table
from inspector.export.markdown.transcript import edit_blocks, transcript_blocks
from inspector.export.redaction.cleaning import cleaned
from inspector.export.redaction.secrets import Redactor, replaced_in_words
from inspector.model.cost import Cost, Prices
from inspector.model.detail import Detail, Request, inputs_asked, shown_blocks
from inspector.model.edit import Change, NetChange
from inspector.model.error import error_brief
from inspector.model.events import Kind
from inspector.model.step import Step
from inspector.model.tool import NOT_STARTED
from inspector.present import labels, units
from inspector.present.changes_text import changes_total, file_lines
from inspector.present.cost_text import context_in_words, cost_in_words, limit_in_words, money, waste_in_words
from inspector.present.spans import plain
from inspector.present.step_table import public_step, step_cells, step_columns
from inspector.present.text import one_line, without_spelled_csi
from inspector.present.timeline_text import axis_line, legend, length_of, row_line, tool_rankings, window_around
from inspector.queries.opened import Opened
from inspector.queries.post_mortem import PostMortem
from inspector.rules.timeline import Timeline
from inspector.schema.row import Row

_MOST_ROWS = 60
_MOST_WORDS = 4000
_LOG_LINES = 20
_CHART_WIDTH = 100


def post_mortems(reports: Sequence[PostMortem], now: float, redactor: Redactor) -> str:
    """Return the post-mortems as one document, which ends by saying how many secrets were replaced."""
    blocks = [block for report in cleaned(reports, redactor) for block in _post_mortem(report, now)]
    return "\n\n".join((*blocks, *_secrets_note(redactor)))


def _secrets_note(redactor: Redactor) -> Iterator[str]:
    if count := redactor.count:
        replaced = replaced_in_words(count)
        yield f"{replaced}. Others may remain, so read this before you share it. `show --no-redact` keeps them all."


def _listed(values: Mapping[str, str | None]) -> str:
    """List the values that are not empty. They are Markdown already."""
    return "\n".join(f"- {name}: {value}" for name, value in values.items() if value)


def _in_words(values: Mapping[str, object]) -> dict[str, str]:
    return {name: inline(str(value)) for name, value in values.items() if value}


def _post_mortem(report: PostMortem, now: float) -> Iterator[str]:
    row, facts, steps, _ = report.conversation
    cause = f" ({labels.words(row.cause)})" if row.cause else ""
    yield heading(1, f"{_title(row)}: {row.verdict}{cause}")
    below = plain(labels.trouble_below(row))
    said = (
        row.message,
        below and f"Its descendants: {below.removesuffix(' below')}.",
        row.advice,
    )
    yield paragraph(" ".join(one_line(each, 600) for each in said if each))
    if row.warnings:
        yield "\n".join(f"- Warning: {inline(one_line(each.message, 600))}" for each in row.warnings)
    if row.resume:
        yield fenced(row.resume, "sh")
    names = {
        "Id": f"{code(facts.id)} ({facts.source})",
        "Evidence": code(labels.evidence(row.evidence)) if row.evidence else None,
        "Folder": facts.folder and code(facts.folder),
        "Branch": facts.branch and code(facts.branch),
    }
    listed = {
        "Harness": facts.version and f"{facts.source} {facts.version}",
        "Model": ", ".join(row.models),
        "Last activity": units.utc(row.last_active),
        "Tokens": labels.token_counts(row.tokens),
        "Cost": steps and cost_in_words(row.cost, facts.reported_usd),
        "Cost with its descendants": row.subtree_cost != row.cost and cost_in_words(row.subtree_cost),
        "Wasted": "; ".join(waste_in_words(report.waste)),
        "Context": _context(row),
        "Plan": "; ".join(limit_in_words(limit, now) for limit in row.limits),
        "Records": labels.skipped_records((row.skipped_records,)),
    }
    yield _listed(names | _in_words(listed))
    tools = [tool for step in steps[-100:] for tool in step.tail.tools]
    if ran := next((tool for tool in reversed(tools) if tool.state not in NOT_STARTED), None):
        yield f"The last tool that it ran ({labels.tool_outcome(ran)}):"
        yield fenced(one_line(ran.brief))
    yield from _prompts(report)
    if steps:
        yield from _steps(report.conversation, now, report.prices)
    yield from _timeline(report.timeline)
    yield from _changes(report.files, report.changes, report.shell_commands)
    if findings := report.errors:
        yield "## Errors"
        if len(findings) > _MOST_ROWS:
            yield f"The last {_MOST_ROWS} of {len(findings):,}."
        rows = (
            (str(each.step or "–"), str(each.attempt or "–"), each.standing, error_brief(each.status, each.message))
            for each in findings[-_MOST_ROWS:]
        )
        yield table(("Step", "Attempt", "Outcome", "Error"), rows)
        if steps and steps[-1].error and steps[-1].error.text and not steps[-1].undone:
            yield fenced(_end_of(steps[-1].error.text), "json")
    if failed := report.failed_tool:
        yield f"## Last failed tool (step {failed.seq}, {labels.tool_outcome(failed.tool)})"
        yield fenced(one_line(failed.tool.brief))
        yield fenced(_end_of(failed.output)) if failed.output.strip() else "No output is recorded."
    if report.last_words:
        yield f"## Last words (step {report.last_words.step})"
        yield fenced(_end_of(report.last_words.text))
    for name, log in report.logs:
        lines = log.split("\n")
        yield heading(2, f"The end of {name}")
        yield fenced("\n".join(lines if len(lines) <= _LOG_LINES else ("…", *lines[-_LOG_LINES:])))
    if report.transcript is not None:
        yield from transcript_blocks(report.transcript)


def _title(row: Row) -> str:
    return labels.full_name(row, 600)


def _prompts(report: PostMortem) -> Iterator[str]:
    first, latest = report.first_prompt, report.latest_prompt
    prompts = {"Prompt": first} if first == latest else {"First prompt": first, "Latest prompt": latest}
    for title, prompt in prompts.items():
        if prompt:
            yield f"## {title} (step {prompt.step})"
            yield fenced(_start_of(prompt.text))


def _context(row: Row) -> str | None:
    context, compactions = row.context, row.context.compactions
    compacted = f", compacted before step {', '.join(map(str, compactions[-10:]))}" if compactions else ""
    return f"{context_in_words(context)} tokens in the last prompt{compacted}" if context.prompt else None


def _timeline(timeline: Timeline) -> Iterator[str]:
    rows = timeline.rows[-_MOST_ROWS:]
    if timeline.seconds:
        yield "## Timeline"
        cut = (
            f" These are the last {len(rows)} of {len(timeline.rows):,} rows." if len(timeline.rows) > len(rows) else ""
        )
        yield f"It took {length_of(timeline)}.{cut}"
        window = window_around(rows)
        lines = (axis_line(window, _CHART_WIDTH), *(row_line(row, window, _CHART_WIDTH) for row in rows), legend(rows))
        yield fenced("\n".join(plain(line).rstrip() for line in lines))
    if rankings := [f"- {label}: {inline(plain(line))}" for label, line in tool_rankings(timeline)]:
        yield "\n".join(rankings)


def _changes(files: Sequence[NetChange], changes: Sequence[Change], shell_commands: int) -> Iterator[str]:
    if changes or shell_commands:
        yield "## Changes"
        lines = [plain(line) for _, line in file_lines(files, changes)]
        if len(lines) > _MOST_ROWS:
            lines[:-_MOST_ROWS] = [f"… {len(lines) - _MOST_ROWS:,} more: see `yog-inspect changes`"]
        yield from (fenced("\n".join(lines)),) if lines else ()
        yield plain(changes_total(changes, shell_commands))


def _steps(conversation: Opened, now: float, prices: Prices) -> Iterator[str]:
    steps = conversation.steps
    yield "## Steps"
    if len(steps) > _MOST_ROWS:
        problems = [step for step in steps[: -_MOST_ROWS // 2] if labels.is_problem(step)]
        steps = (*problems[-_MOST_ROWS // 2 :], *steps[-_MOST_ROWS // 2 :])
        yield f"{len(steps)} of {len(conversation.steps):,}: the last ones, and the latest earlier ones with a problem."
    public = [public_step(step, prices) for step in steps]
    titles = [column.title for column in step_columns(public[-1])]
    yield table(titles, (map(plain, step_cells(step, now, conversation.row)) for step in public))


def _start_of(text: str) -> str:
    cut = len(text) - _MOST_WORDS
    return text if cut <= 0 else f"{text[:_MOST_WORDS]}\n[… {cut:,} characters after this]"


def _end_of(text: str) -> str:
    cut = len(text) - _MOST_WORDS
    return text if cut <= 0 else f"[… {cut:,} characters before this]\n{text[cut:]}"


def step_in_full(row: Row, step: Step, detail: Detail, request: Request, cost: Cost, redactor: Redactor) -> str:
    name, step, detail, request = cleaned((row.full_name, step, detail, request), redactor)
    blocks = list(_step_in_full(replace(row, full_name=without_spelled_csi(name)), step, detail, request, cost))
    return "\n\n".join((*blocks, *_secrets_note(redactor)))


def _step_in_full(row: Row, step: Step, detail: Detail, request: Request, cost: Cost) -> Iterator[str]:
    yield heading(1, f"{_title(row)}, step {step.seq}: {labels.words(step.framing)}")
    listed = {
        "Ending": labels.words(step.ending) + (f" ({step.raw_stop_reason})" if step.raw_stop_reason else ""),
        "Model": step.tail.model,
        "Started": units.utc(step.started_at),
        "Took": step.seconds is not None and units.duration(step.seconds),
        "Tokens": labels.token_counts(step.tail.tokens),
        "Cost": cost.usd is not None and money(cost),
        "Damage": step.damage,
        "Request": request.problem,
    }
    yield _listed(_in_words(listed) | {"File": step.path and code(step.path)})
    yield "## Attempts"
    rows = (
        (
            str(each.number),
            each.framing or "open",
            labels.token_counts(each.tokens),
            "; ".join(e.brief for e in each.errors),
        )
        for each in step.tail.history
    )
    yield table(("Attempt", "Outcome", "Tokens", "Errors"), rows)
    yield from (fenced(error.text, "json") for each in step.tail.history for error in each.errors if error.text)
    for entry in request.news:
        yield heading(2, f"New in the request: {entry.title}")
        yield fenced(entry.text)
    blocks = shown_blocks(step, detail)
    for block in blocks:
        if block.kind in (Kind.TEXT, Kind.THINKING):
            yield "## Thinking" if block.kind is Kind.THINKING else "## Output"
            yield fenced(block.text)
    results, asked = dict(detail.results), inputs_asked(blocks)
    for tool in step.tail.tools:
        result = results.get(tool.id)
        yield heading(2, f"Tool {tool.name}: {labels.tool_outcome(tool, result)}")
        yield from edit_blocks(result.edits if result else ())
        if not (result and result.edits):
            yield fenced((result and result.input) or asked.get(tool.id) or "{}", "json")
        yield from (fenced(text) for text in ((result.output, result.stderr) if result else ()) if text)
    for name, log in detail.logs:
        yield heading(2, f"The end of {name}")
        yield fenced(log)
