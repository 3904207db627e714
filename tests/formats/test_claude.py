import re
from functools import partial

import pytest

from inspector.model.step import UNNUMBERED
from tests.support import claude
from tests.support.claude import SESSION, prompt, reply, row, write_session
from tests.support.clock import SkippingClock
from tests.support.reading import decision, framings, glance, only, read, step_in_full, summary_of
from tests.support.recordings import ROOT

TOOL = {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"command": "make"}}


@pytest.fixture
def session(tmp_path):
    return partial(write_session, tmp_path)


@pytest.fixture
def register(tmp_path, driver):
    return lambda status="busy", **fields: claude.register(tmp_path, driver.pid, status, **fields)


@pytest.mark.parametrize("fields", [{}, {"requestId": "req_1"}])
def test_rows_of_one_message_are_one_step_and_their_usage_is_not_summed(session, fields):
    (step,) = only(session(prompt(), reply(output=9, **fields), reply(output=159, **fields))).steps
    assert step.tail.tokens[:2] == (5, 159)


def test_an_old_versions_placeholder_count_is_unknown(session):
    assert only(session(prompt(), reply(output=1, reason=None))).tokens.output is None


def test_an_unknown_record_is_skipped_and_counted(session, program):
    path = session(prompt(), {"type": "novelty"}, reply(), {"type": "novelty"})
    assert (only(path).verdict, only(path).facts.skipped) == ("finished", (("novelty", 2),))
    assert "2 unknown records skipped: 2 novelty" in program("steps", path).stderr


def test_a_lone_surrogate_loses_no_record(session):
    assert only(session(prompt(), reply({"type": "text", "text": "a\udcb2"}))).steps[0].tail.text == "a\ufffd"


@pytest.mark.parametrize("run", ["claude-session/2.1.358/fork", "pi-session/0.7x/fork"])
def test_calls_that_a_fork_copied_count_once(run):
    tree = read(ROOT / run)
    shorter, longer = sorted(len(each.steps) for each in tree)
    totals = summary_of(ROOT / run)
    assert (totals.steps, totals.copied_steps) == (longer, shorter)


def test_siblings_with_equal_counts_both_count(session):
    session(prompt(), reply(key="msg_a"))
    sibling = session(prompt(), reply(key="msg_b"), name=SESSION.replace("1", "2"))
    assert summary_of(sibling.parent).tokens.output == 18


def test_a_last_tool_call_with_its_process_gone_is_killed_not_waiting(session, register, driver):
    register("waiting")
    path = session(prompt(), reply(TOOL, reason="tool_use"))
    assert decision(only(path)) == ("waiting", "approval")
    driver.kill()
    assert (decision(only(path)), only(path).state_doubt) == (("killed", "in_tool"), None)


def test_a_pid_that_another_process_now_has_is_no_driver(session, register):
    register(procStart="1")
    assert framings(only(session(prompt()))) == ["killed"]


def test_with_no_record_of_the_process_the_state_is_uncertain(session):
    assert only(session(prompt())).message.startswith("Probably killed")


def test_a_process_that_waits_for_its_user_is_at_rest(session, register):
    register("idle")
    assert only(session(prompt(), reply())).verdict == "finished"


def test_a_turn_silent_for_ten_minutes_is_running_with_the_silence_shown(session, register):
    register()
    conversation = only(session(prompt()), clock=SkippingClock(545))
    assert (conversation.verdict, framings(conversation)) == ("running", ["in_flight"])
    assert "silent for 10m" in conversation.message


def test_a_call_on_its_16th_429_shows_the_retry_loop(session, register, program):
    register()
    refused = row("system", subtype="api_error", error={"status": 429, "message": "Rate limited"}, retryInMs=30_000)
    path = session(prompt(), *[refused] * 16)
    assert decision(only(path)) == ("running", "retrying")
    assert "attempt 17 is next" in only(path).message
    assert re.search("● Go. +retrying .* 429 Rate limited", program("list", path).stdout)


def test_a_line_of_15_mb_is_read(session):
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": "x" * 15_000_000}
    path = session(prompt(), reply(TOOL, reason="tool_use"), prompt([result]), reply(key="msg_2"))
    assert framings(only(path)) == ["complete", "complete"]
    assert len(dict(step_in_full(path)[0].results)["toolu_1"].output) == 15_000_000


def test_a_glance_at_a_long_session_gives_its_name_and_verdict(session):
    rows = [each for n in range(1000) for each in (prompt(f"Task {n}\n{'x' * 2000}"), reply(key=f"msg_{n}"))]
    glanced = glance(session(*rows, prompt()))[0]
    assert (glanced.facts.name, decision(glanced), glanced.steps[0].seq) == (
        "Task 0",
        ("killed", "mid_call"),
        UNNUMBERED,
    )


@pytest.mark.parametrize(
    ("text", "expected"), [("<task>Again.</task>", ["killed", "complete"]), ("<system-reminder>Hi", ["complete"])]
)
def test_only_claude_codes_own_tags_join_the_turn(session, text, expected):
    assert framings(only(session(prompt(), prompt(text), reply()))) == expected


def test_a_title_in_the_middle_of_a_long_file_can_be_chosen(session, program):
    turns = [each for n in range(150) for each in (prompt("x" * 3000), reply(key=f"msg_{n}"))]
    path = session(*turns[:150], {"type": "custom-title", "customTitle": "Billing"}, *turns[150:])
    assert program("check", path, "-c", "Bill").returncode == 0


def test_a_session_that_opens_with_a_huge_line_is_found_in_its_folder(session):
    huge = {"type": "user", "message": {"content": "x" * 2_000_000}, "sessionId": SESSION}
    assert only(session(huge, reply()).parent).verdict == "finished"


def test_the_process_is_found_when_projects_is_a_link(session, register, tmp_path):
    session(prompt())
    register()
    (tmp_path / "disk").mkdir()
    (tmp_path / "projects").symlink_to((tmp_path / "projects").rename(tmp_path / "disk/projects"))
    assert only(tmp_path / "projects").verdict == "running"


def test_counts_that_went_through_a_data_frame_still_count(session):
    assert only(session(prompt(), reply(output=159.0))).tokens.output == 159


def test_a_process_that_only_keeps_a_background_shell_is_at_rest(session, register):
    register("shell")
    assert only(session(prompt(), reply())).verdict == "finished"
