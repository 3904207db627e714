import json
import os
import shutil

import pytest

from inspector.model.detail import shown_blocks
from inspector.model.vocabulary import Role
from inspector.system.files import MAX_BYTES
from tests.support.litany import END, START, answer, asking, failure, finish, say, unfinished, use
from tests.support.reading import backdate, decision, entries, framings, only, read, step_in_full
from tests.support.recordings import ROOT


@pytest.mark.parametrize(
    ("form", "names"),
    [
        ("..", "A Child B"),
        (".", "A Child B"),
        ("steps", "A Child B"),
        ("steps/{id}", "A Child"),
        ("agents/{id}", "A Child"),
        ("inbox/{id}", "A Child"),
        ("steps/{id}/001", "A"),
        ("steps/{id}/001/response.json", "A"),
    ],
)
def test_every_form_of_path(workspace, form, names):
    agent = workspace.agent("A", failure(), answer())
    workspace.agent("Child", answer(), parent=agent)
    workspace.agent("B", answer())
    tree = read(workspace.path / form.format(id=agent.id))
    assert [each.facts.name for each in tree] == names.split()
    assert tree[0].opened.pointed_at == (1 if "001" in form else None)
    assert tree[0].verdict == "finished"


@pytest.mark.parametrize(
    ("steps", "lock", "counts"),
    [
        ("run", "run/lock", True),
        ("run", "run/.lock", True),
        ("run/steps", "run/driver.lock", True),
        ("run/steps", "run/steps/lock", True),
        ("run", "run/src/Cargo.lock", False),
    ],
)
def test_another_drivers_lock_file_counts_only_beside_its_steps_and_while_held(tmp_path, driver, steps, lock, counts):
    (tmp_path / steps / "1").mkdir(parents=True)
    (tmp_path / steps / "1" / "response.json").write_bytes(unfinished())
    driver.lock(tmp_path / lock)
    assert framings(only(backdate(tmp_path / "run"))) == ["in_flight" if counts else "killed"]
    driver.kill()
    assert framings(only(tmp_path / "run")) == ["killed"]


def test_step_1000_is_newer_than_999(workspace):
    agent = workspace.agent("A")
    agent.step(answer(), seq=999)
    agent.step(failure(), seq=1000)
    assert ([step.seq for step in only(workspace).steps], only(workspace).verdict) == ([999, 1000], "failed")


def test_output_is_the_latest_attempts_alone(workspace):
    workspace.agent("A", unfinished("A false start") + failure() + answer("The real one"))
    blocks = shown_blocks(only(workspace).steps[0], step_in_full(workspace)[0])
    assert [block.text for block in blocks] == ["The real one"]


def test_unparseable_files_are_labelled_and_the_step_still_reads(workspace):
    agent = workspace.agent("A", answer())
    agent.file("request.json", "{ oops")
    agent.file("meta.json", '{"started_at": "2026')
    (step,), request = only(workspace).steps, step_in_full(workspace)[1]
    assert (step.framing, step.damage) == ("complete", "meta.json is unparseable")
    assert (request.problem, request.news[0].text) == ("request.json is unparseable", "{ oops")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (os.mkfifo, "is a pipe"),
        (os.mkdir, "is a folder"),
        (lambda path: os.symlink(path, path), "symbolic links"),
        (lambda path: path.write_bytes(b"\xff\xfd garbage\n"), "1 unparseable line"),
        (lambda path: None, "is missing"),
        (lambda path: path.write_bytes(START + b"x" * (MAX_BYTES + 1) + b"\n"), "longer than the 64 MiB limit"),
        (lambda path: path.write_bytes(b"[" * 5000 + b"]" * 5000 + b"\n"), "1 unparseable line"),
    ],
    ids=["fifo", "folder", "symlink loop", "garbage", "missing", "endless line", "endless nesting"],
)
def test_a_damaged_response_spoils_only_its_own_step(workspace, spoil, cause):
    response = workspace.agent("A", asking(), asking(), answer()).response(2)
    response.unlink()
    spoil(response)
    first, damaged, last = only(workspace).steps
    assert cause in damaged.damage
    assert (first.framing, first.damage, last.framing, last.damage) == ("complete", None, "complete", None)
    assert step_in_full(workspace, 2)[0].progress == 1


def test_a_line_of_15_mb_is_read(workspace):
    workspace.agent("A", answer("x" * 15_000_000))
    assert only(workspace).verdict == "finished"
    assert len(step_in_full(workspace)[0].blocks[0].text) == 15_000_000


