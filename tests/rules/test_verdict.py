"""Each row of the verdict's table, and the order of the rows, on real workspaces."""

import shlex
import time

import pytest

from inspector import Evidence
from inspector.queries.families import with_descendants
from inspector.rules.exit_code import exit_code
from tests.support.clock import StoppedClock
from tests.support.litany import END, START, Workspace, answer, asking, event, failure, finish, unfinished
from tests.support.reading import backdate, decision, only, read


@pytest.mark.parametrize(
    ("response", "verdict", "cause", "code"),
    [
        (answer(), "finished", None, 0),
        (failure() + answer(), "finished", None, 0),
        (failure(401), "failed", "auth", 1),
        (failure(403), "failed", "auth", 1),
        (event("error", kind="auth", message="no key") + END, "failed", "auth", 1),
        (failure(429), "failed", "rate_limit", 1),
        (failure(400, "prompt is too long: 240312 tokens > 200000"), "failed", "bad_request", 1),
        (failure(503, "the 401 page is down"), "failed", "provider", 1),
        (event("error", kind="transport", message="reset") + END, "failed", "transport", 1),
        (event("error", kind="parse", message="429") + END, "failed", "other", 1),
        (b"", "killed", "no_response", 3),
        (unfinished(), "killed", "mid_call", 3),
        (answer(reason="length"), "incomplete", "output_limit", 5),
        (asking(), "killed", "between_steps", 3),
        (answer(reason="tool_use"), "finished", None, 0),
        (answer(reason="refusal"), "incomplete", "refusal", 5),
        (answer(reason="pause"), "incomplete", "paused", 5),
        (START + finish(), "incomplete", "no_answer", 5),
        (answer(" \n"), "incomplete", "no_answer", 5),
    ],
)
def test_the_newest_step_decides_a_run_at_rest(workspace, response, verdict, cause, code):
    workspace.agent("A", failure(500), response)
    conversation = only(workspace)
    assert (*decision(conversation), exit_code([conversation]), conversation.step) == (
        verdict,
        cause,
        code,
        2,
    )
    assert (conversation.advice is None) == (verdict == "finished")


def test_the_first_row_that_matches_wins(workspace):
    agent = workspace.agent("A", answer(reason="refusal"))
    later_rows_first = [
        (lambda: agent.heard(2, "And?"), ("waiting", "unanswered_message")),
        (agent.mail, ("waiting", "undelivered_mail")),
        (lambda: agent.step(asking()), ("killed", "between_steps")),
        (lambda: agent.tool(output=None), ("killed", "in_tool")),
        (lambda: agent.mark("budget-exhausted"), ("incomplete", "budget")),
        (lambda: agent.hold("risky"), ("waiting", "approval")),
        (lambda: agent.step(answer(reason="length")), ("incomplete", "output_limit")),
        (lambda: agent.step(unfinished()), ("killed", "mid_call")),
        (lambda: agent.step(failure(401)), ("failed", "auth")),
        (lambda: agent.mark("abandoned"), ("killed", "by_operator")),
    ]
    for add, expected in later_rows_first:
        add()
        assert decision(only(workspace)) == expected


def test_no_call_is_empty_even_if_it_was_stopped(workspace):
    workspace.agent("A").mark("abandoned")
    assert (decision(only(workspace)), exit_code(read(workspace))) == (("empty", "no_calls"), 4)


def test_fresh_mail_is_a_hand_over_for_three_seconds(workspace):
    workspace.agent("A", failure()).mail(at=1_800_000_000)
    assert decision(only(workspace, clock=StoppedClock(1_800_000_002.9))) == ("running", "starting")
    assert decision(only(workspace, clock=StoppedClock(1_800_000_003.1))) == ("failed", "provider")


def test_a_stepless_child_is_starting_only_while_its_parent_runs(workspace, driver):
    parent = workspace.agent("Parent", answer())
    workspace.agent("Child", parent=parent)
    assert decision(read(workspace)[1]) == ("empty", "no_calls")
    driver.lock(parent.lock)
    assert decision(child := read(workspace)[1]) == ("running", "starting")
    assert not child.needs_attention


def test_what_a_held_lock_is_doing(workspace, driver):
    agent = workspace.agent("A")
    agent.mark("abandoned")
    driver.lock(agent.lock)
    in_order = [
        (lambda: None, "between_steps"),
        (lambda: driver.stream(agent, unfinished()), "streaming"),
        (lambda: driver.write(agent.response(), failure(429)), "retrying"),
        (lambda: driver.write(agent.response(), asking()).close(agent.response()), "between_steps"),
        (lambda: agent.tool(output=None), "in_tool"),
    ]
    for act, cause in in_order:
        act()
        assert (decision(only(workspace)), exit_code(read(workspace))) == (("running", cause), 7)


def test_silence_is_shown_and_past_the_limit_needs_attention(workspace, driver):
    driver.lock(workspace.agent("A", unfinished()).lock)
    quiet, stalled = (only(workspace, clock=StoppedClock(workspace.then + late)) for late in (599.5, 601.5))
    assert (decision(quiet), quiet.needs_attention) == (("running", "streaming"), False)
    assert (decision(stalled), stalled.needs_attention) == (("running", "stalled"), True)
    assert "9m59s" in quiet.message
    assert "silent for 10m01s" in stalled.message


