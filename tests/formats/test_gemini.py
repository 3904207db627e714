"""What Gemini CLI's recordings cannot show. The rows here are model-written, after the CLI's source."""

import hashlib
import json
import os
import subprocess
import sys
from itertools import count

import pytest

from tests.support import recordings
from tests.support.reading import (
    backdate,
    decision,
    entries,
    framings,
    only,
    read,
    step_in_full,
    steps_with,
    summary_of,
)
from tests.support.recordings import ROOT, file_of, rows_of, write_rows

SESSION = "0a1b2c3d-0000-4000-8000-000000000000"
STREAM = ROOT / "gemini-stream/0.72.0"
_ids = count()


def message(kind, content, **fields):
    return {"id": f"m{next(_ids)}", "timestamp": "2026-01-01T00:00:00Z", "type": kind, "content": content} | fields


def prompt(said="Fix the build", **fields):
    return message("user", [{"text": said}], **fields)


def answer(said="Done.", *tools):
    fields = {"model": "gemini-2.5-pro", "tokens": {"input": 100, "output": 10, "cached": 0, "thoughts": 5}}
    return message("gemini", said, **fields, **({"toolCalls": list(tools)} if tools else {}))


def made_up(said):
    return message("gemini", [{"text": said}], tokens=None)


def tool(status="success", name="run_shell_command", args=None, **response):
    result = [{"functionResponse": {"name": name, "response": response or {"output": "ok"}}}]
    return {
        "id": f"t{next(_ids)}",
        "name": name,
        "args": args or {"command": "make"},
        "status": status,
        "result": result,
    }


@pytest.fixture
def work(tmp_path):
    (folder := tmp_path / "work").mkdir()
    return folder


@pytest.fixture
def header(work):
    return {"sessionId": SESSION, "projectHash": hashlib.sha256(bytes(work)).hexdigest(), "kind": "main"}


@pytest.fixture
def session(tmp_path, work, header):
    def write(*rows):
        path = write_rows(tmp_path / ".gemini/tmp/work/chats/session-2026-01-01T00-00-0a1b2c3d.jsonl", [header, *rows])
        (tmp_path / ".gemini/projects.json").write_text(json.dumps({"projects": {"/other": "o", str(work): "work"}}))
        return path

    return write


def test_a_call_with_no_answer_may_have_failed_or_been_killed(session, work):
    judgement = only(session(prompt())).judgement
    assert (judgement.verdict, judgement.certain) == ("killed", False)
    assert "cannot tell a failed call from a kill" in judgement.message
    assert judgement.resume == f"cd {work} && gemini --resume {SESSION}"


def test_a_process_in_its_folder_is_probably_its_driver(session, work, driver, watch):
    driver.pose_as("gemini", work)
    (path := session(prompt())).touch()
    watching = watch(path)
    live = watching.until(lambda snapshot: snapshot.rows and snapshot.rows[0].verdict == "running").rows[0]
    assert (live.pid, live.certain) == (driver.pid, False)
    driver.kill()
    watching.until(lambda snapshot: snapshot.rows[0].verdict == "killed")


def test_one_process_explains_only_the_session_that_was_written_last(session, work, driver, program):
    driver.pose_as("gemini", work)
    (older := session(prompt())).touch()
    newer = older.with_name("session-2.jsonl")
    newer.write_text(older.read_text().replace(SESSION, "another"))
    os.utime(newer, (older.stat().st_mtime + 1,) * 2)
    found = {each["id"]: each["verdict"] for each in program.json("list", older.parent)["conversations"]}
    assert found == {SESSION: "killed", "another": "running"}


def test_a_process_that_started_later_is_not_its_driver(session, work, driver):
    driver.pose_as("gemini", work)
    assert only(session(prompt())).verdict == "killed"


@pytest.mark.parametrize(
    ("runtime", "script", "verdict"),
    [
        ("MainThread", "bin/gemini", "running"),
        ("node", "node_modules/@google/gemini-cli/dist/index.js", "running"),
        ("node", "gemini/server.js", "killed"),
        ("vim", "bin/gemini", "killed"),
    ],
)
def test_a_node_process_is_known_by_its_script(session, work, runtime, script, verdict):
    (work / script).parent.mkdir(parents=True)
    (work / script).write_text(f"open('/proc/self/comm', 'wb', 0).write(b'{runtime}'); print(flush=True); input()")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-S", work / script], cwd=work, env={}, **pipes) as process:
        try:
            process.stdout.readline()
            (path := session(prompt())).touch()
            assert only(path).verdict == verdict
        finally:
            process.kill()


