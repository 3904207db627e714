import json
import re
import shutil

import pytest
from markdown_it import MarkdownIt

from inspector import __version__
from tests.support import recordings
from tests.support.clock import SkippingClock
from tests.support.litany import START, answer, asking, failure, finish, iso, unfinished

FAMILY = recordings.ROOT / "litany/family"


@pytest.mark.parametrize("command", [("check",), ("check", "--wait"), ("follow",)], ids=" ".join)
@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda agent: agent.step(answer()), 0),
        (lambda agent: agent.step(failure()), 1),
        (lambda agent: agent.step(unfinished()), 3),
        (lambda agent: None, 4),
        (lambda agent: agent.step(answer(reason="length")), 5),
        (lambda agent: (agent.step(answer()), agent.mail()), 6),
    ],
)
def test_each_exit_code(workspace, program, command, make, code):
    make(workspace.agent("A"))
    assert program(*command, workspace).returncode == code


def test_only_check_and_follow_exit_by_the_verdict(workspace, program, driver):
    driver.lock(workspace.agent("A", unfinished()).lock)
    codes = [program(name, workspace).returncode for name in ("list", "steps", "errors", "show", "summary", "check")]
    assert codes == [0, 0, 0, 0, 0, 7]


def test_a_run_that_only_called_tools_is_not_empty(workspace, program):
    workspace.agent("A").ran(text="").step(START + finish())
    assert program("check", workspace).returncode == 5


def test_the_json_keys_are_kept(workspace, program):
    """They are promises: a key may be added here, and none removed."""
    workspace.agent("A", failure(401))

    def lost(value, promised):
        return set(promised.split()) - set(value)

    (listed,), (verdict,) = (program.json(name, workspace)["conversations"] for name in ("steps", "check"))
    assert not lost(
        listed,
        "cause housekeeping id last_activity_at name parent path project skipped_records source state state_certain "
        "step_count steps tokens verdict",
    )
    assert not lost(
        listed.pop("steps")[0],
        "attempt_open attempts attempts_exact damage ended_at ending error_text framing model raw_stop_reason seq "
        "started_at stop_reason tokens unit",
    )
    assert program.json("list", workspace) == {
        "schema": 1,
        "version": __version__,
        "filtered_out": 0,
        "conversations": [listed | {"short_id": listed["id"][:8]}],
    }
    assert not lost(
        verdict, "advice cause certain counts evidence id message name parent resume source state step verdict warning"
    )
    assert not lost(
        program.json("errors", workspace)["errors"][0],
        "attempt cause conversation error message recovered resumed status step task_path trail type",
    )
    assert not lost(
        program.json("summary", workspace),
        "attempts attempts_exact cached_share conversations copied_steps errors framing retries schema seconds "
        "skipped_records steps stopReasons tokens verdicts",
    )


def test_into_a_pipe_the_screen_prints_the_steps(workspace, program):
    workspace.agent("A", failure(429, "Slow down") * 2, failure() + unfinished())
    printed = program(workspace).stdout
    assert printed == program("steps", workspace).stdout
    assert re.search(r"001 +\S+ +2 +✗ failed .* 429 Slow down\n002 +\S+ +2 +■ killed .* Half an ans\n", printed)


def test_jsonl_is_one_flat_row_a_step(workspace, program):
    agent = workspace.agent("A", asking(), answer())
    rows = [json.loads(line) for line in program("steps", "--jsonl", workspace).stdout.splitlines()]
    assert [(row["conversation"], row["seq"], row["output_tokens"]) for row in rows] == [
        (agent.id, n, 10) for n in (1, 2)
    ]
    assert [key for key, value in rows[0].items() if type(value) in (dict, list)] == []


def test_list_puts_trouble_first_and_folds_chores_away(workspace, program):
    fine = workspace.agent("Fine", answer("All done."))
    workspace.agent("Broken", failure(401, "Bad key"))
    for _ in range(3):
        workspace.agent("Tidier", answer(), parent=fine).role("titler")
    _, broken, finished, _, causes, count = program("list", workspace).stdout.splitlines()
    assert re.fullmatch(r"✗ Broken +failed .* auth · 401 Bad key", broken)
    assert re.fullmatch(r"✓ Fine +finished +\S+ +1m +4s +1 +110 +– +All done\.", finished)
    assert causes == "1 failed: auth"
    assert count == "1 needs you · 2 conversations · 3 finished housekeeping, shown by --all"
    assert program("list", "--all", workspace).stdout.count("Tidier") == 3


def test_errors_have_a_task_path_and_a_trail(program, workspace):
    errors = program.json("errors", FAMILY)["errors"]
    assert (errors[-1]["task_path"], errors[-1]["cause"]) == ([0, 0], "auth")
    assert "Lead › Auditor › Grepper" in program("errors", FAMILY).stdout
    workspace.agent("A", failure() + answer(), failure())
    assert [each["recovered"] for each in program.json("errors", workspace)["errors"]] == [True, False]


