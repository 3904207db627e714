"""Turns that the user took back, in each harness's own way."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support import claude, recordings
from tests.support.recordings import write_rows

CASES = recordings.ROOT.with_name("cases")


@pytest.fixture
def undone(program):
    """Give the verdict, and a letter for each step: `u` if it was undone."""

    def read(path, *words):
        (run,) = program.json("steps", path, *words)["conversations"]
        return run["verdict"], "".join("u" if step["undone"] else "." for step in run["steps"])

    return read


def rows_in(case):
    (path,) = (CASES / case).rglob("*.jsonl")
    return recordings.rows_of(path)


def turn(name, parent, at, answered=True):
    yield claude.prompt(f"Do {name}.", at=at, uuid=f"{name}?", parentUuid=parent)
    yield from [claude.reply(key=name, at=at + 1, uuid=name, parentUuid=f"{name}?")] if answered else ()


class TestClaude:
    def test_undoing_the_first_turn_renames_the_conversation(self, tmp_path, undone, program):
        path = claude.write_session(tmp_path, *turn("a", None, 0), *turn("b", None, 10))
        assert undone(path) == ("finished", "u.")
        assert program.json("list", path)["conversations"][0]["name"] == "Do b."

    def test_a_local_command_may_come_between_the_rewind_and_the_prompt(self, tmp_path, undone):
        command = claude.prompt("<command-name>/model</command-name>", at=20, uuid="m", parentUuid="a")
        rows = (*turn("a", None, 0), *turn("b", "a", 10), command, *turn("c", "m", 30))
        assert undone(claude.write_session(tmp_path, *rows)) == ("finished", ".u.")

    def test_a_return_to_the_abandoned_branch_undoes_the_other(self, tmp_path, undone):
        rows = (*turn("a", None, 0), *turn("b", "a", 10), *turn("c", "a", 20), *turn("d", "b", 30))
        assert undone(claude.write_session(tmp_path, *rows)) == ("finished", "..u.")

    @pytest.mark.parametrize(("leaf", "expected"), [("a", ("finished", ".u")), (None, ("empty", "uu"))])
    def test_the_sdks_marker_undoes_a_killed_turn(self, tmp_path, undone, program, leaf, expected):
        marker = {"type": "last-prompt", "leafUuid": leaf, "explicit": True, "rewound": True}
        rows = (*turn("a", None, 0), *turn("b", "a", 10, answered=False), marker)
        path = tmp_path / "s.jsonl"
        path.write_text("".join(json.dumps(each, separators=(",", ":")) + "\n" for each in rows))
        assert undone(path) == expected
        assert program.json("list", path, "--all")["conversations"][0]["attention"] is None

    def test_an_undone_edit_and_its_transcript_are_marked(self, tmp_path, program):
        write = claude.calling("Write", {"file_path": "/work/a", "content": "1\n"}, at=11, uuid="w", parentUuid="b?")
        edited = (*turn("b", "a", 10, answered=False), write, claude.result(at=12, uuid="r", parentUuid="w"))
        path = claude.write_session(tmp_path, *turn("a", None, 0), *edited, *turn("c", "a", 20))
        assert "undone, and may have been restored" in program("changes", path).stdout
        assert "↶ undone" in program("steps", path).stdout
        (shown,) = program.json("show", path, "--transcript")["conversations"]
        prompts = {each["text"]: each["undone"] for each in shown["transcript"] if each["role"] == "prompt"}
        assert prompts == {"Do a.": False, "Do b.": True, "Do c.": False}


@pytest.mark.parametrize(("counts", "expected"), [([0], "...."), ([1], "..uu"), ([1, 1], "uuuu"), ([9], "uuuu")])
def test_codexs_markers_stack(tmp_path, undone, counts, expected):
    *rows, marker = rows_in("codex-rolled-back")
    markers = [marker | {"payload": marker["payload"] | {"num_turns": count}} for count in counts]
    assert undone(write_rows(tmp_path / "r.jsonl", [*rows, *markers]))[1] == expected


@pytest.mark.parametrize(("case", "expected"), [("codex-revert", ".u."), ("codex-first-prompt-edited", "uu..")])
def test_codexs_second_file_undoes_the_end_of_its_first(undone, case, expected):
    assert undone(CASES / case) == ("finished", expected)


def test_pi_can_return_to_a_branch(tmp_path, undone):
    rows = rows_in("pi-tree-jump")
    back = {"type": "label", "id": "back", "parentId": rows[-1]["fromId"]}
    assert undone(write_rows(tmp_path / "s.jsonl", [*rows, back])) == ("failed", "...")


class TestGemini:
    """It also rewinds by itself."""

    @pytest.fixture
    def session(self, tmp_path):
        def write(*more):
            *rows, _, rewind = rows_in("gemini-rewound-turn")
            notices = ({"id": f"n{at}", "type": kind, "content": said} for at, (kind, said) in enumerate(more))
            return write_rows(
                tmp_path / "session-1.jsonl", [*rows, *(each if each["type"] else rewind for each in notices)]
            )

        return write

    def test_a_rewind_while_the_first_call_is_owed_is_a_failure_and_no_kill(self, session, program, undone):
        assert undone(path := session((None, None))) == ("failed", "...")
        assert program.json("check", path)["conversations"][0]["certain"] is False

    @pytest.mark.parametrize("order", [1, -1])
    @pytest.mark.parametrize(
        ("notice", "cause"),
        [(("error", "[API Error: 401 bad key]"), "auth"), (("info", "Request cancelled."), "by_operator")],
    )
    def test_a_notice_before_or_after_it_says_which(self, session, program, undone, order, notice, cause):
        path = session(*[notice, (None, None)][::order])
        assert (program.json("check", path)["conversations"][0]["cause"], undone(path)[1]) == (cause, "...")


def test_opencodes_revert_is_undone_until_it_is_redone(tmp_path, undone):
    script = next(recordings.ROOT.glob("opencode-sqlite/1.*/*.sql"))
    recordings.make_database(script, path := tmp_path / "opencode.db")
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        sql = (
            'SELECT session_id, max(id) FROM message WHERE data LIKE \'%"role":"user"%\' GROUP BY 1 HAVING count(*) = 2'
        )
        session, message = database.execute(sql).fetchone()
        before = undone(path, "-c", session)
        database.execute("UPDATE session SET revert = ? WHERE id = ?", (json.dumps({"messageID": message}), session))
        assert undone(path, "-c", session)[1] == f"{before[1][:-1]}u"
        database.execute("UPDATE session SET revert = NULL")
        assert undone(path, "-c", session) == before
