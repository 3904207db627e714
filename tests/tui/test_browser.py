import re

import pytest
from textual.events import MouseScrollDown, Paste, Resize

from inspector.tui.widgets.paragraphs import lay_out
from tests.support import recordings
from tests.support.litany import answer, delta, failure, finish, unfinished


@pytest.fixture
def runs(workspace):
    workspace.lead = lead = workspace.agent("Lead").ran("cat money.py", "def split(): ...").ran("make", exit_code=2)
    lead.step(failure(529) + answer("The fault is in money.py."))
    workspace.agent("Auditor", answer("Looking."), failure(401, "Bad key"), parent=lead)
    workspace.agent("Tidier", answer(), parent=lead).role("compactor")
    workspace.agent("Writer", answer("All about money.py."))
    return workspace


async def test_it_opens_on_the_trouble_with_its_verdict_and_advice(runs, operator):
    assert operator.at == ("Auditor", 2)
    for words in ("Lead › Auditor", "rejected the credentials", "Fix the API key", "$ litany advance", "Lead ✗1↓"):
        assert words in operator.text


async def test_one_key_opens_the_evidence_at_its_line(runs, operator):
    await operator.presses("k", "v")
    await operator.sees('►1 {"type":"error"')


async def test_enter_on_an_error_goes_to_its_step(runs, operator):
    await operator.presses("e", "g")
    assert "✓ recovered" in operator.text
    await operator.presses("enter")
    assert operator.at == ("Lead", 3)
    assert "[2 Attempts]" in operator.text


async def test_n_goes_from_problem_to_problem(runs, operator):
    await operator.presses("K", "g")
    for key, expected in (("n", ("Lead", 2)), ("n", ("Lead", 3)), ("N", ("Lead", 2)), ("G", ("Lead", 3))):
        await operator.presses(key)
        assert operator.at == expected
    await operator.presses("n")
    assert operator.at == ("Auditor", 2)


async def test_search_goes_to_the_first_mention_and_on_to_the_next(runs, operator):
    await operator.searches("money.py")
    await operator.presses("enter")
    await operator.sees("1 of 3 steps")
    assert (operator.at, "[3 Tools]" in operator.text) == (("Lead", 1), True)
    await operator.presses("n", "n")
    assert operator.at == ("Writer", 1)
    await operator.presses("escape", "escape")
    assert "of 3 steps" not in operator.text
    await operator.searches("[/nowhere]")
    await operator.sees("No match")


async def test_a_repeated_search_finds_what_was_written_since(runs, operator):
    await operator.searches("latecomer")
    await operator.sees("No match")
    runs.lead.step(answer("A latecomer."))
    await operator.until(lambda: any(each.step_count == 4 for each in operator.app.browser.snapshot.rows))
    await operator.searches("latecomer")
    await operator.presses("enter")
    await operator.sees("1 of 1 step")
    assert operator.at == ("Lead", 4)


def test_keys_typed_ahead_keep_their_order(runs, program):
    with program.terminal(runs, size=(120, 40)) as terminal:
        terminal.wait_for("  1 needs you · 3 conversations")  # Nothing is left to read.
        terminal.wait_for("Bad key")
        terminal.press("\rKg3/quit")
        terminal.wait_for("def split")
        terminal.press("x\x7fe\r?")
        terminal.wait_for("Up and down")
        terminal.wait_for("“quite” not found")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (("/", *"money", "enter", "n", "n", "n"), "3 of 3 steps"),
        (("/", *"money", "enter", "t"), "Transcript · Lead"),
        (("F", *"wri", "tab", "t"), "Transcript · Writer"),
        (("F", *"wri", "escape", "c"), "Auditor"),
    ],
)
async def test_keys_typed_right_after_a_prompt_closes_take_effect(runs, operator, keys, words):
    operator.types(*keys)
    await operator.settles()
    await operator.sees(words)


async def test_pasted_text_reaches_the_prompt_before_enter_does(runs, operator):
    operator.types("/")
    operator.app.post_message(Paste("money.py\n"))
    operator.types("enter")
    await operator.sees("Search · “money.py”")


async def test_the_key_bar_offers_what_fits_and_always_help_and_quit(runs, operator):
    assert "C changes" in operator.text
    await operator.pilot.resize_terminal(50, 20)
    await operator.sees("R resume  Esc all runs  ? help  q quit")
    await operator.presses("t")
    assert "Esc back  Enter fold" in operator.text
    await operator.presses("/")
    assert ("Enter done  Esc cancel" in operator.text, "q quit" in operator.text) == (True, False)


