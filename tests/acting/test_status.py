"""The status line, for a bar and for Claude Code."""

import json
import os
import time

import pytest

from tests.support import claude

MODEL = "claude-sonnet-4-5"


def session(root, name, *, age=0, ends=True, output=100_000):
    common = {"sessionId": name, "at": time.time() - age - claude.THEN}
    reply = claude.reply(key=name, model=MODEL, output=output, **common)
    path = claude.write_session(root, claude.prompt(name, **common), *([reply] if ends else []), name=name)
    os.utime(path, (time.time() - age,) * 2)
    return path


def for_claude_code(program, given, *arguments):
    data = given if isinstance(given, bytes) else json.dumps(given).encode()
    done = program("status", "--claude-code", *arguments, input=data)
    assert (done.returncode, done.stdout.count("\n")) == (0, 1)
    return done.stdout.strip()


def test_it_says_who_needs_you_how_many_run_and_what_today_cost(root, program, drivers):
    session(root, "Done")
    session(root, "Ancient", age=9e5, ends=False)
    session(root, "Idle", age=9e5)
    claude.register(root, drivers().pid, "idle", "Idle")
    session(root, "Busy", ends=False)
    claude.register(root, drivers().pid, "busy", "Busy")
    assert program("status").stdout == "1 needs you: Idle · 1 running · ≥$1.50 today\n"
    status = program.json("status")
    assert (status["need_you"], status["running"]) == (1, 1)
    assert status["cost"] == program.json("summary", "--since", "today")["cost"]


def test_a_name_cannot_act_in_tmux_or_in_a_prompt(root, program):
    session(root, "#(id) $(id) `id` %n \\w #[fg=red]", ends=False)
    assert not set(program("status").stdout.partition("·")[0]) & set("#$`%\\")


def test_old_sessions_are_never_opened(root, program):
    session(root, "Today")
    session(root, "Old", age=9e5).chmod(0)
    done = program("status", "--json", unprivileged=True)
    assert (json.loads(done.stdout)["is_whole"], done.stderr) == (True, "")


def test_claude_code_is_told_of_its_own_session_and_of_the_others(root, program, drivers):
    path = session(root, "Own")
    claude.register(root, drivers().pid, "idle", "Own")
    session(root, "Other", ends=False)
    windows = {"five_hour": {"used_percentage": 93.4, "resets_at": time.time() + 7300}, "seven_day": {}}
    given = {"transcript_path": str(path), "context_window": {"used_percentage": 41}, "rate_limits": windows}
    assert for_claude_code(program, given) == "~$1.50 · context 41% · 5h 93% (2h left) · 1 other needs you"
    assert for_claude_code(program, {"session_id": "Own", "cost": {"total_cost_usd": 2}}).startswith("$2.00 · ")


@pytest.mark.parametrize(
    "given",
    [b"", b"\xff{", b"[]", {"transcript_path": "/none.jsonl", "cost": 3}, {"transcript_path": "\0.jsonl"}],
    ids=range(5),
)
def test_it_prints_one_line_and_exits_0_whatever_it_is_given(program, given):
    assert for_claude_code(program, given, "missing", "--prices", "none.json") == "nothing needs you"
