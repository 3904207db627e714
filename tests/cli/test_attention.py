"""Who needs the operator: warnings, questions, the list's filters, and the gates."""

import json
import os
import re
import time

import pytest

import inspector
from tests.support import claude, recordings
from tests.support.claude import calling, prompt, reply, result, write_session
from tests.support.clock import ScriptedClock, SkippingClock
from tests.support.litany import answer, asking, delta, failure, finish, unfinished
from tests.support.terminal import Terminal

QUESTION = {"questions": [{"question": "Which database?", "options": [{"label": "SQLite"}, {"label": "Postgres"}]}]}


def listed(program, *arguments):
    return [each["name"] for each in program.json("list", *arguments)["conversations"]]


def only_row(program, path):
    (row,) = program.json("list", path)["conversations"]
    return row


def looping(workspace, times=5, output="1 failed"):
    agent = workspace.agent("Looper")
    for number in range(times):
        agent.ran("make lint", output.format(number), 1)
    agent.step(answer())
    return agent


@pytest.mark.parametrize(
    ("times", "output", "kinds"),
    [(4, "1 failed", ["repeated_failure"]), (5, "1 failed", ["loop"]), (9, "{} left", ["repeated_failure"])],
)
def test_a_loop_is_five_equal_calls_with_equal_results(workspace, program, times, output, kinds):
    looping(workspace, times, output)
    row = only_row(program, workspace)
    assert ([each["kind"] for each in row["warnings"]], row["verdict"]) == (kinds, "finished")


def test_a_warning_needs_attention_and_fails_only_the_gate_that_names_it(workspace, program):
    looping(workspace)
    assert only_row(program, workspace)["attention"] == "loop"
    gates = ((), ("--fail-on", "tools_denied"), ("--fail-on", "tools_denied,loop"), ("--fail-on", "any"))
    assert [program("check", workspace, *gate).returncode for gate in gates] == [0, 0, 8, 8]
    workspace.agent("Broken", failure())
    assert program("check", workspace, "--fail-on", "any").returncode == 1


@pytest.mark.parametrize(("waiting_for", "cause"), [("input needed", "question"), ("permission prompt", "approval")])
def test_a_live_cli_that_asks_says_what_for_and_where_it_is(tmp_path, driver, program, waiting_for, cause):
    claude.register(tmp_path, driver.pid, "waiting", waitingFor=waiting_for)
    path = write_session(tmp_path, prompt())
    row = only_row(program, path)
    assert (row["verdict"], row["cause"], row["attention"], row["pid"]) == ("waiting", cause, cause, driver.pid)
    assert f"pid {driver.pid}" in program("list", path).stdout


def test_a_stored_question_shows_its_text_and_options(tmp_path, driver, program):
    claude.register(tmp_path, driver.pid, "waiting", waitingFor="input needed")
    path = write_session(tmp_path, prompt(), calling("AskUserQuestion", QUESTION))
    assert only_row(program, path)["question"] == {"text": "Which database?", "options": ["SQLite", "Postgres"]}
    assert re.search(r"Which database\?.*SQLite.*Postgres", program("check", path).stdout)


def test_a_live_cli_that_ended_its_turn_needs_you_and_keeps_its_verdict(tmp_path, driver, program):
    claude.register(tmp_path, driver.pid, "idle")
    path = write_session(tmp_path, prompt(), reply())
    assert (only_row(program, path)["attention"], program("check", path).returncode) == ("your_turn", 0)
    driver.kill()
    assert only_row(program, path)["attention"] is None


def test_a_run_that_its_operator_stopped_needs_nobody(workspace, program):
    workspace.agent("A", unfinished()).mark("abandoned")
    row = only_row(program, workspace)
    assert (row["cause"], row["attention"]) == ("by_operator", None)


@pytest.fixture
def many(workspace, driver):
    workspace.agent("Fine", answer())
    workspace.agent("NoKey", failure(401, "Bad key"))
    workspace.then += 1
    workspace.agent("Busy", failure(529))
    looping(workspace)
    driver.lock(workspace.agent("Runner", unfinished()).lock)
    return workspace


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("--sort urgency", "Runner Busy Looper NoKey Fine"),
        ("--attention --sort name", "Busy Looper NoKey"),
        ("--verdict running,finished --sort name", "Fine Looper Runner"),
        ("--cause auth", "NoKey"),
        ("--sort steps --limit 1", "Looper"),
        ("--project nowhere", ""),
    ],
)
def test_list_filters_and_sorts(many, program, options, names):
    assert listed(program, many, *options.split()) == names.split()


