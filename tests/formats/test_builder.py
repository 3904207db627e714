"""What the one builder makes of events, whichever format they come from."""

from collections import Counter
from types import SimpleNamespace

import pytest

from inspector.builder.builder import Builder
from inspector.model.events import (
    AttemptEnded,
    AttemptFailed,
    BudgetExhausted,
    Content,
    Kind,
    Note,
    Prompt,
    SideCall,
    ToolAsked,
    ToolEnded,
    TurnEnded,
    Unknown,
    Usage,
)
from inspector.model.facts import Facts
from inspector.model.tokens import Tokens
from tests.support.reading import framings, judged

ANSWER = (Content(Kind.TEXT, "Done."), AttemptEnded("stop"))
ASKING = (ToolAsked("a", "bash", {}), ToolAsked("b", "bash", {}), AttemptEnded("tool_use"))


def built(*records):
    builder = Builder("log")
    for events in records:
        builder.decode(SimpleNamespace(decode=iter), events)
    return judged(builder.recorded(Facts("scope", "id", "source", "", "log")))[0]


@pytest.mark.parametrize(
    ("events", "framing", "verdict"),
    [
        ((Prompt("Go"),), ["killed"], "killed"),
        ((Prompt("Go"), *ANSWER, Note("Injected")), ["complete"], "finished"),
        ((Prompt("Go"), Prompt("Again"), *ANSWER), ["killed", "complete"], "finished"),
        ((Prompt("Go"), Prompt("And", joins=True), *ANSWER), ["complete"], "finished"),
        ((Prompt("Go"), *ASKING, ToolEnded("a")), ["complete"], "killed"),
        ((Prompt("Go"), *ASKING, ToolEnded("a"), ToolEnded("b")), ["complete", "killed"], "killed"),
        ((Prompt("Go"), *ASKING, ToolEnded("a"), ToolEnded("b"), TurnEnded()), ["complete"], "finished"),
        ((Prompt("Go"), *ASKING, ToolEnded("a"), TurnEnded()), ["complete"], "killed"),
        ((BudgetExhausted(),), [], "incomplete"),
    ],
)
def test_when_a_call_is_owed(events, framing, verdict):
    conversation = built(*zip(events))
    assert (framings(conversation), conversation.verdict) == (framing, verdict)


def test_a_decoder_that_raises_spoils_only_its_own_record():
    def broken():
        yield Prompt("Never taken")
        raise KeyError

    conversation = built((Prompt("Go"),), broken(), ANSWER)
    assert (conversation.verdict, framings(conversation)) == ("finished", ["complete"])
    assert conversation.facts.skipped == (("(a record that raised KeyError)", 1),)


def test_an_unknown_event_closes_no_attempt():
    (step,) = built((Prompt("Go"), Content(Kind.TEXT, "Half")), (object(),), (Unknown("novelty"),)).steps
    assert (step.tail.attempts, step.tail.attempt_open) == (0, True)


def test_an_unknown_record_makes_the_verdict_uncertain_only_at_the_end():
    assert built((Prompt("Go"),), (Unknown("novelty"),), ANSWER).certain
    judgement = built((Prompt("Go"),), ANSWER, (Unknown("novelty"),)).judgement
    assert not judgement.certain
    assert "novelty" in judgement.message


def test_a_file_of_unknown_records_is_never_a_confident_empty():
    judgement = built((Unknown("novelty"),), (TurnEnded(),)).judgement
    assert (judgement.verdict, judgement.certain) == ("empty", False)


def test_a_side_call_counts_with_its_step():
    side = SideCall("advisor", "other", Tokens(100, 10))
    assert built((Prompt("Go"), Usage(Tokens(1, 2)), *ANSWER, side)).tokens.counts[:2] == (101, 12)


def test_ten_thousand_tools_in_one_call_are_all_kept():
    asked = [(ToolAsked(str(n), "bash", {}),) for n in range(10_000)]
    ended = [(ToolEnded(str(n)),) for n in range(10_000)]
    step = built((Prompt("Go"),), *asked, (AttemptEnded("tool_use"),), *ended).steps[0]
    assert Counter(tool.state for tool in step.tail.tools) == {"ok": 10_000}


@pytest.mark.parametrize(
    ("said", "cause", "resets"),
    [
        ("401 Incorrect API key provided", "auth", None),
        ('{"error":{"code":429,"message":"Slow down","status":"RESOURCE_EXHAUSTED"}}', "rate_limit", None),
        ("You've hit your usage limit. Try again at 4:05 PM.", "rate_limit", "at 4:05 PM"),
        ("Claude AI usage limit reached|1790000000", "rate_limit", "at 2026-09-21T14:13:20Z"),
        ("Codex ran out of room in the model's context window.", "bad_request", None),
        ("the file has 401 lines and a rate limit exceeded", "other", None),
    ],
)
def test_a_cause_comes_from_how_an_error_begins(said, cause, resets):
    conversation = built((Prompt("Go"), AttemptFailed(said)))
    assert (conversation.cause, conversation.steps[0].error.resets) == (cause, resets)
    assert (resets or "resume") in conversation.advice
