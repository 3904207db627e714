import json
import re
import select
import signal
import tempfile
from contextlib import closing, redirect_stdout
from io import StringIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.cli.narration import Printer, StreamingPrinter
from inspector.cli.output import Output
from inspector.live.following import Narrator
from inspector.live.monitor import Monitor
from inspector.model.driver import Driver
from inspector.model.judged.assessment import Sighting
from inspector.present.text import safe
from inspector.rules.digester import Digester
from inspector.system.clock import never
from tests.support import recordings
from tests.support.clock import ScriptedClock, SkippingClock
from tests.support.litany import START, TEXT_START, Workspace, answer, asking, delta, failure, finish, say, unfinished
from tests.support.program import in_namespace
from tests.support.reading import history_of

COLOUR = re.compile(r"\x1b\[[0-9;]*m")
WORDS = [f"word{n:02}" for n in range(30)]


def next_line(process):
    assert select.select([process.stdout], [], [], 30)[0], "no line came"
    return process.stdout.readline().decode()


def line_with(words, process):
    while line := next_line(process):
        if words in line:
            return line
    pytest.fail(f"{words!r} was never printed")


def test_a_narrow_terminal_gets_each_word_once_as_it_arrives_and_a_pipe_the_same_text(workspace, driver, program):
    agent = workspace.agent("A")
    driver.lock(agent.lock).stream(agent, START + say("Hm.", kind="thinking", index=5) + TEXT_START)
    piped = program.start("follow", workspace)
    with program.terminal("follow", workspace, size=(40, 24)) as terminal:
        for word in WORDS:
            driver.write(agent.response(), delta(f"{word} "))
            terminal.wait_for_bytes(word.encode())
        driver.write(agent.response(), finish()).kill()
        assert terminal.wait_for_exit() == 0
    shown, printed = COLOUR.sub("", terminal.output.decode()).replace("\r\n", "\n"), piped.stdout.read().decode()
    assert shown.startswith(f"[A 001] (thinking) Hm.\n[A 001] {' '.join(WORDS)} \n[A 001] ✓ complete")
    assert not set(shown) & set("\x1b\r\b")
    assert printed == shown


@pytest.mark.parametrize("printer", [Printer, StreamingPrinter])
@given(
    st.lists(st.sampled_from(["割", "🙂", "\x1b", "[2J", "\r", "\n", " ", "ab"]), min_size=1, max_size=12), st.data()
)
def test_the_text_does_not_depend_on_how_deltas_or_reads_were_split(printer, pieces, draw):
    data = START + say("Go", *pieces, "!") + finish()
    cuts = sorted(draw.draw(st.lists(st.integers(0, len(data)), max_size=20)))
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(StringIO()) as printed:
        response = Workspace(folder).agent("A").step(b"")
        history = history_of(folder)
        inspection, prints = history.inspection, printer(Output(), history)
        (tracked,) = filter(None, inspection.scan())
        monitor = Monitor(inspection, lambda tracked: None, poll=True)
        with closing(monitor), open(response, "ab", buffering=0) as file:
            narrator = Narrator(history, monitor, from_start=True)
            for cut in (*cuts, len(data)):
                file.write(data[file.tell() : cut])
                tracked.feed.observe(inspection.probe)
                tracked.feed.read(never)
                (recorded,) = tracked.feed.recorded()
                tracked.sightings = [Sighting(Digester().digest(recorded), Driver(present=True))]
                tracked.steps, tracked.is_whole = {recorded.facts.id: recorded.steps}, True
                for event in narrator.narrate(history.judge()):
                    prints.update(event)
    assert printed.getvalue().startswith(f"[A 001] Go{safe(''.join(pieces))}!\n[A 001] ✓ complete")