def test_a_project_is_chosen_by_its_text_or_its_folder(many, program):
    assert len(listed(program, many, "--project", "WS")) == len(listed(program, many, "--project", many.path)) == 5


def test_check_puts_trouble_first_and_ends_with_a_total(many, program):
    lines = program("check", many).stdout.splitlines()
    assert [line.split(" · ")[1] for line in lines if re.match("[✗✓●]", line)][:3] == ["NoKey", "Busy", "Looper"]
    assert lines[-1] == "5 conversations · 3 need attention · 2 failed · 1 running · 2 finished · exit 1"


def test_every_printed_short_id_chooses_its_conversation(tmp_path, program):
    for number in range(12):
        own = f"019b0000-{number // 4:04}-7000-8000-{number % 4:06}{number:06}"
        write_session(tmp_path, prompt(f"Job{number}", sessionId=own), reply(sessionId=own, key=own), name=own)
    rows = re.findall(r"✓ (Job\d+) +finished +(\S+)", program("list", tmp_path).stdout)
    assert len({short for _, short in rows}) == 12
    assert all(listed(program, tmp_path, "-c", short) == [name] and len(short) < 13 for name, short in rows)


def test_the_gate_waits_for_a_driver_that_it_cannot_see(workspace, program):
    response = workspace.agent("A").step(unfinished())

    def append(data):
        with open(response, "ab") as file:
            file.write(data)

    class SlowWriter(ScriptedClock):
        def sleep(self, seconds, wake=None):
            SkippingClock.sleep(self, seconds)

    clock = SlowWriter((0.5, lambda: append(delta("more"))), (60, lambda: append(finish())))
    done = program("check", "--wait", workspace, clock=clock)
    assert (done.returncode, "no driver visible from here" in done.stderr) == (0, True)


def test_the_gate_gives_up_on_an_unseen_driver_after_its_silence(workspace, program):
    response = workspace.agent("A").step(unfinished())
    clock = ScriptedClock((0.5, lambda: response.write_bytes(unfinished() + delta("more"))))
    assert program("check", "--wait", "--stalled-after", "40", workspace, clock=clock).returncode == 3
    assert 35 < clock.ahead < 60


def test_the_gate_returns_at_once_for_a_plainly_dead_run(workspace, program):
    workspace.agent("A", unfinished())
    assert program("check", "--wait", workspace, clock=(clock := SkippingClock())).returncode == 3
    assert clock.ahead < 4


def test_a_notifier_is_not_kept_waiting_for_a_driver_that_shows_no_sign(tmp_path, program):
    path = write_session(tmp_path, prompt(at=time.time() - claude.THEN))
    assert "Probably killed" in program("follow", path, "--verdicts", "--forever", "--timeout", "3").stdout
    gate = program("check", path, "--wait", "--timeout", "3")
    assert (gate.returncode, "it may still be running" in gate.stderr) == (7, True)


def test_follow_times_out_and_can_leave_out_how_things_stood(workspace, driver, program):
    workspace.agent("Old", failure())
    driver.lock(workspace.agent("Runner", unfinished()).lock)
    clock = ScriptedClock((0.5, lambda: workspace.agent("New", failure(401))))
    done = program("follow", workspace, "--changes-only", "--forever", "--timeout", "8", clock=clock)
    assert (done.returncode, re.findall(r"\[(\w+)\]", done.stdout)) == (7, ["New"])


@pytest.mark.parametrize(
    ("since", "names"), [("yesterday", "A B C"), ("today", "B C"), ("9:00", "C"), ("18:00", "B C")]
)
def test_since_takes_a_day_or_a_time_of_day(tmp_path, program, since, names):
    noon = claude.THEN // 86400 * 86400 + 12 * 3600
    for name, hours_ago in (("Old", 40), ("A", 20), ("B", 5), ("C", 1)):
        at = noon - hours_ago * 3600 - claude.THEN
        write_session(tmp_path, prompt(name, at=at, sessionId=name), reply(at=at, sessionId=name, key=name), name=name)
    clock = SkippingClock()
    clock.ahead = noon - clock.now()
    rows = program.json("list", tmp_path, "--since", since, clock=clock)["conversations"]
    assert [each["name"] for each in rows] == names.split()


