"""What each tab says about a step."""

from collections.abc import Iterator

from inspector.live.views import Raw
from inspector.model.detail import Detail, Request, Result, inputs_asked, shown_blocks
from inspector.model.events import Kind
from inspector.model.step import Step
from inspector.model.tool import Tool, ToolState
from inspector.model.vocabulary import Ending, Framing, Role
from inspector.present import labels, units
from inspector.present.spans import Span, Tone, joined
from inspector.present.text import uncoloured
from inspector.tui.widgets.paragraphs import BLANK, Paragraph, Syntax, prose, sentence, tool_input

_THINKING = Span("┊ ", Tone.THINKING)
_QUOTE = Span("  │ ", Tone.DIM)
_INDENT = Span("  ")
_LONGEST_RAW_LINE = 3000
_WHY_NO_OUTPUT = {
    ToolState.RUNNING: "Its output will show when it ends.",
    ToolState.QUEUED: "It has not started yet.",
    ToolState.UNANSWERED: "It started, and no result was ever recorded.",
    ToolState.NOT_RUN: "There is no record that it started.",
    ToolState.HELD: "It is waiting for approval.",
    ToolState.DECLINED: "The harness would not run it.",
}


def _with_blank_lines(groups: list[list[Paragraph]]) -> Iterator[Paragraph]:
    for at, group in enumerate(filter(None, groups)):
        if at:
            yield BLANK
        yield from group


def output(step: Step, detail: Detail) -> Iterator[Paragraph]:
    tail, blocks = step.tail, shown_blocks(step, detail)
    tools, results = {tool.id: tool for tool in tail.tools}, dict(detail.results)
    groups = [[sentence(f"! {note}", Tone.WARN) for note in (step.damage, detail.cut) if note]]
    if (attempt := tail.attempts + tail.attempt_open) > 1 and blocks and not step.is_turn:
        groups[0].append(sentence(f"Attempt {attempt}. The earlier ones are under Attempts.", Tone.DIM))
    for block in blocks:
        if block.kind is Kind.TOOL:
            tool = tools.get(block.tool_id) or Tool(block.tool_id, block.name)
            result = results.get(tool.id, Result())
            groups.append([_tool_heading(tool, result), *tool_input(block.text, result.edits, _INDENT)])
        elif block.kind is Kind.OTHER:
            groups.append([sentence(f"[{block.name}]", Tone.DIM)])
        elif block.kind is Kind.THINKING:
            groups.append(list(prose(block.text or "(thinking that is not shown)", Tone.THINKING, _THINKING)))
        elif block.text:
            groups.append(list(prose(block.text)))
    if step.in_flight and blocks and not tail.error and blocks[-1].kind in (Kind.TEXT, Kind.THINKING) and groups[-1]:
        groups[-1][-1] = groups[-1][-1]._replace(spans=(*groups[-1][-1].spans, Span("▌", Tone.LIVE)))
    if detail.progress < 1:
        return _with_blank_lines([*groups, [sentence(f"Reading… {detail.progress:.0%}", Tone.LIVE)]])
    return _with_blank_lines([*groups, list(_ending(step, detail, spoke=any(block.text for block in blocks)))])


def _ending(step: Step, detail: Detail, spoke: bool) -> Iterator[Paragraph]:
    tail = step.tail
    if step.in_flight:
        if tail.last_error and (tail.error or tail.retry_announced):
            yield sentence(
                f"● Attempt {tail.attempts} failed: {tail.last_error.brief[:2000]}. Waiting to retry.", Tone.WARN
            )
        elif not spoke:
            yield sentence("● In flight. Nothing has been recorded of the answer yet.", Tone.LIVE)
    elif step.error:
        yield from prose(f"✗ Failed: {step.error.brief}", Tone.BAD)
        yield sentence("The whole error is under Attempts (2).", Tone.DIM)
    elif step.framing is Framing.KILLED:
        how = "here. The stream never closed" if spoke else "before any answer was recorded"
        yield sentence(f"■ Killed {how}.", Tone.BAD)
    elif step.ending is Ending.OUTPUT_LIMIT:
        yield sentence("▲ Cut short here by the output limit.", Tone.WARN)
    elif not spoke and not tail.tools:
        yield sentence("The reply has no text.", Tone.DIM)
    if (stderr := dict(detail.logs).get("stderr.log")) and not tail.whole:
        yield from (BLANK, sentence("stderr.log says:", Tone.STRONG), *prose(stderr, gutter=_QUOTE))