def test_a_lone_surrogate_reads_as_the_replacement_character(workspace):
    workspace.agent("A", answer("caf?").replace(b"?", b"\\udcb2"))
    assert only(workspace).steps[0].tail.text == "caf\ufffd"


def test_a_tool_with_no_output_runs_under_a_lock_and_otherwise_never_returned(workspace, driver):
    agent = workspace.agent("A").ran("sleep 9", output=None)
    assert only(workspace).steps[0].tail.tools[0].state == "never returned"
    driver.lock(agent.lock)
    assert only(workspace).steps[0].tail.tools[0].state == "running"


def test_tools_are_in_call_order_and_one_that_was_passed_over_is_declined(workspace):
    agent = workspace.agent("A", START + use("a", "z", 0) + use("b", "y", 1) + use("c", "x", 2) + finish("tool_use"))
    agent.tool("a", call="z")
    agent.tool("c", exit_code=2, call="x")
    tools = only(workspace).steps[0].tail.tools
    assert [(tool.brief, tool.state, tool.exit_code, tool.seconds) for tool in tools] == [
        ("bash: a", "ok", 0, 2),
        ("bash: b", "declined", None, None),
        ("bash: c", "failed", 2, 2),
    ]


def test_a_held_call_is_named_with_its_reason(workspace):
    workspace.agent("A", asking("rm -rf build")).hold("it deletes files")
    conversation = only(workspace)
    assert conversation.steps[0].tail.tools[0].state == "held"
    assert "“bash: rm -rf build” (it deletes files)" in conversation.message


def test_the_transcript_marks_gaps_epitaphs_and_undelivered_mail(workspace):
    agent = workspace.agent("A", answer())
    agent.worktree("summary/001.md", "What went before.")
    agent.said(2, "Hello.")
    agent.heard(3, "", sender="helper", front="epitaph: stopped\n")
    agent.mail("One more thing.")
    assert [(entry.role, entry.title, entry.text) for entry in entries(workspace)] == [
        (Role.GAP, "1 message compacted away", "What went before."),
        (Role.TEXT, "test-model", "Hello."),
        (Role.CHILD_RESULT, "Result from helper (epitaph: stopped)", ""),
        (Role.UNDELIVERED, "Undelivered, from user", "One more thing."),
    ]


def test_the_transcript_can_be_made_from_steps_alone(workspace):
    workspace.agent("A").ran("ls", "a.py").step(START + say("Hm.", kind="thinking") + failure())
    shutil.rmtree(workspace.path / "agents")
    assert [entry.text for entry in entries(workspace)][:4] == ["Do it.", "Let me look.", '{"command":"ls"}', "a.py"]


def test_finished_housekeeping_children_are_chores():
    chores = [each for each in read(ROOT / "litany/policy") if each.is_finished_housekeeping]
    assert sorted(each.facts.name for each in chores) == ["CardboardSpotted", "DragonflyRubber"]


def test_a_name_comes_from_the_request_when_the_worktree_is_gone(workspace):
    agent = workspace.agent("A", START + END)
    agent.file("request.json", json.dumps({"system": [{"text": "<goal>\nFix it\n</goal>\n\nYour name is Mender."}]}))
    shutil.rmtree(workspace.path / "agents")
    assert (only(workspace).facts.name, decision(only(workspace))) == ("Mender", ("killed", "mid_call"))


def test_the_transcript_and_the_report_tell_the_tool_that_ran_from_one_that_did_not(workspace, program):
    agent = workspace.agent("A", START + use("soak") + use("tidy", "call_2", 2) + finish("tool_use"))
    agent.tool("soak", output=None)
    calls = [{"type": "tool_use", "id": f"call_{n}", "name": "bash", "input": {}} for n in (1, 2)]
    agent.said(1, "Testing.", *calls)
    told = [(entry.title, entry.step) for entry in entries(workspace)]
    assert (told[0], told[-2:]) == (
        ("test-model", 1),
        [("bash: soak (never returned)", 1), ("bash: tidy (not run)", 1)],
    )
    assert "(never returned):\n\n```text\nbash: soak\n" in program("show", workspace).stdout


def test_a_tools_colour_codes_are_left_out(workspace, program):
    workspace.agent("A").ran(output="\x1b[35m\x1b[Ka.py\x1b[m\x1b[K \x1b[2J")
    assert "\na.py \n" in program("show", workspace, "--step", "1").stdout