def test_summary_keeps_silent_and_none_apart(workspace, program):
    workspace.agent("A", asking(), answer(reason="novel"), failure() * 2, answer(reason="length"), answer())
    line = "Turn outcomes: 1 end_turn, 1 max_tokens, 0 refusal, 0 pause, 1 tool_use, 1 silent, 1 none"
    assert line in program("summary", workspace).stdout.splitlines()
    totals = program.json("summary", workspace)
    assert " ".join(totals["stopReasons"]) == "endTurn maxTokens pauseTurn stopSequence toolUse refusal silent none"
    assert (totals["attempts"], totals["retries"], totals["tokens"]["prompt"]) == (6, 1, 400)
    assert (totals["tokens"]["cache_read"], totals["errors"]) == (None, [{"error": "529 Overloaded", "count": 2}])


@pytest.mark.parametrize(("by", "groups"), [("model", 1), ("conversation", 2), ("source", 1), ("day", 2)])
def test_summary_by(workspace, program, by, groups):
    workspace.agent("New", answer())
    workspace.then -= 3 * 86400
    workspace.agent("Old", answer())
    assert [each["steps"] for each in program.json("summary", workspace, "--by", by)["groups"]] == [
        2 // groups
    ] * groups
    assert by.capitalize() in program("summary", workspace, "--by", by).stdout


def test_since_takes_an_age_or_a_date(workspace, program):
    workspace.agent("New", answer())
    workspace.then -= 5 * 86400
    workspace.agent("Old", failure())
    for since in ("2h", "3d", iso(workspace.then + 2 * 86400)[:10]):
        assert [each["name"] for each in program.json("list", workspace, "--since", since)["conversations"]] == ["New"]
    assert (program("check", workspace, "--since", "2h").returncode, program("check", workspace).returncode) == (0, 1)
    assert program.json("errors", workspace, "--since", "2h")["errors"] == []
    assert program.json("summary", workspace, "--since", "2h")["steps"] == 1


def test_ages_are_counted_from_the_clock(workspace, program):
    workspace.agent("A", answer())
    later = SkippingClock(ahead=3 * 3600)
    assert " 3h " in program("list", workspace, clock=later).stdout
    assert program.json("list", workspace, "--since", "2h", clock=later)["conversations"] == []


def test_show_is_markdown_that_model_text_cannot_break(workspace, program):
    nasty = "```\n# Owned | <script>\n````"
    workspace.agent("A").ran(text=nasty).step(failure(400, nasty))
    tokens = MarkdownIt("js-default").parse(program("show", workspace).stdout)
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    assert headings[:2] == ["A: failed (bad request)", "Prompt (step 1)"]
    assert headings[2:] == ["Steps", "Timeline", "Changes", "Errors", "Last words (step 1)"]
    assert tokens[-1].content == nasty + "\n"


def test_step_3_means_003_and_an_unknown_step_lists_the_real_ones(workspace, program):
    workspace.agent("A", answer(), answer()).ran("cat notes", "three lines")
    assert "three lines" in program("show", workspace, "--step", "3").stdout
    assert program.json("show", workspace, "--step", "003")["step"]["tools"][0]["output"] == "three lines"
    refused = program("show", workspace, "--step", "9")
    assert (refused.returncode, refused.stderr) == (2, "yog-inspect: A has no step 9. Its steps are 001, 002, 003.\n")


def test_a_long_run_of_steps_is_named_as_a_range(workspace, program):
    agent = workspace.agent("A", *[answer()] * 12)
    shutil.rmtree(agent.response(2).parent)
    assert program("show", workspace, "--step", "2").stderr.endswith("Its steps are 001, 003 to 012.\n")


def test_a_conversation_is_chosen_by_a_unique_prefix_with_its_descendants(workspace, program):
    assert [each["name"] for each in program.json("list", FAMILY, "-c", "aud")["conversations"]] == [
        "Auditor",
        "Grepper",
    ]
    ids = [workspace.agent(name, answer()).id for name in ("Fix1", "Fix2")]
    for wanted in ("Fix", "Nobody"):
        refused = program("steps", workspace, "-c", wanted)
        assert refused.returncode == 2
        assert all(own in refused.stderr for own in ids)


def test_lock_names_one_more_lock_for_one_conversation(workspace, program, driver, tmp_path):
    workspace.agent("A", unfinished())
    driver.lock(lock := tmp_path / "mine")
    assert program("check", workspace, "--lock", lock).returncode == 7
    workspace.agent("B", unfinished())
    assert "--lock needs one conversation" in program("check", workspace, "--lock", lock).stderr
    assert program("check", workspace, "--lock", lock, "-c", "B").returncode == 7
