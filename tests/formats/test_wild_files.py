"""Real files are packed, copied, mounted and replaced, and hold much that no user typed."""

import gzip
import os
import shutil
import subprocess
import sys
from itertools import chain
from pathlib import Path

import pytest

from inspector.live.snapshot import Selection
from inspector.model.driver import NOBODY
from inspector.model.facts import Facts, Recorded
from inspector.model.judged.assessment import Sighting
from inspector.rules.digester import Digester
from inspector.rules.judge import judge_all
from tests.support import recordings
from tests.support.claude import SESSION, calling, prompt, reply, result, row, write_session
from tests.support.litany import Workspace, answer, failure
from tests.support.reading import agrees, backdate, entries, framings, only, read, steps_with, summary_of
from tests.support.recordings import STREAMS, write_rows

HEALTHY = (prompt(), reply())


@pytest.mark.parametrize(
    "injected", ["<some-new-reminder>Be brief.</some-new-reminder>", "<bash-input>ls</bash-input>"]
)
def test_a_new_kind_of_injected_record_raises_no_alarm(tmp_path, injected):
    conversation = only(write_session(tmp_path, *HEALTHY, prompt(injected)))
    assert (conversation.verdict, framings(conversation)) == ("finished", ["complete"])


def test_a_users_own_tags_are_still_a_prompt(tmp_path):
    assert only(write_session(tmp_path, *HEALTHY, prompt("<task>Tidy up</task>"))).verdict == "killed"


def test_tools_that_ran_together_count_once(tmp_path):
    calls = [calling(call=f"toolu_{n}", at=1) for n in range(5)]
    results = [result(call=f"toolu_{n}", at=61) for n in range(5)]
    time = summary_of(write_session(tmp_path, prompt(), *calls, *results, reply(key="msg_2", at=62))).seconds
    assert (time.tools, time.total) == (60, 62)


@pytest.mark.parametrize("source", ["claude", "litany"])
def test_search_finds_a_prompt_that_follows_a_tool_call(tmp_path, workspace, source):
    workspace.agent("A").ran().step(answer(), prompt="Mind the quinces")
    rows = (prompt(), calling(), result(), prompt("Mind the quinces"), reply(key="msg_2"))
    assert steps_with(write_session(tmp_path, *rows) if source == "claude" else workspace, "quinces") == [2]


def test_repeating_a_search_searches_again(workspace, watch):
    agent = workspace.agent("A", answer("quince"))
    watching = watch(workspace)
    order = (watching.until_ruled("finished", None).key,)
    for searches in (1, 2):
        watching.reader.select(Selection(query="quince", search_order=order, searches=searches))
        watching.until(lambda s, wanted=searches: s.found and len(s.found.matches) == wanted)
        agent.step(answer("quince"))
        watching.until(lambda s, wanted=searches: len(s.steps) == wanted + 1)


@pytest.mark.parametrize("view", [entries, lambda path: steps_with(path, "x'")], ids=["transcript", "search"])
def test_a_view_reads_a_files_text_once(tmp_path, view, monkeypatch):
    """The other pass is for the steps table, or is the scan that tells whether a file may match."""
    pairs = [(calling(key=f"msg_{n}"), result("x" * 9000)) for n in range(300)]
    path = write_session(tmp_path, prompt(), *chain.from_iterable(pairs), reply())
    lengths, pread = [], os.pread
    monkeypatch.setattr(os, "pread", lambda *given: lengths.append(len(data := pread(*given))) or data)
    view(path)
    assert 1 <= sum(lengths) / path.stat().st_size < 2.1


def test_pi_has_its_own_limit_of_attempts(tmp_path):
    header, asked = {"type": "session", "id": "s", "cwd": "/w"}, {"role": "user", "content": "Go"}
    failed = {"role": "assistant", "content": [], "stopReason": "error", "errorMessage": "529 Overloaded"}

    def said(failures):
        messages = ({"type": "message", "message": each} for each in (asked, *[failed] * failures))
        return only(write_rows(tmp_path / "s.jsonl", (header, *messages))).message

    assert ["retries left" in said(failures) for failures in (3, 4)] == [True, False]


def test_a_look_alike_is_not_claimed_by_the_first_format(tmp_path):
    capture = recordings.rows_of(STREAMS["codex-exec"])
    path = write_rows(tmp_path / "run.jsonl", [{"type": "system", "subtype": "note", "session_id": "s"}, *capture])
    assert only(path).facts.source == "codex"


