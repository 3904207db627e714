"""Turns conversations into spans by the OpenTelemetry GenAI conventions. docs/export.md lists their attributes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from inspector.export.otlp.span import ServiceSpans, TraceSpan, Value
from inspector.export.otlp.span_ids import Ids, conversation_ids
from inspector.export.otlp.span_text import SpanText
from inspector.export.redaction.secrets import Redactor
from inspector.model.cost import Prices
from inspector.model.detail import Detail, Result
from inspector.model.error import Error
from inspector.model.events import Kind
from inspector.model.step import Step
from inspector.model.tokens import Tokens, add_tokens
from inspector.model.tool import Tool, ToolState
from inspector.model.vocabulary import Cause, Framing, Verdict
from inspector.present import labels
from inspector.queries.counting.shares import Shares, own_steps, shares_of
from inspector.queries.filter import EVERYTHING
from inspector.queries.history import History
from inspector.queries.opened import Opened
from inspector.queries.steps import details_of
from inspector.rules.cost import step_cost

_LATEST_TIME = 2**63 - 1
_NUDGE = 1e-6  # A call or a tool with no recorded time goes this long after the one before, to keep their order.
_BAD_VERDICTS = (Verdict.FAILED, Verdict.KILLED, Verdict.EMPTY, Verdict.INCOMPLETE)
_BAD_TOOL_STATES = (ToolState.FAILED, ToolState.DECLINED, ToolState.UNANSWERED)
# The conventions require a provider, to the best of our knowledge. All that we know is the model's name.
_BEDROCK = re.compile(
    r"^(?:[a-z-]+\.)?(?:anthropic|amazon|meta|mistral|cohere|deepseek|openai|qwen)\.|^bedrock/|:bedrock:"
)
_PROVIDERS = {
    "anthropic": ("claude",),
    "openai": ("gpt-", "o1", "o3", "o4", "codex"),
    "gcp.gen_ai": ("gemini",),
    "deepseek": ("deepseek",),
    "mistral_ai": ("mistral", "codestral", "devstral"),
    "x_ai": ("grok",),
}


class _Times(NamedTuple):
    """What was recorded, and where to put a span that has no recorded time."""

    start: float | None
    end: float | None
    otherwise: float

    @property
    def placed(self) -> tuple[float, float]:
        start = self.start or self.end or self.otherwise
        return start, max(start, self.end or start)


class _Failure(NamedTuple):
    kind: str
    message: str


def build_traces(
    history: History, tree: Sequence[Opened], redactor: Redactor, *, with_content: bool
) -> list[ServiceSpans]:
    ids = conversation_ids(history, tree)
    maker = _SpanMaker(SpanText(redactor), history.prices, shares_of(history.read(), EVERYTHING), with_content)
    details = details_of(history, tree if with_content else ())
    own_spans = {each.key: maker.steps(each, ids[each.key], details.pop(each.key, {})) for each in tree}
    by_source: dict[str, list[TraceSpan]] = defaultdict(list)
    agents: dict[str, TraceSpan] = {}
    children: dict[str | None, list[TraceSpan]] = defaultdict(list)
    for each in reversed(tree):  # A conversation's span covers those of its children, so theirs are made first.
        agents[each.key] = maker.agent(each, ids[each.key], own_spans[each.key] + children[each.key])
        children[each.row.parent_key].append(agents[each.key])
    for each in tree:
        by_source[each.facts.source] += (agents[each.key], *own_spans[each.key])
    replaced = {"yog.secrets_replaced": redactor.count} if redactor.enabled else {}
    return [ServiceSpans({"service.name": source, **replaced}, spans) for source, spans in by_source.items()]


class _SpanMaker:
    def __init__(self, text: SpanText, prices: Prices, shares: Mapping[str, Shares], with_content: bool) -> None:
        self._text, self._prices, self._shares, self._with_content = text, prices, shares, with_content

    def steps(self, conversation: Opened, ids: Ids, details: Mapping[int, Detail]) -> list[TraceSpan]:
        """Make the spans of a conversation's calls and tools. A call that a fork copied gets none a second time."""
        spans: list[TraceSpan] = []
        facts = conversation.facts
        known = (at for step in conversation.steps for at in (step.started_at, step.ended_at) if at)
        reached = next(known, facts.last_activity_at or facts.born)
        for step in own_steps(conversation.steps, self._shares[conversation.key]):
            times = _Times(step.started_at, step.ended_at, reached + _NUDGE)
            if step.dated_by_file:
                times = _Times(None, None, times.placed[0])
            detail, call_ids = details.get(step.seq, Detail()), ids.below("step", step.seq)
            shared: dict[str, Value] = {"gen_ai.conversation.id": facts.id, "yog.step": step.seq}
            attempts = list(self._attempts(step, call_ids, times, shared)) if len(step.tail.history) > 1 else []
            call = self._call(step, call_ids, times, shared, detail)
            # A call with no recorded end lasted at least until its last recorded error.
            spans += (replace(call, end=max(each.end for each in (call, *attempts))), *attempts)
            reached, results = times.placed[1], _results(detail)
            for at, tool in enumerate(step.tail.tools):
                tool_times = _Times(tool.started_at, tool.ended_at, reached + _NUDGE)
                spans.append(self._tool(tool, ids.below("tool", step.seq, at), tool_times, shared, results))
                reached = max(reached, tool_times.placed[1])
        return spans

    def agent(self, conversation: Opened, ids: Ids, inside: Sequence[TraceSpan]) -> TraceSpan:
        """Make a conversation's span, which runs from the first of the spans inside it to the last."""
        facts, row = conversation.facts, conversation.row
        calls = [call for own in self._shares[conversation.key].values() for call in own]
        totals = (charge for call in calls if not call.is_step for charge in call.charges if charge.is_totalled)
        # A name may be the start of a prompt, unless the conversation has a title apart from it.
        name = row.label if self._with_content or facts.goal else facts.source
        operation = "invoke_workflow" if facts.container else "invoke_agent"
        attributes: dict[str, Value | None] = {
            "gen_ai.operation.name": operation,
            "gen_ai.provider.name": _provider(next((step.tail.model for step in conversation.steps), None)),
            "gen_ai.workflow.name" if facts.container else "gen_ai.agent.name": name,
            "gen_ai.conversation.id": facts.id,
            # Some formats count tokens only for a whole run. Those are in no call's span.
            **_usage(add_tokens(charge.tokens for charge in totals)),
            "yog.source": facts.source,
            "yog.state": row.state,
            "yog.steps": len(conversation.steps),
            "yog.copied_steps": len(conversation.steps) - sum(call.is_step for call in calls) or None,
            "yog.warnings": tuple(each.kind for each in row.warnings) or None,
        }
        attributes |= {"yog.verdict": row.verdict, "yog.cause": row.cause, "yog.certain": row.certain}
        attributes |= {"yog.advice": row.advice, "yog.resume": row.resume}
        message, failure = f"{row.verdict}: {labels.words(row.cause or Cause.OTHER)}", None
        if self._with_content:  # These sentences quote commands, questions and logs.
            message, warnings = row.message, tuple(each.message for each in row.warnings)
            attributes |= {"yog.message": message, "yog.warning_messages": warnings or None}
        if row.verdict in _BAD_VERDICTS and not row.is_finished_housekeeping:
            failure = _Failure(row.cause or row.verdict, message)
        times = _agent_times(conversation)
        span = self._span(ids, f"{operation} {name}", times, attributes, failure)
        start = min((each.start for each in inside), default=span.start)
        return replace(
            span, start=start, end=max((start, span.end if times.end else 0, *(each.end for each in inside)))
        )

    def _call(self, step: Step, ids: Ids, times: _Times, shared: Mapping[str, Value], detail: Detail) -> TraceSpan:
        tail, cost = step.tail, step_cost(step, self._prices)
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": _provider(tail.model),
            "gen_ai.request.model": tail.model,
            "gen_ai.response.finish_reasons": (step.raw_stop_reason,) if step.raw_stop_reason else None,
            **_usage(tail.tokens),
            **shared,
            "yog.framing": step.framing,
            "yog.ending": step.ending,
            "yog.attempts": tail.attempts + tail.attempt_open or None,
            "yog.attempts_exact": step.attempts_exact,
            "yog.is_turn": step.is_turn or None,
            "yog.cost.usd": cost.usd,
            "yog.cost.basis": cost.basis,
            "yog.cost.is_partial": True if cost.usd is not None and cost.unpriced_steps else None,
        }
        name, content = f"chat {tail.model}" if tail.model else "chat", self._text.call_content(step, detail)
        span = self._span(ids, name, times, attributes, _call_failure(step.framing, step.error), content)
        return replace(span, is_client=True)

    def _attempts(self, step: Step, call: Ids, times: _Times, shared: Mapping[str, Value]) -> Iterator[TraceSpan]:
        """Only the call's two ends and its errors have recorded times, so no later attempt has a recorded start."""
        reached = times.placed[0]
        for attempt in step.tail.history:
            error = attempt.errors[-1] if attempt.errors else None
            is_first, is_last = attempt is step.tail.history[0], attempt is step.tail.history[-1]
            failed_at = error.at if error else None
            own = _Times(times.start if is_first else None, times.end if is_last else failed_at, reached)
            framing = step.framing if is_last else attempt.framing or Framing.KILLED
            attributes = {
                **shared,
                "yog.attempt": attempt.number,
                "yog.framing": framing,
                "yog.retry_after": error.retry_after if error else None,
            }
            failure = _call_failure(framing, error if framing is not Framing.COMPLETE else None)
            name = f"attempt {attempt.number}"
            yield self._span(call.below(name), name, own, attributes, failure)
            reached = own.placed[1]

    def _tool(
        self, tool: Tool, ids: Ids, times: _Times, shared: Mapping[str, Value], results: Mapping[str, Result]
    ) -> TraceSpan:
        attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": tool.name or None,
            "gen_ai.tool.call.id": tool.id or None,
            **shared,
            "yog.tool.state": tool.state.replace(" ", "_"),
            "yog.tool.exit_code": tool.exit_code,
        }
        is_bad = tool.state in _BAD_TOOL_STATES
        failure = _Failure(tool.state.replace(" ", "_"), labels.tool_outcome(tool)) if is_bad else None
        content = self._text.tool_content(results[tool.id]) if tool.id in results else {}
        return self._span(ids, f"execute_tool {tool.name}".strip(), times, attributes, failure, content)

    def _span(
        self,
        ids: Ids,
        name: str,
        times: _Times,
        attributes: Mapping[str, Value | None],
        failure: _Failure | None,
        content: Mapping[str, str] | None = None,
    ) -> TraceSpan:
        """Leave out what is unknown, and prepare every string but the content, which is prepared already."""
        label = self._text.label
        missing = tuple(name for name, at in (("start", times.start), ("end", times.end)) if at is None)
        extra = {"error.type": failure and failure.kind, "yog.times_not_recorded": missing or None}
        known: dict[str, Value] = {}
        for key, value in (*attributes.items(), *extra.items()):
            if isinstance(value, str):
                known[key] = label(str(value))
            elif value is not None:
                known[key] = tuple(label(str(each)) for each in value) if isinstance(value, tuple) else value
        start, end = (min(round(at * 1e6) * 1000, _LATEST_TIME) for at in times.placed)
        known.update(content or {})
        return TraceSpan(*ids, label(name), False, start, end, known, failure and label(failure.message))


