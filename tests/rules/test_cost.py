import json
from contextlib import suppress
from datetime import UTC, datetime

import genai_prices
import pytest
from genai_prices.data_snapshot import get_snapshot

import inspector
from inspector.cache.cache import Cache
from inspector.model.cost import DAY, Charge, Cost, Tariff
from inspector.present.cost_text import money
from inspector.pricing.listed_prices import history_of
from inspector.pricing.price_list import PriceList
from inspector.rules.cost import add_costs, cost_of
from inspector.rules.timeline import timeline_of
from tests.support import claude, recordings
from tests.support.claude import THEN, calling, prompt, reply, result, write_session
from tests.support.litany import START, answer, event, failure, unfinished
from tests.support.reading import only
from tests.support.recordings import write_rows

LISTED = PriceList(Cache())
PRICES = {"test-model": {"input": 10_000, "output": 100_000}}
"""A cent for a prompt's token and ten for an output's, so each of the writer's answers costs two dollars."""


@pytest.fixture
def prices(tmp_path):
    (path := tmp_path / "prices.json").write_text(json.dumps(PRICES))
    return path


@pytest.mark.parametrize("model", ["claude-sonnet-4-5", "claude-opus-4-6", "gpt-5.5", "deepseek-chat", "kimi-k2"])
@pytest.mark.parametrize("size", [5_000, 200_000, 200_001, 400_000])
@pytest.mark.parametrize("at", [1_772_000_000, THEN, THEN + 4 * 3600])
def test_an_estimate_is_what_the_price_library_itself_works_out(model, size, at):
    usage = genai_prices.Usage(
        input_tokens=size, output_tokens=700, cache_read_tokens=3000, cache_write_tokens=900, cache_write_1h_tokens=400
    )
    theirs = genai_prices.calc_price(usage, model, genai_request_timestamp=datetime.fromtimestamp(at, UTC))
    ours = cost_of([[Charge(model, at, (size, 700, 3000, 900), 400)]], LISTED)
    assert ours == Cost(pytest.approx(float(theirs.total_price)), "estimated", 0)