def attempts(step: Step) -> Iterator[Paragraph]:
    tail = step.tail
    earlier = tail.history[0].number - 1 if tail.history else 0
    told = [sentence(f"… {units.plural(earlier, 'earlier attempt')}, only in Raw.", Tone.WARN)] if earlier else []
    verbatim: list[Paragraph] = []
    for attempt in tail.history:
        framing = attempt.framing or (Framing.IN_FLIGHT if step.in_flight else Framing.KILLED)
        glyph, wait = labels.FRAMINGS[framing], attempt.errors[-1].retry_after if attempt.errors else None
        facts = (
            attempt is tail.history[-1] and tail.raw_stop_reason and f"stop reason {tail.raw_stop_reason}",
            wait is not None and f"retry after {units.duration(wait)}",
            f"tokens: {labels.token_counts(attempt.tokens)}",
        )
        heading = [Span(f"Attempt {attempt.number} ", Tone.STRONG), Span(labels.words(framing), glyph.tone)]
        line = joined((heading, *([Span(fact, Tone.DIM)] for fact in facts if fact)))
        told.append(Paragraph(tuple(line), Span(f"{glyph.text} ", glyph.tone), hanging=True))
        for error in attempt.errors:
            told += prose(error.brief, Tone.BAD, _INDENT)
            if error.text:
                verbatim.append(sentence(f"Attempt {attempt.number}'s error, as recorded:", Tone.DIM))
                verbatim += prose(error.text, gutter=_QUOTE, syntax=Syntax.JSON)
    notes = (
        not tail.history and "No attempt was recorded.",
        not step.attempts_exact and "This format does not record every retry, so there may have been more.",
        step.is_turn and "This format does not delimit calls, so this step is a whole turn.",
    )
    return _with_blank_lines([told, [sentence(note, Tone.DIM) for note in notes if note], verbatim])


def _tool_heading(tool: Tool, result: Result | None) -> Paragraph:
    glyph = labels.TOOL_STATES[labels.tool_state(tool, result)]
    name = Span(f"{'↳ ' if tool.inner else ''}{tool.name or 'tool'}  ", Tone.STRONG)
    return Paragraph((Span(f"{glyph.text} ", glyph.tone), name, Span(labels.tool_outcome(tool, result), glyph.tone)))


def tools(step: Step, detail: Detail) -> Iterator[Paragraph]:
    results = dict(detail.results)
    asked = inputs_asked(shown_blocks(step, detail))
    groups = []
    for tool in step.tail.tools:
        result = results.get(tool.id, Result())
        group = [
            _tool_heading(tool, result),
            *tool_input(result.input or asked.get(tool.id, tool.input), result.edits, _INDENT),
        ]
        group += [Paragraph((Span(f"! {result.problem}", Tone.WARN),), _INDENT)] if result.problem else []
        group += prose(uncoloured(result.output), gutter=_QUOTE) if result.output else ()
        if result.stderr:
            group += (
                Paragraph((Span("stderr:", Tone.DIM),), _INDENT),
                *prose(uncoloured(result.stderr), Tone.WARN, _QUOTE),
            )
        if not (result.output or result.stderr or result.problem):
            group.append(Paragraph((Span(_WHY_NO_OUTPUT.get(tool.state, "No output."), Tone.DIM),), _INDENT))
        groups.append(group)
    return _with_blank_lines(groups or [[sentence("This step asked for no tools.", Tone.DIM)]])


def request(step: Step, sent: Request) -> Iterator[Paragraph]:
    settings = {"model": step.tail.model, **dict(sent.settings), "started": units.utc(step.started_at)}
    facts = ([Span(f"{name} ", Tone.DIM), Span(value[:2000])] for name, value in settings.items() if value)
    groups = [[sentence(f"! {sent.problem}", Tone.WARN)] if sent.problem else [], [Paragraph(tuple(joined(facts)))]]
    if not sent.problem:
        heading = "New since the previous step" if sent.news else "Nothing new was recorded for this step."
        groups.append([sentence(heading, Tone.STRONG)])
    for entry in sent.news:
        title = f"Tool: {entry.title}" if entry.role is Role.TOOL_RESULT else entry.title
        groups.append(
            [sentence(title, Tone.WARN if entry.alarming else Tone.ACCENT), *prose(entry.text, gutter=_QUOTE)]
        )
    return _with_blank_lines(groups)


def raw(shown: Raw) -> Iterator[Paragraph]:
    page = shown.page
    if page.problem:
        yield sentence(f"! {page.problem}", Tone.WARN)
    if page.number:
        yield sentence("… earlier lines are on the page before: press <", Tone.WARN)
    digits = len(str(page.lines[-1].number)) if page.lines else 1
    for line in page.lines:
        marked = line.number == shown.line
        gutter = Span(f"{'►' if marked else ' '}{line.number:>{digits}} ", Tone.WARN if marked else Tone.DIM)
        label = (Span("unparseable: ", Tone.BAD),) if line.unparseable else ()
        syntax = Syntax.JSON if page.is_json and not line.unparseable and not line.is_piece else Syntax.NONE
        for at in range(0, len(line.text) or 1, _LONGEST_RAW_LINE):
            piece = Span(line.text[at : at + _LONGEST_RAW_LINE])
            if at:
                yield Paragraph((piece,), Span(" " * len(gutter.text)), item=line.number)
            else:
                yield Paragraph((*label, piece), gutter, True, syntax, line.number)
    if page.number < page.pages - 1:
        yield sentence("… more is on the next page: press >", Tone.WARN)
    elif not page.lines and not page.problem:
        yield sentence("The file is empty.", Tone.DIM)
