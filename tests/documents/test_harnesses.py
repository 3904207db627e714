"""mini-swe-agent, Cline and opencode's exports. What is not a recording was model-written from their source."""

import json
import shutil

import pytest

import inspector
from inspector import testing
from inspector.formats.registry import FORMATS
from tests.documents.trials import DONE, WORKS, trajectory, write
from tests.support.reading import backdate
from tests.support.recordings import ROOT

MINI, SESSIONS, TASKS = ROOT / "mini-swe-agent/2.4.6", ROOT / "cline-session/3.0.76", ROOT / "cline-task/2.18.0"
SUBMITS = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"


@pytest.mark.parametrize(
    ("path", "verdict", "cause", "attempts", "prompt"),
    [
        (MINI / "healthy.traj.json", "finished", None, [1, 1], 2400),
        (MINI / "401.traj.json", "failed", "auth", [1, 1], 1100),
        (MINI / "late-kill.traj.json", "killed", "mid_call", [1, 0], 1100),
        (SESSIONS / "healthy", "finished", None, [1, 1], 2400),
        (SESSIONS / "401", "failed", "other", [1, 1], 1100),
        (SESSIONS / "kill", "killed", "in_tool", [1], 1100),
        (TASKS / "retry", "finished", None, [1, 2], 2400),
        (TASKS / "401", "failed", "auth", [1, 1], 1100),
        (TASKS / "400", "failed", "bad_request", [4], None),
        (TASKS / "kill", "killed", "in_tool", [1], 1100),
        (ROOT / "opencode-export/1.19.5", "finished", None, [1, 1], 2400),
        (ROOT / "opencode-export/2.2.5", "finished", None, [1, 1], 2400),
    ],
    ids=lambda value: "/".join(getattr(value, "parts", "")[-3:]),
)
def test_a_recording_reads_as_it_was_run(program, path, verdict, cause, attempts, prompt):
    (run,) = inspector.open_path(path)
    assert (run.verdict, run.cause, [step.attempts for step in run.steps], run.tokens.prompt) == (
        verdict,
        cause,
        attempts,
        prompt,
    )
    assert (run.name, run.skipped_records) == ("Run the job and tell me how it went", {})
    assert program("search", "the job and", path).returncode == program("show", path, "--step", "1").returncode == 0


@pytest.mark.parametrize(
    ("name", "sample"),
    [
        ("atif", None),
        ("mini-swe-agent", MINI / "healthy.traj.json"),
        ("mini-swe-agent", MINI / "401.traj.json"),
        ("cline", next(SESSIONS.glob("edit/*/*/*.messages.json"))),
        *(("cline", next(TASKS.glob(f"{each}/tasks/*/*.json"))) for each in ("edit", "retry", "400")),
        *(("opencode", each) for each in sorted(ROOT.glob("opencode-export/*/*.json"))),
    ],
)
def test_it_passes_the_checks_that_plug_ins_are_given(tmp_path, name, sample):
    own = next(each for each in FORMATS if each.name == name)
    testing.check_format(own, sample or write(tmp_path / "t.json", trajectory(WORKS, DONE, DONE)))


def test_clines_edits_and_failed_commands():
    assert [(each.state, each.added, each.removed) for each in inspector.changes(SESSIONS / "edit")] == [("ok", 1, 1)]
    found = [(each.state, each.action) for each in inspector.changes(TASKS / "edit")]
    assert found == [("failed", "edited"), ("ok", "edited"), ("ok", "created")]
    (tool,) = inspector.open_path(TASKS / "retry").conversations[0].steps[0].tools
    assert (tool.state, tool.exit_code, tool.output.strip()) == ("failed", 3, "no")


@pytest.mark.parametrize(
    ("manifest", "verdict", "cause"),
    [
        ({}, "running", "in_tool"),
        ({"pid": 4_190_000, "status": "failed", "metadata": {"terminal_marker": "gone"}}, "killed", "in_tool"),
        ({"status": "cancelled"}, "killed", "by_operator"),
        ({"status": "failed"}, "failed", "other"),
    ],
)
def test_a_sessions_manifest_says_how_it_stands(tmp_path, driver, manifest, verdict, cause):
    path = next(shutil.copytree(SESSIONS / "kill", tmp_path / "data").glob("*/*/*.messages.json"))
    own = path.with_name(path.name.replace(".messages", ""))
    own.write_text(json.dumps(json.loads(own.read_text()) | {"pid": driver.pid} | manifest))
    path.touch()
    (run,) = inspector.open_path(path)
    assert (run.verdict, run.cause, run.certain) == (verdict, cause, True)


def test_a_sessions_children_lie_beside_it(tmp_path):
    path = next(shutil.copytree(SESSIONS / "healthy", tmp_path / "data").glob("*/*/*.messages.json"))
    write(path.with_name("agent_1.messages.json"), json.loads(path.read_text()) | {"agent": "subagent"})
    parent, child = inspector.open_path(path)
    assert (child.parent, child.project) == (parent.id, "/home/op/work")


def row(kind, text="", type="say", **fields):
    return {
        "ts": 1_790_000_000_000,
        "type": type,
        type: kind,
        "text": text if isinstance(text, str) else json.dumps(text),
        **fields,
    }