def test_a_parent_that_waits_for_a_busy_child_is_not_stalled(workspace, driver):
    parent = workspace.agent("Parent", asking("wait"))
    parent.tool("wait", output=None)
    child = workspace.agent("Child", parent=parent)
    backdate(workspace.path, 3600)
    driver.lock(parent.lock).lock(child.lock).stream(child, unfinished())
    assert decision(read(workspace)[0]) == ("running", "in_tool")


@pytest.mark.parametrize("mark", ["abandoned", "budget-exhausted"])
def test_a_stale_mark_on_a_resumed_run_means_nothing(workspace, mark):
    agent = workspace.agent("A", unfinished(), answer())
    agent.mark(mark)
    assert only(workspace).verdict != "finished"
    agent.commit("b")
    assert only(workspace).verdict == "finished"


@pytest.mark.parametrize("program", ["litany", "lernie"])
def test_packed_marks_count_and_name_the_program(workspace, program):
    agent = workspace.agent("A", answer())
    refs = workspace.write("repo.git/packed-refs", f"# pack-refs\n{'a' * 40} refs/{program}/abandoned/{agent.id}\n")
    judgement = only(workspace).judgement
    assert (judgement.cause, judgement.evidence) == ("by_operator", Evidence(str(refs), 2))
    assert judgement.resume.startswith(f"{program} advance ")


def test_the_evidence_of_a_failure_is_its_error_line(workspace):
    response = workspace.agent("A").step(failure() + START + failure(401))
    assert only(workspace).evidence == Evidence(str(response), 4)


@pytest.mark.parametrize(
    ("response", "words", "is_said"),
    [
        (failure(429), "may have been cut while waiting", True),
        (failure(429) * 3, "may have been cut while waiting", False),
        (failure(401), "may have been cut while waiting", False),
        (answer()[:-1], "only the last newline", True),
    ],
)
def test_the_sentence_owns_up_to_what_the_bytes_leave_open(workspace, response, words, is_said):
    workspace.agent("A", response)
    assert (words in only(workspace).message) == is_said


def test_a_step_with_no_response_quotes_its_stderr(workspace):
    log = workspace.agent("A", b"").file("stderr.log", "bz: unknown provider\n")
    judgement = only(workspace).judgement
    assert "bz: unknown provider" in judgement.message
    assert judgement.evidence.path == str(log)


def test_an_alarming_log_sets_nothing(workspace):
    agent = workspace.agent("A", answer())
    workspace.write(f"steps/{agent.id}/driver.log", "error: fatal: panicked\n")
    assert only(workspace).verdict == "finished"


def test_the_resume_command_is_safely_quoted(tmp_path):
    workspace = Workspace(tmp_path / "it's $(here); ws")
    agent = workspace.agent("A", unfinished())
    assert shlex.split(only(workspace).resume) == ["litany", "advance", str(workspace.path), agent.id]


@pytest.mark.parametrize(("commands", "warns"), [("aaa", True), ("baa", False), ("aba", False), ("baaa", True)])
def test_the_same_failing_call_three_times_running_is_pointed_out(workspace, commands, warns):
    agent = workspace.agent("A")
    for command in commands:
        agent.ran(f"make {command}", exit_code=2)
    assert ("failed 3 times running" in (only(workspace).warning or "")) == warns


def test_the_exit_code_is_the_worst_of_those_that_count(workspace, driver):
    makers = [
        (lambda: workspace.agent("Finished", answer()), 0),
        (lambda: driver.lock(workspace.agent("Running", unfinished()).lock), 7),
        (lambda: workspace.agent("Waiting", answer()).mail(at=time.time() - 60), 6),
        (lambda: workspace.agent("Incomplete", answer(reason="length")), 5),
        (lambda: workspace.agent("Empty"), 4),
        (lambda: workspace.agent("Killed", unfinished()), 3),
        (lambda: workspace.agent("Failed", failure()), 1),
    ]
    for make, code in makers:
        make()
        assert exit_code(read(workspace)) == code


@pytest.mark.parametrize(
    ("excuse", "code"),
    [(lambda child: None, 1), (lambda child: child.mark("returned"), 0), (lambda child: child.role("compactor"), 0)],
    ids=["untold", "parent told", "housekeeping"],
)
def test_a_failed_child_counts_unless_it_is_excused(workspace, excuse, code):
    excuse(workspace.agent("Child", failure(), parent=workspace.agent("Parent", answer())))
    parent, child = tree = read(workspace)
    assert (parent.verdict, parent.trouble_below) == ("finished", 1)
    assert (exit_code(tree), exit_code(tree, strict=True)) == (code, 1)
    assert exit_code(with_descendants(tree, [child.key])) == 1


def test_a_running_child_counts_whatever_its_parent_was_told(workspace, driver):
    child = workspace.agent("Child", unfinished(), parent=workspace.agent("Parent", answer()))
    child.mark("returned")
    driver.lock(child.lock)
    assert exit_code(read(workspace)) == 7


def test_the_evidence_of_a_kill_is_the_last_line(workspace):
    response = workspace.agent("A").step(unfinished())
    assert only(workspace).evidence == Evidence(str(response), 3)
