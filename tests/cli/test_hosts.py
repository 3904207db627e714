"""`--on` and `--via`: other machines, through a real sshd and through commands."""

import json
import os
import re
import shlex
import signal
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest

from inspector.formats.registry import FORMATS
from inspector.remote.host import through_command
from tests.support import claude, recordings
from tests.support.litany import Workspace, answer, failure, finish, unfinished
from tests.support.program import COMMAND
from tests.support.reading import until
from tests.support.sshd import running_sshd

FAMILY = recordings.ROOT / "litany/family"
HERE = f"env PATH={COMMAND.parent}"


@pytest.fixture(scope="module")
def ssh(tmp_path_factory):
    with running_sshd(tmp_path_factory.mktemp("ssh")) as path:
        yield {"PATH": path}


@pytest.fixture
def stand_in(tmp_path):
    """Make a command for `--via` out of a shell script, which is given the program's name and its arguments."""

    def make(script, name="host"):
        (path := tmp_path / name).write_text(f"#!/bin/sh\nPATH={COMMAND.parent}:$PATH\n{script}\n")
        path.chmod(0o755)
        return str(path)

    return make


def without_hosts(value):
    if isinstance(value, dict):
        return {key: without_hosts(inner) for key, inner in value.items() if key not in ("host", "hosts")}
    return [without_hosts(inner) for inner in value] if isinstance(value, list) else value


@pytest.mark.parametrize("command", ["list", "steps", "check", "errors", "summary --by model", "search grep"])
def test_the_json_over_ssh_is_what_the_host_would_print(ssh, program, command):
    words = (*command.split(), FAMILY, "--json")
    there, here = program(*words, "--on", "box", env=ssh), program(*words)
    assert without_hosts(json.loads(there.stdout)) == without_hosts(json.loads(here.stdout))
    assert ('"host":"box"' in there.stdout, '"host":null' in here.stdout) == (True, True)
    assert (there.returncode, there.stderr) == (here.returncode, "")


@pytest.mark.parametrize("source", [each.name for each in FORMATS])
@pytest.mark.parametrize("command", ["steps", "check", "errors"])
def test_every_format_prints_the_same_through_another_machine(program, tmp_path, source, command):
    def words_of(text):
        return re.sub(r"…|~?\d\d:\d\d:\d\d", "", text).split()

    paths = sorted(each for each in recordings.ROOT.glob(f"{source}*") if each.name != "opencode-sqlite")
    paths = [recordings.copy(recordings.GOOSE, tmp_path)] if source == "goose" else paths
    env = {"PATH": f"{COMMAND.parent}:{os.defpath}"}
    there, here = program(command, *paths, "--via", "env", env=env), program(command, *paths)
    assert (there.returncode, bool(here.stdout)) == (here.returncode, True)
    assert words_of(there.stdout.replace("env: ", "").replace("env$", "$")) == words_of(here.stdout)


def test_paths_ids_and_patterns_reach_the_other_side_as_they_are(ssh, program, tmp_path):
    odd = f"-x $(touch {tmp_path}/ran) `id` \\' \" ; *"
    (workspace := Workspace(tmp_path / odd.replace("/", "|"))).agent("A", answer(f"See {odd}."))
    session = claude.write_session(tmp_path, claude.prompt(odd), claude.reply())
    for host in (("--on", "box"), ("--via", "ssh box"), ("--via", HERE)):
        assert program("search", *host, "--", odd, workspace, env=ssh).returncode == 0
    assert program("check", session, f"--conversation={odd[:12]}", "--on", "box", env=ssh).returncode == 0
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("host", ["-oProxyCommand=id", "two words", ""])
def test_a_host_that_ssh_could_misread_is_refused(program, host):
    done = program("list", f"--on={host}")
    assert (done.returncode, "is not a host's name" in done.stderr) == (2, True)


def test_a_host_that_is_down_is_one_warning_and_never_finished(ssh, program, workspace, tmp_path):
    workspace.agent("Fine", answer())
    done = program("check", workspace, "--on", "down", "--on", "box", "--junit", tmp_path / "r.xml", env=ssh)
    assert (done.returncode, "✓ finished · box: Fine" in done.stdout) == (2, True)
    assert re.fullmatch(r"yog-inspect: down: .*Connection refused\n", done.stderr)
    cases = ElementTree.parse(tmp_path / "r.xml").iter("testcase")
    assert {case.get("name"): case.find("error") is None for case in cases} == {"down": False, "box: Fine": True}


