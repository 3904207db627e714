"""The classifier's and the verdict's rules for what formats other than litany report."""

import pytest

from inspector.model.driver import NOBODY, Driver
from inspector.model.error import Error
from inspector.model.events import Content, Kind, Usage
from inspector.model.facts import Container, Evidence, Mail
from inspector.model.step import Step
from inspector.model.stream import BEGIN, END, Begin, Finish
from inspector.model.tail import Tail
from inspector.model.tokens import Tokens
from inspector.model.tool import Tool, ToolState
from inspector.model.vocabulary import Cause, Framing
from inspector.rules.classifier import KEPT_TOOLS, PREVIEW
from inspector.rules.steps_view import view_steps
from inspector.rules.verdict import Circumstances, decide
from tests.support.events import run, tail

HOLDS = Driver(present=True)
ANSWER = (Content(Kind.TEXT, "Done.", block=0), Finish("stop"), END)
OVERLOADED = (Error("", status=529), END)
STARTED = (Tool("call_1", "bash", state=ToolState.UNANSWERED),)


def ruled(sighting, **moment):
    facts, driver = sighting.digest.facts, sighting.driver
    newest = view_steps(facts, sighting.digest.newest, driver)[0]
    return decide(facts, driver, newest, Circumstances(1000.0, **moment))


def test_the_last_known_count_wins_within_an_attempt_and_attempts_add_up():
    first = (Usage(Tokens(10, 1, 7)), Usage(Tokens(None, 5)), *OVERLOADED)
    assert tail(*first, Usage(Tokens(20, 2)), END).tokens == (30, 7, 7, None)


def test_the_model_is_the_last_one_named():
    assert tail(Begin("first"), Begin("second"), BEGIN).model == "second"


def test_a_retry_is_announced_until_anything_follows():
    waiting = (*OVERLOADED, Begin(announced=True))
    assert (tail(*waiting).retry_announced, tail(*waiting, Usage(Tokens())).retry_announced) == (True, False)


def test_the_preview_is_the_start_of_the_last_text_and_thinking_is_what_came_last():
    said = (
        Content(Kind.TEXT, "First.", block=0),
        Content(Kind.TEXT, " Sec", block=1),
        Content(Kind.TEXT, "ond" * PREVIEW, block=1),
    )
    thought = tail(*said, Content(Kind.THINKING, "Hmm.", block=2))
    assert (thought.text, thought.thinking, thought.tools) == (("Sec" + "ond" * PREVIEW)[:PREVIEW], True, ())
    assert not tail(*said).thinking


def test_a_tools_input_joins_up_and_tools_are_bounded():
    (tool,) = tail(Content(Kind.TOOL, '{"a"', "bash", "call_1", block=1), Content(Kind.TOOL, ":1}", block=1)).tools
    assert (tool.id, tool.name, tool.input) == ("call_1", "bash", '{"a":1}')
    assert len(tail(*(Content(Kind.TOOL, block=n) for n in range(KEPT_TOOLS + 1))).tools) == KEPT_TOOLS


@pytest.mark.parametrize(
    ("marks", "unterminated", "last", "is_open", "only_newline"),
    [
        (ANSWER[:-1], True, Framing.KILLED, False, True),
        (ANSWER[:-1], False, None, True, False),
        (ANSWER, True, Framing.COMPLETE, False, False),
    ],
)
def test_an_end_without_its_newline(marks, unterminated, last, is_open, only_newline):
    read = tail(*marks, unterminated_end=unterminated)
    assert (read.history[-1].framing, read.attempt_open, read.newline_missing) == (last, is_open, only_newline)


def turn(driver, tools=STARTED, is_turn=True):
    return run(driver, steps=(Step(1, Tail(tools=tools), is_turn=is_turn),))


@pytest.mark.parametrize(
    ("sighting", "verdict", "cause"),
    [
        (run(Driver(present=True, asking=Cause.APPROVAL)), "waiting", "approval"),
        (run(NOBODY, container=Container(True, Error("", status=502))), "failed", "provider"),
        (run(NOBODY, container=Container(True)), "finished", None),
        (run(NOBODY, container=Container(False)), "killed", "mid_call"),
        (run(HOLDS, container=Container(False)), "running", "streaming"),
        (run(NOBODY, ANSWER, empty_reason="it said so"), "empty", "no_calls"),
        (run(NOBODY, ANSWER, undelivered=Mail(Evidence("mail"), "user")), "waiting", "undelivered_mail"),
        (run(HOLDS, (*OVERLOADED, Begin(announced=True))), "running", "retrying"),
        (run(HOLDS, OVERLOADED), "running", "between_steps"),
        (turn(HOLDS), "running", "in_tool"),
        (turn(HOLDS, is_turn=False), "running", "streaming"),
        (turn(NOBODY), "killed", "in_tool"),
        (turn(NOBODY, tools=()), "killed", "mid_call"),
        (turn(NOBODY, is_turn=False), "killed", "mid_call"),
    ],
)
def test_rows_of_the_verdict(sighting, verdict, cause):
    assert ruled(sighting, heard_below_at=999.0)[:2] == (verdict, cause)


def test_a_child_with_steps_is_judged_by_them_while_its_parent_runs():
    assert ruled(run(NOBODY, OVERLOADED), parent_running=True).verdict == "failed"


def test_a_run_with_no_call_cites_its_log():
    assert ruled(run(NOBODY, stderr=(Evidence("log", 1), "no provider"))).evidence == Evidence("log", 1)


@pytest.mark.parametrize(
    ("sighting", "heard_below_at", "cause"),
    [
        (run(HOLDS, container=Container(False), last_activity_at=1.0), 999.0, "streaming"),
        (run(HOLDS, container=Container(False), last_activity_at=1.0), None, "stalled"),
        (run(HOLDS, (BEGIN,), last_activity_at=1.0), 999.0, "stalled"),
    ],
)
def test_a_busy_child_excuses_only_a_silence_that_is_spent_waiting_for_it(sighting, heard_below_at, cause):
    assert ruled(sighting, heard_below_at=heard_below_at).cause == cause
