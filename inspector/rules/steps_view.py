"""The steps view: what the steps mean, given what was seen of the driver."""

from typing import NamedTuple

from msgspec.structs import replace

from inspector.model.driver import Driver
from inspector.model.facts import Facts, Hold
from inspector.model.step import Step
from inspector.model.tail import Tail
from inspector.model.tool import Tool, ToolState
from inspector.model.vocabulary import Cause, Framing, State

_HIDDEN_DESCRIPTORS = "the driver's open files cannot be read, so a retry's wait looks like a failure"
_RETURNED = (ToolState.OK, ToolState.RETURNED, ToolState.FAILED, ToolState.DECLINED)


class StepsView(NamedTuple):
    """Only the newest step can be in flight, so the others stand as the files have them."""

    newest: Step | None
    state: State
    doubt: str | None


def is_in_flight(newest: Tail, driver: Driver) -> bool:
    """A call in flight and a killed call leave the same bytes; only the driver tells them apart."""
    if not driver.present:
        return False
    if newest.error and newest.error.cause is Cause.AUTH:  # Until a retry is recorded, this is never a wait for one.
        return False
    if newest.framing is Framing.KILLED or driver.writing:
        return True
    return driver.writing is None and newest.error is not None and newest.error.retryable


def view_steps(facts: Facts, newest: Step | None, driver: Driver) -> StepsView:
    if newest is None:
        whole = facts.container is not None and facts.container.has_output and not facts.container.error
        return StepsView(None, _state(driver, in_flight=False, whole=whole), driver.doubt)
    in_flight = is_in_flight(newest.tail, driver)
    doubt = driver.doubt
    if in_flight and newest.tail.framing is Framing.FAILED and driver.writing is None:
        doubt = doubt or _HIDDEN_DESCRIPTORS
    if in_flight or newest.tail.tools:
        tools = tuple(_standing(tool, facts.last_turn.hold, driver) for tool in newest.tail.tools)
        newest = replace(newest, tail=replace(newest.tail, tools=tools), in_flight=in_flight)
    return StepsView(newest, _state(driver, in_flight=in_flight, whole=newest.tail.whole), doubt)


def is_unfinished(facts: Facts, newest: Step | None) -> bool:
    """Say whether it would be trouble for this conversation to have no driver."""
    if facts.container:
        return not (facts.container.has_output or facts.container.error)
    if newest is None or not newest.tail.whole:
        return True
    return newest.wants_next_step and not ended_on_results(facts, newest)


def ended_on_results(facts: Facts, newest: Step) -> bool:
    """Say whether the harness ended the turn once the newest step's tools had returned, with no further call."""
    tools = newest.tail.tools
    if not (tools and facts.last_turn.is_over) or newest.is_turn:
        return False
    return all(tool.state in _RETURNED for tool in tools)


def _state(driver: Driver, *, in_flight: bool, whole: bool) -> State:
    if driver.present:
        return State.IN_FLIGHT if in_flight else State.LIVE
    return State.QUIESCENT if whole else State.STOPPED


def _standing(tool: Tool, hold: Hold | None, driver: Driver) -> Tool:
    """A tool of the newest step with no result may yet get one."""
    if tool.state not in (ToolState.UNANSWERED, ToolState.NOT_RUN):
        return tool
    if driver.asking or (hold and not driver.present and hold.tool_id == tool.id):
        return replace(tool, state=ToolState.HELD)
    if driver.present:
        return replace(tool, state=ToolState.RUNNING if tool.state is ToolState.UNANSWERED else ToolState.QUEUED)
    return tool