async def test_conversations_are_filtered_by_name_and_by_need(runs, operator):
    def listed():
        return [each.name for each in operator.app.browser.panes.conversations.listed]

    assert listed() == ["Lead", "Auditor", "Writer"]
    await operator.presses("F", *"wri", "enter")
    assert (listed(), operator.at) == (["Writer"], ("Writer", 1))
    await operator.presses("escape", "a")
    assert listed() == ["Lead", "Auditor"]
    await operator.presses("escape", ".")
    assert "Tidier" in listed()


async def test_what_the_copy_keys_copy(runs, operator):
    await operator.presses("y")
    assert operator.app.clipboard.encode() == failure(401, "Bad key").split(b"\n")[0]
    await operator.presses("k", "y")
    assert operator.app.clipboard == "Looking."
    await operator.presses("5", "y")
    assert operator.app.clipboard.endswith("/001/response.json")
    await operator.presses("r")
    assert operator.app.clipboard.startswith("litany advance ")
    await operator.presses("Y")
    assert operator.app.clipboard.startswith("# Lead › Auditor: failed (auth)")


async def test_the_transcript_folds_tool_output_and_leads_back_to_the_step(runs, operator):
    await operator.presses("K", "t")
    assert "│ def split" not in operator.text
    await operator.presses("z")
    assert "│ def split" in operator.text
    await operator.presses("z")
    await operator.searches("make")
    await operator.presses("o")
    assert operator.at == ("Lead", 2)


async def test_the_mouse_picks_conversations_steps_and_tabs(runs, operator):
    for words in ("✓ Lead", "002", "3 Tools"):
        await operator.clicks(words)
    assert (operator.at, "exit 2 in 2s" in operator.text) == (("Lead", 2), True)
    await operator.clicks("help")
    await operator.sees("Up and down")


async def test_actions_are_in_the_command_palette(runs, operator):
    operator.types("ctrl+p")
    await operator.sees("Search for commands")
    operator.types(*"all errors")
    await operator.until(lambda: "List all errors" in operator.text and "Quit" not in operator.text)
    operator.types("enter")
    await operator.sees("1 not recovered, 1 recovered")


async def test_tabs_files_groupings_and_themes_each_have_their_keys(runs, operator):
    for keys, words in (
        (("l",), "[2 Attempts]"),
        (("left", "h"), "[5 Raw]"),
        (("]",), "file 2 of"),
        (("[",), "file 1 of"),
        (("tab",), "m maximise"),
        (("shift+tab",), "n next problem"),
    ):
        await operator.presses(*keys)
        assert words in operator.text
    await operator.presses("s")
    grouping = operator.app.browser.selection.summary_by
    await operator.presses("tab", "d")
    assert operator.app.browser.selection.summary_by not in (grouping, None)
    assert not operator.app.current_theme.dark


async def test_a_double_click_opens_a_row_and_a_click_opens_a_fold(runs, operator):
    await operator.presses("e")
    await operator.clicks("✓ recovered", times=2)
    assert operator.at == ("Lead", 3)
    await operator.presses("t")
    await operator.clicks("▸ exit 0")
    assert "│ def split" in operator.text


async def test_any_pane_can_be_maximised(runs, operator):
    for key, own, other in (("enter", "1 Output", "Framing"), ("escape", "Framing", "1 Output")):
        await operator.presses(key, "m")
        assert (own in operator.text, other in operator.text, "Writer" in operator.text) == (True, False, False)
        await operator.presses("m")


async def test_it_follows_the_newest_step_until_the_operator_moves(runs, operator, driver):
    lead = runs.lead
    driver.lock(lead.lock).stream(lead, unfinished("Fourth"))
    await operator.sees("1 running")
    await operator.presses("f")
    await operator.sees("Fourth▌")
    driver.write(lead.response(), finish()).stream(lead, unfinished("Fifth"))
    await operator.sees("Fifth▌")
    await operator.presses("k")
    driver.write(lead.response(), delta("!") + finish()).stream(lead, unfinished("Sixth"))
    await operator.sees("Sixth")
    assert (operator.at, "paused: f follows" in operator.text) == (("Lead", 4), True)


class TestAHugeText:
    @pytest.fixture
    def runs(self, workspace):
        workspace.agent("A", answer("x" * 15_000_000))
        return workspace

    async def test_its_raw_bytes_are_shown_a_page_at_a_time(self, runs, operator):
        await operator.presses("5")
        for key, words in ((">", "page 2 of"), ("<", "page 1 of")):
            await operator.presses(key)
            await operator.sees(words)

    async def test_it_is_cut_and_the_cut_is_marked(self, runs, operator):
        paragraphs = operator.app.browser.panes.detail.paragraphs
        assert "… 14,600,000 characters cut here. Raw has them all." in [each.spans[0].text for each in paragraphs]


