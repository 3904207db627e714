"""`summary`: its groups, its blocks, its trend, and what it says of a harness's clean-up."""

import csv
import io
import json
import random

import pytest

import inspector
from inspector.queries.counting.groupings import GROUPINGS
from tests.history.past import CLOCK, DAY, NOW, OPUS, SONNET, session, two_weeks
from tests.support import recordings
from tests.support.clock import StoppedClock
from tests.support.program import COMMAND


def keys(totals):
    return [each["key"] for each in totals["groups"]]


def test_times_come_in_order_and_other_groups_dearest_first(root, summary):
    two_weeks(root)
    assert keys(summary("--by", "week")) == ["2026-09-07", "2026-09-14", "2026-09-21"]
    assert keys(summary("--by", "month")) == ["2026-09"]
    assert keys(summary("--by", "branch")) == ["unknown", "main"]
    billing, shop = summary("--by", "project,model")["groups"]
    assert (billing["key"], keys(billing), keys(shop)) == ("/srv/billing", [OPUS, SONNET], [SONNET])
    assert billing["share"] + shop["share"] == pytest.approx(1)


@pytest.mark.parametrize("by", [*GROUPINGS, "tool,day", "model,block"])
def test_every_grouping_and_the_split_add_up(summary, by):
    totals = summary(recordings.ROOT / "claude-session", recordings.ROOT / "pi-session", "--by", by)
    leaves = [leaf for group in totals["groups"] for leaf in group["groups"] or [group]]
    for name in ("steps", "retries", "tool_calls", "failed_tools"):
        assert sum(each[name] for each in leaves) == totals[name]
    assert sum(each["cost"]["usd"] or 0 for each in leaves) == pytest.approx(totals["cost"]["usd"])
    parts = ("input", "cache_read", "cache_write", "output", "other")
    assert sum(totals["cost_split"][name] for name in parts) == pytest.approx(totals["cost"]["usd"])


def test_the_split_is_by_list_prices(root, summary):
    session(root, "a", 1, tools=())
    split = summary()["cost_split"]
    assert [split[name] for name in ("input", "cache_read", "output")] == pytest.approx([0.03, 0.027, 0.0075])


def test_the_csv_has_a_row_for_each_innermost_group(root, program):
    two_weeks(root)
    session(root, "odd", 1, "=cmd", "=evil()")
    rows = list(csv.DictReader(io.StringIO(program("summary", "--by", "project,model", "--csv").stdout)))
    assert [(row["project"], row["model"]) for row in rows[:2]] == [("/srv/billing", OPUS), ("/srv/billing", SONNET)]
    assert (rows[-1]["model"], rows[-1]["cost_usd"]) == ("'=evil()", "")


@pytest.mark.parametrize(
    ("word", "count"), [("week", 1), ("monday", 1), ("sat", 2), ("month", 3), ("2026-09", 3), ("2026-08", 4)]
)
def test_words_for_since(root, summary, word, count):
    for day in (0, 2, 20, 40):
        session(root, f"s{day}", day)
    assert summary("--since", word)["conversations"] == count
    assert summary("--until", "2026-08")["conversations"] == 1


def test_blocks_start_on_the_hour_and_the_open_one_is_projected(root, summary, program):
    for hours in (7.5, 3.5, 1.9, 0):
        session(root, f"s{hours}", hours / 24, tools=())
    closed, open_block = summary("--by", "block")["groups"]
    assert (closed["steps"], closed["block"]["started_at"][11:16], closed["block"]["is_open"]) == (2, "06:00", False)
    block, usd = open_block["block"], open_block["cost"]["usd"]
    assert (block["started_at"][11:16], block["recorded"]) == ("12:00", False)
    assert block["usd_per_hour"] == pytest.approx(usd / 1.9, abs=1e-5)
    assert block["projected_usd"] == pytest.approx(usd + usd / 1.9 * (17 - 14 - 800 / 3600), abs=1e-4)
    assert "guessed" in program("summary", "--by", "block", clock=CLOCK).stdout


def test_one_command_names_a_dearer_model_and_a_lost_cache(root, program, summary):
    two_weeks(root)
    said = program("summary", "--trend", clock=CLOCK).stdout.splitlines()
    assert any("a lost cache in billing" in line and "90% to 0%" in line for line in said)
    assert any(f"a dearer model in billing ({SONNET} to {OPUS})" in line for line in said)
    totals = summary("--trend", "--by", "project")
    assert (totals["steps"], totals["previous"]["steps"]) == (16, 12)
    assert [each["previous"]["steps"] for each in totals["groups"]] == [6, 6]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"tools": "abc"}, "calls"),
        ({"prompt": 150_000}, "prompts"),
        ({"model": OPUS}, "model"),
        ({"cached": 0}, "cache"),
    ],
)
def test_one_change_has_one_reason(root, summary, change, reason):
    session(root, "old", 8)
    session(root, "new", 1, **change)
    assert [each["reason"] for each in summary("--trend")["trend"]["parts"]] == [reason]


@pytest.mark.parametrize("seed", range(6))
def test_the_parts_add_up_to_the_difference(root, summary, seed):
    pick = random.Random(seed).choice
    for number in range(9):
        model, cached = pick((SONNET, OPUS, "unlisted")), pick((0, 0.5, 1))
        session(root, f"s{number}", pick(range(14)), pick("abc"), model, pick((0, 900, 300_000)), cached)
    totals = summary("--trend")
    difference = (totals["cost"]["usd"] or 0) - (totals["previous"]["cost"]["usd"] or 0)
    assert sum(each["usd"] for each in totals["trend"]["parts"]) == pytest.approx(difference, abs=1e-6)


def test_other_machines_and_python_give_the_same(root, program, summary):
    two_weeks(root)
    words = ("--by", "project,week", "--since", "2026-09-15", "--until", "2026-09-21", "--trend")
    here, there = summary(root, *words), summary(root, *words, "--via", f"env PATH={COMMAND.parent}")
    assert there["trend"]["difference"] == pytest.approx(here["trend"]["difference"])
    assert [keys(each) for each in there["groups"]] == [keys(each) for each in here["groups"]]
    assert there["groups"][0]["previous"]["steps"] == here["groups"][0]["previous"]["steps"]
    totals = inspector.summary(root, by="project", since="2026-09-15T00:00Z", until="2026-09-22T00:00Z", trend=True)
    assert totals.trend.difference == pytest.approx(here["trend"]["difference"])


def test_a_total_past_the_retention_names_both_ways_out(root, program, summary):
    session(root, "a", 1)
    assert summary("--since", "29d")["retention"] == []
    said = " ".join(program("summary", "--since", "60d", clock=CLOCK).stdout.split())
    assert "cleanupPeriodDays" in said and "yog-inspect keep" in said
    (root / "settings.json").write_text(json.dumps({"cleanupPeriodDays": 90}))
    assert summary("--since", "60d")["retention"] == []
    assert program.json("summary", "--since", "100d", clock=StoppedClock(NOW + DAY))["retention"][0]["days"] == 90


@pytest.mark.parametrize("words", ["--by day,day", "--by day,model,tool", "--trend --since 1d --until 2d"])
def test_a_question_with_no_answer_is_refused(root, program, words):
    session(root, "a", 1)
    done = program("summary", *words.split())
    assert (done.returncode, done.stdout, done.stderr.startswith("yog-inspect: ")) == (2, "", True)
