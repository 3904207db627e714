"""What comes first, what counts, and what the operator's words choose."""

import time

import pytest

from tests.support import claude
from tests.support.litany import answer, failure
from tests.support.screen import operate


@pytest.fixture
def mixed(root, drivers):
    def write(name, age, ends, status=None):
        common = {"sessionId": name, "at": time.time() - age - claude.THEN}
        rows = [claude.reply({"type": "text", "text": "All set.\n\nShall I push?"}, key=name, **common)] if ends else []
        claude.write_session(root, claude.prompt(name, **common), *rows, name=name)
        if status:
            claude.register(root, drivers().pid, status, name)

    write("Waits", 9e5, True, "idle")
    write("Works", 5, False, "busy")
    write("Fine", 10, True)
    write("Cut", 100, False)
    write("CutEarlier", 9000, False)
    write("FineEarlier", 2e5, True)
    write("CutLongAgo", 3e5, False)
    return root


def test_the_living_come_first_then_the_days_trouble_then_the_rest(mixed, program):
    rows = program.json("list", "--sort", "urgency")["conversations"]
    names = ["Waits", "Works", "Cut", "CutEarlier", "Fine", "FineEarlier", "CutLongAgo"]
    assert [each["name"] for each in rows] == names
    assert [each["name"] for each in rows if each["needs_you"]] == ["Waits", "Cut", "CutEarlier"]
    in_need = program.json("list", "--attention")["conversations"]
    assert [each["name"] for each in in_need] == ["Waits", "Cut", "CutEarlier", "CutLongAgo"]
    assert program("list").stdout.splitlines()[-1].startswith("1 running · 3 need you")


def test_your_turn_has_the_agents_last_words(mixed, program):
    assert all("Shall I push?" in program(*words, "-c", "Waits").stdout for words in (["list"], ["follow"]))


def test_dismissing_reaches_zero_until_a_row_changes(mixed):
    async def script(operator):
        await operator.presses("a")
        assert ("Works" in operator.text, "Fine" in operator.text, "3 need you" in operator.text) == (True, False, True)
        await operator.presses("a", "g", "D")
        assert "2 need you" in operator.text
        await operator.presses("D", "D")
        assert "need you" not in operator.text and "needs you" not in operator.text
        claude.write_session(mixed, claude.prompt("Cut", sessionId="Cut", at=time.time() - claude.THEN), name="Cut")
        await operator.sees("1 needs you")

    operate(mixed, script, on_list=True)


@pytest.mark.parametrize(
    ("commands", "is_warned"),
    [
        ([("pytest -q", 1)], True),
        ([("cd app && CI=1 npm run test:unit", 1), ("git status", 0)], True),
        ([("uv run python -m pytest", 1)], True),
        ([("bash -lc 'cargo test'", 101)], True),
        ([("pytest", 0), ("go test ./...", 1)], True),
        ([("pytest", 1), ("pytest -x", 0)], False),
        ([("grep -r pytest .", 1)], False),
        ([("test -f x", 1)], False),
        ([("pip install pytest", 1)], False),
        ([("git commit -m 'fix; pytest'", 1)], False),
        ([("pytest | grep FAILED", 1)], False),
    ],
)
def test_tests_failed_is_for_the_last_run_of_a_test_command(workspace, program, commands, is_warned):
    agent = workspace.agent("A")
    for command, code in commands:
        agent.ran(command, "output", code)
    agent.step(answer())
    assert program("check", workspace, "--fail-on", "tests_failed").returncode == (8 if is_warned else 0)


def test_failed_tests_are_no_warning_unless_that_turn_finished(workspace, root, program):
    agent = workspace.agent("A")
    agent.ran("pytest", "1 failed", 1)
    agent.step(failure())
    turn = (claude.prompt(), claude.calling(given={"command": "pytest"}), claude.result(failed=True))
    claude.write_session(root, *turn, claude.reply(key="m2"), claude.prompt("More"), claude.reply(key="m3"))
    assert [each["warnings"] for each in program.json("list", workspace, root)["conversations"]] == [[], []]


def test_a_folder_without_runs_means_its_projects_and_an_id_chooses(root, tmp_path, program):
    for name, folder in (("2e01550d-1", "app"), ("3e01550d-2", "app/lib"), ("4e01550d-3", "apple")):
        (tmp_path / folder).mkdir()
        claude.write_session(root, claude.prompt(folder, sessionId=name, cwd=str(tmp_path / folder)), name=name)
    done = program("list", ".", cwd=tmp_path / "app")
    assert ("app/lib" in done.stdout, "apple" in done.stdout, "whose project" in done.stderr) == (True, False, True)
    assert "apple" in program("show", "4e01550d").stdout
    assert "no conversation has that id" in program("show", "5e01550d").stderr
    (tmp_path / "other").mkdir()
    assert program("check", tmp_path / "other").returncode == 2


def test_search_stops_at_its_limit(workspace, program):
    for name in "ABC":
        workspace.agent(name, answer())
    assert len(program.json("search", "Done", workspace, "--limit", "2")["matches"]) == 2
