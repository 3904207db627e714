import json

import inspector
from inspector.kit.edits import intended_edits
from tests.support import recordings
from tests.support.claude import calling, prompt, result, write_session

CASES = recordings.ROOT.with_name("cases")


def test_the_edit_that_was_under_way_in_a_killed_run_is_named(tmp_path, program):
    edit = {"file_path": "/work/a.py", "old_string": "keep\nold", "new_string": "keep\nnew\nnewer"}
    path = write_session(tmp_path, prompt(), calling(), result(), calling("Edit", edit, key="msg_2"))
    (change,) = inspector.changes(path)
    assert (change.path, change.state, change.added, change.removed) == ("a.py", "never_returned", 2, 1)
    for command in ("changes", "show"):
        printed = program(command, path).stdout
        assert "a.py: the edit was under way when the run died" in printed
        assert "1 shell command ran" in printed


def test_a_patch_that_a_shell_hands_on_is_an_edit():
    patch = (
        "*** Begin Patch\n*** Add File: a\n+1\n*** Update File: b\n*** Move to: c\n-x\n+y\n"
        "*** Delete File: d\n*** End Patch"
    )
    edits = intended_edits(json.dumps({"command": ["apply_patch", patch]}))
    assert [(each.path, each.action, each.added, each.removed, each.moved_to) for each in edits] == [
        *(("a", "created", 1, 0, ""), ("b", "edited", 1, 1, "c"), ("d", "deleted", None, None, "")),
    ]


def test_what_a_whole_write_replaced_is_unknown_unless_it_is_recorded():
    first = inspector.changes(CASES / "pi-session-edits")[0]
    assert (first.action, first.added, first.removed) == ("written", 3, None)


def test_a_diff_stays_text(tmp_path, program):
    written = {"file_path": "/work/\x1b[2Ja", "content": "\x1b]0;title\x07\n"}
    path = write_session(tmp_path, prompt(), calling("Write", written), result())
    printed = program("show", path, "--transcript").stdout + program("changes", path).stdout
    assert ("\x1b" in printed, "\\x1b]0;title" in printed) == (False, True)
