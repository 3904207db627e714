"""What cannot be read is never left out in silence."""

import gzip
import os

import pytest

import inspector
from inspector.kit.log_feed import LogFeed
from tests.support import claude

EDIT = {"file_path": "/work/a.py", "old_string": "quince", "new_string": "pear"}
COMMANDS = ("changes", "show --transcript", "steps --json --content", "search quince", "export", "show --step 1")


def session(root, edits=1):
    pairs = [(claude.calling("Edit", EDIT, f"t{n}", key=f"m{n}"), claude.result(call=f"t{n}")) for n in range(edits)]
    return claude.write_session(root, claude.prompt(), *(row for pair in pairs for row in pair), claude.reply())


@pytest.fixture
def vanishing(tmp_path, monkeypatch):
    """A session that is deleted once its steps are read, and before its text is."""

    def after_deleting(method):
        return lambda *given: path.unlink(missing_ok=True) or method(*given)

    path = session(tmp_path)
    for name in ("open_step", "open_texts"):
        monkeypatch.setattr(LogFeed, name, after_deleting(getattr(LogFeed, name)))
    return path


@pytest.mark.parametrize("command", COMMANDS)
def test_a_file_that_goes_meanwhile_gets_a_warning_and_exit_code_2(vanishing, program, command):
    done = program(*command.split(), vanishing)
    assert (done.returncode, f"{vanishing}: cannot be read: it was deleted" in done.stderr) == (2, True), done.stderr


def test_python_is_warned_too(vanishing):
    with pytest.warns(RuntimeWarning, match="it was deleted"):
        inspector.changes(vanishing)


def test_an_archive_is_not_unpacked_again_for_each_edit(tmp_path, program, monkeypatch):
    (path := tmp_path / "run.jsonl.gz").write_bytes(gzip.compress(session(tmp_path, 50).read_bytes()))
    opened, really_open = [], os.open
    monkeypatch.setattr(os, "open", lambda name, *rest, **more: opened.append(name) or really_open(name, *rest, **more))
    assert len(program.json("changes", path)["changes"]) == 50
    assert 0 < opened.count(str(path)) < 15
