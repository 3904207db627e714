import json
import re

import pytest

import inspector
from inspector.queries.pattern import Pattern
from inspector.system.growing import CHUNK
from tests.support import claude
from tests.support.claude import SESSION, calling, prompt, reply, result, write_session
from tests.support.litany import START, answer, failure, finish, say
from tests.support.reading import backdate, steps_with


@pytest.fixture
def session(tmp_path):
    thought = reply({"type": "thinking", "thinking": "A plum thought"}, reason="tool_use")
    asked = calling(given={"command": 'echo "plum"\nls'})
    failed = claude.row("system", subtype="api_error", error={"message": "No plum"})
    said = reply({"type": "text", "text": "One\nThe Plum is ripe\nThree"}, key="msg_2")
    return write_session(
        tmp_path, prompt("Pick a plum"), thought, asked, result("\x1b[31mplum\x1b[0m.txt"), failed, said
    )


def test_every_kind_of_text_is_searched(session, program):
    matches = program.json("search", "plum", session)["matches"]
    assert [(each["step"], each["where"], each["text"]) for each in matches] == [
        *((1, "prompt", "Pick a plum"), (1, "thinking", "A plum thought"), (1, "tool_input", 'echo "plum"')),
        *((1, "tool_output", "plum.txt"), (2, "text", "The Plum is ripe"), (2, "error", "No plum")),
    ]


@pytest.mark.parametrize(
    ("words", "lines"),
    [
        (("Plum",), 1),
        (("-i", "Plum"), 6),
        (("pl.m",), 0),
        (("--regex", r"^pl.m\S"), 1),
        (('"plum"',), 1),
        (("-l", "plum"), 1),
    ],
)
def test_it_has_greps_habits(session, program, words, lines):
    done = program("search", *words, session, "--json")
    assert (len(json.loads(done.stdout)["matches"]), done.returncode) == (lines, 0 if lines else 1)


def test_a_match_is_highlighted_and_it_says_how_to_open_it(session, program):
    printed = program("search", "ripe", session, "--color", "always").stdout
    assert "is \x1b[1;31mripe\x1b[0m" in printed
    assert f"yog-inspect {session} -c {SESSION} --step 2" in printed
    assert program("search", "ripe", "-l", session).stdout == f"{SESSION}\t{session}\tPick a plum\n"


def test_the_screen_opens_at_that_step(session, program):
    with program.terminal(session, "-c", SESSION, "--step", "1") as terminal:
        terminal.wait_for("A plum thought")


@pytest.mark.parametrize(("words", "cause"), [(("--regex", "(plum"), "unterminated subpattern"), (("",), "is empty")])
def test_a_bad_pattern_exits_2_with_the_cause(session, program, words, cause):
    done = program("search", *words, session)
    assert (done.returncode, cause in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("pattern", "spelled"),
    [
        ("plum", r"p\u006Cum"),
        ("plum", "PLUM"),
        ("割り勘", r"\u5272\u308a\u52d8"),
        ("étude", "ÉTUDE"),
        ("a/b.txt", r"a\/b.txt"),
        ("🙂x", r"\ud83d\ude42x"),
    ],
)
@pytest.mark.parametrize("before", [0, 1, 2, 3])
def test_no_spelling_hides_a_match_from_the_quick_test_of_bytes(tmp_path, pattern, spelled, before):
    path = write_session(tmp_path, prompt("MARK"), reply())
    data = path.read_bytes()
    padding = " " * (CHUNK - data.index(b"MARK") - before)  # The match lies across two chunks.
    path.write_bytes(data.replace(b"MARK", (padding + spelled).encode()))
    assert len(list(inspector.search(pattern, backdate(path)))) == 1


def test_a_file_without_the_word_is_ruled_out_by_its_bytes(session):
    assert (Pattern("quince").may_be_in(str(session)), Pattern("plum").may_be_in(str(session))) == (False, True)


def test_a_word_that_was_streamed_in_pieces_is_found(workspace):
    workspace.agent("A", failure() + START + say("qui", "nce") + finish(), answer())
    assert steps_with(workspace, "quince") == [1]


def test_many_files_are_shared_out_and_none_is_lost(tmp_path, program):
    for number in range(40):
        write_session(tmp_path, prompt("quince" if number % 3 else "pear"), reply(), name=f"s{number}")
    assert len(program.process("search", "-l", "quince", tmp_path).stdout.splitlines()) == 26


def test_a_very_long_line_is_cut_around_its_match(tmp_path):
    (match,) = inspector.search("quince", write_session(tmp_path, prompt(f"{'x' * 99_999}quince{'y' * 99_999}")))
    assert re.fullmatch("…x{250}quincey+…", match.text)
