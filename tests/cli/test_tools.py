"""What tools did, as the commands tell it."""

import pytest

from tests.support import recordings
from tests.support.claude import SESSION, calling, prompt, reply, result, write_session
from tests.support.recordings import write_rows

CASES = recordings.ROOT.with_name("cases")


def preview(path):
    return f"<persisted-output>\nOutput too large (31KB). Full output saved to: {path}\n\nPreview (first 2KB):\nok"


def test_errors_counts_the_tools_that_failed_and_lists_them_if_asked(tmp_path, program):
    path = write_session(
        tmp_path, prompt(), calling(), result("Exit code 2\nerror: no rule", failed=True), reply(key="2")
    )
    assert (
        program("errors", path).stdout
        == "No model call has an error. 1 tool call failed. --tools lists them, and --group folds them.\n"
    )
    assert "error: no rule" in program("errors", path, "--tools").stdout


def test_a_loops_warning_quotes_what_repeats(tmp_path, program):
    rows = (row for at in range(6) for row in (calling(key=f"m{at}", call=f"t{at}"), result("still pending", f"t{at}")))
    assert "“still pending”" in " ".join(program("check", write_session(tmp_path, prompt(), *rows)).stdout.split())


def test_search_reads_stored_output_from_the_sessions_own_folder(tmp_path, program):
    path = write_session(tmp_path, prompt(), calling(), result(preview("/elsewhere/b1.txt")), reply(key="2"))
    (stored := path.with_suffix("") / "tool-results").mkdir(parents=True)
    (stored / "b1.txt").write_bytes(b"ok\r\nthe qu\x1b[31mince is missing\r\n")
    for words in (["quince"], ["--regex", "missing$"]):
        assert [each["text"] for each in program.json("search", *words, tmp_path)["matches"]] == [
            "the quince is missing"
        ]


@pytest.mark.parametrize("way", ["named", "linked", "linked folder"])
def test_stored_output_is_never_read_from_anywhere_else(tmp_path, program, way):
    (private := tmp_path / "private").mkdir()
    (private / "b1.txt").write_text("quince")
    path = write_session(tmp_path / "runs", prompt(), calling(), result(preview(private / "b1.txt")), reply(key="2"))
    (stored := path.with_suffix("") / "tool-results").parent.mkdir()
    if way == "linked":
        stored.mkdir()
        (stored / "b1.txt").symlink_to(private / "b1.txt")
    elif way == "linked folder":
        stored.symlink_to(private)
    assert program("search", "quince", path).returncode == 1
    assert "quince" not in program("show", path, "--step", "1").stdout


@pytest.mark.parametrize("before", [(), (prompt(), reply())], ids=["alone", "after a turn"])
def test_a_run_that_ended_on_a_local_commands_error_quotes_it(tmp_path, program, before):
    failure = prompt("<local-command-stderr>Error: the snippet was refused</local-command-stderr>", at=9)
    (run,) = program.json("check", write_session(tmp_path, *before, failure))["conversations"]
    assert "the snippet was refused" in run["message"]


def test_equal_paths_in_two_projects_are_two_files(tmp_path, program):
    for at, folder in enumerate(("/a", "/b")):
        write = calling("Write", {"file_path": f"{folder}/f", "content": "1\n"}, at=at)
        write_session(tmp_path, prompt(cwd=folder), write, result(), name=SESSION.replace("1", str(at)))
    assert "2 files changed" in program("changes", tmp_path).stdout


def test_a_patch_that_a_codex_script_applied_stands_although_the_script_failed(tmp_path, program):
    rows = recordings.rows_of(next((CASES / "codex-script-patch").rglob("*.jsonl")))
    next(each for each in rows if "Script completed" in str(each))["payload"]["output"] = "Script failed\nTypeError"
    assert [each["state"] for each in program.json("changes", write_rows(tmp_path / "r.jsonl", rows))["changes"]] == [
        "ok"
    ]


def test_two_files_with_one_id_can_each_be_chosen_and_resume_in_their_own_folders(program):
    root = CASES / "claude-resume-other-copy"
    rows = program.json("list", root)["conversations"]
    for name in ("short_id", "path"):
        chosen = [program.json("list", root, "-c", row[name])["conversations"] for row in rows]
        assert [[each["path"] for each in own] for own in chosen] == [[row["path"]] for row in rows]
    assert rows[0]["short_id"] in program("list", root, "-c", rows[0]["id"]).stderr.replace(
        rows[0]["id"], rows[0]["id"][:8]
    )