_OLD = """case $2 in
    formats) echo '{"schema":1,"version":"0.2.0"}';;
    *) echo 'yog-inspect list: error: unrecognized arguments: --x' >&2; exit 2;;
esac"""
FAULTS = {
    "exec sleep 60": "did not answer within",
    "exec yes": "did not answer within|is over 256 MiB",
    'PATH=/nowhere exec "$@"': "not installed there",
    """echo '{"schema":1,"conversations":[]}'""": "older than 0.3.0",
    """echo '{"schema":1,"version":"9","conversations":[{"id":5}]}'""": "not understood",
    """echo '{"schema":1,"version":"9","conversations":[{}'""": "not whole JSON",
    _OLD: "older than 0.3.0",
    "echo Welcome": "gave no answer",
}


@pytest.mark.parametrize("command", ["list", "check", "check --wait"])
@pytest.mark.parametrize("script", FAULTS, ids=range(len(FAULTS)))
def test_a_host_that_gives_no_answer_is_named_with_the_cause(program, stand_in, script, command):
    host = stand_in(script)
    limit = "0.2" if "did not answer" in FAULTS[script] else "30"
    done = program(*command.split(), "--via", host, "--host-timeout", limit)
    assert (done.returncode, done.stdout) == (2, "")
    assert re.fullmatch(f"yog-inspect: {host}: .*({FAULTS[script]}).*\n", done.stderr)


def test_a_bad_path_over_there_is_named(program):
    done = program("list", "/no/such", "--via", HERE)
    assert (done.returncode, done.stderr) == (2, f"yog-inspect: {HERE}: /no/such: no such file or folder.\n")


def test_a_banner_and_a_helper_that_keeps_the_pipe_open_do_no_harm(program, stand_in, tmp_path):
    host = stand_in(f'echo "Welcome {{"; sleep 600 & echo $! > {tmp_path}/pid; "$@"; echo "Bye {{x}}"')
    try:
        assert len(program.json("list", FAMILY, "--via", host)["conversations"]) == 4
    finally:
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)


@pytest.mark.parametrize("command", ["list", "steps", "check", "errors", "summary --by conversation", "search e"])
def test_what_comes_back_stays_text(program, stand_in, tmp_path, command):
    def spoil(value, key=""):
        if isinstance(value, dict):
            return {name: spoil(inner, name) for name, inner in value.items()}
        if isinstance(value, list):
            return [spoil(inner, key) for inner in value]
        is_word = key in ("state", "verdict", "cause", "framing", "ending", "basis", "where", "kind", "stop_reason")
        is_word = is_word or key in ("at", "unit", "reply", "version") or key.endswith("_at")
        return f"{value}\x1b[2J\u202e\n::error::x" if isinstance(value, str) and not is_word else value

    (tmp_path / "answer").write_text(json.dumps(spoil(program.json(*command.split(), FAMILY))) + "\n")
    host = stand_in(f"cat {tmp_path}/answer; printf 'yog-inspect: \\033[2J\\n' >&2")
    done = program(*command.split(), "--via", host)
    assert ("[2J" in done.stdout, re.findall("\x1b|\u202e|\n::", done.stdout + done.stderr)) == (True, [])


def test_twenty_hosts_are_asked_at_once(program, stand_in, tmp_path):
    """None answers until all have been asked."""
    (tmp_path / "answer").write_text(program("summary", FAMILY, "--json").stdout)
    (asked := tmp_path / "asked").mkdir()
    host = stand_in(
        f"touch {asked}/$1; until [ $(ls {asked} | wc -l) = 20 ]; do sleep 0.05; done; cat {tmp_path}/answer"
    )
    totals = program.json("summary", *(f"--via={host} {number}" for number in range(20)))
    one = program.json("summary", FAMILY)
    assert (totals["steps"], len(totals["groups"])) == (20 * one["steps"], 20)
    assert totals["cost"]["usd"] == pytest.approx(20 * one["cost"]["usd"])


