"""ATIF: trials, their results, the logs beside them, and `export --format atif`."""

import json
import shutil

import pytest

import inspector
from tests.documents.trials import AT, DONE, WORKS, call, result, trajectory, trial, write
from tests.support import claude, recordings
from tests.support.reading import backdate

SECRET = "ghp_" + "a1B2" * 9


def rows(program, *words):
    return program.json("list", "--all", *words)["conversations"]


@pytest.mark.parametrize(
    ("steps", "exception", "verdict", "cause"),
    [
        ([WORKS, DONE, DONE], None, "finished", None),
        ([WORKS, call()], None, "finished", None),
        ([call("finish", None)], None, "finished", None),
        ([WORKS], None, "incomplete", "no_answer"),
        ([call(said="Invalid API key", model_name="<synthetic>")], None, "failed", "auth"),
        ([call(extra={"stop_reason": "error"})], None, "failed", "other"),
        ([call(extra={"stop_reason": "aborted"})], None, "killed", "by_operator"),
        ([], None, "empty", "no_calls"),
        ([WORKS], "AgentTimeoutError", "incomplete", "budget"),
        ([call("Bash", None)], "AgentTimeoutError", "incomplete", "budget"),
        (None, "AgentTimeoutError", "incomplete", "budget"),
        ([WORKS], "CancelledError", "killed", "by_operator"),
        ([WORKS], "ApiRateLimitError", "failed", "rate_limit"),
        ([], "AuthenticationError", "failed", "auth"),
        ([call()], "NonZeroAgentExitCodeError", "failed", "other"),
        ([WORKS], "ContextWindowExceededError", "failed", "bad_request"),
        ([WORKS], "OutputTokenExceededError", "incomplete", "output_limit"),
        ([WORKS, DONE, DONE], "VerifierTimeoutError", "finished", "verifier"),
        ([call()], "RewardFileNotFoundError", "finished", "verifier"),
        ([WORKS], "SandboxLikelyOutOfMemoryError", "killed", "environment"),
        (None, "EnvironmentStartTimeoutError", "empty", "environment"),
        (None, "RuntimeError", "empty", "environment"),
    ],
)
def test_how_a_trial_ended(program, tmp_path, steps, exception, verdict, cause):
    (row,) = rows(program, trial(tmp_path, "notes__a1", steps, exception, reward=0))
    assert (row["verdict"], row["cause"], row["certain"], row["task"], row["reward"]) == (
        verdict,
        cause,
        True,
        "notes",
        0,
    )
    said = program("check", tmp_path).stdout
    assert ("not the agent's fault" in " ".join(said.split())) == (cause in ("verifier", "environment"))
    assert (exception or "") in said and "resume" not in said.lower()
    errors = program.json("errors", tmp_path)["errors"]
    assert len(errors) == (verdict == "failed" or exception not in (None, "CancelledError"))
    program("keep", tmp_path)
    assert len(rows(program, tmp_path, program.home / ".local/share/yog-inspect/kept")) == 1
    program("export", tmp_path, "--format", "atif", "-o", program.home / "out.json")
    (again,) = rows(program, backdate(program.home / "out.json"))
    assert (again["verdict"], again["cause"], again["step_count"]) == (verdict, cause, row["step_count"])


def test_an_unknown_exception_is_blamed_on_its_phase(program, tmp_path):
    trial(tmp_path, "a__1", [call()], "RuntimeError", verifier={"started_at": AT.format(8, 0)})
    assert [each["kind"] for each in rows(program, tmp_path)[0]["warnings"]] == ["not_graded"]


def test_with_no_result_it_runs_while_harbor_does(program, tmp_path, driver):
    driver.pose_as("harbor", tmp_path)
    path = write(tmp_path / "job/notes__a1/agent/trajectory.json", trajectory(WORKS))
    path.touch()
    assert [(each["verdict"], each["certain"], each["task"]) for each in rows(program, path)] == [
        ("running", False, "notes")
    ]


def test_tasks_are_grouped_and_compared_across_jobs(program, tmp_path):
    one, two = (
        trial(tmp_path / "j1", "notes__a1", [call()], reward=1),
        trial(tmp_path / "j2", "notes__b2", [WORKS], reward=0),
    )
    trial(tmp_path / "j2", "other__c3", None, "EnvironmentStartTimeoutError")
    write(tmp_path / "j2/result.json", {"n_total_trials": 2, "trial_results": [result("notes__b2")]})
    groups = program.json("summary", tmp_path, "--by", "task")["groups"]
    assert [(each["key"], each["conversations"], each["reward"]) for each in groups] == [
        ("notes", 2, 0.5),
        ("other", 1, None),
    ]
    assert "Reward" in program("list", tmp_path).stdout and "Reward" in program("compare", one, two).stdout


def test_steps_that_are_copied_or_are_no_call_do_not_count(program, tmp_path):
    no_call = {"source": "agent", "message": "Dispatch", "llm_call_count": 0}
    first = trajectory(WORKS, no_call, continued_trajectory_ref="trajectory.cont-1.json")
    folder = trial(tmp_path, "notes__a1", []) / "agent"
    write(folder / "trajectory.json", first)
    write(folder / "trajectory.cont-1.json", trajectory(WORKS | {"is_copied_context": True}, DONE, DONE))
    write(folder / "trajectory.summarization-1-summary.json", trajectory(WORKS | {"is_copied_context": True}, call()))
    for path in (tmp_path, folder / "trajectory.json", folder.with_name("result.json")):
        found = [
            (each["step_count"], each["verdict"], each["housekeeping"], each["depth"]) for each in rows(program, path)
        ]
        assert found == [(3, "finished", False, 0), (1, "finished", True, 1)]


