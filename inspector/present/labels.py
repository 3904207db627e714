"""How steps and conversations are shown. Every state has a glyph and a word, so colour is never the only sign."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from inspector.model import tokens
from inspector.model.detail import Result
from inspector.model.facts import Evidence
from inspector.model.judged.standing import Standing
from inspector.model.step import Step
from inspector.model.tail import Tail
from inspector.model.tool import Tool, ToolState
from inspector.model.vocabulary import Cause, Ending, Framing, Verdict
from inspector.present import units
from inspector.present.spans import Span, Tone, width
from inspector.present.text import one_line, safe
from inspector.schema import amounts
from inspector.schema.row import Row

VERDICTS = {
    Verdict.RUNNING: Span("●", Tone.LIVE),
    Verdict.FINISHED: Span("✓", Tone.GOOD),
    Verdict.FAILED: Span("✗", Tone.BAD),
    Verdict.KILLED: Span("■", Tone.BAD),
    Verdict.INCOMPLETE: Span("▲", Tone.WARN),
    Verdict.WAITING: Span("◆", Tone.WARN),
    Verdict.EMPTY: Span("○", Tone.WARN),
}
FRAMINGS = {
    Framing.IN_FLIGHT: VERDICTS[Verdict.RUNNING],
    Framing.COMPLETE: VERDICTS[Verdict.FINISHED],
    Framing.FAILED: VERDICTS[Verdict.FAILED],
    Framing.KILLED: VERDICTS[Verdict.KILLED],
}
TOOL_STATES = {
    ToolState.OK: Span("✓", Tone.GOOD),
    ToolState.RETURNED: Span("✓", Tone.DIM),
    ToolState.FAILED: Span("✗", Tone.BAD),
    ToolState.DECLINED: Span("✗", Tone.WARN),
    ToolState.UNANSWERED: Span("■", Tone.BAD),
    ToolState.NOT_RUN: Span("○", Tone.WARN),
    ToolState.RUNNING: Span("●", Tone.LIVE),
    ToolState.QUEUED: Span("○", Tone.DIM),
    ToolState.HELD: Span("◆", Tone.WARN),
}
_SPELLED_OUT = {
    ToolState.UNANSWERED: "in",
    ToolState.DECLINED: "denied",
    ToolState.HELD: "to approve",
    ToolState.NOT_RUN: "never ran",
}
_HEADING, _BOLD = re.compile("^#+ "), re.compile(r"(?<![\w/])\*\*(\w[^*]*)\*\*(?![\w/])")
UNDONE = Span("↶ undone", Tone.DIM)
DASH = [Span(units.UNKNOWN, Tone.DIM)]


def words(value: str) -> str:
    return one_line(value.replace("_", " "), 40)


def verdict_glyph(conversation: Standing) -> Span:
    return Span("●", Tone.WARN) if conversation.cause is Cause.STALLED else VERDICTS[conversation.verdict]


def verdict_word(conversation: Standing) -> Span:
    # A stall or a retry loop is worth more than the word `running`.
    word = conversation.cause if conversation.cause in (Cause.STALLED, Cause.RETRYING) else conversation.verdict
    return Span(f"{word}{'' if conversation.certain else '?'}", verdict_glyph(conversation).tone)


def verdict_label(conversation: Standing) -> list[Span]:
    return [verdict_glyph(conversation), Span(" "), verdict_word(conversation)]


def on_host(name: str, host: str | None) -> str:
    """Put another machine's name before the name of something there."""
    return f"{host}: {name}" if host else name


def full_name(row: Row, limit: int = 400) -> str:
    return one_line(on_host(row.full_name, row.host), limit)


def trouble_below(conversation: Standing) -> list[Span]:
    count = conversation.trouble_below
    return [Span(f"{count} in trouble below", Tone.BAD)] if count else []


def branches(family: Sequence[Standing]) -> Iterator[str]:
    """Yield the lines of the tree that go before each member's name."""
    left = Counter(each.parent_key for each in family[1:])
    stems: dict[str | None, str] = {}
    for each in family:
        if each.parent_key not in stems:
            stems[each.key] = ""
            yield ""
            continue
        left[each.parent_key] -= 1
        stem = stems[each.parent_key][-16:]
        stems[each.key] = stem + ("│ " if left[each.parent_key] else "  ")
        yield stem + ("├ " if left[each.parent_key] else "└ ")


def step_glyph(step: Step) -> Span:
    return outcome_glyph(step.framing, step.ending)


def outcome_glyph(framing: Framing, ending: Ending) -> Span:
    return VERDICTS[Verdict.INCOMPLETE] if ending is Ending.OUTPUT_LIMIT else FRAMINGS[framing]