def test_hosts_merge_by_urgency_and_one_that_lacks_the_chosen_run_is_no_failure(program, tmp_path):
    hosts = []
    for name, rows in (("Fine", [claude.reply()]), ("Cut", [])):
        claude.write_session(tmp_path / name / ".claude", claude.prompt(name, at=0 if rows else 5), *rows)
        hosts.append(f"--via={HERE} HOME={tmp_path / name}")
    claude.write_session(program.home / ".claude", claude.prompt("Mine"), claude.reply())
    rows = program.json("list", *hosts, "--here", "--sort", "urgency")["conversations"]
    assert [(row["name"], row["host"] and row["host"][-3:]) for row in rows] == [
        ("Cut", "Cut"),
        ("Mine", None),
        ("Fine", "ine"),
    ]
    assert [program("check", *hosts, *more).returncode for more in ((), ("-c", "Fine"), ("-c", "None"))] == [3, 0, 2]
    flat = [json.loads(line) for line in program("steps", *hosts, "--jsonl").stdout.splitlines()]
    assert [(row["name"], row["framing"], row["host"][-3:]) for row in flat] == [
        ("Fine", "complete", "ine"),
        ("Cut", "killed", "Cut"),
    ]


def test_the_gate_sees_the_lock_over_there_and_waits(ssh, program, workspace, driver):
    agent = workspace.agent("A")
    driver.lock(agent.lock).stream(agent, unfinished())
    assert program("check", workspace, "--on", "box", "--wait", "--timeout", "0.1", env=ssh).returncode == 7
    driver.write(agent.response(), finish()).kill()
    assert program("check", workspace, "--on", "box", env=ssh).returncode == 0


def test_a_wait_over_there_ends_when_the_connection_does(ssh, program, workspace, driver):
    def waits():
        found = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                words = path.read_bytes().split(b"\0")
                found += [path] if b"--json" in words and os.fsencode(workspace.path) in words else []
        return found

    driver.lock(workspace.agent("A", unfinished()).lock)
    program.env |= ssh
    process = program.start("check", "--wait", workspace, "--on", "box")
    until(waits)
    process.send_signal(signal.SIGINT)
    assert until(lambda: not waits())


def test_a_newer_hosts_words_are_shown_and_its_rows_outweigh_its_exit_code(program, stand_in, tmp_path):
    said = program("check", FAMILY, "--json").stdout
    (tmp_path / "answer").write_text(said.replace('"auth"', '"new_cause"').replace('"exit_code":1', '"exit_code":0'))
    done = program("check", "--via", stand_in(f"cat {tmp_path}/answer"))
    assert (done.returncode, "Grepper · new cause" in done.stdout) == (1, True)


def test_a_capture_keeps_its_files_name_and_a_short_id_is_its_hosts(program):
    assert "✗ retry_exhausted.jsonl" in program("list", recordings.ROOT / "codex-exec", "--via", HERE).stdout
    assert " 32e751ce " in program("list", FAMILY, "-c", "Reviewer", "--via", HERE).stdout


def test_ctrl_c_ends_the_commands_that_were_started(program, stand_in, tmp_path):
    host = stand_in(f"echo $$ > {tmp_path}/pid; exec sleep 600")
    process = program.start("list", "--via", host, "--host-timeout", "10m")
    pid = until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text().strip())
    process.send_signal(signal.SIGINT)
    assert (process.wait(30), os.path.exists(f"/proc/{pid}")) == (130, False)


def test_the_screen_lists_hosts_refreshes_and_hands_over(ssh, program, workspace, driver):
    agent = workspace.agent("Mender", failure(529) + answer())
    driver.lock(agent.lock).stream(agent, unfinished("Half of an answer"))
    with program.terminal(workspace, "--on", "box", "--on", "down", env=ssh) as terminal:
        terminal.wait_for("● Mender")
        terminal.wait_for("unreachable")
        driver.kill()
        terminal.wait_for("■ Mender")
        terminal.press("tj\r")
        terminal.wait_for("Killed here")
        terminal.wait_for("n next problem")
        terminal.press("q")
        terminal.wait_for("Enter open on its host")
        terminal.press("q")
        assert terminal.wait_for_exit() == 2


def test_a_match_over_there_comes_with_the_command_that_opens_it(ssh, program):
    opening = program("search", "yen formatting", FAMILY, "--on", "box", env=ssh).stdout.rpartition("$ yog-inspect")[2]
    with program.terminal(*shlex.split(opening), env=ssh) as terminal:
        terminal.wait_for("[1 Output]")
        terminal.press("q")
        assert terminal.wait_for_exit() == 0


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("gcloud compute ssh vm", "gcloud compute ssh --ssh-flag=-t vm --command"),
        ("gcloud compute ssh vm --", "gcloud compute ssh --ssh-flag=-t vm --"),
        ("ssh -p 2 box", "ssh -t -o RemoteCommand=none -p 2 box"),
    ],
)
def test_each_kind_of_ssh_gets_a_terminal_in_its_own_way(given, expected):
    assert " ".join(through_command(given).terminal_words) == expected
