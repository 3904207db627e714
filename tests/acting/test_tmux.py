"""Going to an agent's pane, resuming a run, and being told, against real tmux servers."""

import pytest

from tests.support import claude
from tests.support.litany import unfinished
from tests.support.program import COMMAND
from tests.support.reading import until

AWKWARD = "a b;$(touch hit)'#(touch hit)\"; kill-server ;"


def test_a_row_has_its_pane_and_nothing_else_of_the_environment(tmux, root, program):
    tmux("set-environment", "-g", "PRIVATE", "not-for-show")
    pane = tmux.agent(root, "Asker")
    printed = program("list", "--json").stdout
    assert f'"pane":"{pane}"' in printed
    assert "not-for-show" not in printed and str(tmux.socket) not in printed
    assert f"pane {pane}" in program("check").stdout
    assert not any(b"not-for-show" in path.read_bytes() for path in (program.home / ".cache").rglob("*.db*"))


def test_from_outside_it_attaches_to_the_first_of_the_living(tmux, root, program):
    tmux.agent(root, "Worker", "busy", claude.calling())
    pane = tmux.agent(root, "Asker", "waiting", waitingFor="input needed", session=True)
    with program.terminal("attach") as terminal:
        terminal.wait_for("To come back, detach: C-b d")
        terminal.wait_for("I am Asker")
        assert tmux.shown_pane == pane
        tmux("detach-client", "-s", pane)
        assert terminal.wait_for_exit() == 0


@pytest.mark.parametrize("session", [False, True])
def test_from_inside_it_switches_to_the_chosen_one(tmux, root, session):
    tmux.agent(root, "Asker")
    tmux("split-window", "-d", "-t", pane := tmux.agent(root, "Worker", "busy", claude.calling(), session=session))
    tmux("select-pane", "-t", f"{tmux('display', '-p', '-t', pane, '#{window_id}')}.1")
    with tmux.client() as terminal:
        terminal.press("yog-inspect attach -c Worker\r")
        terminal.wait_for("I am Worker")
        assert tmux.shown_pane == pane


def test_a_pane_of_another_server_is_attached_to_from_inside(servers, root):
    ours, theirs = servers(), servers()
    pane = theirs.agent(root, "Asker")
    with ours.client() as terminal:
        terminal.press("yog-inspect attach\r")
        terminal.wait_for("I am Asker")
        assert theirs.shown_pane == pane


@pytest.mark.parametrize("size", [(80, 24), (180, 50)])
def test_one_key_reaches_the_agent_that_waits_and_the_screen_comes_back(tmux, root, program, size):
    for number in range(30):
        claude.write_session(root, claude.prompt(f"Old {number}", sessionId=f"old{number}"), name=f"old{number}")
    tmux.agent(root, "Worker", "busy", claude.calling())
    pane = tmux.agent(root, "Asker", "waiting", waitingFor="permission prompt")
    with program.terminal(size=size) as terminal:
        terminal.wait_for("A go to its pane")
        terminal.wait_for("1 needs you")
        terminal.press("A")
        terminal.wait_for("I am Asker")
        tmux("detach-client", "-s", pane)
        terminal.wait_for("Old 2")
        terminal.press("q")
        assert terminal.wait_for_exit() == 0
    assert tmux.text_of(pane) == "I am Asker"


def test_with_no_pane_it_says_what_is_known(root, program, monkeypatch, drivers):
    monkeypatch.delenv("TMUX", raising=False)
    path = claude.write_session(root, claude.prompt("Lone"))
    assert "no agent is alive" in program("attach").stderr
    assert "claude --resume" in program("attach", "-c", "Lone").stderr
    claude.register(root, pid := drivers().pid, "idle")
    done = program("attach", path)
    assert (done.returncode, "no tmux pane" in done.stderr, f"pid {pid}" in done.stderr) == (2, True, True)


def test_a_process_that_outlived_its_server_has_no_way(root, program, drivers, tmp_path):
    claude.write_session(root, claude.prompt(), claude.reply())
    claude.register(root, drivers("env", f"TMUX={tmp_path}/gone,1,0", "TMUX_PANE=%7").pid, "idle")
    assert "server has gone" in program("attach").stderr


@pytest.fixture
def dead_run(root, tmp_path, stand_in):
    stand_in("claude", 'printf "%s\\n" "$PWD" "$@" > "$HOME/asked"; echo Back again; read -r line')
    (folder := tmp_path / AWKWARD).mkdir()
    claude.write_session(root, claude.prompt(cwd=str(folder)))
    return [str(folder), "--resume", claude.SESSION]


def test_a_dead_run_is_resumed_only_after_a_yes_with_the_screen_suspended(dead_run, program):
    with program.terminal() as terminal:
        terminal.wait_for("R resume")
        terminal.press("R")
        terminal.wait_for("Resume it with this command?")
        terminal.press("q")
        terminal.wait_for("R resume")
        assert not (program.home / "asked").exists()
        terminal.press("Ry")
        terminal.wait_for("Back again")
        terminal.press("\r")
        terminal.wait_for("R resume")
    assert (program.home / "asked").read_text().splitlines() == dead_run


def test_inside_tmux_it_is_resumed_in_a_new_window_and_nothing_is_parsed(dead_run, tmux, program, tmp_path):
    with tmux.client() as terminal:
        terminal.press("cd; yog-inspect\r")
        terminal.wait_for("R resume")
        terminal.press("Ry")
        terminal.wait_for("Back again")
        assert tmux.shown_pane != tmux.first_pane
    assert (program.home / "asked").read_text().splitlines() == dead_run
    assert not [*tmp_path.rglob("hit"), *program.home.rglob("hit")]


def test_notify_reaches_whoever_looks_at_another_window_and_the_desktop(tmux, workspace, driver, stand_in, program):
    stand_in("notify-send", 'printf "%s\\n" "$@" > "$HOME/sent.tmp"; mv "$HOME/sent.tmp" "$HOME/sent"')
    driver.lock(workspace.agent("Mend #(touch hit)", unfinished()).lock)
    pane, _ = tmux.window("env", "DISPLAY=:9", COMMAND, workspace.path, "--notify")
    until(lambda: "1 running" in tmux.text_of(pane))
    with tmux.client() as terminal:
        driver.kill()
        terminal.wait_for("yog-inspect: Mend")
        assert "killed" in terminal.text.splitlines()[-1] and "#" not in terminal.text.splitlines()[-1]
    until((program.home / "sent").exists)
    assert "Mend #(touch hit): killed" in (program.home / "sent").read_text()
