"""What Qwen Code's recordings cannot show. The rows here are model-written, after the CLI's source."""

import json
import os
import time
from itertools import count

import pytest

from tests.support import recordings
from tests.support.reading import backdate, decision, only, read, summary_of
from tests.support.recordings import ROOT, rows_of, write_rows

SESSION = "0a1b2c3d-0000-4000-8000-000000000000"
STREAM = ROOT / "qwen-stream/0.24.4"
SHELL = {"functionCall": {"id": "t1", "name": "run_shell_command", "args": {"command": "make"}}}
_ids = count()


def row(kind, *parts, **fields):
    message = {"message": {"parts": list(parts)}} if parts else {}
    return {"uuid": f"r{next(_ids)}", "parentUuid": "r", "sessionId": SESSION, "type": kind} | message | fields


def system(subtype, **payload):
    return row("system", subtype=subtype, systemPayload=payload)


def telemetry(name, **fields):
    return system("ui_telemetry", uiEvent={"event.name": f"qwen-code.{name}"} | fields)


def prompt(**fields):
    return row("user", {"text": "Fix the build"}, **fields)


def answer(*parts, **usage):
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10} | usage
    return [telemetry("api_response"), row("assistant", *(parts or [{"text": "Done."}]), usageMetadata=usage)]


def result(status="success", **response):
    part = {"functionResponse": {"id": "t1", "name": "run_shell_command", "response": response}}
    return row("tool_result", part, toolCallResult={"callId": "t1", "status": status})


@pytest.fixture
def session(tmp_path):
    def write(*rows, name=SESSION):
        path = tmp_path / ".qwen/projects/work/chats" / f"{name}.jsonl"
        return write_rows(path, [each | {"cwd": str(tmp_path)} for each in rows])

    return write


def register(path, pid, **fields):
    runtime = {"pid": pid, "hostname": os.uname().nodename, "started_at": time.time()} | fields
    path.with_suffix(".runtime.json").write_text(json.dumps(runtime))
    return path


def test_an_interactive_session_names_its_process(session, driver, watch, tmp_path):
    watching = watch(register(session(prompt()), driver.pid))
    live = watching.until(lambda snapshot: snapshot.rows and snapshot.rows[0].verdict == "running").rows[0]
    assert (live.pid, live.certain) == (driver.pid, True)
    driver.kill()
    dead = watching.until(lambda snapshot: snapshot.rows[0].verdict == "killed").rows[0]
    assert (dead.state_doubt, dead.resume) == (None, f"cd {tmp_path} && qwen --resume {SESSION}")
    assert "cannot tell a failed call from a kill" in dead.message


@pytest.mark.parametrize(("fields", "certain"), [({"started_at": 1000.0}, True), ({"hostname": "elsewhere"}, False)])
def test_another_process_with_that_number_is_not_its_driver(session, driver, fields, certain):
    judgement = only(register(session(prompt(), *answer(SHELL)), driver.pid, **fields)).judgement
    assert (judgement.verdict, judgement.certain) == ("killed", certain)


def test_a_process_at_its_prompt_is_at_rest(session, driver):
    found = only(register(session(prompt(), *answer()), driver.pid))
    assert found.verdict == "finished"
    assert f"pid {driver.pid}" in found.advice


def test_a_failed_attempt_is_retried_while_its_process_lives(session, driver):
    path = register(session(prompt(), telemetry("api_error", status_code=503, error_message="Busy")), driver.pid)
    assert only(path).steps[-1].framing == "in_flight"
    driver.kill()
    assert "may have been cut while waiting to retry" in only(path).message


@pytest.mark.parametrize(
    "variables",
    [
        {"HOME": ""},
        {"QWEN_HOME": ".qwen"},
        {"QWEN_HOME": "elsewhere", "QWEN_RUNTIME_DIR": ".qwen"},
        {"QWEN_HOME": "set"},
    ],
)
def test_its_default_place(session, program, tmp_path, variables):
    session(prompt(), *answer())
    write_rows(tmp_path / "set/settings.json", [{"advanced": {"runtimeOutputDir": str(tmp_path / ".qwen")}}])
    listed = program.json("list", env={name: tmp_path / folder for name, folder in variables.items()})
    assert [(each["source"], each["name"]) for each in listed["conversations"]] == [("qwen", "Fix the build")]
    assert only(tmp_path).facts.id == SESSION


@pytest.fixture
def family(tmp_path):
    """A copy of a recorded session, and of its subagent cut off after a tool's result."""
    home = recordings.copy("qwen-session/0.24.4/subagent", tmp_path)
    (parent,), (child,) = home.glob("projects/*/chats/*.jsonl"), home.rglob("agent-*.jsonl")
    write_rows(child, rows_of(child)[:-1])
    return parent, child


def mark(child, **fields):
    meta = child.with_suffix(".meta.json")
    meta.write_text(json.dumps(json.loads(meta.read_text()) | fields))


def test_a_subagent_comes_with_its_parents_file_and_counts_once():
    (path,) = ROOT.glob("qwen-session/0.24.4/subagent/projects/*/chats/*.jsonl")
    parent, child = read(path)
    assert (child.parent_key, child.parent_told, child.facts.name) == (parent.key, True, "Read the notes")
    assert (child.steps[0].tail.model, summary_of(path).tokens.counts[:2]) == ("mock-model", (10640, 90))


