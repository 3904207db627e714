"""`check --junit` and `check --github`."""

import json
import signal
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from inspector.export.ci.github import SUMMARY_LIMIT
from tests.support import recordings
from tests.support.ci import commands_in, results_in, suite_in
from tests.support.claude import calling, prompt, reply, result, write_session
from tests.support.litany import START, Workspace, answer, failure, say, unfinished

TOKEN = "gh" + "p_" + "Zq7Wm4" * 6


@pytest.fixture
def report(tmp_path):
    return tmp_path / "report.xml"


@pytest.fixture
def summary(tmp_path):
    (path := tmp_path / "summary").touch()
    return path


@pytest.fixture
def check(program, report, summary, tmp_path):
    def check(*arguments, **options):
        env = {"GITHUB_STEP_SUMMARY": summary, "GITHUB_WORKSPACE": tmp_path}
        return program("check", *arguments, "--junit", report, "--github", env=env, **options)

    return check


@pytest.mark.parametrize("wait", [(), ("--wait",)])
def test_each_conversation_that_counts_is_reported(workspace, check, report, summary, wait):
    parent = workspace.agent("Good", answer("All done."))
    workspace.agent("Told", failure(400), parent=parent).mark("returned")
    bad = workspace.agent("Bad", failure(401, "No key"))
    summary.write_text("Earlier words")
    done = check(workspace, *wait)
    assert done.returncode == 1
    assert results_in(report) == {"Bad": "failure", "Good": "passed"}
    (trouble,) = next(iter(suite_in(report))).result
    assert (trouble.type, "No key" in trouble.message, "## Errors" in trouble.text) == ("failed (auth)", True, True)
    (command,) = commands_in(done.stdout)
    evidence = {"file": f"ws/steps/{bad.id}/001/response.json", "line": "1"}
    assert (command.name, command.properties) == ("error", {"title": "Bad: failed (auth)", **evidence})
    page = MarkdownIt("js-default").render(summary.read_text())
    assert page.startswith("<p>Earlier words</p>\n<h1>yog-inspect check: 1 passed, 1 did not (exit 1)</h1>\n<table>")
    assert page.index("<h1>Bad: failed") < page.index("<h1>Good: finished") < page.index("All done.")
    check(workspace, "--strict", *wait)  # By now the summary quotes a record, which must not pass for a run.
    assert results_in(report)["Good › Told"] == "failure"


def test_a_healthy_run_is_green(workspace, check, report):
    workspace.agent("Good", answer())
    done = check(workspace)
    assert (done.returncode, done.stderr, commands_in(done.stdout)) == (0, "", [])
    assert results_in(report) == {"Good": "passed"}


def test_every_recording_is_reported(check, report, tmp_path):
    database = recordings.copy(recordings.DATABASE, tmp_path)
    printed = json.loads(check(recordings.ROOT, database, "--json").stdout)
    counting = [each["verdict"] for each in printed["conversations"] if each["counts"]]
    results = list(results_in(report).values())
    assert (len(results), results.count("passed")) == (len(counting), counting.count("finished"))


def assert_red(done, code, report, summary):
    assert done.returncode == code
    assert set(results_in(report).values()) - {"passed"}
    assert "error" in [each.name for each in commands_in(done.stdout)]
    assert f"did not (exit {code})" in summary.read_text()


def test_a_gate_fails_the_report(workspace, check, report, summary):
    agent = workspace.agent("Looping")
    for _ in range(6):
        agent.ran()
    agent.step(answer())
    done = check(workspace, "--fail-on", "loop")
    assert_red(done, 8, report, summary)
    assert [each.name for each in commands_in(done.stdout)] == ["error", "warning"]
    assert_red(check(recordings.STREAMS["claude-stream"], "--max-cost", "0"), 8, report, summary)


def test_a_timeout_fails_the_report(workspace, driver, check, report, summary):
    agent = workspace.agent("Slow")
    driver.lock(agent.lock).stream(agent, unfinished())
    assert_red(check(workspace, "--wait", "--timeout", "3"), 7, report, summary)
    assert results_in(report) == {"Slow": "failure"}


def test_no_conversation_fails_the_report(workspace, check, report, summary):
    assert_red(check(workspace), 4, report, summary)


def test_an_unreadable_file_fails_the_report(workspace, check, report, summary, tmp_path):
    workspace.agent("Good", answer())
    (tmp_path / "locked.jsonl").touch(0)
    assert_red(check(tmp_path, unprivileged=True), 2, report, summary)
    assert results_in(report) == {str(tmp_path / "locked.jsonl"): "error", "Good": "passed"}


def test_a_bad_path_replaces_an_earlier_green_report(workspace, check, report, summary):
    workspace.agent("Good", answer())
    check(workspace)
    assert_red(check("missing"), 2, report, summary)


def test_a_signal_leaves_a_red_report(program, report):
    process = program.start("check", "-", "--wait", "--junit", report)
    process.stdin.write(b"\n" * (1 << 18))  # More than a pipe holds, so this returns once the check is reading.
    process.terminate()
    assert process.wait(30) == 128 + signal.SIGTERM
    assert results_in(report) == {"yog-inspect check": "error"}


