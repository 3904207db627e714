"""The screen's reading thread, beside real processes that hold real locks."""

import ctypes
import os
import random
import shutil
import time

import pytest

from inspector.live.snapshot import Selection
from tests.support.litany import START, TEXT_START, Workspace, answer, asking, delta, failure, finish, unfinished
from tests.support.reading import agrees, backdate, decision, entries, framings, only, read, until

either_way = pytest.mark.parametrize("poll", [False, True], ids=["watching", "polling"])


@either_way
def test_a_run_appears_streams_and_is_seen_to_die_within_a_second(workspace, driver, watch, poll):
    watching = watch(workspace, poll=poll)
    agent = workspace.agent("A")
    driver.lock(agent.lock).stream(agent, unfinished("One"))
    assert framings(watching.until_ruled("running", "streaming")) == ["in_flight"]
    driver.write(agent.response(), delta(", two"))
    watching.until_text("One, two")
    driver.kill()
    died = time.monotonic()
    assert framings(watching.until_ruled("killed", "mid_call")) == ["killed"]
    assert time.monotonic() - died < 1


@either_way
def test_a_lock_that_is_taken_shows_though_no_file_changes(workspace, driver, watch, poll):
    agent = workspace.agent("A", unfinished())
    (watching := watch(workspace, poll=poll)).until_ruled("killed", "mid_call")
    driver.lock(agent.lock)
    assert watching.until_ruled("running", "streaming").state == "in_flight"


def test_backoff_is_in_flight_not_failed(workspace, driver, watch):
    agent = workspace.agent("A")
    driver.lock(agent.lock).stream(agent, failure(429))
    watching = watch(workspace)
    assert framings(watching.until_ruled("running", "retrying")) == ["in_flight"]
    driver.write(agent.response(), answer()).close(agent.response()).close(agent.lock)
    assert watching.until_ruled("finished", None).steps[0].tail.attempts == 2
    assert not watching.seen() & {"failed", "killed"}


def test_a_healthy_run_never_shows_an_alarm_even_for_one_frame(workspace, driver, watch):
    agent, rng = workspace.agent("A"), random.Random(1)
    driver.lock(agent.lock)
    watching = watch(workspace)
    for _ in range(60):
        driver.stream(agent, b"")
        for line in (rng.choice((b"", failure())) + asking()).splitlines(keepends=True):
            driver.write(agent.response(), line).do(f"time.sleep({rng.random() / 200})")
        driver.close(agent.response())
        # One driver hands over to the next.
        driver.close(agent.lock).do(f"time.sleep({rng.random() / 20})").lock(agent.lock)
    driver.stream(agent, answer()).close(agent.response()).close(agent.lock)
    watching.until_ruled("finished", None)
    assert len(watching.frames) > 20
    assert watching.seen() - {None} == {"running", "in_flight", "complete", "finished"}


def test_none_of_200_held_locks_is_missed_while_others_come_and_go(workspace, drivers, watch, tmp_path):
    churn, *holders = (drivers() for _ in range(9))
    for number in range(200):
        holders[number % 8].lock(workspace.agent(f"A{number}", unfinished()).lock)
    churn.do(f"locks = [os.open(f'{tmp_path}/{{n}}', os.O_RDWR | os.O_CREAT) for n in range(300)]")
    churn.start("while True: [fcntl.flock(fd, how) for how in (fcntl.LOCK_EX, fcntl.LOCK_UN) for fd in locks]")
    watching = watch(workspace)
    for _ in range(3):
        assert {each.state for each in read(workspace)} == {"in_flight"}
    watching.until(lambda snapshot: len(watching.frames) > 5 and snapshot.progress == 1)
    assert watching.seen() - {None} == {"running", "in_flight"}


def test_a_driver_can_always_take_its_lock(workspace, driver, watch):
    agent = workspace.agent("A", unfinished())
    watching = watch(workspace)
    driver.open(agent.lock, "os.O_RDONLY").do("fd, = files.values()")
    for count in range(1, 4):
        driver.do(
            "for _ in range(30_000): fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB); fcntl.flock(fd, fcntl.LOCK_UN)"
        )
        agent.step(unfinished())
        watching.until(lambda snapshot, count=count: len(snapshot.steps) == count + 1)
    assert str(agent.lock) not in {os.path.realpath(f"/proc/self/fd/{fd}") for fd in os.listdir("/proc/self/fd")}


