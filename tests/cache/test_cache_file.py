"""Whatever is wrong with the cache's file, a command gives the same answer and the same exit code."""

import os
import random
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from inspector.cache.cache_file import Entry
from inspector.reading.inspection import cache_file
from tests.support import recordings
from tests.support.program import in_namespace

RUNS = recordings.ROOT / "claude-session"
CHECK = ("check", RUNS, "--json")


def outcome(done):
    return done.returncode, done.stdout, done.stderr


def count_in(path):
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return connection.execute("SELECT count(*) FROM entries").fetchone()[0]


@pytest.fixture
def right(program):
    return outcome(program(*CHECK, "--no-cache"))


def test_it_is_private_and_can_be_shown_and_cleared(program, cache_path):
    program(*CHECK)
    assert [stat.S_IMODE(each.stat().st_mode) for each in (cache_path.parent, cache_path)] == [0o700, 0o600]
    assert cache_path.parent == program.home / ".cache/yog-inspect"
    assert program.json("cache")["bytes"] == cache_path.stat().st_size > 0
    assert program("cache", "--clear").stdout == f"{cache_path}  empty\n"
    assert not cache_path.exists()


def test_it_is_left_alone_when_it_is_turned_off_and_by_standard_input_and_the_demo(program):
    program(*CHECK, "--no-cache")
    program(*CHECK, env={"YOG_INSPECT_NO_CACHE": "1"})
    program("list", "-", input=recordings.STREAMS["claude-stream"].read_bytes())
    program.process("list", "--demo")
    assert list(program.home.iterdir()) == []


def scribbled(data):
    rng, data = random.Random(1), bytearray(data)
    for _ in range(50):
        data[rng.randrange(100, len(data))] = rng.randrange(256)
    return data


DAMAGE = {
    "empty": lambda data: b"",
    "not a database": lambda data: b"hello " * 999,
    "cut short": lambda data: data[: len(data) // 2],
    "scribbled on": scribbled,
    "one value changed": lambda data: data.replace(b"claude-", b"clouds-"),
    "of another version": lambda data: data[:60] + b"\0\0\0\7" + data[64:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_one_is_rebuilt(program, cache_path, right, damage):
    program(*CHECK)
    entries = count_in(cache_path)
    cache_path.write_bytes(DAMAGE[damage](cache_path.read_bytes()))
    assert [outcome(program(*CHECK)) for _ in range(2)] == [right, right]
    assert (count_in(cache_path), b"clouds-" in cache_path.read_bytes()) == (entries, False)


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: path.symlink_to(path)], ids=range(3))
def test_something_else_in_its_place(program, cache_path, right, make):
    cache_path.parent.mkdir(parents=True)
    make(cache_path)
    assert outcome(program(*CHECK)) == right


@pytest.mark.parametrize("is_there", [False, True])
def test_a_read_only_one(program, cache_path, right, is_there):
    if is_there:
        program("check", RUNS / "2.1.50")
        cache_path.chmod(0o400)
    (cache_path.parent if is_there else program.home).chmod(0o500)
    assert outcome(program(*CHECK, unprivileged=True)) == right


def test_a_full_disk(program, right):
    tiny = in_namespace(f"mount -t tmpfs -o size=8k none {program.home}", "--mount")
    assert outcome(program(*CHECK, before=tiny)) == right


def test_a_locked_one_is_not_waited_for(program, cache_path, right, driver):
    program("check", RUNS / "2.1.50")
    driver.connect(cache_path, "busy_timeout=0").do("db.execute('BEGIN EXCLUSIVE')")
    assert outcome(program(*CHECK)) == right


def test_another_users_is_neither_read_nor_written(program, cache_path, right, monkeypatch):
    program("check", RUNS / "2.1.50")
    before, own = cache_path.read_bytes(), os.geteuid()
    monkeypatch.setattr(os, "geteuid", lambda: own + 1)
    assert (outcome(program(*CHECK)), cache_path.read_bytes()) == (right, before)


def test_six_commands_at_once(program, cache_path, right):
    started = [program.start(*CHECK) for _ in range(6)]
    printed = [each.communicate() for each in started]
    assert {
        (each.returncode, out.decode(), err.decode()) for each, (out, err) in zip(started, printed, strict=True)
    } == {right}
    assert count_in(cache_path) > 0


KILLED_IN_A_WRITE = """
import os, signal
from inspector.cache.cache_file import Entry
from inspector.reading.inspection import cache_file

def entries():
    yield from (Entry(b"%d" % number, bytes(100_000)) for number in range(100))
    os.kill(os.getpid(), signal.SIGKILL)

cache_file().write(entries())
"""


def test_a_kill_during_a_write_loses_only_that_write(program, cache_path, right):
    program(*CHECK)
    entries = count_in(cache_path)
    assert subprocess.run((sys.executable, "-c", KILLED_IN_A_WRITE), env=program.env, check=False).returncode == -9
    assert os.path.getsize(f"{cache_path}-journal")
    assert (outcome(program(*CHECK)), count_in(cache_path)) == (right, entries)


def test_a_change_to_a_plug_ins_code_is_a_new_version(tmp_path, monkeypatch):
    (module := tmp_path / "plugin.py").write_text("one")
    monkeypatch.setattr("inspector.reading.inspection.code_of_plugins", lambda: [str(module)])
    cache_file().write([Entry(b"key", b"value")])
    assert cache_file().all_keys()
    module.write_text("another")
    assert cache_file().all_keys() == []
