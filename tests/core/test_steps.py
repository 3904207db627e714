import pytest

from inspector.core.marks import BEGIN, END, Content, Error, Finish, Kind
from inspector.core.record import NOBODY, Driver, Record, Step
from inspector.core.steps import view_steps
from inspector.core.tail import Classifier

CUT, WHOLE, LIMITED = (BEGIN,), (Finish.of("stop"), END), (Finish.of("length"), END)
OVERLOADED, REJECTED = (Error("", status=529), END), (Error("", status=401), END)
HOLDS, WRITES, HIDDEN = Driver(present=True), Driver(present=True, writing=True), Driver(present=True, writing=None)


def view(driver, *calls):
    steps = []
    for seq, marks in enumerate(calls, 1):
        (classifier := Classifier()).feed(marks)
        steps.append(Step(seq, classifier.tail()))
    return view_steps(Record("scope", "id", "source", "name", "path", steps=tuple(steps), driver=driver))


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
    assert (seen.steps[-1].framing, seen.state, seen.doubt is None) == (framing, state, certain)


def test_no_older_step_is_ever_in_flight():
    assert [step.framing for step in view(WRITES, CUT, OVERLOADED, CUT).steps] == ["killed", "failed", "in_flight"]


@pytest.mark.parametrize("marks", [OVERLOADED, LIMITED])
def test_a_step_in_flight_has_no_error_and_no_ending_yet(marks):
    (step,) = view(WRITES, marks).steps
    assert (step.error, step.ending, step.stop_reason, step.raw_stop_reason) == (None, "unread", None, None)


def test_with_no_step_the_lock_alone_gives_the_state():
    assert (view(HOLDS).state, view(NOBODY).state) == ("live", "stopped")


@pytest.mark.parametrize(
    ("driver", "state"), [(HOLDS, "queued"), (NOBODY, "not run"), (Driver(True, asking=True), "held")]
)
def test_a_tool_that_has_not_started_stands_by_its_driver(driver, state):
    (step,) = view(driver, (Content(0, Kind.TOOL, "{}", "bash", "call_1"), *WHOLE)).steps
    assert step.tail.tools[0].state == state