def test_children_are_embedded_or_in_files_of_their_own(program, tmp_path):
    refs = [{"trajectory_id": "inner"}, {"trajectory_path": "helper.trajectory.json"}]
    asks = call("Task", observation={"results": [{"source_call_id": "c1", "subagent_trajectory_ref": refs}]})
    inner = trajectory(WORKS, call(said="Found the needle."), trajectory_id="inner")
    path = write(tmp_path / "trajectory.json", trajectory(asks, call(), subagent_trajectories=[inner]))
    write(tmp_path / "helper.trajectory.json", trajectory(call(said="Helped.")))
    assert [(each["parent"], each["parent_told"]) for each in rows(program, path)] == [
        (None, False),
        ("s1", True),
        ("s1", True),
    ]
    assert "Found the needle." in program("show", path, "-c", "s1/inner", "--step", "2").stdout


def test_a_trial_of_several_steps_has_a_row_for_each(program, tmp_path):
    parts = [
        {"step_name": name, **result("x", error, reward)}
        for name, error, reward in (("one", None, 1), ("two", "AgentTimeoutError", 0))
    ]
    folder = trial(tmp_path, "notes__a1", None, step_results=parts)
    for name in ("one", "two"):
        write(folder / "steps" / name / "agent/trajectory.json", trajectory(call(said=name)))
    found = sorted((each["name"], each["verdict"], each["reward"]) for each in rows(program, tmp_path))
    assert found == [("notes: one", "finished", 1), ("notes: two", "incomplete", 0)]


@pytest.mark.parametrize(("output", "source"), [(60, "claude"), (2, "atif")])
def test_a_wrapped_agents_log_counts_once_and_the_richer_is_shown(program, tmp_path, output, source):
    folder = trial(tmp_path / "job", "notes__a1", [WORKS], "AgentTimeoutError", reward=0.5)
    claude.write_session(folder / "agent/sessions", claude.prompt(), claude.calling(output=output))
    wanted = [(source, "notes", 0.5, "incomplete", "budget")]

    def found(*paths):
        return [
            tuple(each[key] for key in ("source", "task", "reward", "verdict", "cause"))
            for each in rows(program, *paths)
        ]

    assert found(folder) == wanted and program.json("summary", folder)["tokens"]["output"] == 60
    program("keep", folder)
    shutil.rmtree(folder)
    assert found() == wanted


def test_a_wrapped_agent_that_failed_unnoticed_is_failed(program, tmp_path):
    folder = trial(tmp_path, "notes__a1", [])
    backdate(
        shutil.copy(
            recordings.ROOT / "mini-swe-agent/2.4.6/401.traj.json", folder / "agent/mini-swe-agent.trajectory.json"
        )
    )
    assert [(each["verdict"], each["cause"], each["task"]) for each in rows(program, tmp_path)] == [
        ("failed", "auth", "notes")
    ]


@pytest.mark.parametrize("folder", sorted(recordings.ROOT.glob("*/")), ids=lambda path: path.name)
def test_an_export_reads_back_with_the_same_steps_and_tokens(program, tmp_path, folder):
    def outline(reading):
        return sorted(
            (repr(each.tokens), [(repr(step.tokens), step.framing, len(step.tools)) for step in each.steps])
            for each in reading
        )

    if database := {"goose": recordings.GOOSE, "opencode-sqlite": recordings.DATABASE}.get(folder.name):
        folder = recordings.copy(database, tmp_path)
    tops = [each for each in inspector.open_path(folder, content=False) if each.parent is None]
    for top in tops[:: len(tops) // 8 + 1]:
        path = folder if top.source == "opencode" and ".json" not in top.path else top.path
        done = program("export", path, "-c", top.id, "--format", "atif", "-o", tmp_path / "out.json")
        assert done.returncode == 0, done.stderr
        original = inspector.open_path(path, conversation=top.id)
        assert outline(inspector.open_path(backdate(tmp_path / "out.json"))) == outline(original), top.path


def test_an_export_of_a_failure_and_a_new_prompt_has_no_more_steps(program, tmp_path):
    failed = call(said="", extra={"stop_reason": "error"})
    path = write(tmp_path / "t.json", trajectory(failed, {"source": "user", "message": "Again"}, call()))
    program("export", path, "--format", "atif", "-o", tmp_path / "out.json")
    assert rows(program, backdate(tmp_path / "out.json"))[0]["step_count"] == 2


def test_an_export_is_redacted_and_of_one_run(program, tmp_path):
    path = claude.write_session(tmp_path, claude.prompt(f"Use {SECRET}"), claude.reply())
    done = program("export", path, "--format", "atif")
    assert SECRET not in done.stdout and [each["source"] for each in json.loads(done.stdout)["steps"]] == [
        "user",
        "agent",
    ]
    claude.write_session(tmp_path, claude.prompt(sessionId="other"), claude.reply(sessionId="other"), name="other")
    assert "needs one conversation" in program("export", tmp_path, "--format", "atif").stderr


def test_what_a_trial_made_is_no_run(program, tmp_path):
    folder = trial(tmp_path, "notes__a1", [call()])
    write(folder / "config.json", {})
    write(folder / "verifier/out.json", trajectory(call()))
    assert [each["id"] for each in rows(program, tmp_path)] == ["notes__a1"]