CALL = row("api_req_started", {"tokensIn": 10, "tokensOut": 5, "cacheReads": 90, "cost": 0.01})


@pytest.mark.parametrize(
    ("rows", "verdict", "cause"),
    [
        ([row("api_req_started", {}), row("text", "I wi", partial=True)], "killed", "mid_call"),
        ([row("api_req_started", {"cost": 0, "cancelReason": "user_cancelled"})], "killed", "by_operator"),
        ([CALL, row("followup", {"question": "Which?", "options": ["A"]}, "ask")], "waiting", "question"),
        ([CALL, row("command", "ls", commandCompleted=True), row("command_output", "a", "ask")], "killed", "mid_call"),
        ([CALL, row("command", "rm x", "ask")], "waiting", "approval"),
        ([CALL, row("plan_mode_respond", {"response": "A plan."}, "ask")], "finished", None),
        ([CALL, row("completion_result", "Done."), row("completion_result", "", "ask")], "finished", None),
        ([CALL, row("completion_result", "Done."), row("user_feedback", "More")], "killed", "mid_call"),
        ([CALL, row("text", "Hm."), row("mistake_limit_reached", "Stuck", "ask")], "failed", "other"),
    ],
)
def test_how_an_editors_task_ended(tmp_path, rows, verdict, cause):
    (run,) = inspector.open_path(write(tmp_path / "tasks/1/ui_messages.json", [row("text", "Go"), *rows]))
    assert (run.verdict, run.cause, run.name, run.tokens.prompt) == (
        verdict,
        cause,
        "Go",
        100 if CALL in rows else None,
    )


def version_1(*turns):
    messages = [{"role": "system", "content": "S"}, {"role": "user", "content": "Fix it"}]
    for command, output in turns:
        messages += [
            {"role": "assistant", "content": f"THOUGHT\n```bash\n{command}\n```"},
            {"role": "user", "content": output},
        ]
    return messages


FAILS = ("pytest", "<returncode>1</returncode>\n<output>\nError: no\n</output>")


@pytest.mark.parametrize(
    ("status", "turns", "verdict", "cause"),
    [
        ("Submitted", [FAILS, (SUBMITS, "diff --git")], "finished", None),
        ("LimitsExceeded", [FAILS], "incomplete", "budget"),
        ("RetryError", [FAILS], "failed", "rate_limit"),
        ("CalledProcessError", None, "empty", "environment"),
        (None, [FAILS], "killed", "mid_call"),
    ],
)
def test_version_1_of_mini_in_a_batch(tmp_path, status, turns, verdict, cause):
    info = {
        "exit_status": status,
        "submission": "RetryError[<Future raised RateLimitError>]" if status == "RetryError" else "",
    }
    document = {"info": info, "messages": version_1(*turns) if turns else [], "instance_id": "django-1"}
    write(tmp_path / "out/django-1/django-1.traj.json", document)
    (run,) = inspector.open_path(tmp_path)
    assert (run.verdict, run.cause, run.task, run.project) == (verdict, cause, "django-1", str(tmp_path / "out"))
    assert not turns or run.steps[0].tools[0].exit_code == 1


def test_a_trajectory_that_is_cut_short_is_not_finished_by_its_header(tmp_path):
    whole = (MINI / "healthy.traj.json").read_text()
    (path := tmp_path / "a.traj.json").write_text(whole[: whole.index("The job went well")])
    (run,) = inspector.open_path(backdate(path))
    assert (run.verdict, run.certain) == ("killed", False)


def test_a_bare_list_of_messages(tmp_path):
    (run,) = inspector.open_path(write(tmp_path / "a.traj.json", version_1(FAILS, (SUBMITS, ""))))
    assert (run.verdict, run.step_count) == ("finished", 2)


def test_an_answer_with_no_command_is_a_call_and_so_is_a_response_object(tmp_path):
    document = json.loads((MINI / "healthy.traj.json").read_text())
    spoiled = {"response": {"usage": {"prompt_tokens": 7, "completion_tokens": 1}}, "interrupt_type": "FormatError"}
    response = {
        "object": "response",
        "usage": {"input_tokens": 30},
        "extra": {"actions": [{"command": "ls", "tool_call_id": "c"}]},
    }
    output = {"type": "function_call_output", "call_id": "c", "extra": {"returncode": 0, "raw_output": "a"}}
    document["messages"][2:2] = [{"role": "user", "content": "No tool", "extra": spoiled}, response, output]
    (run,) = inspector.open_path(write(tmp_path / "a.traj.json", document))
    assert (run.verdict, run.step_count, run.tokens.prompt, run.warnings) == ("finished", 4, 2437, ())


@pytest.mark.parametrize(
    "pattern",
    ["mini*/*/healthy*", "cline-s*/*/healthy/*/*/*.messages.json", "cline-t*/*/retry/t*/*/*", "opencode-e*/2*/*"],
)
def test_sorted_keys_and_a_warning_on_top_change_nothing(tmp_path, pattern):
    original = next(ROOT.glob(pattern))
    (path := tmp_path / original.name).write_text(
        f"Warning: slow\n{json.dumps(json.loads(original.read_text()), sort_keys=True)}"
    )
    assert [(each.verdict, each.tokens.prompt) for each in inspector.open_path(path)] == [("finished", 2400)]
