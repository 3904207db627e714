"""What Copilot CLI's recordings cannot show. The events here are model-written, after the CLI's published schema."""

import json
from itertools import count

import pytest

from tests.support import recordings
from tests.support.reading import backdate, decision, framings, only, read, summary_of
from tests.support.recordings import ROOT, file_of, write_rows

SESSION = "0a1b2c3d-0000-4000-8000-000000000000"
BASH = {"toolCallId": "t1", "name": "bash", "arguments": {"command": "make"}}
_ids = count()


def event(kind, /, **data):
    return {"type": kind, "data": data, "id": f"e{next(_ids)}", "timestamp": "2026-01-01T00:00:00Z", "parentId": None}


def asking(*tools, said="Looking."):
    usage = {"model": "gpt-5", "inputTokens": 100, "outputTokens": 10, "maxPromptTokens": 1000}
    return [
        event("assistant.turn_start"),
        event("session.usage_record", usage=usage | {"finishReason": "tool_calls" if tools else "stop"}),
        event("assistant.message", content=said, toolRequests=list(tools)),
    ]


def answer():
    return [*asking(said="Done."), event("assistant.turn_end")]


def result(**data):
    return [event("tool.execution_complete", toolCallId="t1", **data), event("assistant.turn_end")]


def of_child(rows, agent="child"):
    return [row | {"agentId": agent} for row in rows]


@pytest.fixture
def session(tmp_path):
    def write(*rows, version="1.0.102"):
        start = event("session.start", sessionId=SESSION, copilotVersion=version, context={"cwd": "/work"})
        path = tmp_path / ".copilot/session-state" / SESSION / "events.jsonl"
        return write_rows(path, [start, event("user.message", content="Fix the build"), *rows])

    return write


def hold(driver, path):
    driver.lock(path.with_name(f"inuse.{driver.pid}.hold"))
    return path


def test_it_runs_while_its_lock_is_held_whatever_an_earlier_kill_left(tmp_path, driver, watch):
    (path,) = recordings.copy("copilot-session/1.0.102/sigkill_in_tool", tmp_path).rglob("events.jsonl")
    watching = watch(hold(driver, path))
    live = watching.until(lambda snapshot: snapshot.rows and snapshot.rows[0].verdict == "running").rows[0]
    assert (live.pid, live.certain) == (driver.pid, True)
    driver.kill()
    dead = watching.until(lambda snapshot: decision(snapshot.rows[0]) == ("killed", "in_tool")).rows[0]
    assert dead.certain
    assert dead.resume == f"cd /home/op/work && copilot --resume={path.parent.name}"


def test_an_older_versions_pid_counts_unless_its_process_is_younger(session, driver):
    path = session(*asking(BASH))
    (note := path.with_name(f"inuse.{driver.pid}.lock")).write_text(str(driver.pid))
    assert (only(path).verdict, only(path).certain) == ("running", False)
    backdate(note)
    assert only(path).verdict == "killed"


def test_a_process_at_its_prompt_is_at_rest(session, driver):
    found = only(hold(driver, session(*answer())))
    assert found.verdict == "finished"
    assert f"pid {driver.pid}" in found.advice


def test_a_permission_prompt_waits_and_dies_with_its_process(session, driver):
    rows = [*asking(BASH), event("permission.requested", requestId="r")]
    assert decision(only(hold(driver, session(*rows)))) == ("waiting", "approval")
    approved = event("permission.completed", requestId="r", result={"kind": "approved"})
    assert only(session(*rows, approved)).verdict == "running"
    driver.kill()
    assert "while it waited for approval" in only(session(*rows)).message


def test_a_question_waits_for_its_answer(session, driver):
    asked = {"toolCallId": "t1", "name": "ask_user", "arguments": {"question": "Which one?", "choices": ["A", "B"]}}
    found = only(hold(driver, session(*asking(asked))))
    assert (decision(found), found.question.options) == (("waiting", "question"), ("A", "B"))


@pytest.mark.parametrize(("variable", "folder"), [("HOME", ""), ("COPILOT_HOME", ".copilot")])
def test_its_default_place(session, program, tmp_path, variable, folder):
    session(*answer())
    (found,) = program.json("list", env={variable: tmp_path / folder})["conversations"]
    assert (found["source"], found["id"], found["name"]) == ("copilot", SESSION, "Fix the build")
    assert only(tmp_path).facts.id == SESSION


@pytest.mark.parametrize(("by_user", "name"), [("true", "It's mine"), ("false", "Fix the build")])
def test_only_a_name_that_the_user_chose_replaces_the_prompt(session, by_user, name):
    path = session(*answer())
    path.with_name("workspace.yaml").write_text(f"name: 'It''s mine'\nuser_named: {by_user}\n")
    assert only(path).facts.name == name