def test_it_starts_at_the_newest_step_unless_told_to_replay(workspace, program):
    workspace.agent("A").ran("make", exit_code=2).step(failure(429, "Slow", retry_after_seconds=2) + unfinished())
    replayed = program("follow", "--all", workspace).stdout.splitlines()
    assert replayed[:-1] == [
        "[A 001] Let me look.",
        "[A 001] ✓ complete · tool use · 110 tokens · 4s",
        "[A 001] $ bash: make",
        "[A 001] ✗ bash: exit 2 in 2s",
        "[A 002] ✗ attempt 1 failed: 429 Slow (retry after 2s)",
        "[A 002] retrying: attempt 2",
        "[A 002] Half an ans [cut]",
        "[A 002] ■ killed",
    ]
    assert replayed[-1].startswith("[A] ■ killed: Killed in step 2")
    assert program("follow", workspace).stdout.splitlines() == replayed[4:]


def test_agents_that_speak_at_once_never_share_a_line(workspace, driver, program):
    parent = workspace.agent("P")
    driver.lock(parent.lock).stream(parent, unfinished("ppp "))
    with program.terminal("follow", workspace) as terminal:
        terminal.wait_for("ppp")
        child = workspace.agent("C", parent=parent)
        driver.lock(child.lock).stream(child, unfinished("ccc "))
        for _ in range(20):
            driver.write(parent.response(), delta("ppp ")).write(child.response(), delta("ccc "))
        terminal.wait_for("ccc")
        driver.write(parent.response(), finish()).write(child.response(), finish()).kill()
        assert terminal.wait_for_exit() == 0
    lines = COLOUR.sub("", terminal.output.decode()).splitlines()
    for prefix, word in (("[P 001]", "ppp"), ("[C 001]", "ccc")):
        assert sum(line.count(word) for line in lines if line.startswith(prefix)) == 21


def test_it_outlasts_a_hand_over(workspace, driver, program):
    agent = workspace.agent("A")
    driver.lock(agent.lock).stream(agent, asking()).close(agent.response())
    clock = ScriptedClock(
        (1.1, lambda: driver.close(agent.lock)),
        (0.5, lambda: driver.lock(agent.lock).stream(agent, answer("The end.")).kill()),
    )
    done = program("follow", workspace, clock=clock)
    assert ("The end." in done.stdout, "killed" in done.stdout, done.returncode) == (True, False, 0)


def test_verdicts_forever_prints_a_line_for_each_change(workspace, driver, program):
    workspace.agent("Old", answer())
    driver.lock(workspace.agent("A", unfinished()).lock)
    following = program.start("follow", workspace, "--verdicts", "--forever", "--stalled-after", "30")
    assert re.match(r"[0-9-]{10} [0-9:]{8} \S{8,} \[A\] ● stalled: ", next_line(following))
    driver.kill()
    assert " [A] ■ killed: " in next_line(following)
    workspace.agent("Later", failure())
    assert "Overloaded" in line_with("[Later] ✗ failed: ", following)
    following.send_signal(signal.SIGINT)
    assert (following.wait(30), following.stderr.read()) == (130, b"")


def test_json_is_one_event_a_line_and_the_verdict_is_last(workspace, program):
    workspace.agent("A").ran().step(failure() + answer())
    events = [json.loads(line) for line in program("follow", "--all", "--json", workspace).stdout.splitlines()]
    kinds = "block step_end tool_start tool_end attempt_failed retry block step_end verdict"
    assert (" ".join(each["event"] for each in events), events[-1]["exit_code"]) == (kinds, 0)


def test_a_run_with_no_model_output_ends_with_empty_output(program):
    done = program("follow", "--json", recordings.ROOT / "pi-json/constructed/empty_output.jsonl")
    last = json.loads(done.stdout.splitlines()[-1])
    assert (list(last), last["event"], done.returncode) == (["event", "reason", "exit_code"], "empty_output", 4)


@pytest.mark.parametrize(("rest", "code"), [(True, 0), (False, 3)])
def test_a_pipe_is_live_until_it_closes(program, rest, code):
    data = recordings.STREAMS["claude-stream"].read_bytes()
    cut = data.rindex(b'{"type":"stream_event","event":{"type":"content_block_delta"')
    following = program.start("follow", "-")
    following.stdin.write(data[:cut])
    line_with("wc -l", following)
    following.stdin.write(data[cut:] if rest else b"")
    following.stdin.close()
    assert following.wait(30) == code