@pytest.mark.parametrize("variable", ["HOME", "GEMINI_CLI_HOME"])
def test_its_default_place(session, program, tmp_path, variable):
    session(prompt(), answer())
    (found,) = program.json("list", env={variable: tmp_path})["conversations"]
    assert (found["source"], found["id"], found["name"]) == ("gemini", SESSION, "Fix the build")


def test_a_mounted_home_is_searched_and_the_prompt_log_is_no_run(session, tmp_path):
    path = session(prompt(), answer())
    log = [{"sessionId": SESSION, "messageId": 0, "type": "user", "message": "Fix the build"}]
    (path.parent.parent / "logs.json").write_text(json.dumps(log, indent=2))
    assert only(tmp_path).facts.id == SESSION


def test_a_subagent_comes_with_its_parents_file():
    (path,) = ROOT.glob("gemini-session/0.72.0/subagent/tmp/work/chats/*.jsonl")
    parent, child = read(path)
    assert (child.parent_key, child.parent_told, child.verdict) == (parent.key, True, "finished")
    assert (child.facts.name, child.facts.folder) == ("Read notes.txt and report what it says.", "/home/op/work")


def test_edits_come_from_the_recorded_diffs(program):
    changes = program.json("changes", file_of("gemini-session/0.72.0/edit"))["changes"]
    assert [(each["path"], each["added"], each["removed"]) for each in changes] == [
        ("notes.txt", 1, 1),
        ("new.txt", 2, 0),
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([message("error", '[API Error: {"error":{"code":429,"message":"Slow"}}]\nWait.')], ("failed", "rate_limit")),
        ([{"$rewindTo": "m"}, message("error", "[API Error: No (Status: UNAVAILABLE)]")], ("failed", "provider")),
        ([message("info", "Request cancelled."), {"$rewindTo": "m"}], ("killed", "by_operator")),
        ([answer("", tool("cancelled", error="[Operation Cancelled] Stop"))], ("killed", "by_operator")),
        ([message("info", "⚠️  Response truncated due to token limits."), answer()], ("incomplete", "output_limit")),
        ([answer(), message("error", "Unknown command: /halp"), message("info", "")], ("finished", None)),
        ([answer(), message("info", "Request cancelled.")], ("finished", None)),
        ([answer(), prompt("I ran the following shell command:\nls")], ("finished", None)),
        ([answer(), {"$rewindTo": "m"}, {"$set": {"sessionId": SESSION}}], ("finished", None)),
    ],
)
def test_what_the_interactive_screen_records(session, rows, expected):
    found = only(session(prompt(), *rows))
    assert (decision(found), len(found.steps), found.facts.skipped) == (expected, 1, ())


def test_the_messages_that_a_compaction_keeps_are_no_new_turns(session):
    summary = prompt("<state_snapshot>So far</state_snapshot>")
    kept = [made_up("Got it."), prompt(), made_up("Done."), prompt("More"), made_up("Done."), {"$patch": {}}]
    found = only(session(prompt(), answer(), summary, *kept, prompt("Go on"), answer()))
    assert framings(found) == ["complete", "complete"]
    assert found.steps[1].after_compaction


def test_a_compaction_in_the_middle_of_a_turn_loses_no_call(session):
    reopened, summary = {"$set": {"sessionId": SESSION}}, prompt("<state_snapshot>So far</state_snapshot>")
    compaction = [reopened, summary, made_up("Got it."), {"$patch": {}}]
    assert framings(only(session(prompt(), answer("", tool()), *compaction, answer()))) == ["complete", "complete"]


@pytest.mark.parametrize(
    ("rows", "verdict"), [([], "empty"), ([prompt(), {"$set": {"sessionId": SESSION}}, {"$patch": {}}], "killed")]
)
def test_a_process_that_has_only_opened_a_session_is_not_running_it(session, work, driver, rows, verdict):
    driver.pose_as("gemini", work)
    (path := session(*rows)).touch()
    assert only(path).verdict == verdict


