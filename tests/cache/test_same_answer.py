"""The cache's one law: an answer with it equals the answer without it, whatever has changed meanwhile."""

import json
import os
import random
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from inspector.formats.registry import FORMATS
from inspector.kit.log_reader import LogReader
from inspector.reading.tracked import Tracked
from tests.support import claude, recordings
from tests.support.litany import Workspace, answer, failure, unfinished

RUNS = (
    "claude-session/2.1.358/fork",
    "claude-stream/2.1.358/subagent.jsonl",
    "codex-rollout/0.177.3/healthy",
    "copilot-session/1.0.102/subagent",
    "gemini-session/0.72.0/subagent",
    "objectiveai/healthy.jsonl",
    "opencode-json/1.1.34/storage",
    "pi-session/0.7x/retry_success",
    "qwen-session/0.24.4/subagent",
    recordings.DATABASE,
)
QUESTIONS = ("list", "summary --by day", "summary --by model --since 2026-12-25T15:00", "errors", "check")
ROUNDS = 14


class Machine:
    """Runs of every format, and what may happen to them between two commands."""

    def __init__(self, root, driver, rng):
        self.root, self.driver, self.rng = root, driver, rng
        self.options, self.env, self.is_locked = (), {}, False
        for run in RUNS:
            recordings.copy(run, root)
        self.workspace = Workspace(root / "ws")
        self.agent = self.workspace.agent("A", answer(), unfinished())
        self.session = claude.write_session(root, claude.prompt(), claude.reply())

    def any_file(self):
        paths = (path for path in self.root.rglob("*") if path.suffix in (".json", ".jsonl") and path.is_file())
        return self.rng.choice(sorted(path for path in paths if path.stat().st_size))

    def append(self):
        with (path := self.any_file()).open("ab") as file:
            file.write(self.rng.choice(path.read_bytes().splitlines(keepends=True)))

    def truncate(self):
        os.truncate(path := self.any_file(), self.rng.randrange(path.stat().st_size))

    def rewrite_keeping_size_and_time(self):
        for path in (self.any_file() for _ in range(5)):
            before, digit = path.stat(), b"%d" % self.rng.randrange(1, 10)
            path.write_bytes(re.sub(rb'(?<=[sSt]":)[1-9]', digit, path.read_bytes()))
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def rename(self):
        (path := self.any_file()).rename(path.with_name(f"moved-{path.name}"))

    def swap(self):
        one, other = self.any_file(), self.any_file()
        if one != other:
            one.rename(spare := one.with_name("spare"))
            other.rename(one)
            spare.rename(other)

    def delete(self):
        self.any_file().unlink()

    def add_children(self):
        own = {"isSidechain": True, "agentId": f"a{self.rng.randrange(3)}"}
        rows = claude.prompt("Look", **own), claude.reply(key=str(self.rng.random()), **own)
        claude.write_session(self.root, *rows, name=f"{claude.SESSION}/subagents/agent-{own['agentId']}")
        self.workspace.agent("Child", failure(), parent=self.agent)

    def write_side_files(self):
        for child in self.root.rglob("agent-*.jsonl"):
            child.with_suffix(".meta.json").write_text(json.dumps({"description": f"Named {self.rng.random()}"}))
        self.rng.choice((self.agent.mail, lambda: self.agent.mark("abandoned"), lambda: self.agent.step(failure())))()

    def change_rows(self):
        changes = (
            f"UPDATE session SET title = 'Title {self.rng.random()}'",
            "DELETE FROM message WHERE id = (SELECT max(id) FROM message)",
            f"UPDATE part SET data = replace(data, '\"output\":', '\"output\":{self.rng.randrange(1, 9)}') "
            "WHERE data LIKE '%step-finish%'",
            "DELETE FROM session WHERE id = (SELECT min(id) FROM session)",
        )
        with closing(sqlite3.connect(self.root / recordings.DATABASE, isolation_level=None)) as connection:
            connection.execute(self.rng.choice(changes))

    def take_or_drop_a_lock(self):
        (self.driver.close if self.is_locked else self.driver.lock)(self.agent.lock)
        self.is_locked = not self.is_locked

    def use_other_prices(self):
        price = {"input": self.rng.randrange(99), "output": 1}
        (path := self.root.with_name("prices.json")).write_text(json.dumps({"mock-model": price, "test-model": price}))
        self.options = self.rng.choice(((), ("--prices", path)))

    def travel(self):
        self.env = {"TZ": self.rng.choice(("EET-3", "HST10", "NZST-12"))}