def test_a_subagent_runs_while_its_file_is_open_and_fails_by_its_note(family, driver, watch):
    parent, child = family
    mark(child, status="running")
    driver.open(child)
    watching = watch(parent)
    watching.until(lambda snapshot: snapshot.rows[1:] and snapshot.rows[1].verdict == "running")
    mark(child, status="failed", lastError="429 Slow down")
    driver.close(child)
    watching.until(lambda snapshot: decision(snapshot.rows[1]) == ("failed", "rate_limit"))
    mark(child, description="Renamed")
    renamed = watching.until(lambda snapshot: snapshot.rows[1].name == "Renamed").rows[1]
    assert (renamed.step_count, decision(renamed)) == (2, ("failed", "rate_limit"))


def test_a_subagent_that_was_cancelled(family):
    parent, child = family
    mark(child, status="cancelled")
    assert decision(read(parent)[1]) == ("killed", "by_operator")


def test_a_subagents_error_is_not_its_parents(session):
    error = telemetry("api_error", status_code=500, prompt_id=f"{SESSION}#helper#0")
    (step,) = only(session(prompt(), error, *answer())).steps
    assert step.tail.attempts == 1


@pytest.mark.parametrize("run", ["qwen-session/0.24.4/edit", "qwen-stream/0.24.4/edit.jsonl"])
def test_edits(program, run):
    changes = program.json("changes", ROOT / run)["changes"]
    assert [(each["path"], each["added"], each["state"]) for each in changes] == [
        ("notes.txt", 1, "ok"),
        ("new.txt", 2, "ok"),
    ]


def test_a_denied_tool_and_a_full_context_are_warnings(session):
    denied = result("error", error='Qwen Code requires permission to use "run_shell_command", but it was declined.')
    responded, last = answer()
    found = only(session(prompt(), *answer(SHELL), denied, responded, last | {"contextWindowSize": 105}))
    assert (found.verdict, {each.kind for each in found.warnings}) == (
        "finished",
        {"tools_denied", "context_nearly_full"},
    )


@pytest.mark.parametrize(
    "after",
    [
        system("slash_command", phase="invocation", rawCommand="/stats"),
        system("chat_compression"),
        system("rewind"),
        system("turn_result", state="completed"),
        telemetry("api_error", status_code=500, prompt_id="compress-1"),
        row("user", {"text": "A task ended"}, subtype="notification"),
    ],
    ids=lambda each: each["subtype"],
)
def test_what_follows_a_finished_turn_raises_no_alarm(session, after):
    found = only(session(prompt(), *answer(), after))
    assert (found.verdict, found.certain, len(found.steps)) == ("finished", True, 1)


def test_the_part_of_an_answer_that_came_before_an_error_is_no_retry(session):
    error = telemetry("api_error", error_message="terminated")
    found = only(session(prompt(), *answer(SHELL), result(), error, answer()[1]))
    assert (decision(found), found.steps[1].tail.text) == (("failed", "transport"), "Done.")


def test_a_provider_that_reports_no_usage_still_answers(session):
    assert only(session(prompt(), telemetry("api_response"), row("assistant", {"text": "Done."}))).verdict == "finished"


def test_a_tool_call_with_no_id_gets_its_result(session):
    unnamed = {"functionCall": {"name": "run_shell_command"}}
    assert only(session(prompt(), *answer(unnamed), result(), *answer())).steps[0].tail.tools[0].state == "ok"


@pytest.mark.parametrize(("total", "output"), [(110, 10), (114, 14)])
def test_thoughts_count_once_whichever_way_the_provider_reports_them(session, total, output):
    assert only(session(prompt(), *answer(thoughtsTokenCount=4, totalTokenCount=total))).tokens.output == output


def test_a_session_that_only_ran_a_command_is_housekeeping(session):
    command = system("slash_command", phase="invocation", rawCommand="/auth") | {"parentUuid": None}
    found = only(session(command))
    assert (found.facts.source, found.is_finished_housekeeping) == ("qwen", True)


def test_calls_that_a_fork_copied_count_once(session, tmp_path):
    copied = [prompt(), *answer()]
    session(*copied)
    session(*(each | {"sessionId": "fork"} for each in [*copied, prompt(), *answer()]), name="fork")
    assert summary_of(tmp_path).tokens.prompt == 200


def test_a_capture_that_lost_its_first_line_is_not_taken_for_claude_codes(tmp_path):
    found = only(write_rows(tmp_path / "run.jsonl", rows_of(STREAM / "edit.jsonl")[1:]))
    assert (found.facts.source, len(found.steps)) == ("qwen", 4)


def test_a_streams_subagent_ends_with_its_result():
    parent, child = read(STREAM / "subagent.jsonl")
    assert (child.parent_key, child.facts.name, child.verdict) == (parent.key, "Read the notes", "finished")
    assert (child.steps[-1].tail.text, child.tokens.total) == ("The notes say hello.", None)


def test_a_stream_that_reaches_its_turn_limit(tmp_path):
    rows = rows_of(STREAM / "subagent.jsonl")
    limit = {"is_error": True, "error": {"message": "Reached max session turns for this session."}}
    path = write_rows(tmp_path / "run.jsonl", [*rows[:-2], rows[-1] | limit])
    assert decision(read(backdate(path))[0]) == ("incomplete", "budget")