def _usage(tokens: Tokens) -> dict[str, Value | None]:
    return {
        "gen_ai.usage.input_tokens": tokens.prompt,
        "gen_ai.usage.output_tokens": tokens.output,
        "gen_ai.usage.cache_read.input_tokens": tokens.cache_read,
        "gen_ai.usage.cache_write.input_tokens": tokens.cache_write,
    }


def _agent_times(conversation: Opened) -> _Times:
    facts, first = conversation.facts, conversation.steps[0] if conversation.steps else None
    start = first.started_at if first and not first.dated_by_file else None
    end = None if facts.dated_by_file or conversation.row.running else facts.last_activity_at
    return _Times(start, end, facts.last_activity_at or facts.born)


def _call_failure(framing: Framing, error: Error | None) -> _Failure | None:
    if error:
        return _Failure(str(error.status or error.cause), error.brief)
    return _Failure(Framing.KILLED, "killed before its stream closed") if framing is Framing.KILLED else None


def _results(detail: Detail) -> dict[str, Result]:
    """Return each tool's result by its id. One that never ran still has the input that the model wrote."""
    results = dict(detail.results)
    for block in detail.blocks:
        if block.kind is Kind.TOOL and not (result := results.get(block.tool_id, Result())).input:
            results[block.tool_id] = result._replace(input=block.text)
    return results


def _provider(model: str | None) -> str:
    if _BEDROCK.search(model or ""):
        return "aws.bedrock"
    name = (model or "").rpartition("/")[2].lower()
    if re.search("@[0-9]{8}$", name):
        return "gcp.vertex_ai"
    return next((provider for provider, starts in _PROVIDERS.items() if name.startswith(starts)), "unknown")