def test_a_price_that_changed_or_depends_on_the_hour_changes_when_the_library_says():
    changing = [
        model for provider in get_snapshot().providers for model in provider.models if type(model.prices) is list
    ]
    compared = 0
    for name in {model.id for model in changing if any(each.tiers for each in LISTED(model.id, None))}:
        with suppress(LookupError):
            listing = get_snapshot().find_provider_model(name, None, None, None)[1]
            edges = [edge for each in history_of(name) for edge in (each.since, THEN // DAY * DAY + each.daily_from)]
            for at in (edge + shift for edge in edges if edge for shift in (-1, 0, 8 * 3600 - 1, 8 * 3600, 16 * 3600)):
                theirs = listing.get_prices(datetime.fromtimestamp(at, UTC)).input_mtok
                ours = cost_of([[Charge(name, at, (1000, 0, 0, 0))]], LISTED).usd * 1000
                assert ours == pytest.approx(float(getattr(theirs, "base", theirs))), (name, at)
                compared += 1
    assert compared > 100


@pytest.mark.parametrize(
    ("name", "tariff", "per_million"),
    [
        ("anthropic/claude-sonnet-4.5", None, 3),
        ("claude-sonnet-4-5@20250929", None, 3),
        ("claude-sonnet-4-5[1m]", None, 3),
        ("global.anthropic.claude-sonnet-4-5-20250929-v1:0", None, 3),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", None, 3.3),
        ("claude-sonnet-4.6", Tariff("github-copilot"), 3),
        ("claude-opus-4-8", Tariff(tier="fast"), 10),
        ("gpt-5.4", Tariff(tier="priority"), 5),
        ("gpt-5.4", Tariff(tier="flex"), 1.25),
        ("gpt-5.4", Tariff(tier="a tier that is not listed"), 2.5),
    ],
)
def test_a_name_a_seller_and_a_tier_choose_the_price(name, tariff, per_million):
    cost = cost_of([[Charge(name, 1_798_000_000, (1000, 0, 0, 0), tariff=tariff)]], LISTED)
    assert cost.usd == pytest.approx(per_million / 1000)


def test_each_of_openrouters_ids_has_the_price_that_is_listed_under_it():
    (openrouter,) = (each for each in get_snapshot().providers if each.id == "openrouter")
    models = [each for each in openrouter.models if "/" in each.id and type(each.prices) is not list]
    theirs = {each.id: each.prices.input_mtok for each in models if each.prices.input_mtok and each.prices.output_mtok}
    ours = {name: history_of(name)[0].tiers[-1].input for name in theirs}
    assert ours == {name: float(getattr(price, "base", price)) for name, price in theirs.items()}
    assert len(ours) > 200


def test_a_recorded_price_wins_a_zero_is_none_and_an_unknown_model_is_counted():
    def cost(model, usd):
        return cost_of([[Charge(model, THEN, (1_000_000, 0, 0, 0), usd=usd)]], LISTED)

    costs = cost("claude-sonnet-4-6", 0.5), cost("claude-sonnet-4-6", 0.0), cost("nobody's", 0.0)
    assert costs == (Cost(0.5, "recorded"), Cost(3.0, "estimated"), Cost(unpriced_steps=1))
    assert add_costs(costs) == Cost(3.5, "mixed", 1)
    assert [money(each) for each in (*costs, add_costs(costs))] == ["$0.50", "~$3.00", "–", "≥$3.50"]


def test_a_step_a_conversation_a_subtree_and_a_total(workspace, prices):
    parent = workspace.agent("Parent", answer(), answer())
    workspace.agent("Child", answer(), parent=parent)
    reading = inspector.open_path(workspace, prices=prices)
    top, child = reading
    assert [each.usd for each in (top.steps[0].cost, top.cost, top.subtree_cost, child.cost, reading.cost)] == [
        2,
        4,
        6,
        2,
        6,
    ]


def test_waste_is_failed_attempts_killed_steps_and_the_repeats_of_a_loop(workspace, program, prices):
    used = event("usage", input_tokens=100)
    workspace.agent("Retried", START + used + failure() + answer())
    workspace.agent("Killed", unfinished().replace(START, START + used + used.replace(b"100", b"300")))
    looping = workspace.agent("Looping")
    for _ in range(5):
        looping.ran()
    waste = program.json("summary", workspace, "--prices", prices)["waste"]
    found = {name: (each["count"], each["cost"]["usd"]) for name, each in waste.items()}
    assert found == {"failed_attempts": (1, 1), "killed_steps": (1, 3), "loops": (4, 8)}
    assert "~$8.00 in loops, on 4 repeated steps" in program("summary", workspace, "--prices", prices).stdout


def test_each_step_counts_on_its_own_local_day_and_until_takes_in_its_whole_day(tmp_path, program):
    hour = 3600
    path = write_session(tmp_path, prompt(), reply(), prompt(at=8 * hour), reply(key="msg_2", at=8 * hour))

    def days(*options, zone):
        groups = program.json("summary", path, "--by", "day", *options, env={"TZ": zone})["groups"]
        return [(each["key"], each["steps"]) for each in groups]

    assert days(zone="UTC") == [("2026-09-21", 2)]
    assert days(zone="EET-3") == [("2026-09-21", 1), ("2026-09-22", 1)]
    assert days("--until", "2026-09-21", zone="EET-3") == [("2026-09-21", 1)]
    assert days("--until", "2026-09-20", zone="EET-3") == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{ oops", "not JSON"),
        ("[]", "one object"),
        ('{"m": 3}', "'m' is not an object"),
        ('{"m": {"input": 1}}', "'m' lacks 'output'"),
        ('{"m": {"input": -1, "output": 1}}', "'m' has -1 for 'input'"),
        ('{"m": {"input": NaN, "output": 1}}', "'m' has NaN for 'input'"),
        ('{"m": {"inptu": 1}}', "'m' has the unknown key 'inptu'"),
    ],
)
def test_a_bad_prices_file_gets_its_path_the_entry_and_the_cause(workspace, program, prices, content, cause):
    prices.write_text(content)
    done = program("summary", workspace, "--prices", prices)
    assert (done.returncode, str(prices) in done.stderr, cause in done.stderr) == (2, True, True)


@pytest.mark.parametrize(
    ("command", "harness", "is_needed"),
    [("list", "claude", True), ("list", "pi", False), ("check", "claude", False)],
)
def test_the_price_data_is_imported_only_when_needed(program, command, harness, is_needed):
    run = recordings.ROOT.with_name("cases") / f"{harness}-session-edits"
    imports = program.process(command, run, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert ("genai_prices" in imports) == is_needed


def test_the_context_compactions_and_plan_windows_are_as_recorded(tmp_path, program):
    rows = recordings.rows_of(recordings.STREAMS["codex-rollout"])
    window = {"used_percent": 42.0, "window_minutes": 300, "resets_at": THEN}
    counts = [at for at, each in enumerate(rows) if each["payload"].get("type") == "token_count"]
    rows[counts[-1]]["payload"]["rate_limits"] = {"primary": window}
    rows.insert(counts[0] + 1, {"type": "compacted", "payload": {"message": "So far."}})
    (conversation,) = inspector.open_path(path := write_rows(tmp_path / "rollout.jsonl", rows))
    assert conversation.context == inspector.Context(prompt=2120, window=258_400, compactions=(2,))
    assert conversation.limits == (
        inspector.Limit(source="codex", name="5-hour", used=0.42, resets_at=datetime.fromtimestamp(THEN, UTC)),
    )
    assert "5-hour limit 42% used, was reset on 2026-09-21 at 14:13" in program("show", path).stdout


def test_claude_codes_plan_windows_are_read_from_a_capture(tmp_path):
    info = {
        "rateLimitType": "five_hour",
        "unifiedWindows": {"five_hour": {"utilization": 0.2}, "seven_day": {"utilization": 0.1}},
    }
    rows = [
        *recordings.rows_of(recordings.STREAMS["claude-stream"]),
        {"type": "rate_limit_event", "rate_limit_info": info},
    ]
    limits = only(write_rows(tmp_path / "run.jsonl", rows)).facts.limits
    assert [(each.name, each.used) for each in limits] == [("5-hour", 0.2), ("7-day", 0.1)]


def test_the_timeline_places_attempts_backoff_and_tools_and_cuts_out_the_wait_for_the_user(tmp_path):
    failed = claude.row("system", at=2, subtype="api_error", error={"status": 529, "message": "Busy"}, retryInMs=3000)
    first = (prompt(), failed, calling(at=9), result(at=19, failed=True), reply(key="msg_2", at=20))
    path = write_session(tmp_path, *first, prompt(at=7220), reply(key="msg_3", at=7225))
    spans = [
        (each.kind, *(at.timestamp() - THEN for at in (each.started_at, each.ended_at)))
        for each in inspector.timeline(path)
    ]
    assert spans == [
        *(("failed_attempt", 0, 2), ("backoff", 2, 5), ("model", 5, 9), ("tool", 9, 19), ("model", 19, 20)),
        *(("wait", 20, 7220), ("model", 7220, 7225)),
    ]
    timeline = timeline_of(only(path).steps, (), 0.0)
    assert (timeline.seconds, timeline.waited, timeline.most_failing) == (25, 7200, [("Bash", 1, 1)])
