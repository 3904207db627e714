"""Decodes a trajectory: who it is, its steps, its embedded children, and how its trial ended."""

import os
from collections.abc import Iterator

from inspector.formats.atif.layout import Position
from inspector.formats.atif.result import Result, result_at
from inspector.formats.atif.steps import OURS, StepsDecoder, cause_named
from inspector.plugin import (
    About,
    At,
    AttemptFailed,
    BudgetExhausted,
    Cause,
    Doubt,
    Event,
    Housekeeping,
    InChild,
    Interrupted,
    NoOutput,
    ReportedCost,
    Response,
    Returned,
    RunnerError,
    RunUsage,
    Titled,
    Tokens,
    ToolHeld,
    Trial,
    TurnEnded,
)
from inspector.plugin.fields import Json, amount, count, dump, obj, objects, text, word

_OF_A_CALL = (Cause.AUTH, Cause.RATE_LIMIT, Cause.BAD_REQUEST, Cause.PROVIDER, Cause.TRANSPORT, Cause.OTHER)
_NO_EXCEPTION = "its trial recorded no exception"
_COMPACTOR = ".summarization-"
_DEEPEST = 20


class TrajectoryDecoder:
    def __init__(self, position: Position) -> None:
        self._position, self._steps = position, StepsDecoder("", None)
        self._has_header = False

    def decode(self, record: Json) -> Iterator[Event]:
        if self._has_header:
            yield from self._steps.decode(record)
            return
        position, agent, ours = self._position, obj(record.get("agent")), _ours_in(record)
        self._has_header, self._steps = True, StepsDecoder(position.id_of(record), word(agent.get("model_name")))
        project = os.path.dirname(position.trial) or text(ours.get("project"))
        yield About(position.id_of(record), project, position.parent, version=text(agent.get("version")))
        yield from (Titled(text(ours.get("name"))), Housekeeping(_COMPACTOR in position.stem))

    def close(self, rest: Json) -> Iterator[Event]:
        position, totals = self._position, obj(rest.get("final_metrics"))
        # The totals may take in children, so they serve only where the steps have no counts at all.
        counts = (totals.get(f"total_{name}_tokens") for name in ("prompt", "completion", "cached"))
        if any(tokens := Tokens(*map(count, counts))) and not (self._steps.has_tokens or _ours_in(rest)):
            yield RunUsage(word(obj(rest.get("agent")).get("model_name")), tokens)
        yield ReportedCost(amount(totals.get("total_cost_usd")))
        if position.trial and not position.parent:
            yield from self._trial(result_at(position, self._steps.calls > 0))
        else:
            yield from _as_exported(rest)
            yield from (TurnEnded(),) if _COMPACTOR in position.stem else ()
        yield from _embedded_in(rest, position.id_of(rest), _DEEPEST)

    def _trial(self, result: Result) -> Iterator[Event]:
        position, steps, fault = self._position, self._steps, result.fault
        path = f"{position.trial}/result.json"
        yield Trial(result.task, result.reward, position.folder)
        yield Titled(f"{result.task}: {position.step}" if position.step else result.task)
        yield ReportedCost(amount(result.usage.get("cost_usd")))
        if fault and fault.cause in _OF_A_CALL:
            yield from (At(fault.at), Response(model=result.model))
            yield AttemptFailed(fault.message, cause=fault.cause, text=dump(fault.recorded))
        if fault:
            is_cut = steps.calls and fault.cause in (Cause.ENVIRONMENT, Cause.VERIFIER) and not steps.may_have_concluded
            yield from () if is_cut else (TurnEnded(),)
            yield RunnerError(fault.message, fault.cause, path)
        elif result.is_written and not steps.calls:
            yield NoOutput(f"the agent took no step, and {_NO_EXCEPTION}")
        elif result.is_written and not (steps.has_concluded or steps.is_in_a_tool):
            yield TurnEnded()
            if steps.may_have_concluded:
                yield Doubt("it said only once that it was done, and was never heard to confirm it")
            else:
                yield RunnerError(f"it never said that it was done, and {_NO_EXCEPTION}", Cause.NO_ANSWER, path)


def _ours_in(trajectory: Json) -> Json:
    return obj(obj(trajectory.get("extra")).get(OURS))


def _as_exported(trajectory: Json) -> Iterator[Event]:
    ours = _ours_in(trajectory)
    if error := obj(ours.get("runner_error")):
        yield from () if ours.get("verdict") == "killed" and error.get("cause") != Cause.BY_OPERATOR else (TurnEnded(),)
        yield RunnerError(text(error.get("message")), cause_named(error.get("cause")) or Cause.OTHER)
    elif "held_tool" in ours:
        yield ToolHeld(text(ours["held_tool"]))
    elif ours.get("cause") == Cause.BY_OPERATOR:
        yield Interrupted(in_tool=True)
    elif ours.get("cause") == Cause.BUDGET:
        yield BudgetExhausted()
    elif ours and ours.get("verdict") not in ("killed", "running"):
        yield TurnEnded()


def _embedded_in(trajectory: Json, parent: str, depth: int) -> Iterator[Event]:
    for child in objects(trajectory.get("subagent_trajectories")) if depth else ():
        own, agent, ours = f"{parent}/{text(child.get('trajectory_id'))}", obj(child.get("agent")), _ours_in(child)
        steps = StepsDecoder(own, word(agent.get("model_name")))
        yield from (InChild(own), About(own, parent=parent), Titled(text(ours.get("name"))))
        yield Housekeeping(ours.get("housekeeping") is True)
        yield from (Returned(),) if ours.get("parent_told") else ()
        yield from (event for step in objects(child.get("steps")) for event in steps.decode(step))
        yield from _as_exported(child)
        yield from _embedded_in(child, own, depth - 1)
