"""Decodes the steps of one trajectory. An agent's step is one call, with its tools' results."""

import os
from collections.abc import Iterator

from inspector.plugin import (
    About,
    At,
    AttemptEnded,
    AttemptFailed,
    CallExpected,
    Cause,
    ChildReturned,
    Content,
    Event,
    Interrupted,
    Kind,
    Note,
    Prompt,
    Response,
    RetryAnnounced,
    RunUsage,
    Tokens,
    ToolAsked,
    ToolEnded,
    ToolKind,
    ToolState,
    TurnEnded,
    TurnStarted,
    Unknown,
    Usage,
)
from inspector.plugin.fields import Json, amount, count, dump, flatten, integer, moment, obj, objects, text, word

OURS = "yog_inspect"
"""The key in `extra` under which `export` puts what ATIF has no field for."""
_NO_MODEL = "<synthetic>"
"""Claude Code names this model for an error, which a converter then takes for an answer."""
_ASKS_TWICE = "mark_task_complete"
_LAST_TOOLS = (
    _ASKS_TWICE,
    "submit_and_exit",
    "finish",
    "submit",
    "attempt_completion",
    "complete_task",
    "task_complete",
)
_SUBMITS = "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
_SHELLS = ("bash_command", "execute_bash", "run_commands", "terminal")
_STATES = {state.value: state for state in (ToolState.OK, ToolState.FAILED, ToolState.DECLINED)}


class StepsDecoder:
    def __init__(self, own_id: str, model: str | None) -> None:
        self._id, self._model = own_id, model
        self.calls = 0
        self.has_tokens = self.has_concluded = self.is_in_a_tool = False
        self.may_have_concluded = False
        """Its last call says that the task is done, which its harness wants to hear twice."""

    def decode(self, step: Json) -> Iterator[Event]:
        if step.get("is_copied_context") is True:
            return
        yield from (At(moment(step.get("timestamp"))), About())
        said, results = flatten(step.get("message")), objects(obj(step.get("observation")).get("results"))
        match step.get("source"):
            case "agent" if step.get("llm_call_count") != 0:
                yield from self._call(step, said, results)
            case "user":
                yield Prompt(said, joins=not self.is_in_a_tool)
                self.has_concluded = self.may_have_concluded = self.is_in_a_tool = False
            case "system" | "agent" as source:
                parts = (
                    said,
                    *map(dump, objects(step.get("tool_calls"))),
                    *(flatten(each.get("content")) for each in results),
                )
                yield Note(source, "\n".join(filter(None, parts)))
            case other:
                yield Unknown(other)
        for child in (each for result in results for each in objects(result.get("subagent_trajectory_ref"))):
            file = os.path.splitext(os.path.basename(text(child.get("trajectory_path"))))[0]
            yield ChildReturned(f"{self._id}/{file or text(child.get('trajectory_id'))}")

    def _call(self, step: Json, said: str, results: list[Json]) -> Iterator[Event]:
        extra, tools = obj(step.get("extra")), objects(step.get("tool_calls"))
        ours, model = obj(extra.get(OURS)), word(step.get("model_name")) or self._model
        self.calls += 1
        yield from (TurnStarted(),) if self.is_in_a_tool else ()
        for error in objects(ours.get("failed_attempts")):
            yield from (Response(model=model), _failure(error), RetryAnnounced())
        if model == _NO_MODEL and said != "No response requested.":
            self.has_concluded = True
            yield from (Response(model=self._model), AttemptFailed(said, text=said), TurnEnded())
            return
        yield Response(model=model)
        if thought := text(step.get("reasoning_content")):
            yield Content(Kind.THINKING, thought)
        if said:
            yield Content(Kind.TEXT, said)
        for tool in tools:
            name = text(tool.get("function_name"))
            kind = ToolKind.SHELL if name in _SHELLS else ToolKind.WRITER if name == "editor" else None
            yield ToolAsked(text(tool.get("tool_call_id")), name, tool.get("arguments"), kind=kind)
        yield from self._usage(obj(step.get("metrics")))
        yield from (RunUsage(word(each.get("model")), tokens_in(each)) for each in objects(ours.get("beside")))
        if extra.get("stop_reason") in ("error", "aborted") and not ours:
            self.has_concluded = True
            message = text(extra.get("error_message")) or "the call ended in an error"
            yield AttemptFailed(message, text=dump(extra)) if extra["stop_reason"] == "error" else Interrupted()
            yield TurnEnded()
        elif ours.get("framing", "complete") == "complete":
            yield AttemptEnded(word(extra.get("stop_reason")))
            yield from self._results(tools, results, "observation" in step and step["observation"] is not None, said)
        else:
            self.has_concluded, self.is_in_a_tool = False, True
            yield from (_failure(obj(ours["error"])),) if "error" in ours else ()

    def _usage(self, metrics: Json) -> Iterator[Event]:
        tokens = tokens_in(metrics)
        if metrics:
            self.has_tokens = self.has_tokens or any(tokens)
            yield Usage(tokens, usd=amount(metrics.get("cost_usd")))

    def _results(self, tools: list[Json], results: list[Json], has_returned: bool, said: str) -> Iterator[Event]:
        """A result that names no call is of all that have none, as when several commands share one terminal."""
        names = [tool.get("function_name") for tool in tools]
        is_last = any(name in _LAST_TOOLS for name in names) or _SUBMITS in dump(
            [each.get("arguments") for each in tools]
        )
        is_last = is_last or (not tools and '"task_complete": true' in said)
        asks_twice = _ASKS_TWICE in names or (is_last and not tools)
        self.has_concluded = (is_last and (self.may_have_concluded or not asks_twice)) or not (tools or results)
        self.may_have_concluded, self.is_in_a_tool = is_last, False
        named = {text(each.get("source_call_id")): each for each in results}
        shared = [each for each in results if not each.get("source_call_id")]
        for own in (text(tool.get("tool_call_id")) for tool in tools):
            result = named.get(own) if own in named else shared.pop(0) if shared else {}
            if result or is_last or (has_returned and "" in named):
                yield _ended(own, result or {})
            else:
                self.is_in_a_tool = True
        yield from (Note("observation", flatten(each.get("content"))) for each in shared)
        if self.has_concluded:
            yield TurnEnded()
        elif not tools:
            yield CallExpected()


def tokens_in(metrics: Json) -> Tokens:
    written = obj(metrics.get("extra")).get("cache_creation_input_tokens")
    counts = (metrics.get("prompt_tokens"), metrics.get("completion_tokens"), metrics.get("cached_tokens"), written)
    return Tokens(*map(count, counts))


def cause_named(name: object) -> Cause | None:
    return next((each for each in Cause if each == name), None)


def _failure(error: Json) -> AttemptFailed:
    cause = cause_named(error.get("cause"))
    return AttemptFailed(text(error.get("message")), count(error.get("status")), cause, dump(error))


def _ended(own: str, result: Json) -> ToolEnded:
    """The schema has no error flag, but some converters add one."""
    extra = obj(result.get("extra"))
    flag, ours = extra.get("is_error", extra.get("tool_result_is_error")), obj(extra.get(OURS))
    state = ToolState.RETURNED if flag is None else ToolState.FAILED if flag else ToolState.OK
    return ToolEnded(
        own, flatten(result.get("content")), _STATES.get(text(ours.get("state")), state), integer(ours.get("exit_code"))
    )