CHANGES = [each for name, each in vars(Machine).items() if callable(each) and name not in ("__init__", "any_file")]


@pytest.mark.parametrize("seed", range(4))
def test_whatever_changes(seed, tmp_path, later, driver, cache_path):
    machine = Machine(tmp_path / "runs", driver, rng := random.Random(seed))
    later("list", machine.root)
    assert cache_path.stat().st_size > 20_000
    for change in [*rng.sample(CHANGES, len(CHANGES)), *rng.choices(CHANGES, k=ROUNDS - len(CHANGES))]:
        change(machine)
        for question in ("list", rng.choice(QUESTIONS[1:])):
            words = (*question.split(), machine.root, "--json", *(machine.options if question != "errors" else ()))
            cached, fresh = later(*words, env=machine.env), later(*words, "--no-cache", env=machine.env)
            assert (cached.returncode, cached.stderr) == (fresh.returncode, fresh.stderr), change
            assert json.loads(cached.stdout) == json.loads(fresh.stdout), change


@pytest.mark.parametrize("source", [each.name for each in FORMATS])
def test_a_second_command_reads_nothing_again(source, tmp_path, later, monkeypatch):
    for name in (recordings.DATABASE, recordings.GOOSE):
        recordings.copy(name, tmp_path)
    words = ("summary", recordings.ROOT, tmp_path, "--source", source, "--json")
    first = later(*words)
    monkeypatch.setattr(Tracked, "_read", None)
    second = later(*words)
    assert json.loads(first.stdout)["steps"] > 0
    assert (second.returncode, second.stdout, second.stderr) == (first.returncode, first.stdout, first.stderr)


def test_one_new_message_reads_only_its_own_session(tmp_path, later, monkeypatch):
    database = recordings.copy(recordings.DATABASE, tmp_path)
    assert len(json.loads(later("list", database, "--json").stdout)["conversations"]) > 1
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        connection.execute("DELETE FROM message WHERE id = (SELECT max(id) FROM message)")
    read, really_read = set(), Tracked._read
    monkeypatch.setattr(Tracked, "_read", lambda self, *rest: read.add(self) or really_read(self, *rest))
    later("list", database)
    assert len(read) == 1


def test_a_file_that_has_just_changed_is_not_stored(tmp_path, program, monkeypatch):
    path = claude.write_session(tmp_path, claude.prompt(), claude.reply())
    program("list", path)
    readers, really_make = [], LogReader.__init__
    monkeypatch.setattr(LogReader, "__init__", lambda *given, **more: readers.append(really_make(*given, **more)))
    program("list", path)
    assert readers


def test_a_warm_command_imports_no_decoder_and_no_price_list(program):
    def imports():
        printed = program.process(
            "summary", *recordings.ROOT.glob("*-s[et]*"), env={"PYTHONPROFILEIMPORTTIME": "1"}
        ).stderr
        return re.findall(r"genai_prices$|formats\.\w+\.(?:decoder|session|stream|rollout)$", printed, re.MULTILINE)

    assert imports()
    assert imports() == []


def test_entries_go_with_their_files(tmp_path, later, cache_path):
    for name in ("kept", "secret"):
        claude.write_session(tmp_path / name, claude.prompt(f"The {name} plan"), claude.reply())
    later("list", tmp_path)
    assert b"The secret plan" in cache_path.read_bytes()
    shutil.rmtree(tmp_path / "secret")
    later("list", tmp_path)
    assert (b"The secret plan" in cache_path.read_bytes(), b"The kept plan" in cache_path.read_bytes()) == (False, True)
