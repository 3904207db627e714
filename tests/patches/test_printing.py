"""A patch is exact in a file and in a pipe, and is made safe on a terminal and in a job's log."""

import subprocess

import pytest

from tests.support.claude import calling, prompt, reply, result, write_session
from tests.support.program import COMMAND
from tests.support.terminal import Terminal

CONTENT = "a\r\n##[x]\n\x1b]0;title\x07\nno newline"


@pytest.fixture
def path(tmp_path):
    write = calling("Write", {"file_path": "/work/f", "content": CONTENT})
    return write_session(tmp_path, prompt(), write, result("File created successfully"))


def printed(path, program, stdout=subprocess.PIPE, **env):
    command, env = (COMMAND, "changes", "--patch", path), {"HOME": str(program.home), **env}
    return subprocess.run(command, env=env, stdout=stdout, stderr=subprocess.PIPE, check=False)


def test_a_pipe_is_exact_whatever_its_encoding(path, program, applied):
    done = printed(path, program, PYTHONIOENCODING="ascii")
    assert (done.returncode, applied(done.stdout, {})) == (0, {"f": CONTENT})


def test_under_ci_a_file_is_exact_and_a_pipe_is_safe_and_says_so(path, program, applied, tmp_path):
    with (tmp_path / "p").open("wb") as file:
        assert printed(path, program, file, CI="true").returncode == 0
    assert applied((tmp_path / "p").read_bytes(), {}) == {"f": CONTENT}
    done = printed(path, program, CI="true")
    assert (done.returncode, b"not exact" in done.stderr) == (2, True)
    assert [each for each in (b"\x1b", b"##[") if each in done.stdout] == []


def test_a_terminal_is_safe(path, program):
    with Terminal((COMMAND, "changes", "--patch", path), {"HOME": str(program.home)}) as terminal:
        terminal.wait_for("\\x1b]0;title")


def test_a_file_has_its_net_change_and_its_steps_and_says_which_runs_touched_it(path, program, tmp_path):
    rows = [prompt(), calling("Write", {"file_path": "/work/src/g", "content": "1\n2\n"}, key="w")]
    edit = calling("Edit", {"file_path": "/work/src/g", "old_string": "2\n", "new_string": ""}, "t2", key="e")
    rows += (result("File created successfully"), edit, result(call="t2"), calling(key="s", call="t3"))
    write_session(tmp_path, *rows, result(call="t3"), reply(), name="other")
    said = program("changes", tmp_path, "--file", "src/g").stdout
    assert ("+1 -0  src/g  created · steps 1, 2" in said, "  f  " in said) == (True, False)
    found = program.json("changes", tmp_path, "--commands")
    assert [(each["path"], each["added"]) for each in found["files"] if len(each["steps"]) == 2] == [("src/g", 1)]
    assert [(each["command"], each["step"]) for each in found["commands"]] == [("make", 3)]
