"""`check --max-cost` passes only what it can vouch for."""

import json

import pytest

from tests.support.claude import SESSION, calling, prompt, reply, write_session
from tests.support.litany import answer
from tests.support.recordings import write_rows

SONNET = "claude-sonnet-4-5"


def capture(model=SONNET, usd=25.0, ends=True):
    """An ordinary `claude -p` capture, whose calls have only a placeholder for their output."""
    usage = {"input_tokens": 5, "output_tokens": 1}
    message = {"id": "m", "model": model, "content": [{"type": "text", "text": "Done."}], "usage": usage}
    rows = [
        {"type": "system", "subtype": "init", "claude_code_version": "2"},
        {"type": "assistant", "message": message},
    ]
    ending = {"type": "result", "subtype": "success", "num_turns": 1, "total_cost_usd": usd}
    return [row | {"session_id": SESSION} for row in (*rows, *([ending] if ends else []))]


def test_it_refuses_what_is_over(tmp_path, program):
    path = write_session(tmp_path, prompt(), reply(output=1_000_000, model=SONNET))
    over = program("check", path, "--max-cost", "$14")
    assert (over.returncode, "which is over $14" in over.stdout) == (8, True)
    assert program("check", path, "--max-cost", "16").returncode == 0


@pytest.mark.parametrize("model", [SONNET, "a-model-with-no-price"])
def test_the_harnesss_own_total_stands_in_where_ours_is_incomplete(tmp_path, program, model):
    path = write_rows(tmp_path / "out.jsonl", capture(model))
    over = program("check", path, "--max-cost", "1")
    assert (over.returncode, "$25.00 by the harness's own count" in over.stdout) == (8, True)
    assert program("check", path, "--max-cost", "26").returncode == 0


def test_a_total_does_not_vouch_for_the_calls_after_it(tmp_path, program):
    reported = {"type": "cost-state", "sessionId": SESSION, "totalCostUSD": 0.5}
    rows = (prompt(), reply(model="odd"), reported)
    assert program("check", write_session(tmp_path, *rows), "--max-cost", "1").returncode == 0
    later = write_session(tmp_path, *rows, prompt(at=5), reply(key="msg_2", model="odd", at=6))
    assert program.json("check", later, "--max-cost", "1")["bill"] == {
        "usd": 0.5,
        "unpriced_calls": 1,
        "unpriced_models": ["odd"],
    }


def test_a_completed_call_with_no_price_is_refused_and_both_ways_out_work(tmp_path, program):
    path = write_session(tmp_path, prompt(), reply(output=1_000_000))
    refused = program("check", path, "--max-cost", "5")
    said = " ".join(refused.stdout.split())
    assert (refused.returncode, '"default" entry' in said, "--allow-unpriced" in said) == (8, True, True)
    allowed = program("check", path, "--max-cost", "5", "--allow-unpriced")
    assert (allowed.returncode, "1 call is left out" in allowed.stderr) == (0, True)
    (prices := tmp_path / "prices.json").write_text(json.dumps({"default": {"input": 1, "output": 4}}))
    assert [program("check", path, "--max-cost", cap, "--prices", prices).returncode for cap in "35"] == [8, 0]


def test_a_killed_call_needs_no_price(tmp_path, program):
    path = write_session(tmp_path, prompt(), reply(model=SONNET), prompt(at=5))
    assert program.json("check", path, "--max-cost", "1")["refusals"] == []


def test_fail_fast_refuses_a_live_run_as_soon_as_the_cap_is_passed(tmp_path, program):
    rows = capture(ends=False)
    rows[1]["message"] = calling(model=SONNET, output=1_000_000)["message"]
    with write_rows(tmp_path / "out.jsonl", rows).open("a"):
        done = program.process("check", tmp_path / "out.jsonl", "--wait", "--fail-fast", "--max-cost", "1", "--json")
    assert (done.returncode, json.loads(done.stdout)["conversations"][0]["verdict"]) == (8, "running")


def test_allow_unpriced_alone_is_a_mistake(workspace, program):
    workspace.agent("A", answer())
    assert "goes with --max-cost" in program.process("check", workspace, "--allow-unpriced").stderr
