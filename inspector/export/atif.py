"""A run as an ATIF trajectory, with its children inside it. What ATIF has no field for goes in `extra`."""

from collections.abc import Iterator, Sequence

from inspector.model.cost import Prices
from inspector.model.detail import Detail, Entry, inputs_asked, shown_blocks
from inspector.model.error import Error
from inspector.model.events import Kind
from inspector.model.facts import LastTurn
from inspector.model.problem import InspectError
from inspector.model.step import Step
from inspector.model.tokens import Tokens
from inspector.model.tool import Tool, ToolState
from inspector.model.vocabulary import Framing, Role
from inspector.present.step_table import public_step
from inspector.queries.history import History
from inspector.queries.naming import only_top
from inspector.queries.opened import Opened
from inspector.queries.steps import Details, details_of
from inspector.schema.amounts import time_of
from inspector.schema.codec import time_text
from inspector.system.json_values import Json, parse

_VERSION = "ATIF-v1.8"
_OURS = "yog_inspect"
_RETURNED = (ToolState.OK, ToolState.RETURNED, ToolState.FAILED, ToolState.DECLINED)
_DEEPEST = 20


def trajectory_of(history: History) -> Json:
    top, family = only_top(history.read(), "--format atif"), history.open()
    details, children = details_of(history, family), dict[str | None, list[Opened]]()
    for each in family:
        children.setdefault(each.row.parent_key, []).append(each)

    def with_children(run: Opened, depth: int) -> Json:
        if depth > _DEEPEST:
            raise InspectError(f"{run.row.path}: its children are nested over {_DEEPEST} deep. Choose one with -c.")
        below = [with_children(each, depth + 1) for each in children.get(run.key, ())]
        return _trajectory(run, details[run.key], history.prices) | ({"subagent_trajectories": below} if below else {})

    return with_children(next(each for each in family if each.key == top.key), 0)


def _trajectory(run: Opened, details: Details, prices: Prices) -> Json:
    row = run.row
    steps = [each for step in run.steps for each in _steps_of(step, details.get(step.seq, Detail()), prices)]
    steps = steps or [{"source": "system", "message": row.message}]
    about = ("name", "project", "verdict", "cause", "message", "housekeeping", "parent_told", "task", "reward")
    totals = {f"total_{name}": value for name, value in _metrics(Tokens(*row.tokens.counts), row.cost.usd).items()}
    totals.pop("total_extra", None)
    return {
        "schema_version": _VERSION,
        "session_id": row.id,
        "trajectory_id": row.id,
        "agent": _known(
            {"name": row.source, "version": run.facts.version or "unknown", "model_name": next(iter(row.models), None)}
        ),
        "extra": {_OURS: _known({name: getattr(row, name) for name in about} | _ending(run.facts.last_turn))},
        "steps": [{"step_id": number, **_known(each)} for number, each in enumerate(steps, 1)],
        "final_metrics": totals | {"total_steps": len(steps)},
    }


def _ending(turn: LastTurn) -> Json:
    error = turn.runner_error
    said = {"message": error.message, "cause": error.cause} if error else None
    return {"runner_error": said, "held_tool": turn.hold.tool_id if turn.hold else None}


def _steps_of(step: Step, detail: Detail, prices: Prices) -> Iterator[Json]:
    yield from _said_by_others(detail.inputs, step.started_at)
    blocks, asked, tools = shown_blocks(step, detail), inputs_asked(detail.blocks), step.tail.tools
    results = dict(detail.results)
    calls = [
        {
            "tool_call_id": each.id,
            "function_name": each.name,
            "arguments": _arguments((each.id in results and results[each.id].input) or asked.get(each.id, each.input)),
        }
        for each in tools
    ]
    returned = [
        _result(each, results[each.id].all_output if each.id in results else "")
        for each in tools
        if each.state in _RETURNED
    ]
    failed = [attempt.errors[-1] for attempt in step.tail.history if attempt.errors]
    ours = {
        "framing": Framing.KILLED if step.in_flight else step.framing,
        "error": step.error and _error(step.error),
        "failed_attempts": list(map(_error, failed[:-1] if step.error else failed)) or None,
        "beside": [_known({"model": each.model}) | _metrics(each.tokens, None) for each in step.run_usage] or None,
        "undone": step.undone or None,
    }
    yield {
        "timestamp": _time(step.ended_at or step.started_at),
        "source": "agent",
        "model_name": step.tail.model,
        "message": "\n".join(each.text for each in blocks if each.kind is Kind.TEXT),
        "reasoning_content": "\n".join(each.text for each in blocks if each.kind is Kind.THINKING) or None,
        "tool_calls": calls or None,
        "observation": {"results": returned} if returned else None,
        "metrics": _metrics(step.tail.tokens, public_step(step, prices).cost.usd) or None,
        "extra": _known({"stop_reason": step.raw_stop_reason, _OURS: _known(ours)}),
    }
    yield from _said_by_others([each for each in detail.afterwards if each.role is not Role.PROMPT], None)


def _said_by_others(entries: Sequence[Entry], at: float | None) -> Iterator[Json]:
    for entry in entries:
        source = "user" if entry.role is Role.PROMPT else "system"
        yield {"timestamp": _time(at), "source": source, "message": entry.text or entry.title}


def _arguments(given: str) -> Json:
    value = parse(given.encode(errors="replace"))
    return value if type(value) is dict else {"input": given} if given else {}


def _result(tool: Tool, output: str) -> Json:
    ours = _known({"state": tool.state, "exit_code": tool.exit_code})
    return {"source_call_id": tool.id, "content": output, "extra": {_OURS: ours}}


def _error(error: Error) -> Json:
    return _known({"message": error.message, "status": error.status, "cause": error.cause})


def _metrics(tokens: Tokens, usd: float | None) -> Json:
    written = None if tokens.cache_write is None else {"cache_creation_input_tokens": tokens.cache_write}
    counts = {"prompt_tokens": tokens.prompt, "completion_tokens": tokens.output, "cached_tokens": tokens.cache_read}
    return _known(counts | {"cost_usd": usd, "extra": written})


def _time(at: float | None) -> str | None:
    moment = time_of(at)
    return time_text(moment) if moment else None


def _known(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
