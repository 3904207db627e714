import re

import pytest
from rich.cells import cell_len

from inspector.cli.output import mode_of
from tests.support import recordings
from tests.support.litany import START, Workspace, answer, asking, failure, say
from tests.support.program import PRINTED
from tests.support.reading import fingerprint

NASTY = "\x1b[2J\x1b]0;pwn\x07\x1b]52;c;cHdu\x07\x1b[?1000h\x9b6n\r\b\u202e[/src/a][b"


@pytest.fixture
def hostile(tmp_path):
    """Escapes in every text and name that comes from disk."""
    workspace = Workspace(tmp_path / f"ws{NASTY.replace('/', '')}")
    agent = workspace.agent(NASTY).ran(NASTY, NASTY, text=NASTY)
    agent.step(answer(reason=NASTY).replace(b"test-model", b"\\u001b]0;pwn"), prompt=NASTY)
    agent.step(START + say(NASTY, kind="thinking") + say(NASTY, index=1) + NASTY.encode() + b"\n" + failure(400, NASTY))
    agent.file(NASTY.replace("/", ""), NASTY)
    agent.file("stderr.log", NASTY)
    agent.heard(1, f"{NASTY} &#27;]0;pwn&#7; [link](http://x/&#27;[2J)", front=f"from_name: {NASTY}\n")
    agent.mail(NASTY)
    workspace.agent("Other", answer())
    return workspace


@pytest.mark.parametrize(
    "command", [*PRINTED, "follow --all", "show -c 20260101T000001 --step 3", "summary --by model"]
)
def test_no_escape_from_disk_is_printed_and_nothing_is_written(hostile, program, command):
    before = fingerprint(hostile)
    for more in ((), ("--json",), ("-c", "nobody")):
        done = program(*command.split(), hostile, *more)
        assert (done.stdout + done.stderr).replace("\n", "").isprintable()
        assert (bool(done.stdout), done.returncode == 2) == ("nobody" not in more, "nobody" in more), done.stderr
    assert fingerprint(hostile) == before
    assert {each.name for each in program.home.iterdir()} <= {".cache"}


def test_no_escape_from_disk_reaches_the_screen_and_nothing_is_written(hostile, program):
    before = fingerprint(hostile)
    tour = (
        *(("2", "as recorded"), ("5", "file 1 of"), ("]", "file 2 of"), ("4", "New since"), ("kk3", "exit 0")),
        *(("t", "Undelivered"), ("e", "not recovered"), ("s", "Turn outcomes"), ("c", "bad request"), ("r", "Copied")),
    )
    with program.terminal(hostile, size=(160, 50)) as terminal:
        terminal.wait_for("[/src/a][b")
        for keys, words in tour:
            terminal.press(keys)
            terminal.wait_for(words)
        terminal.press("q")
        assert terminal.wait_for_exit() == 0
    assert not re.search("\x1b]0;|\x1b]52;c;cHdu|\x9b|\b|\u202e|\x1b\\[2J", terminal.output.decode())
    assert fingerprint(hostile) == before
    assert {each.name for each in program.home.iterdir()} <= {".cache"}


def test_no_format_is_written_to(program, tmp_path):
    recordings.copy(recordings.DATABASE, tmp_path)
    before = fingerprint(recordings.ROOT), fingerprint(tmp_path)
    for command in PRINTED:
        assert program(command, recordings.ROOT, tmp_path).stdout
    assert (fingerprint(recordings.ROOT), fingerprint(tmp_path)) == before


@pytest.mark.parametrize(
    ("choice", "env", "is_terminal", "colour", "streams"),
    [
        ("auto", {}, True, True, True),
        ("auto", {}, False, False, False),
        ("auto", {"TERM": "dumb"}, True, False, False),
        ("auto", {"NO_COLOR": "1", "CLICOLOR_FORCE": "1"}, True, False, False),
        ("auto", {"NO_COLOR": ""}, True, True, True),
        ("auto", {"CLICOLOR": "0"}, True, False, False),
        ("auto", {"CLICOLOR_FORCE": "1", "CLICOLOR": "0"}, False, True, False),
        ("auto", {"CLICOLOR_FORCE": "0"}, False, False, False),
        ("always", {"NO_COLOR": "1"}, False, True, False),
        ("never", {"CLICOLOR_FORCE": "1"}, True, False, False),
    ],
)
def test_colour_follows_the_usual_conventions(choice, env, is_terminal, colour, streams):
    assert mode_of(choice, {"TERM": "xterm"} | env, is_terminal) == (colour, streams)


@pytest.mark.parametrize("columns", [40, 79, 220])
@pytest.mark.parametrize("command", ["list", "steps", "errors", "summary --by conversation"])
def test_tables_fit_the_width_in_cells_and_use_it(workspace, program, command, columns):
    workspace.agent("割り勘🙂" * 20, asking(), failure(400, "長い" * 200))
    printed = program(*command.split(), workspace, env={"COLUMNS": str(columns)}).stdout
    # Scripts read the outcomes as one line.
    lines = [line for line in printed.splitlines() if not line.startswith("Turn outcomes:")]
    assert (columns - 3 if "summary" not in command else 0) < max(map(cell_len, lines)) <= columns


@pytest.mark.parametrize("command", PRINTED)
def test_a_printed_command_heeds_an_ascii_only_stdout_and_never_imports_textual(workspace, program, command):
    workspace.agent("割り勘", failure(400, "é"))
    env = {"LANG": "C", "PYTHONIOENCODING": "ascii", "PYTHONPROFILEIMPORTTIME": "1"}
    done = program.process(command, workspace, env=env)
    assert done.stdout.isascii()
    assert "400 ?" in done.stdout or command == "changes"
    assert ("inspector.cli" in done.stderr, "textual" in done.stderr) == (True, False)
