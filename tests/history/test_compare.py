"""`compare`."""

import pytest

import inspector
from tests.history.past import session
from tests.support import recordings
from tests.support.program import COMMAND


@pytest.mark.parametrize(
    ("ours", "theirs", "parting", "same"),
    [
        ("abc", "abc", None, [True, True, True]),
        ("abc", "axc", {"a": 2, "b": 2}, [True, False, True]),
        ("abc", "abxyc", {"a": 3, "b": 3}, [True, True, False, False, True]),
        ("a", "ab", {"a": 2, "b": 2}, [True, False]),
    ],
)
def test_calls_are_aligned(root, program, ours, theirs, parting, same):
    found = program.json("compare", session(root, "one", 2, tools=ours), session(root, "two", 1, tools=theirs))
    assert (found["first_difference"], [each["same"] for each in found["calls"]]) == (parting, same)


def test_a_run_is_a_path_or_an_id_and_its_folder_does_not_count(root, program):
    one = session(root, "aaaa1111", 2, "try1", tools=["cat /srv/try1/x", ("make", "Error: no")])
    two = session(root, "bbbb2222", 1, "try2", tools=["cat /srv/try2/x", "make test"])
    found = program.json("compare", one, "bbbb2222")
    assert found == program.json("compare", "aaaa", two) == program.json("compare", root, "-c", "aaaa", "-c", "bbbb")
    assert (found["first_difference"], found["a"]["failed_tools"]) == ({"a": 2, "b": 2}, 1)
    assert inspector.compare(one, two).first_difference.a == 2
    assert "They part at step 2 of A" in program("compare", one, two, "--via", f"env PATH={COMMAND.parent}").stdout


def test_runs_of_two_harnesses_show_their_files(program):
    cases = recordings.ROOT.with_name("cases")
    found = program.json("compare", cases / "claude-session-edits", cases / "codex-rollout-edits")
    assert found["a"]["files"] and found["b"]["files"] and found["a"]["tool_counts"]


def test_what_is_not_two_runs_is_refused(root, program):
    one, _ = session(root, "one", 2), session(root, "two", 1)
    for words, said in (((one,), "give two"), ((one, root), "holds 2 runs"), ((one, "nothing"), "nothing")):
        done = program("compare", *words)
        assert (done.returncode, said in done.stderr) == (2, True)
