import pytest

from inspector.model.driver import NOBODY, Driver
from inspector.model.error import Error
from inspector.model.events import Content, Kind
from inspector.model.facts import Container, Evidence, Hold
from inspector.model.step import Step
from inspector.model.stream import BEGIN, END, Finish
from inspector.model.tail import Tail
from inspector.model.tool import Tool, ToolState
from inspector.model.vocabulary import Cause
from inspector.rules.steps_view import is_unfinished, view_steps
from tests.support.events import run
from tests.support.litany import failure, unfinished
from tests.support.reading import framings, only

CUT, WHOLE, LIMITED = (BEGIN,), (Finish("stop"), END), (Finish("length", hit_limit=True), END)
OVERLOADED, REJECTED = (Error("", status=529), END), (Error("", status=401), END)
ASKED = (Content(Kind.TOOL, "{}", "bash", "call_1"), *WHOLE)
HOLDS, WRITES, HIDDEN = Driver(present=True), Driver(present=True, writing=True), Driver(present=True, writing=None)


def view(driver, *calls, **facts):
    digest = run(driver, *calls, **facts).digest
    return view_steps(digest.facts, digest.newest, driver)


def needs_a_driver(sighting):
    return is_unfinished(sighting.digest.facts, sighting.digest.newest)


@pytest.mark.parametrize(
    ("marks", "driver", "framing", "state", "certain"),
    [
        (CUT, HOLDS, "in_flight", "in_flight", True),
        (CUT, NOBODY, "killed", "stopped", True),
        (WHOLE, HOLDS, "complete", "live", True),
        (WHOLE, WRITES, "in_flight", "in_flight", True),
        (WHOLE, HIDDEN, "complete", "live", True),
        (WHOLE, NOBODY, "complete", "quiescent", True),
        (LIMITED, NOBODY, "complete", "stopped", True),
        (OVERLOADED, WRITES, "in_flight", "in_flight", True),
        (OVERLOADED, HOLDS, "failed", "live", True),
        (OVERLOADED, HIDDEN, "in_flight", "in_flight", False),
        (OVERLOADED, NOBODY, "failed", "stopped", True),
        (REJECTED, HIDDEN, "failed", "live", True),
        (CUT, Driver(doubt="no probe works"), "killed", "stopped", False),
    ],
)
def test_the_newest_step_and_the_state(marks, driver, framing, state, certain):
    seen = view(driver, marks)
    assert (seen.newest.framing, seen.state, seen.doubt is None) == (framing, state, certain)


def test_no_older_step_is_ever_in_flight(workspace, driver):
    driver.lock(workspace.agent("A", unfinished(), failure(529), unfinished()).lock)
    assert framings(only(workspace)) == ["killed", "failed", "in_flight"]


@pytest.mark.parametrize("marks", [OVERLOADED, LIMITED])
def test_a_step_in_flight_has_no_error_and_no_ending_yet(marks):
    step = view(WRITES, marks).newest
    assert (step.error, step.ending, step.stop_reason, step.raw_stop_reason) == (None, "unread", None, None)


def test_with_no_step_the_lock_alone_gives_the_state():
    assert (view(HOLDS).state, view(NOBODY).state) == ("live", "stopped")


@pytest.mark.parametrize(
    ("driver", "state"), [(HOLDS, "queued"), (NOBODY, "not run"), (Driver(True, asking=Cause.APPROVAL), "held")]
)
def test_a_tool_that_has_not_started_stands_by_its_driver(driver, state):
    step = view(driver, ASKED).newest
    assert step.tail.tools[0].state == state


@pytest.mark.parametrize(
    ("driver", "held", "state"),
    [(NOBODY, "call_1", "held"), (NOBODY, "call_2", "not run"), (HOLDS, "call_1", "queued")],
)
def test_a_hold_is_on_one_tool_and_ends_when_a_driver_comes(driver, held, state):
    step = view(driver, ASKED, hold=Hold(Evidence("ref"), held)).newest
    assert step.tail.tools[0].state == state


def test_a_tool_with_a_result_keeps_it():
    done = Step(1, Tail(tools=(Tool("call_1", "bash", state=ToolState.OK),)))
    assert view(HOLDS, steps=(done,)).newest.tail.tools[0].state == "ok"


def test_the_reason_for_doubt():
    assert "open files cannot be read" in view(HIDDEN, OVERLOADED).doubt
    assert view(HIDDEN._replace(doubt="it grows"), OVERLOADED).doubt == "it grows"
    assert view(HIDDEN, CUT).doubt is None


@pytest.mark.parametrize(("marks", "is_open"), [(WHOLE, False), (CUT, True), (ASKED, True)])
def test_which_runs_need_a_driver(marks, is_open):
    assert needs_a_driver(run(NOBODY, marks)) == is_open


@pytest.mark.parametrize(
    ("container", "state", "is_open"),
    [
        (Container(True), "quiescent", False),
        (Container(False), "stopped", True),
        (Container(True, Error("")), "stopped", False),
        (Container(False, Error("")), "stopped", False),
    ],
)
def test_a_node_that_only_holds_others(container, state, is_open):
    node = run(NOBODY, container=container)
    assert (view(NOBODY, container=container).state, needs_a_driver(node)) == (state, is_open)
