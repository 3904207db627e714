"""Goose's database and its log. What is not a recording was model-written from its source."""

import json
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

import inspector
from tests.support import recordings
from tests.support.clock import LaterClock

RECORDED = recordings.ROOT / "goose/1.52.0"


@pytest.fixture
def store(program):
    def make(scenario, *statements):
        path = program.home / ".local/share/goose/sessions/sessions.db"
        path.parent.mkdir(parents=True)
        recordings.make_database(RECORDED / f"{scenario}.sql", path)
        with closing(sqlite3.connect(path)) as connection, connection:
            for statement, *values in statements:
                connection.execute(statement, values)
        return path

    return make


def message(role, blocks, session="20261231_1", **metadata):
    sql = (
        "INSERT INTO messages (session_id, role, content_json, created_timestamp, metadata_json) VALUES (?, ?, ?, ?, ?)"
    )
    return sql, session, role, json.dumps(blocks), int(time.time()) + 1, json.dumps(metadata)


def request(own, index):
    call = {"value": {"name": "shell", "arguments": {"command": own}}}
    return [{"type": "toolRequest", "id": own, "toolCall": call, "_meta": {"goose.toolCall.providerIndex": index}}]


def response(own, code):
    return [{"type": "toolResponse", "id": own, "toolResult": {"value": {"structuredContent": {"exit_code": code}}}}]


PROMPT = message("user", [{"type": "text", "text": "More"}])


@pytest.mark.parametrize(
    ("scenario", "verdict", "cause", "certain"),
    [("healthy", "finished", None, True), ("401", "failed", "auth", True), ("400", "killed", "mid_call", False)],
)
def test_a_recording_reads_as_it_was_run(store, program, scenario, verdict, cause, certain):
    store(scenario)
    (row,) = program.json("list")["conversations"]
    assert (row["verdict"], row["cause"], row["certain"], row["step_count"]) == (verdict, cause, certain, 2)


def test_the_log_tells_a_failure_from_a_kill_even_once_it_is_cached(store, program):
    store("400")
    assert "no answer was recorded" in program("check", clock=LaterClock()).stdout
    (folder := program.home / ".local/state/goose/logs/cli/2026-12-31").mkdir(parents=True)
    shutil.copy(RECORDED / "400.log.lines", folder / "a.log")
    (run,) = program.json("steps", clock=LaterClock())["conversations"]
    assert (run["verdict"], run["cause"], run["certain"], run["steps"][1]["attempts"]) == (
        "failed",
        "bad_request",
        True,
        4,
    )


def test_an_edit(store):
    assert [(each.path, each.state, each.added) for each in inspector.changes(store("one-edit"))] == [
        ("notes.txt", "ok", 1)
    ]


def test_a_call_with_two_tools_is_one_step(store, program):
    first = message("assistant", request("one", 0), usage={"inputTokens": 5, "outputTokens": 1})
    rest = (
        message("user", response("one", 0)),
        message("assistant", request("two", 1)),
        message("user", response("two", 2)),
    )
    path = store("healthy", PROMPT, first, *rest, message("assistant", [{"type": "text", "text": "Done."}]))
    (run,) = inspector.open_path(path)
    assert (run.verdict, run.step_count, [tool.state for tool in run.steps[2].tools]) == (
        "finished",
        4,
        ["ok", "failed"],
    )
    assert "two" in program("show", path, "--step", "3").stdout


def test_tokens_that_only_the_totals_have_count_once(store):
    (run,) = inspector.open_path(store("healthy", ("UPDATE sessions SET accumulated_input_tokens = 9000",)))
    assert (run.tokens.prompt, run.tokens.output) == (9000, 78)


def test_a_compaction_has_its_recorded_cost(store):
    columns = "session_id, created_timestamp, input_tokens, cost, is_compaction"
    sql = f"INSERT INTO usage_ledger ({columns}) VALUES (?, 9, 600, 1, 1)"
    path = store("healthy", (sql, "20261231_1"), ("UPDATE sessions SET accumulated_input_tokens = 3000",))
    (run,) = inspector.open_path(path)
    assert (run.tokens.prompt, round(run.cost.usd, 2)) == (3000, 1.01)


def test_a_child(store):
    child = ("INSERT INTO sessions (id, working_dir, parent_session_id) VALUES ('c', '/w', '20261231_1')",)
    path = store("healthy", child, message("user", [{"type": "text", "text": "Help"}], "c"))
    assert [each.parent for each in inspector.open_path(path)] == [None, "20261231_1"]


@pytest.mark.parametrize(("folder", "verdict"), [("work", "running"), ("", "killed")])
def test_only_a_process_in_its_folder_drives_it(store, driver, tmp_path, folder, verdict):
    (tmp_path / "work").mkdir()
    driver.pose_as("goose", tmp_path / folder)
    path = store(
        "healthy",
        ("UPDATE sessions SET working_dir = ?", str(tmp_path / "work")),
        message("user", [{"type": "text", "text": "More"}]),
    )
    assert inspector.open_path(path).conversations[0].verdict == verdict


def test_an_older_session_is_a_file_of_lines(tmp_path):
    header = {"working_dir": "/w", "description": "Old", "message_count": 2, "accumulated_input_tokens": 70}
    said = [
        {"role": role, "created": 1_750_000_000, "content": [{"type": "text", "text": "Hi"}]}
        for role in ("user", "assistant")
    ]
    (run,) = inspector.open_path(recordings.write_rows(tmp_path / "20250601_1.jsonl", [header, *said]))
    assert (run.source, run.verdict, run.name, run.tokens.prompt) == ("goose", "finished", "Old", 70)
