"""Every output counts the same calls, and our totals are the harnesses' own."""

import csv
import io
import json
import random
import shutil

import pytest

from tests.support import recordings
from tests.support.reading import backdate

CASES = recordings.ROOT.with_name("cases")
COUNTS = ("prompt", "output", "cache_read", "cache_write")


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    root = tmp_path_factory.mktemp("everything")
    for folder in (recordings.ROOT, CASES):
        shutil.copytree(folder, root / folder.name, symlinks=True)
    backdate(root, 3600)
    return root


def filters(rows):
    """Choose some by a seed, with times that fall among the calls."""
    choose = random.Random(21)
    times = sorted(row["ended_at"] for row in rows if row["ended_at"])
    yield from ([], ["--model", "haiku"], ["--model", "sonnet"], ["--verdict", "killed"])
    for _ in range(3):
        since, until = sorted(choose.sample(times, 2))
        yield ["--since", since, "--until", until]


def test_the_rows_that_are_no_copies_add_up_to_the_summary(program, everything):
    def rows_under(*words):
        return [json.loads(line) for line in program("steps", everything, "--jsonl", *words).stdout.splitlines()]

    assert any(row["copied"] for row in rows_under())
    for words in filters(rows_under()):
        total, rows = program.json("summary", everything, *words), rows_under(*words)
        own = [row for row in rows if not row["copied"]]
        added = {name: sum(row[f"{name}_tokens"] or 0 for row in own) for name in COUNTS}
        assert added == {name: total["tokens"][name] or 0 for name in COUNTS}, words
        assert sum(row["cost_usd"] or 0 for row in own) == pytest.approx(total["cost"]["usd"] or 0), words


def test_so_do_the_rows_of_the_csv_and_the_groups_of_every_grouping(program, everything):
    total = program.json("summary", everything)["tokens"]["output"]
    rows = csv.DictReader(io.StringIO(program("steps", everything, "--csv").stdout))
    assert sum(int(row["output_tokens"] or 0) for row in rows if row["copied"] == "False") == total
    for by in ("model", "day", "project", "source", "conversation"):
        groups = program.json("summary", everything, "--by", by)["groups"]
        assert sum(each["tokens"]["output"] or 0 for each in groups) == total


def own_total(path):
    """Return the output tokens that a harness says its run had, if it says so once."""
    said = []
    for record in recordings.rows_of(path):
        data = record.get("payload") or record.get("data") or {}
        if record.get("type") == "result" and record.get("modelUsage"):
            said.append(sum(each["outputTokens"] for each in record["modelUsage"].values()))
        elif record.get("type") == "result" and "stats" in record:
            said.append(record["stats"]["total_tokens"] - record["stats"]["input_tokens"])  # With its thoughts.
        elif record.get("type") == "result" and "total_tokens" in record.get("usage", {}):
            said.append(record["usage"]["output_tokens"])
        elif record.get("type") == "session.shutdown":
            said.append(sum(each["usage"]["outputTokens"] for each in data["modelMetrics"].values()))
        elif type(data) is dict and data.get("type") == "token_count" and data.get("info"):
            said = [data["info"]["total_token_usage"]["output_tokens"]]
    return said[0] if len(said) == 1 else None


def test_our_total_is_the_harnesss_own_wherever_it_records_one(program):
    compared = set()
    for path in sorted(recordings.ROOT.glob("**/*.jsonl")):
        kind = path.relative_to(recordings.ROOT).parts[0]
        has_relatives = kind == "codex-rollout" and {"subagent", "fork"} & set(path.parts)
        may_have_one = kind.startswith(("claude-str", "gemini-str", "qwen-str", "copilot", "codex-roll"))
        if may_have_one and not has_relatives and (total := own_total(path)):
            assert program.json("summary", path)["tokens"]["output"] == total, path
            compared.add(kind)
    assert len(compared) == 5


def test_the_steps_and_the_transcript_agree_on_which_tools_failed(program, everything):
    shown = program.json("show", everything, "--transcript")["conversations"]
    page = program("show", everything, "--transcript").stdout
    failed = [tool for each in shown for step in each["steps"] for tool in step["tools"] if tool["state"] == "failed"]
    marked = [step for each in shown for step in each["steps"] if any(t["state"] == "failed" for t in step["tools"])]
    assert len(failed) > 10
    assert [step["brief"] for step in marked if step["brief"][0] not in "✗■!" and not step["error_text"]] == []
    assert " not applied" in page
