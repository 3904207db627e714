"""The steps view: what the steps mean, given what was seen of the driver."""

from typing import NamedTuple

from inspector.core.record import Driver, Record, Step
from inspector.core.tail import Tail
from inspector.core.tools import Tool, ToolState
from inspector.core.vocabulary import Framing, State

_HIDDEN_DESCRIPTORS = "the driver's open files cannot be read, so a retry's wait looks like a failure"


class StepsView(NamedTuple):
    steps: tuple[Step, ...]
    state: State
    doubt: str | None


def is_in_flight(newest: Tail, driver: Driver) -> bool:
    """A call in flight and a killed call leave the same bytes; only the driver tells them apart."""
    if not driver.present:
        return False
    if newest.framing is Framing.KILLED or driver.writing:
        return True
    return driver.writing is None and newest.error is not None and newest.error.retryable


def view_steps(record: Record) -> StepsView:
    steps, driver = record.steps, record.driver
    if not steps or not steps[-1].is_read:
        whole = record.container is not None and record.container.has_output and not record.container.error
        return StepsView(steps, _state(driver, in_flight=False, whole=whole), driver.doubt)
    newest = steps[-1]
    in_flight = is_in_flight(newest.tail, driver)
    doubt = driver.doubt
    if in_flight and newest.tail.framing is Framing.FAILED and driver.writing is None:
        doubt = doubt or _HIDDEN_DESCRIPTORS
    tail = newest.tail._replace(tools=tuple(_standing(tool, record) for tool in newest.tail.tools))
    steps = (*steps[:-1], newest._replace(tail=tail, in_flight=in_flight))
    return StepsView(steps, _state(driver, in_flight=in_flight, whole=tail.whole), doubt)


def is_unfinished(record: Record) -> bool:
    """Whether it would be trouble for this conversation to have no driver."""
    if record.container:
        return not (record.container.has_output or record.container.error)
    return not record.steps or not record.steps[-1].tail.whole or record.steps[-1].wants_next_step


def _state(driver: Driver, *, in_flight: bool, whole: bool) -> State:
    if driver.present:
        return State.IN_FLIGHT if in_flight else State.LIVE
    return State.QUIESCENT if whole else State.STOPPED


def _standing(tool: Tool, record: Record) -> Tool:
    """A tool of the newest step with no result may yet get one."""
    if tool.state not in (ToolState.UNANSWERED, ToolState.NOT_RUN):
        return tool
    if record.driver.asking or (record.hold and not record.driver.present and record.hold.tool_id == tool.id):
        return tool._replace(state=ToolState.HELD)
    if record.driver.present:
        return tool._replace(state=ToolState.RUNNING if tool.state is ToolState.UNANSWERED else ToolState.QUEUED)
    return tool