def test_its_name_is_what_the_user_typed(session):
    typed = prompt("Fix @a.py\n--- Content from referenced files ---", displayContent=[{"text": "Fix it"}])
    assert only(session(prompt("<session_context>Linux</session_context>"), typed, answer())).facts.name == "Fix it"


def test_a_session_with_no_prompt_is_housekeeping(session):
    assert only(session(prompt("<session_context>Linux</session_context>"))).is_finished_housekeeping


def test_a_denied_tool_is_a_warning_and_a_failed_command_is_not(session):
    tools = tool(output="Output: no\nExit Code: 2"), tool("error", error="Tool execution denied by policy.")
    found = only(session(prompt(), answer("", *tools), answer()))
    assert [(each.state, each.exit_code) for each in found.steps[0].tail.tools] == [("failed", 2), ("declined", None)]
    assert (found.verdict, [each.kind for each in found.warnings]) == ("finished", ["tools_denied"])


def test_a_question_waits_for_its_answer(session, work, driver):
    driver.pose_as("gemini", work)
    asked = tool("scheduled", "ask_user", {"questions": [{"question": "Which one?"}]})
    (path := session(prompt(), answer("", asked))).touch()
    assert decision(only(path)) == ("waiting", "question")


@pytest.mark.parametrize("indent", [2, None])
def test_an_older_versions_document(session, header, indent):
    lines = session()
    messages = [prompt(), answer("Looking. " * 1000, tool()), answer("It builds.")]
    (path := lines.with_suffix(".json")).write_text(json.dumps(header | {"messages": messages}, indent=indent))
    lines.unlink()
    found = only(backdate(path))
    assert (found.verdict, found.facts.name, found.tokens.counts[:2]) == ("finished", "Fix the build", (200, 30))
    assert [block.text for block in step_in_full(path, 2)[0].blocks] == ["It builds."]
    assert (steps_with(path, "builds"), entries(path)[-1].text) == ([2], "It builds.")
    session(*messages, prompt("Again"), answer())
    assert len(only(path.parent).steps) == 3


def test_the_same_document_from_early_qwen_code_is_not_claimed(tmp_path, header, program):
    (path := tmp_path / "run.json").write_text(json.dumps(header | {"messages": [message("qwen", "Hi")]}, indent=2))
    assert program("list", path).returncode == 2


def test_a_streams_total_counts_once_and_in_no_step(program):
    (found,) = program.json("steps", STREAM / "healthy.jsonl")["conversations"]
    assert (found["tokens"]["prompt"], found["tokens"]["output"], found["cost"]["basis"]) == (3320, 50, "estimated")
    assert {(step["tokens"]["prompt"], step["cost"]["usd"]) for step in found["steps"]} == {(None, None)}
    summary = summary_of(STREAM / "interrupt.jsonl")
    assert (summary.tokens.prompt, summary.waste.killed_steps.tokens.prompt) == (1160, None)


@pytest.mark.parametrize(
    ("notice", "expected"),
    [
        ({"severity": "error", "message": "Maximum session turns exceeded"}, ("incomplete", "budget")),
        ({"severity": "warning", "message": "Loop detected, stopping execution"}, ("failed", "other")),
        ({"severity": "warning", "message": "Agent execution blocked: by a hook"}, ("finished", None)),
    ],
)
def test_a_notice_in_a_stream_that_reports_success(tmp_path, notice, expected):
    *rows, result = rows_of(STREAM / "healthy.jsonl")
    path = write_rows(tmp_path / "run.jsonl", [*rows[:6], {"type": "error"} | notice, result])
    assert decision(only(path)) == expected


def test_the_object_that_a_failed_json_run_prints(tmp_path):
    error = {"type": "Error", "message": "No", "code": 401}
    (path := tmp_path / "err.json").write_text(json.dumps({"session_id": SESSION, "error": error}, indent=2))
    assert decision(only(backdate(path))) == ("failed", "auth")


def test_a_file_without_its_home_has_no_folder_to_resume_in(tmp_path):
    path = recordings.copy(os.path.relpath(file_of("gemini-session/0.72.0/auth_401"), ROOT), tmp_path)
    assert only(path).resume.startswith("gemini --resume 061ae716-")