def gist(answer: str) -> str:
    """Return the start of an answer on one line, without the marks of a Markdown heading or of bold words."""
    return _BOLD.sub(r"\1", _HEADING.sub("", one_line(answer)))


def _turn_activity(tail: Tail) -> str:
    failed = sum(tool.state in (ToolState.FAILED, ToolState.DECLINED) for tool in tail.tools)
    mark = tool_mark(ToolState.FAILED).text
    return f"{mark} {units.plural(failed, 'tool')} failed · {gist(tail.text)}" if failed else gist(tail.text)


def activity(step: Step) -> str:
    """Say in a line what a step's error is, or else what it did."""
    tail, damage = step.tail, step.damage and f"! {one_line(step.damage)}"
    if step.error:
        return " · ".join(filter(None, (one_line(step.error.brief), damage)))
    if step.in_flight and tail.last_error and (tail.error or tail.retry_announced):
        doing = f"retrying: {one_line(tail.last_error.brief)}"
    elif tail.tools and not (step.is_turn and tail.text):
        doing = _tools_activity(tail.tools)
    elif tail.text:
        doing = _turn_activity(tail)
    elif step.in_flight:
        doing = "thinking" if tail.thinking else "awaiting the answer"
    else:
        doing = "" if damage else "no response" if step.no_response else "no text"
    return " · ".join(filter(None, (damage, doing)))


def _tools_activity(tools: Sequence[Tool]) -> str:
    """Name the call that most needs seeing, and say how many others there are."""
    usual = (ToolState.OK, ToolState.RETURNED, ToolState.QUEUED)
    tool = next((each for each in tools if each.state is ToolState.RUNNING), None)
    tool = tool or next((each for each in tools if each.state not in usual), tools[0])
    mark = "" if tool.state in usual else f"{tool_mark(tool.state).text} "
    return f"{mark}{one_line(tool.brief)}{f' +{len(tools) - 1}' if len(tools) > 1 else ''}"


def tool_mark(state: ToolState) -> Span:
    """Return a tool's glyph, with words where the glyph alone would not tell."""
    glyph = TOOL_STATES[state]
    return Span(f"{glyph.text} {_SPELLED_OUT[state]}", glyph.tone) if state in _SPELLED_OUT else glyph


def step_trouble(step: Step) -> str | None:
    """Why a step is not whole, as a predicate."""
    if step.error:
        return f"failed: {one_line(step.error.brief)}"
    if step.framing is Framing.KILLED:
        return "was killed before any response" if step.no_response else "was killed before its stream closed"
    return "was cut short by the output limit" if step.ending is Ending.OUTPUT_LIMIT else None


def is_problem(step: Step) -> bool:
    lost = any(tool.state in (ToolState.UNANSWERED, ToolState.FAILED, ToolState.DECLINED) for tool in step.tail.tools)
    return not step.undone and bool(lost or step.damage or step.tail.last_error or step_trouble(step))


def tool_state(tool: Tool, result: Result | None) -> ToolState:
    return (result and result.state) or tool.state


def tool_outcome(tool: Tool, result: Result | None = None) -> str:
    state = str(tool_state(tool, result)) if tool.exit_code is None else f"exit {tool.exit_code}"
    if tool_state(tool, result) is ToolState.DECLINED:
        return "denied, so it never ran"
    return state if tool.seconds is None else f"{state} in {units.duration(tool.seconds)}"


def token_counts(own: tokens.Tokens | amounts.Tokens) -> str:
    counts = {"prompt": own.prompt, "output": own.output}
    counts |= {"read from cache": own.cache_read, "written to cache": own.cache_write}
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count is not None) or "unknown"


def skipped_records(counts_by_kind: Iterable[Mapping[str, int]]) -> str | None:
    skipped: Counter[str] = Counter()
    for each in filter(None, counts_by_kind):
        skipped.update(each)
    kinds = ", ".join(f"{count:,} {one_line(kind)}" for kind, count in skipped.most_common(5))
    return f"{units.plural(skipped.total(), 'unknown record')} skipped: {kinds}" if skipped else None


def command(text: str) -> str:
    """Spaces in a quoted path matter, so they are not tidied."""
    return safe(text).replace("\n", "\\n").replace("\t", "\\t")


def resume_line(row: Row) -> str:
    """Return a resume command after a prompt, which names the host if that is another."""
    return f"{one_line(row.host or '')}$ {command(row.resume or '')}"


def path_end(path: str, cells: int) -> str:
    """A path tells most at its end, so it is cut at its start."""
    shown = command(path)
    return shown if width(shown) <= cells else f"…{shown[1 - cells :]}" if cells > 4 else ""


def project_name(project: str) -> str:
    return one_line(project.rstrip("/").rpartition("/")[2] or project)


def evidence(own: Evidence) -> str:
    return command(f"{own.path}:{own.line}" if own.line else own.path)
