import os
import shutil
import time

import pytest

from inspector.system.probe import Probe
from tests.support.litany import unfinished
from tests.support.program import in_namespace
from tests.support.reading import decision, only, until


def holder(path, probe=None):
    return (probe or Probe()).lock_holder(str(path), time.time())


@pytest.mark.parametrize("how", ["flock", "posix", "ofd"])
def test_every_kind_of_exclusive_lock_shows_until_its_holder_dies(tmp_path, driver, how):
    driver.lock(lock := tmp_path / "lock", how)
    assert holder(lock).present
    driver.kill()
    assert not holder(lock).present


def test_a_shared_lock_or_an_open_descriptor_is_no_driver(tmp_path, driver):
    driver.lock(tmp_path / "shared", "shared").open(tmp_path / "open")
    assert not holder(tmp_path / "shared").present
    assert not holder(tmp_path / "open").present


def test_a_waiter_is_not_the_holder(tmp_path, drivers):
    first, waiter = drivers().lock(tmp_path, "shared"), drivers()
    waiter.start(f"fcntl.flock(os.open({str(tmp_path)!r}, os.O_RDONLY), fcntl.LOCK_EX)")
    with open("/proc/locks") as table:
        until(lambda: table.seek(0) == 0 and any("->" in line and f" {waiter.pid} " in line for line in table))
    assert not holder(tmp_path).present
    first.kill()
    waiter.wait()
    assert holder(tmp_path).pid == waiter.pid


def test_a_lock_that_the_table_omits_is_found_through_its_descriptor(tmp_path, driver):
    (proc := tmp_path / "proc").mkdir()
    (proc / "locks").touch()
    for name in ("self", str(driver.pid)):
        (proc / name).symlink_to(f"/proc/{name}")
    driver.lock(tmp_path / "lock")
    assert holder(tmp_path / "lock", Probe(str(proc))).pid == driver.pid


def test_in_a_container_a_lock_outlives_the_process_that_took_it(workspace, program):
    agent = workspace.agent("A", unfinished())
    inside = in_namespace(f"exec 9<'{agent.lock}' && flock 9", "--pid", "--fork", "--mount-proc")
    assert program("check", workspace, before=inside).returncode == 7


def test_only_a_writer_counts_as_writing(tmp_path, driver):
    driver.open(tmp_path / "written").open(tmp_path / "read", "os.O_RDONLY | os.O_CREAT")
    assert Probe().writer(str(tmp_path / "written"), time.time()).pid == driver.pid
    assert not Probe().writer(str(tmp_path / "read"), time.time()).present


@pytest.mark.skipif(not shutil.which("lsof"), reason="lsof is not installed")
def test_without_proc_lsof_answers(workspace, driver, tmp_path):
    driver.lock(workspace.agent("A", unfinished()).lock)
    assert decision(only(workspace, probe=Probe(str(tmp_path / "none")))) == ("running", "streaming")
    driver.kill()
    judgement = only(workspace, probe=Probe(str(tmp_path / "none"))).judgement
    assert (judgement.verdict, judgement.certain) == ("killed", True)


@pytest.mark.skipif(not shutil.which("lsof"), reason="lsof is not installed")
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_lsof_finds_paths_that_it_prints_with_escapes(driver, tmp_path, monkeypatch, locale):
    monkeypatch.setenv("LC_ALL", locale)
    locks = [tmp_path / name for name in ("café 割", "latin\udce9", "tab\tand\nline", "literal\\x41")]
    for lock in locks:
        driver.lock(lock)
    probe = Probe(str(tmp_path / "none"))
    assert [holder(lock, probe).pid for lock in locks] == [driver.pid] * len(locks)


def test_with_no_probe_at_all_the_verdict_says_probably_and_why(workspace, tmp_path, monkeypatch):
    workspace.agent("A", unfinished())
    monkeypatch.setenv("PATH", str(tmp_path))
    judgement = only(workspace, probe=Probe(str(tmp_path / "none"))).judgement
    assert (judgement.verdict, judgement.certain) == ("killed", False)
    assert judgement.message.startswith("Probably killed")
    assert "neither /proc nor lsof" in judgement.message


def test_the_command_runs_with_no_proc_mounted(workspace, program):
    workspace.agent("A", unfinished())
    (verdict,) = program.json("check", workspace, before=in_namespace("mount -t tmpfs none /proc", "--mount"))[
        "conversations"
    ]
    assert (verdict["verdict"], verdict["certain"]) == ("killed", False)


def test_a_network_file_system_is_never_certain(workspace, tmp_path):
    workspace.agent("A", unfinished())
    device = os.stat(workspace).st_dev
    (tmp_path / "proc/self/fd").mkdir(parents=True)
    mount = f"1 1 {os.major(device)}:{os.minor(device)} / /work rw - nfs4 server:/work rw\n"
    (tmp_path / "proc/self/mountinfo").write_text(mount)
    assert "network file system (nfs4)" in only(workspace, probe=Probe(str(tmp_path / "proc"))).state_doubt