def test_a_held_inbox_is_never_opened(workspace, driver):
    """`litany stop` kills whoever has it open. The kernel reports each opening of a folder to inotify."""
    agent = workspace.agent("A", unfinished())
    agent.mail()
    driver.lock(agent.lock)
    libc, in_open = ctypes.CDLL(None), 0x20
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as openings:
        libc.inotify_add_watch(openings.fileno(), os.fsencode(agent.lock), in_open)
        for path in (workspace, agent.lock):
            assert only(path).verdict == "running"
            assert entries(path)
        assert openings.read(4096) is None
        driver.kill()
        assert only(workspace).facts.last_turn.undelivered
        assert openings.read(4096)


def test_after_50_kills_at_random_moments_the_live_view_equals_a_fresh_reading(workspace, drivers, watch):
    watching, rng = watch(workspace), random.Random(1)
    for _ in range(50):
        agent, driver = workspace.agent("A"), drivers()
        driver.lock(agent.lock).do(f"steps, data = {str(agent.steps)!r}, {failure() + asking()!r}")
        driver.start(
            "for seq in range(1, 999):\n"
            "    os.mkdir(f'{steps}/{seq:03}')\n"
            "    fd = os.open(f'{steps}/{seq:03}/response.json', os.O_WRONLY | os.O_CREAT)\n"
            "    for at in range(0, len(data), 37): os.write(fd, data[at : at + 37]); time.sleep(0.0002)\n"
            "    os.close(fd)"
        )
        time.sleep(rng.random() / 25)
        driver.kill()
    fresh = read(workspace)
    watching.reader.select(Selection(errors=True))
    watching.until(lambda snapshot: agrees(snapshot, fresh))
    assert len(set(map(decision, fresh))) > 1


@either_way
@pytest.mark.parametrize("fate", ["deleted", "moved"])
def test_a_workspace_that_goes_and_comes_back(workspace, watch, tmp_path, fate, poll):
    workspace.agent("Old", answer())
    (watching := watch(workspace, poll=poll)).until_ruled("finished", None)
    if fate == "deleted":
        shutil.rmtree(workspace)
    else:
        workspace.path.rename(tmp_path / "elsewhere")
    watching.until(lambda snapshot: not snapshot.rows)
    Workspace(workspace.path).agent("New", failure())
    assert watching.until_ruled("failed", "provider").facts.name == "New"


@pytest.mark.parametrize("seq", [1, 2], ids=["older", "newest"])
def test_a_response_that_is_truncated_replaced_and_deleted(workspace, watch, seq):
    response = workspace.agent("A", answer(), answer()).response(seq)
    watching = watch(workspace)

    def replace():
        response.with_name("new").write_bytes(failure())
        backdate(response.with_name("new")).rename(response)

    for change, framing in (
        (lambda: os.truncate(response, 10), "killed"),
        (replace, "failed"),
        (response.unlink, "killed"),
    ):
        change()
        watching.until(lambda s, framing=framing: s.shown and framings(s)[seq - 1 : seq] == [framing])
    assert agrees(watching.until(lambda s: s.steps[seq - 1].damage), read(workspace))


def test_a_file_that_grows_under_no_visible_lock_is_in_flight_but_uncertain(workspace, driver, watch):
    response = workspace.agent("A").step(START + TEXT_START)
    (watching := watch(workspace)).until_ruled("killed", "mid_call")
    driver.open(response).write(response, delta("Still here"))
    assert "no driver is visible" in watching.until_ruled("running", "streaming").message
    driver.write(response, finish())
    assert watching.until_ruled("finished", None).certain


def test_an_idle_archive_and_an_unparseable_file_are_not_read_again(workspace, watch, tmp_path, monkeypatch):
    workspace.agent("A", answer(), b"garbage\n")
    (tmp_path / "junk.jsonl").write_text("{ oops\n")
    watching = watch(backdate(tmp_path, 3600))
    watching.until(lambda snapshot: snapshot.progress == 1 and snapshot.detail)
    opened, looks, really_open, really_stat = [], [], os.open, os.stat
    monkeypatch.setattr(os, "open", lambda path, *rest: opened.append(path) or really_open(path, *rest))
    monkeypatch.setattr(os, "stat", lambda path, **more: looks.append(path) or really_stat(path, **more))
    until(lambda: looks.count(str(tmp_path)) >= 3)
    assert [path for path in opened if not path.startswith("/proc/")] == []


def test_it_opens_on_what_runs_and_else_on_trouble(workspace, driver, watch):
    driver.lock(workspace.agent("Runner", answer()).lock)
    workspace.then += 10
    workspace.agent("Fine", answer())
    workspace.agent("Trouble", failure())
    assert watch(workspace).until(lambda s: s.progress == 1).shown.name == "Runner"
    workspace.then += 10
    workspace.agent("Later", answer())
    driver.kill()
    assert watch(workspace).until(lambda s: s.progress == 1).shown.name in ("Trouble", "Runner")