def test_scripts_get_the_tools_and_on_request_the_text(tmp_path, program):
    path = write_session(tmp_path, prompt(), calling(at=1), result("built", at=3), reply(key="msg_2", at=4))
    (plain,), (full,) = (program.json("steps", path, *more)["conversations"] for more in ((), ("--content",)))
    assert [(tool["brief"], tool["seconds"], tool["output"]) for tool in plain["steps"][0]["tools"]] == [
        ("Bash: make", 2, None)
    ]
    assert (full["steps"][0]["tools"][0]["output"], full["steps"][1]["text"]) == ("built", "Done.")
    assert (plain["seconds"], plain["reason"]) == (4, "Finished with an answer in step 2.")
    first = json.loads(program("steps", path, "--jsonl").stdout.splitlines()[0])
    assert (first["tool_count"], first["failed_tool_count"], first["tool_names"]) == (1, 0, "Bash")


def test_python_opens_the_default_places(tmp_path, monkeypatch):
    write_session(tmp_path / ".claude", prompt(), calling(), result("built"), reply(key="msg_2"))
    monkeypatch.setattr("os.environ", {"HOME": str(tmp_path)})
    monkeypatch.chdir(tmp_path)
    (conversation,) = inspector.open_default_places()
    assert (conversation.verdict, conversation.cause) == ("finished", None)
    assert (conversation.steps[0].tools[0].output, conversation.steps[1].text) == ("built", "Done.")


def test_a_tool_that_was_held_never_ran(workspace, program):
    workspace.agent("A", asking("rm -r build")).hold("needs approval")
    assert "half" not in program("show", workspace).stdout


@pytest.mark.parametrize(("share", "kinds"), [(0.89, []), (0.9, ["context_nearly_full", "limit_near"])])
@pytest.mark.parametrize("source", ["claude", "codex"])
def test_a_recorded_context_window_and_plan_warn_from_nine_tenths(tmp_path, program, source, share, kinds):
    used = round(share * 1000)
    if source == "claude":
        message = {"id": "m", "model": "m", "content": "Done.", "usage": {"input_tokens": used, "output_tokens": 9}}
        rows = [
            {"type": "system", "subtype": "init", "session_id": "s", "claude_code_version": "2", "model": "m"},
            {"type": "assistant", "session_id": "s", "message": message | {"stop_reason": "end_turn"}},
            {"type": "rate_limit_event", "rate_limit_info": {"rateLimitType": "five_hour", "utilization": share}},
            {"type": "result", "subtype": "success", "session_id": "s", "modelUsage": {"m": {"contextWindow": 1000}}},
        ]
    else:
        rows = recordings.rows_of(recordings.STREAMS["codex-rollout"])
        path = recordings.write_rows(tmp_path / "run.jsonl", rows)
        window = only_row(program, path)["context"]["prompt"] * 1000 // used
        for payload in (row["payload"] for row in rows):
            if "model_context_window" in payload:
                payload["model_context_window"] = window
            if payload.get("type") == "token_count":
                payload["info"]["model_context_window"] = window
                payload["rate_limits"] = {"primary": {"used_percent": used / 10, "window_minutes": 300}}
    row = only_row(program, recordings.write_rows(tmp_path / "run.jsonl", rows))
    assert ([each["kind"] for each in row["warnings"]], row["verdict"]) == (kinds, "finished")


def test_a_waiting_process_is_placed_by_its_terminal(tmp_path, program):
    with Terminal(("sleep", "60"), program.env) as terminal:
        claude.register(tmp_path, pid := terminal.process.pid, "waiting")
        place = f"pid {pid} on {os.readlink(f'/proc/{pid}/fd/0')}"
        path = write_session(tmp_path, prompt())
        assert (place in program("list", path).stdout, place in program("check", path).stdout) == (True, True)