def test_at_the_inotify_limit_it_polls_and_says_so(workspace, driver, program):
    agent = workspace.agent("A")
    driver.lock(agent.lock).stream(agent, unfinished())
    limited = in_namespace("echo 0 > /proc/sys/user/max_inotify_watches")
    for command in (("follow",), ()):
        with program.terminal(*command, workspace, before=limited) as terminal:
            terminal.wait_for("Polling: watching failed, as the inotify limit is reached")
            driver.write(agent.response(), delta(f" still{len(command)}"))
            terminal.wait_for(f"still{len(command)}")


class TestWait:
    """A driver has 2 s to appear, and a run is over after 1 s in which nothing ran."""

    def test_it_waits_for_the_run_to_end(self, workspace, driver, program):
        agent = workspace.agent("A")
        driver.lock(agent.lock).stream(agent, unfinished())
        clock = ScriptedClock((2.3, lambda: driver.write(agent.response(), failure(401)).kill()))
        assert program("check", "--wait", workspace, clock=clock).returncode == 1

    def test_it_gives_up_at_the_timeout(self, workspace, driver, program):
        driver.lock(workspace.agent("A", unfinished()).lock)
        done = program("check", "--wait", "--timeout", "0.2", workspace)
        assert (done.returncode, done.stderr) == (7, "yog-inspect: still running after 0.2 s\n")

    def test_a_driver_that_was_only_just_started_may_appear_late(self, workspace, driver, program):
        agent = workspace.agent("A", answer())
        clock = ScriptedClock((1.2, lambda: driver.lock(agent.lock).stream(agent, failure()).kill()))
        assert program("check", "--wait", workspace, clock=clock).returncode == 1

    def test_a_folder_that_was_only_just_started_may_appear_late(self, program, tmp_path):
        class AppearsDuringASleep(SkippingClock):
            def sleep(self, seconds, wake=None):
                super().sleep(seconds)
                if not (tmp_path / "late").exists():
                    Workspace(tmp_path / "late").agent("A", failure())

        assert program("check", "--wait", tmp_path / "late", clock=AppearsDuringASleep()).returncode == 1
        assert program("check", "--wait", tmp_path / "never").returncode == 2

    @pytest.mark.parametrize(("trouble", "code"), [("failure", 1), ("stall", 7)])
    def test_fail_fast_returns_while_something_still_runs(self, workspace, driver, program, trouble, code):
        driver.lock(workspace.agent("A", unfinished()).lock)
        workspace.agent("B", failure() if trouble == "failure" else answer())
        limit = "30" if trouble == "stall" else "1h"
        assert program("check", "--wait", "--fail-fast", "--stalled-after", limit, workspace).returncode == code

    def test_fail_fast_allows_a_failed_run_to_be_resumed_beside_another(self, workspace, drivers, program):
        resumed, other = workspace.agent("A", failure()), workspace.agent("B", answer())
        beside = drivers().lock(other.lock)
        clock = ScriptedClock(
            (0.3, lambda: drivers().lock(resumed.lock).stream(resumed, answer()).kill()), (0, beside.kill)
        )
        assert program("check", "--wait", "--fail-fast", workspace, clock=clock).returncode == 0

    def test_a_capture_with_no_bytes_yet_runs_while_it_is_open(self, driver, program, tmp_path):
        driver.open(capture := tmp_path / "out.jsonl")
        assert program("check", capture).returncode == 7
        data = recordings.STREAMS["claude-stream"].read_bytes()
        clock = ScriptedClock((2.3, lambda: driver.write(capture, data).close(capture)))
        assert program("check", "--wait", capture, clock=clock).returncode == 0


def test_a_workspace_that_vanishes_is_said_to_have_and_its_last_words_are_kept(workspace, driver, program, tmp_path):
    agent = workspace.agent("A")
    driver.lock(agent.lock).stream(agent, failure() + unfinished("Last words"))
    following = program.start("follow", workspace)
    assert "attempt 1 failed" in next_line(following)
    workspace.path.rename(tmp_path / "elsewhere")
    printed, said = following.communicate(timeout=30)
    assert (following.returncode, b"Last words [cut]" in printed, b"moved or deleted" in said) == (2, True, True)
