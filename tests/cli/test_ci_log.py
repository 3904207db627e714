"""An agent's text never acts as a command to a CI server."""

import pytest

from tests.support.ci import commands_in
from tests.support.litany import START, TEXT_START, answer, delta, failure, say
from tests.support.program import PRINTED

COMMANDS = "::error::a\n  ::add-mask::b\r::stop-commands::c ##[error]d ##vso[task.complete]e ##teamcity[message]"
IN_CI = {"CI": "true"}


@pytest.fixture
def hostile(workspace):
    agent = workspace.agent(COMMANDS).ran(COMMANDS, COMMANDS, 1, text=COMMANDS)
    agent.step(START + say(*COMMANDS) + failure(400, COMMANDS), prompt=COMMANDS)
    agent.file("stderr.log", COMMANDS)
    return workspace


@pytest.mark.parametrize("command", [*PRINTED, "follow --all", "show --transcript", "search error", "steps --csv"])
def test_no_output_holds_a_command(hostile, program, command):
    accepted = [()] if "--csv" in command else [(), ("--json",)]
    for more in (*accepted, ("-c", "##[error]"), ("--no-such", "\n::error::a")):
        done = program(*command.split(), hostile, *more, env=IN_CI)
        assert commands_in(done.stdout) + commands_in(done.stderr) == []
        assert (bool(done.stdout), done.returncode == 2) == (more in accepted, more not in accepted), done.stderr


def test_json_keeps_the_text(hostile, program):
    assert program.json("errors", hostile, env=IN_CI)["errors"][0]["error"]["message"] == COMMANDS


def test_a_pipe_is_guarded_with_no_sign_of_ci_and_a_file_is_not(hostile, program):
    assert "##\\u005berror]d" in program.process("show", hostile).stdout
    assert "##[error]d" in program("show", hostile).stdout


def test_text_that_becomes_a_command_in_ascii(workspace, program):
    workspace.agent("A", answer("██[error]a #\u200b#[error]b\n\u200b::error::c"))
    printed = program.process("follow", workspace, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert "error]b" in printed
    assert commands_in(printed) == []


def test_text_that_streams_in_pieces(workspace, program, driver):
    agent = workspace.agent("A")
    driver.lock(agent.lock).stream(agent, START + TEXT_START + delta("first\n :"))
    with program.terminal("follow", workspace) as terminal:
        for shown, piece in (("first\n :", ":error::a #"), ("a #", "#"), ("a ##", "[error]b")):
            terminal.wait_for(shown)
            driver.write(agent.response(), delta(piece))
        terminal.wait_for("error]b")
    assert commands_in(terminal.output.decode()) == []
