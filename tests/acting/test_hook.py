"""`--exec`, on `follow` and on the screen."""

import json
import os

import pytest

import inspector
from inspector.acting import hook as hooks
from tests.support.litany import answer, failure, unfinished
from tests.support.reading import until

SECRET = "ghp_" + "a1B2" * 9


def test_follow_gives_the_hook_one_redacted_line_and_never_old_news(workspace, driver, program):
    workspace.agent("Old", failure())
    driver.lock(workspace.agent(f"$(touch hit) {SECRET}", unfinished()).lock)
    process = program.start("follow", workspace, "--verdicts", "--exec", "cat >> told; echo noise")
    while b"running" not in process.stdout.readline():
        pass
    driver.kill()
    assert b"noise" not in process.communicate()[0]
    (line,) = (program.home / "told").read_text().splitlines()
    assert (json.loads(line)["verdict"], SECRET in line, "touch hit" in line) == ("killed", False, True)
    assert not (program.home / "hit").exists()


def test_the_screen_runs_the_hook_and_reports_its_failure(workspace, driver, program):
    driver.lock(workspace.agent("Mender", unfinished()).lock)
    with program.terminal(workspace, "--exec", "cat > told; echo no route >&2; exit 3", size=(100, 40)) as terminal:
        terminal.wait_for("1 running")
        driver.kill()
        terminal.wait_for("exited with 3: no route")
    assert json.loads((program.home / "told").read_text())["name"] == "Mender"


@pytest.fixture
def rows(workspace):
    for number in range(hooks.MOST_AT_ONCE + hooks.MOST_WAITING + 2):
        workspace.agent(f"Run{number}", answer())
    return inspector.open_path(workspace.path).conversations


def test_slow_hooks_cannot_pile_up_and_are_stopped(rows, tmp_path, monkeypatch):
    said, started = [], tmp_path / "started"
    hook = hooks.Hook(f"echo $$ >> {started}; exec sleep 60", said.append)
    for row in rows:
        hook.call(row)
    until(lambda: started.exists() and len(started.read_text().split()) == hooks.MOST_AT_ONCE)
    assert ["cannot keep up" in each for each in said] == [True, True]
    pids, later = started.read_text().split(), hooks.time.monotonic() + hooks.TIME_LIMIT + 1
    monkeypatch.setattr(hook, "_waiting", {})
    monkeypatch.setattr(hooks.time, "monotonic", lambda: later)
    hook.tend()
    assert said[2:] == ["--exec: it was stopped after 30s."] * hooks.MOST_AT_ONCE
    assert not any(os.path.exists(f"/proc/{pid}") for pid in pids)
