"""A call that several files or machines hold counts once, under its own model."""

import shutil

import pytest

from inspector.queries.counting import seen_calls
from tests.support import recordings
from tests.support.claude import SESSION, calling, prompt, reply, result, row, write_session
from tests.support.program import COMMAND
from tests.support.recordings import write_rows

SONNET, HAIKU = "claude-sonnet-4-5", "claude-haiku-4-5"
OTHER = SESSION.replace("1", "2")
CASES = recordings.ROOT.with_name("cases")


def output_by_model(program, *paths):
    return {
        each["key"]: each["tokens"]["output"] for each in program.json("summary", *paths, "--by", "model")["groups"]
    }


def test_an_advisors_call_counts_under_its_own_model(tmp_path, program):
    advised = reply(model=SONNET)
    advice = {"type": "advisor_message", "model": HAIKU, "input_tokens": 7, "output_tokens": 100}
    advised["message"]["usage"]["iterations"] = [advice]
    assert output_by_model(program, write_session(tmp_path, prompt(), advised)) == {SONNET: 9, HAIKU: 100}


def test_a_capture_beside_its_session_adds_only_the_model_that_the_session_lacks(tmp_path, program):
    write_session(tmp_path, prompt(), reply(model=SONNET))
    by_model = {SONNET: {"inputTokens": 5, "outputTokens": 9}, HAIKU: {"inputTokens": 70, "outputTokens": 3}}
    answer = {"type": "assistant", "message": reply(model=SONNET, output=1, reason=None)["message"]}
    ending = {"type": "result", "subtype": "success", "modelUsage": by_model}
    path = write_rows(tmp_path / "out.jsonl", [each | {"session_id": SESSION} for each in (answer, ending)])
    assert output_by_model(program, path) == output_by_model(program, tmp_path) == {SONNET: 9, HAIKU: 3}
    total = program.json("summary", tmp_path)
    assert (total["conversations"], total["steps"], total["copied_steps"]) == (1, 1, 1)


def test_a_subagent_whose_rows_are_in_two_files_counts_once(tmp_path, program):
    own = {"isSidechain": True, "agentId": "a1"}
    rows = (prompt(at=1, **own), reply(key="msg_7hGq2LpX9sKd", output=50, at=2, **own))
    write_session(tmp_path, prompt(), *rows, reply(at=3))
    write_session(tmp_path, *rows, name=f"{SESSION}/subagents/agent-a1")
    total = program.json("summary", tmp_path)
    assert (total["conversations"], total["tokens"]["output"]) == (2, 59)


def test_a_fork_repeats_neither_errors_nor_edits_nor_failed_tools(tmp_path, program):
    write = calling("Write", {"file_path": "/work/a", "content": "1\n"}, at=2)
    retried = row("system", 1, subtype="api_error", error={"status": 529, "message": "Overloaded"})
    rows = (prompt(), retried, write, result(at=3), calling(key="m2", call="t2", at=4), result("No.", "t2", True, at=5))
    write_session(tmp_path, *rows, reply(key="m3", at=6))
    write_session(tmp_path, *rows, reply(key="m4", at=60), name=OTHER)
    found = program.json("errors", tmp_path, "--tools")
    assert [each["conversation"] for each in (*found["errors"], *found["tools"])] == [SESSION, SESSION]
    assert [each["conversation"] for each in program.json("changes", tmp_path)["changes"]] == [SESSION]


@pytest.mark.parametrize("has_turn_ids", [True, False])
def test_a_codex_forks_replay_counts_once(tmp_path, program, has_turn_ids):
    (source,) = (CASES / "codex-script-patch").rglob("*.jsonl")
    header, *rows = recordings.rows_of(source)
    rows = [each for each in rows if has_turn_ids or each["payload"].get("type") != "task_started"]
    write_rows(tmp_path / "parent.jsonl", [header, *rows])
    once = program.json("summary", tmp_path)["tokens"]
    forked = {"id": "01a0ffff-0000-7000-8000-000000000000", "forked_from_id": header["payload"]["id"]}
    copies = [header | {"payload": header["payload"] | forked}, *rows]
    write_rows(tmp_path / "fork.jsonl", [each | {"timestamp": "2026-08-25T00:00:00.000Z"} for each in copies])
    assert program.json("summary", tmp_path)["tokens"] == once


@pytest.mark.parametrize(("requests", "prompt_tokens"), [(4, 42_000), (2, 21_000)], ids=["counts on", "counts anew"])
def test_copilots_totals_after_a_resume(tmp_path, program, requests, prompt_tokens):
    (source,) = (CASES / "copilot-shutdown-totals").rglob("*.jsonl")
    first, again = recordings.rows_of(source), recordings.rows_of(source)
    again[0]["type"] = "session.resume"
    for each in again:
        each["id"], each["timestamp"] = f"again {each['id']}", each["timestamp"].replace("T09", "T10")
    (metrics,) = again[-1]["data"]["modelMetrics"].values()
    metrics["requests"]["count"], metrics["usage"]["inputTokens"] = requests, prompt_tokens
    path = write_rows(tmp_path / "events.jsonl", [*first, *again])
    assert program.json("summary", path)["tokens"]["prompt"] == 42_000


class TestOnTwoMachines:
    @pytest.fixture
    def hosts(self, tmp_path):
        """Both hold one run, and the second has gone on with it."""
        retried = row("system", 1, subtype="api_error", error={"status": 529, "message": "Overloaded"})
        rows = (prompt(), retried, reply(model=SONNET, output=100_000, at=2))
        write_session(tmp_path / "a", *rows)
        write_session(tmp_path / "b", *rows)
        write_session(tmp_path / "b", prompt(at=9), reply(model=SONNET, output=7, at=10), name=OTHER)
        return [word for name in "ab" for word in ("--via", f"env -C {tmp_path / name} PATH={COMMAND.parent}")]

    def test_a_run_counts_once(self, program, hosts):
        total = program.json("summary", ".", *hosts)
        assert (total["conversations"], total["tokens"]["output"], total["copied_steps"]) == (2, 100_007, 1)
        assert len(program.json("errors", ".", *hosts)["errors"]) == 1
        assert program("steps", ".", "--jsonl", *hosts).stdout.count('"copied":true') == 1
        assert [program("check", ".", "--max-cost", cap, *hosts).returncode for cap in "12"] == [8, 0]

    def test_a_command_that_passes_no_input_on_is_named(self, program, hosts, tmp_path):
        (deaf := tmp_path / "deaf").write_text(f'#!/bin/sh\nexec {shutil.which("env")} "$@" </dev/null\n')
        deaf.chmod(0o755)
        done = program("summary", ".", *hosts[:3], hosts[3].replace("env", str(deaf), 1))
        assert (done.returncode, "passes on no standard input" in done.stderr) == (2, True)


def test_copies_are_found_across_the_parts_of_a_large_history(program, monkeypatch):
    path = recordings.ROOT / "claude-session"
    whole = program.json("summary", path)
    monkeypatch.setattr(seen_calls, "_AT_A_TIME", 3)
    assert program.json("summary", path) == whole and whole["copied_steps"]
