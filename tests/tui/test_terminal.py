"""The installed program in a real pseudo-terminal."""

import signal
import sys

import pytest

from tests.support.litany import answer, delta, failure, unfinished
from tests.support.reading import until
from tests.support.terminal import Terminal

RESTORED = (b"\x1b[?1049l", b"\x1b[?25h", b"\x1b[?1000l")


def assert_restored(terminal):
    assert terminal.modes == terminal.modes_before
    last_frame = terminal.output.rindex(b"yog-inspect  ")
    assert [code for code in RESTORED if code not in terminal.output[last_frame:]] == []


def test_a_run_streams_retries_and_dies_with_no_key_pressed(workspace, driver, program):
    with program.terminal(workspace, size=(80, 24)) as terminal:
        terminal.wait_for("No conversations here yet")
        agent = workspace.agent("Mender")
        driver.lock(agent.lock).stream(agent, failure(429, "Slow down"))
        terminal.wait_for("retrying: 429 Slow")
        driver.write(agent.response(), unfinished("x [/src/a] y")).write(agent.response(), delta(" and more"))
        terminal.wait_for("x [/src/a] y and more▌")
        driver.kill()
        terminal.wait_for("■ Killed here")
        terminal.wait_for("2 ■ killed")
        terminal.press("q")
        assert terminal.wait_for_exit() == 0
        assert_restored(terminal)


@pytest.mark.parametrize(
    ("end", "code"),
    [
        (lambda terminal: terminal.press("\x03"), 0),
        (lambda terminal: terminal.process.send_signal(signal.SIGTERM), 143),
        (lambda terminal: terminal.process.send_signal(signal.SIGINT), 130),
    ],
    ids=["ctrl-c", "sigterm", "sigint"],
)
def test_the_terminal_is_restored(workspace, program, end, code):
    workspace.agent("A", answer())
    with program.terminal(workspace) as terminal:
        terminal.wait_for("complete")
        end(terminal)
        assert terminal.wait_for_exit() == code
        assert_restored(terminal)


def test_a_crash_of_the_reader_ends_the_screen_and_restores_the_terminal(workspace, program):
    workspace.agent("A", answer())
    broken = (
        "import sys, inspector.cli.main as cli, inspector.live.views as v; v.Transcript = None; sys.exit(cli.main())"
    )
    with Terminal((sys.executable, "-c", broken, workspace.path), program.env, cwd=program.home) as terminal:
        terminal.wait_for("complete")
        terminal.press("t")
        assert terminal.wait_for_exit() == 70
        assert b"TypeError" in terminal.output
        assert_restored(terminal)


def test_it_survives_every_view_at_20_by_5_and_grows_back(workspace, program):
    workspace.agent("A", answer())
    workspace.agent("B", failure(401, "Bad key"))
    with program.terminal(workspace, size=(20, 5)) as terminal:
        terminal.wait_for("✗ B")
        terminal.press("12345tzteessccmm?")
        terminal.wait_for("Help")
        terminal.press("?2")
        terminal.resize(120, 40)
        terminal.wait_for("the provider rejected the credentials (401 Bad key)")
        assert terminal.process.poll() is None


def test_the_demo_is_in_flight_at_once_and_cleans_up(program):
    with program.terminal("--demo", size=(140, 40)) as terminal:
        terminal.wait_for("● FixCheckout")
        terminal.wait_for("Coupons")
        terminal.wait_for("Enter open")
        terminal.press("\rf")
        terminal.wait_for("Steps")
        terminal.wait_for("● in flight")
        for words in ("■ MigrateDb", "✗ SyncPrices", "▲ WriteReport"):
            terminal.wait_for(words)
        terminal.press("q")
        assert terminal.wait_for_exit() == 0
    assert not list(program.temporary.iterdir())


def test_the_demo_cleans_up_even_after_a_sigkill(program):
    with program.terminal("--demo") as terminal:
        terminal.wait_for("● FixCheckout")
    assert until(lambda: not list(program.temporary.iterdir()))