class TestALongTranscript:
    @pytest.fixture
    def runs(self, workspace):
        agent = workspace.agent("A", answer())
        for number in range(1, 5001):
            agent.said(number, f"Message **{number}**")
        return workspace

    async def test_its_end_is_reached_without_laying_out_the_middle(self, runs, operator):
        before = lay_out.cache_info().misses
        await operator.presses("t", "G")
        assert "Message 5000" in operator.text
        assert lay_out.cache_info().misses - before < 200


class TestScrolling:
    @pytest.fixture
    def runs(self, workspace):
        workspace.agent("A", *[answer()] * 59, answer("\n".join(f"line {number}." for number in range(300))))
        return workspace

    async def test_the_wheel_and_the_scroll_bar_move_text_and_lists(self, runs, operator):
        panes, pilot = operator.app.browser.panes, operator.pilot
        panes.detail.post_message(MouseScrollDown(panes.detail, 5, 5, 0, 0, 0, False, False, False))
        await operator.until(lambda: "\n line 2." not in operator.text and "\n line 3." in operator.text)
        await pilot.click(offset=(119, 38))
        await operator.sees("\n line 30.")
        thumb = panes.steps.region.bottom - 1
        await pilot.mouse_down(offset=(119, thumb))
        await pilot.hover(offset=(119, 0))
        await pilot.mouse_up(offset=(119, 0))
        await operator.sees(" 001 ")
        assert operator.at == ("A", 60)

    async def test_keys_move_by_the_page_and_to_either_end(self, runs, operator):
        await operator.presses("enter")
        for key, words in (("space", "line 30."), ("G", "line 299."), ("b", "line 270."), ("g", "line 0.")):
            await operator.presses(key)
            assert f"\n {words}" in operator.text


class TestManyAgents:
    @pytest.fixture
    def runs(self, workspace, drivers):
        writers = [drivers() for _ in range(8)]
        for number in range(230):
            agent = workspace.agent(f"Agent{number}")
            writers[number % 8].lock(agent.lock).stream(agent, unfinished())
        for driver in writers:
            driver.do("responses = [fd for path, fd in files.items() if path.endswith('.json')]")
            driver.start(f"while True: [os.write(fd, {delta('more ')!r}) for fd in responses]; time.sleep(0.05)")
        return workspace

    async def test_keys_are_answered_while_230_stream(self, runs, operator):
        await operator.sees("230 running")
        operator.types("J", "2")
        await operator.sees("● Attempt 1 in flight")
        assert operator.at == ("Agent228", 1)


class TestEveryFormat:
    @pytest.fixture(params=[*sorted(set(recordings.STREAMS) - {"litany"}), "opencode-sqlite"])
    def runs(self, request, tmp_path):
        return recordings.STREAMS.get(request.param) or recordings.copy(recordings.DATABASE, tmp_path)

    async def test_every_view_opens(self, runs, operator):
        operator.types("J", "J", "J")
        await operator.presses("2", "3", "4", "5", "v", "1", "t", "z", "e", "s")
        assert re.search(r"Steps +[1-9]", operator.text)


class TestObjectiveAI:
    @pytest.fixture
    def runs(self):
        return recordings.ROOT / "objectiveai/inner_errors.sse"

    async def test_enter_on_an_error_goes_to_the_failing_task(self, runs, operator):
        await operator.presses("e", "G")
        failing = operator.app.browser.panes.errors.current.conversation
        await operator.presses("enter")
        shown = operator.app.browser.snapshot.shown
        assert (shown.id, shown.verdict, bool(shown.parent)) == (failing, "failed", True)


class TestANodeWithNoSteps:
    @pytest.fixture
    def runs(self):
        return recordings.ROOT / "objectiveai/root_error.jsonl"

    async def test_its_evidence_opens(self, runs, operator):
        await operator.presses("c", "g", "enter", "v")
        await operator.sees("►2")


async def test_a_timer_that_is_due_before_it_starts_still_fires(runs, operator):
    """On a busy machine that can be the timer which passes a resize on."""
    fired = []
    operator.app.set_timer(1e-9, lambda: fired.append(True))
    await operator.until(lambda: fired)


@pytest.mark.parametrize("key", "2t")
async def test_a_pane_is_drawn_at_a_new_size_before_it_hears_of_it(runs, operator, key):
    await operator.presses(key)
    wide = operator.text
    await operator.pilot.resize_terminal(20, 20)
    await operator.settles()
    for pane in operator.app.browser.query("Document"):
        pane.disable_messages(Resize)
    await operator.pilot.resize_terminal(120, 40)
    await operator.settles()
    assert re.sub(r"\d+s ago", "", operator.text) == re.sub(r"\d+s ago", "", wide)