@pytest.mark.parametrize("run", ["copilot-session/1.0.102/subagent", "copilot-stream/1.0.102/subagent.jsonl"])
def test_a_subagent_is_a_child_with_its_own_steps(run):
    parent, child = read(ROOT / run)
    assert (child.parent_key, child.parent_told, child.facts.name) == (parent.key, True, "Read the notes")
    assert framings(child) == ["complete", "complete"]


def test_a_subagent_of_a_subagent_and_one_that_fails(session):
    task = {"toolCallId": "t2", "name": "task"}
    child = of_child([event("subagent.started", toolCallId="t1"), *asking(task)])
    failing = [event("subagent.started", toolCallId="t2"), event("assistant.turn_start")]
    grandchild = of_child([*failing, event("subagent.failed", error="429 Slow down")], "grandchild")
    _, middle, last = read(session(*asking(BASH), *child, *grandchild))
    assert (last.parent_key, decision(last), len(last.steps)) == (middle.key, ("failed", "rate_limit"), 1)


def test_a_resume_does_not_bring_a_killed_subagent_back(session, driver):
    child = of_child([event("subagent.started", toolCallId="t1"), event("assistant.turn_start")])
    resumed = [event("session.resume"), *result(success=False, error={"code": "interrupted"})[:1]]
    tree = read(hold(driver, session(*asking(BASH), *child, *resumed)))
    assert list(map(decision, tree)) == [("killed", "in_tool"), ("killed", "mid_call")]


def test_edits_come_from_the_recorded_diffs_and_a_view_is_none(program):
    changes = program.json("changes", file_of("copilot-session/1.0.102/edit"))["changes"]
    assert [(each["path"], each["added"], each["removed"]) for each in changes] == [
        ("notes.txt", 1, 1),
        ("new.txt", 2, 0),
    ]


def test_a_denied_tool_and_a_full_context_are_warnings(session):
    last = answer()
    last[1]["data"]["usage"]["inputTokens"] = 950
    found = only(session(*asking(BASH), *result(success=False, error={"code": "denied"}), *last))
    assert (found.verdict, {each.kind for each in found.warnings}) == (
        "finished",
        {"tools_denied", "context_nearly_full"},
    )


@pytest.mark.parametrize(
    "after",
    [
        event("session.error", errorType="notification", message="An MCP server is down"),
        event("abort", reason="user_initiated"),
        event("user.message", content="<skill-context>", source="skill-pdf"),
        event("tool.execution_complete", toolCallId="own", isUserRequested=True, success=False),
        event("session.model_change", newModel="gpt-5"),
        event("model.turn_ended"),
        event("session.novelty") | {"ephemeral": True},
    ],
    ids=lambda row: row["type"],
)
def test_what_follows_a_finished_turn_raises_no_alarm(session, after):
    found = only(session(*answer(), after))
    assert (found.verdict, found.certain, len(found.steps)) == ("finished", True, 1)


def test_autopilot_ends_on_a_tool(session):
    done = [*asking(BASH | {"name": "task_complete"}), *result(success=True), event("session.task_complete")]
    assert only(session(*done)).verdict == "finished"


@pytest.mark.parametrize("usage_records", [0, 1])
def test_a_compaction_counts_once(session, usage_records):
    usage = {"inputTokens": 500, "outputTokens": 50}
    recorded = event("session.usage_record", usage=usage | {"interactionType": "conversation-compaction"})
    completed = event("session.compaction_complete", compactionTokensUsed=usage)
    found = only(session(*answer(), *[recorded] * usage_records, completed))
    assert (len(found.steps), found.tokens.counts[:2], found.facts.last_turn.just_compacted) == (1, (600, 60), True)


def test_calls_that_a_fork_copied_count_once(session, tmp_path):
    path = session(*answer())
    write_rows(path.parent.with_name("fork") / path.name, [*recordings.rows_of(path), *answer()])
    assert summary_of(tmp_path).tokens.prompt == 200


def test_an_older_version_marks_no_steps_and_counts_only_output(session):
    first = event("assistant.message", content="", toolRequests=[BASH], outputTokens=7)
    last = event("assistant.message", content="Done.", outputTokens=9)
    found = only(session(first, result(success=True)[0], last, version="0.0.350"))
    assert (found.verdict, [step.tail.tokens[:2] for step in found.steps]) == ("finished", [(None, 7), (None, 9)])


def test_a_live_capture_stays_one_conversation_when_it_names_its_session(tmp_path, driver, watch):
    *lines, last = file_of("copilot-stream/1.0.102/auth_401.jsonl").read_bytes().splitlines(keepends=True)
    driver.open(path := tmp_path / "run.jsonl").write(path, b"".join(lines[:6]))
    watching = watch(path)
    watching.until(lambda snapshot: snapshot.rows and snapshot.rows[0].verdict == "running")
    driver.write(path, b"".join([*lines[6:], last])).close(path)
    ended = watching.until(lambda snapshot: snapshot.rows[0].resume).rows[0]
    assert ended.resume == f"copilot --resume={json.loads(last)['sessionId']}"
    assert {each.key for frame in watching.frames for each in frame.rows} == {ended.key}
