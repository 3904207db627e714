import pytest

from tests.support import recordings
from tests.support.claude import calling, prompt, reply, result, write_session

TOKEN = "gh" + "p_" + "Zq7Wm4" * 6
FORMS = [(), ("--transcript",), ("--step", "1")]


@pytest.fixture
def session(tmp_path):
    edit = {"file_path": "/work/a.py", "old_string": "old", "new_string": f"new {TOKEN}"}
    return write_session(
        tmp_path,
        prompt(f"Deploy with {TOKEN}", gitBranch="fix_it", version="2.1.0"),
        calling(given={"command": f"{'x' * 130} {TOKEN}"}, at=1),
        result(f"{'y' * 5000}\n\x1b[31mdenied\x1b[0m\x1b[2K {TOKEN[:9]}\x1b[1m{TOKEN[9:]}", failed=True, at=2),
        calling("Edit", edit, call="toolu_2", key="msg_2", at=3),
        result(call="toolu_2", at=4),
        reply(key="msg_3", at=5),
        prompt("Try again.", at=6),
        reply({"type": "text", "text": f"\x1b[1mI used\x1b[0m {TOKEN}"}, key="msg_4", at=7),
    )


def test_a_post_mortem_says_what_was_asked_where_and_what_failed(session, program):
    printed = program("show", session).stdout
    assert "- Folder: `/work`\n- Branch: `fix_it`\n- Harness: claude 2.1.0\n" in printed
    assert "## Latest prompt (step 4)\n\n```text\nTry again.\n" in printed
    (fields,) = program.json("show", session)["conversations"]
    assert (fields["folder"], fields["branch"], fields["version"]) == ("/work", "fix_it", "2.1.0")
    assert fields["first_prompt"] == {"step": 1, "text": "Deploy with [redacted]"}
    assert fields["last_failed_tool"]["output"].endswith("\ndenied [redacted]")


@pytest.mark.parametrize("form", FORMS)
def test_every_form_replaces_secrets_and_drops_colours(session, program, form):
    printed, as_json = (program("show", session, *form, *more).stdout for more in ((), ("--json",)))
    assert [each for each in ("Zq7", "x1b", "u001b", "\x1b") if each in printed + as_json] == []
    assert "1 secret was replaced." in printed
    assert '"secrets_replaced":1' in as_json
    kept = program("show", session, *form, "--no-redact").stdout
    assert f"denied {TOKEN}" in kept
    assert "replaced" not in kept


def test_a_transcript_is_uncut_and_shows_edits_as_diffs(session, program):
    printed = program("show", session, "--transcript").stdout
    assert "y" * 5000 in printed
    assert "\n-old\n+new [redacted]\n" in printed
    entries = program.json("show", session, "--transcript")["conversations"][0]["transcript"]
    assert [each["role"] for each in entries[:3]] == ["prompt", "tool_call", "tool_result"]
    assert program("show", session, "--transcript", "--step", "1").returncode == 2


def test_a_transcript_has_more_steps_than_the_screen_keeps(session, program, monkeypatch):
    monkeypatch.setattr("inspector.queries.transcript.MOST_STEPS", 1)
    entries = program.json("show", session, "--transcript")["conversations"][0]["transcript"]
    assert {each["step"] for each in entries} == {1, 2, 3, 4}


def test_codex_gives_its_branch_and_version_and_no_folder_is_made_up(tmp_path, program):
    header = {"id": "t", "timestamp": "2026-01-01T00:00:00Z", "cli_version": "0.150.0", "git": {"branch": "fix"}}
    rows = [{"timestamp": header["timestamp"], "type": "session_meta", "payload": header}]
    (fields,) = program.json("show", recordings.write_rows(tmp_path / "rollout.jsonl", rows))["conversations"]
    assert (fields["folder"], fields["branch"], fields["version"]) == (None, "fix", "0.150.0")


def test_a_secret_in_an_errors_code_is_still_found(tmp_path, program):
    init = {"type": "system", "subtype": "init", "session_id": "s", "claude_code_version": "2"}
    retry = {"type": "system", "subtype": "api_retry", "session_id": "s", "error": f"bad_key {TOKEN}"}
    printed = program("show", recordings.write_rows(tmp_path / "capture.jsonl", [init, retry])).stdout
    assert ("redacted" in printed, TOKEN[4:] in printed) == (True, False)
