"""The list of many conversations, and the calls for the operator."""

import re

import pytest

from tests.support import claude
from tests.support.litany import answer, asking, failure, unfinished
from tests.support.reading import until

OPENING = {"on_list": True, "size": (80, 24)}


@pytest.fixture
def runs(workspace):
    for number in range(40):
        workspace.then += 1
        ending = failure(401, "Bad key") if number % 10 == 0 else answer()
        workspace.agent(f"ReviewTheOpenPullRequestNumber{number:02}", ending)
    workspace.then += 1
    workspace.agent("Held", asking("rm -r build")).hold("needs approval")
    return workspace


def names(operator):
    return [each.name[-4:] for each in operator.app.browser.panes.conversations.listed]


async def test_it_opens_on_the_list_with_the_most_urgent_first(runs, operator):
    assert (operator.is_on_list, operator.at[0]) == (True, "Held")
    assert names(operator)[:6] == ["Held", "er30", "er20", "er10", "er00", "er39"]
    assert "1 approval · 4 failed: auth" in operator.text


async def test_a_cut_name_keeps_the_part_that_differs(runs, operator):
    assert all(f"Number{number} " in operator.text for number in (30, 20, 39))


@pytest.mark.parametrize("words", ["failed", "auth", "bad key", "litany 401"])
async def test_the_filter_looks_in_every_column(runs, operator, words):
    operator.types("F", *words, "enter")
    await operator.until(lambda: names(operator) == ["er30", "er20", "er10", "er00"])


async def test_a_click_on_a_title_sorts_and_another_reverses(runs, operator):
    await operator.clicks("Conversation  ")
    assert names(operator)[:3] == ["Held", "er00", "er01"]
    await operator.clicks("Conversation↓")
    assert names(operator)[:2] == ["er39", "er38"]
    await operator.presses("S")
    assert "State↓" in operator.text


async def test_keys_typed_right_after_enter_act_on_that_conversation(runs, operator):
    operator.types("j", "enter", "2")
    await operator.sees("[2 Attempts]")
    await operator.sees("Bad key")
    assert operator.at == ("ReviewTheOpenPullRequestNumber30", 1)


class TestAGrowingList:
    @pytest.fixture
    def runs(self, workspace):
        for name in "AB":
            workspace.agent(name, answer())
        return workspace

    async def test_it_takes_the_room_of_the_steps_once_it_needs_it(self, runs, operator):
        await operator.pilot.resize_terminal(120, 40)
        await operator.sees("Framing")
        for number in range(25):
            runs.agent(f"Late{number}", answer())
        await operator.until(lambda: len(re.findall(r"✓ Late\d+ ", operator.text)) == 25)
        assert "Framing" not in operator.text


async def test_after_a_key_the_cursor_stays_with_its_run(runs, operator):
    await operator.presses("d")
    runs.then += 5
    runs.agent("Newer", asking()).hold("needs approval")
    await operator.sees("2 approvals")
    assert (names(operator)[0], operator.at[0]) == ("ewer", "Held")


class TestOneSession:
    @pytest.fixture
    def runs(self, tmp_path):
        write = {"file_path": "/work/NEWS", "content": "Fixed.\n"}
        return claude.write_session(
            tmp_path,
            *(claude.prompt("First"), claude.calling(), claude.result(failed=True), claude.reply(key="msg_2")),
            *(claude.prompt("Second"), claude.calling("Write", write, "toolu_2", key="msg_3")),
            *(claude.result(call="toolu_2"), claude.reply(key="msg_4")),
        )

    async def test_p_jumps_between_prompts(self, runs, operator):
        for key, seq in (("P", 3), ("P", 1), ("p", 3)):
            await operator.presses(key)
            assert operator.at[1] == seq

    async def test_p_and_x_work_in_the_transcript_too(self, runs, operator):
        transcript = operator.app.browser.panes.transcript
        await operator.presses("t", "g", "p")
        assert transcript.entry.text == "Second"
        await operator.presses("P")
        assert transcript.entry.text == "First"
        for expected in ((True, False), (False, True), (True, True)):
            await operator.presses("x")
            assert ("Bash" in operator.text, "NEWS" in operator.text) == expected

    async def test_x_keeps_failed_tools_then_writes_then_all(self, runs, operator):
        for expected in (["001"], ["003"], ["001", "002", "003", "004"]):
            await operator.presses("x")
            assert [f"00{seq}" for seq in range(1, 5) if f"00{seq} " in operator.text] == expected


def test_a_run_that_comes_to_need_you_calls_but_an_old_one_does_not(workspace, driver, program):
    workspace.agent("Old", failure())
    driver.lock(workspace.agent("Mender", unfinished()).lock)
    with program.terminal(workspace, "--notify") as terminal:
        terminal.wait_for("1 running")
        driver.kill()
        terminal.wait_for("Mender: killed")
        until(lambda: b"\a\x1b]9;yog-inspect: Mender: killed" in terminal.output)
        assert b"\x1b]2;(2) yog-inspect\a" in terminal.output
        assert b"Old: failed" not in terminal.output


def test_with_no_run_anywhere_the_screen_waits_for_the_first(program):
    with program.terminal() as terminal:
        terminal.wait_for("No conversations here yet")
        claude.write_session(program.home / ".claude", claude.prompt("Latecomer"), claude.reply())
        terminal.wait_for("Latecomer")


async def test_the_summary_the_errors_and_a_search_follow_the_filter(runs, operator):
    operator.types("F", *"Number1", "enter")
    await operator.presses("s")
    await operator.until(lambda: re.search(r"Conversations +10\b", operator.text))
    await operator.presses("e")
    await operator.sees("1 not recovered")
    await operator.searches("Bad key")
    await operator.sees("1 line")