def test_a_subagents_notes_that_come_late_are_picked_up(tmp_path, watch):
    write_session(tmp_path, *HEALTHY)
    own = {"isSidechain": True, "agentId": "a1"}
    child = write_session(tmp_path, prompt("Look", **own), reply(**own), name=f"{SESSION}/subagents/agent-a1")
    watching = watch(tmp_path)
    watching.until(lambda snapshot: [each.name for each in snapshot.rows] == ["Go.", "Look"])
    child.with_suffix(".meta.json").write_text('{"description": "Survey the code"}')
    watching.until(lambda snapshot: snapshot.rows[1].name == "Survey the code")


def test_a_calls_identity_is_the_same_in_every_process():
    code = "import sys; from tests.support.reading import only; print(only(sys.argv[1]).steps[0].identity)"
    command = (sys.executable, "-c", code, STREAMS["claude-session"])
    printed = subprocess.run(command, capture_output=True, text=True, check=True, cwd=recordings.ROOT.parents[1]).stdout
    assert printed.strip() == only(STREAMS["claude-session"]).steps[0].identity


def test_what_is_named_like_a_run_and_cannot_be_read_is_a_problem(tmp_path, program):
    write_session(tmp_path, *HEALTHY)
    unreadable = write_session(tmp_path, {"what": "a later release writes"}, name=SESSION.replace("1", "2"))
    done = program("check", tmp_path)
    assert done.returncode == 2
    assert str(unreadable) in done.stderr


def test_a_damaged_archive_is_a_problem(tmp_path, program):
    (path := tmp_path / "run.jsonl.gz").write_bytes(gzip.compress(STREAMS["claude-stream"].read_bytes())[:-40])
    done = program("check", path)
    assert (done.returncode, "damaged" in done.stderr) == (2, True)


def test_a_mounted_homes_runs_are_found_but_no_other_hidden_folder(tmp_path):
    write_session(tmp_path / "mnt" / "op" / ".claude", *HEALTHY)
    write_session(tmp_path / "mnt" / "op" / ".cache", prompt())
    assert only(tmp_path).verdict == "finished"


def test_a_replaced_file_gets_its_new_id_and_format(tmp_path, watch):
    path = Path(shutil.copy(STREAMS["claude-stream"], tmp_path / "run.jsonl"))
    watching = watch(backdate(path))
    watching.until_ruled("finished", None)
    backdate(Path(shutil.copy(STREAMS["codex-exec"], tmp_path / "new"))).rename(path)
    fresh = read(path)
    assert watching.until(lambda snapshot: agrees(snapshot, fresh)).shown.source == "codex"


def test_a_deep_chain_of_children_shares_its_lineage():
    chain_of = [Facts("scope", str(n), "source", "", "path", parent=str(n - 1), born=n) for n in range(5000)]
    *_, parent, last = judge_all([Sighting(Digester().digest(Recorded(each)), NOBODY) for each in chain_of], 0.0)
    assert last.lineage.above is parent.lineage
    assert last.lineage.task_path == (0,) * 4999
    assert last.lineage.full_name.startswith("… › 4992")


def test_an_id_that_starts_with_a_dash_is_no_option_of_the_resume_command(tmp_path):
    path = write_rows(tmp_path / "s.jsonl", [prompt() | {"sessionId": "--version"}])
    assert only(path).resume.endswith("claude --resume=--version")


def test_one_workspace_has_one_resume_program(workspace):
    first, _ = workspace.agent("A", failure()), workspace.agent("B", failure())
    workspace.write(f"steps/{first.id}/driver.log", "lernie: step 1\n")
    assert {each.resume.split()[0] for each in read(workspace)} == {"lernie"}


def test_under_yog_the_resume_command_goes_through_yog(tmp_path):
    workspace = Workspace(tmp_path / "yog" / "workspaces" / "shop")
    own = workspace.agent("A", failure()).id
    assert only(workspace).resume == f"yog exec --ws {workspace.path} litany advance {workspace.path} {own}"


def test_a_tilde_in_pis_variables_is_the_home(program):
    shutil.copytree(recordings.ROOT / "pi-session/0.7x/sigkill", program.home / "elsewhere")
    listed = program.json("list", env={"PI_CODING_AGENT_SESSION_DIR": "~/elsewhere"}, cwd=program.temporary)
    assert [each["source"] for each in listed["conversations"]] == ["pi"]


def test_a_local_command_alone_is_no_run_that_needs_attention(tmp_path):
    write_session(tmp_path, *HEALTHY)
    login = row("user", message={"role": "user", "content": "<command-name>/login</command-name>"})
    write_session(tmp_path, login, name=SESSION.replace("1", "2"))
    assert [each.needs_attention for each in read(tmp_path)] == [False, False]