def test_a_bad_report_path_is_refused_before_the_wait(workspace, driver, program):
    driver.lock(workspace.agent("Slow").lock)
    done = program("check", workspace, "--wait", "--timeout", "3", "--junit", "no/report.xml")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("yog-inspect: no/report.xml: cannot be written: there is no folder")


def test_standard_input_is_called_by_its_name(check, report, summary, program):
    check("-", input=START + failure(401))
    assert [("Evidence: `-:2`" in each.read_text()) for each in (report, summary)] == [True, True]
    assert str(program.temporary) not in report.read_text() + summary.read_text()


def test_json_is_left_whole(workspace, check):
    workspace.agent("Bad", failure(401))
    done = check(workspace, "--json")
    assert json.loads(done.stdout)["secrets_replaced"] == 0
    assert [each.name for each in commands_in(done.stderr)] == ["error"]


def test_text_is_escaped_as_each_format_requires(workspace, check, report):
    text = "<a b='\"'>&amp; ]]> 100%0A, x::y \x00\x1b\uffff ##[error] [[ATTACHMENT|/a]]\n::error::z"
    workspace.agent("a,b::c%2C<&\ufffe", START + say(text) + failure(400, text))
    (command,) = commands_in(check(workspace).stdout)
    assert command.properties["title"] == "a,b::c%2C<&\ufffe: failed (bad request)"
    assert "100%0A, x::y" in command.message
    assert "\nEvidence: " in command.message
    (case,) = suite_in(report)
    assert case.name == "a,b::c%2C<&\ufffd"
    assert "<a b='\"'>&amp; ]]> 100%0A, x::y \\x00\\x1b\ufffd ##[error] [[ATTACHMENT |" in case.result[0].text
    assert commands_in(report.read_text()) == []


def test_conversations_of_one_name_stay_apart(check, report, tmp_path):
    for folder in "ab":
        Workspace(tmp_path / folder).agent("Same", answer())
    check(tmp_path)
    assert len(results_in(report)) == 2


@pytest.mark.parametrize("room", [50, 400, 9000])
def test_the_summary_keeps_within_the_limit(workspace, check, summary, room):
    for number in range(4):
        workspace.agent(f"Agent{number}", answer("é" * 3000))
    summary.write_text("x" * (SUMMARY_LIMIT - room))
    done = check(workspace)
    added = summary.read_text().lstrip("x")
    assert (done.returncode, summary.stat().st_size <= SUMMARY_LIMIT) == (0, True)
    assert "Not all of the 4 outcomes fit" in added if room > 50 else "limit of 1 MiB" in done.stderr
    assert added.count(": finished\n") == room // 9000


@pytest.fixture
def leaky(tmp_path):
    """Runs with a secret in every text, name and path."""
    folder = tmp_path / f"runs {TOKEN}"
    workspace = Workspace(folder / "ws")
    agent = workspace.agent(f"A {TOKEN}").ran(f"{'x' * 140} {TOKEN}", TOKEN, 1, text=TOKEN)
    agent.step(answer(reason=TOKEN).replace(b"test-model", TOKEN.encode()), prompt=TOKEN)
    agent.step(START + say(TOKEN, kind="thinking") + say(TOKEN, index=1) + failure(400, TOKEN), prompt=TOKEN)
    agent.file("stderr.log", TOKEN)
    workspace.agent(f"Child {TOKEN}", b"", parent=agent).file("stderr.log", TOKEN)
    workspace.agent("Held").ran(TOKEN, None).hold(TOKEN)
    looping = workspace.agent("Looping")
    for _ in range(6):
        looping.ran(TOKEN, TOKEN)
    write_session(
        folder,
        prompt(TOKEN, gitBranch=TOKEN, version=TOKEN, cwd=f"/{TOKEN}"),
        calling("Edit", {"file_path": f"/{TOKEN}", "old_string": "a", "new_string": TOKEN}, at=1),
        result(at=2),
        reply({"type": "text", "text": TOKEN}, key="msg_2", at=3),
    )
    (folder / f"opencode {TOKEN}.db").write_text("This is no database.")
    return folder


@pytest.mark.parametrize("more", [(), ("--json",), ("--wait",), ("-c", "nobody")])
def test_no_secret_is_handed_on(leaky, check, report, summary, more):
    done = check(leaky, *more)
    assert "Zq7" not in done.stdout + done.stderr + report.read_text() + summary.read_text()
    assert "1 secret was replaced." in summary.read_text()
    assert [(each.name, each.value) for each in suite_in(report).properties()] == [("secrets_replaced", "1")]


def test_no_redact_keeps_the_secrets(leaky, check, report, summary):
    done = check(leaky, "--no-redact")
    assert [TOKEN in each for each in (done.stdout, report.read_text(), summary.read_text())] == [True] * 3


def test_a_plain_check_imports_none_of_it(workspace, program):
    words = (sys.executable, "-X", "importtime", "-m", "inspector", "check", workspace)
    imports = subprocess.run(words, env=program.env, capture_output=True, text=True, check=False).stderr
    unwanted = ("argcomplete", "xml.etree", "ci_reports", "redaction.secrets", "steps_csv", "output_file")
    assert "inspector.queries.check" in imports
    assert [name for name in unwanted if name in imports] == []
