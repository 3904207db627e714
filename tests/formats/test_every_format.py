"""One suite over every format that is a growing file."""

import gzip
import json
import os

import pytest

from inspector import testing
from inspector.formats.registry import FORMATS
from inspector.kit import log_reader
from inspector.rules.steps_view import is_unfinished
from inspector.system.clock import never
from inspector.system.probe import Probe
from tests.support.reading import backdate, decision, entries, feed_of, glance, judged, read, steps_with
from tests.support.recordings import STREAMS

pytestmark = pytest.mark.parametrize("source", STREAMS)
PROBE = Probe()
GUESSED = ("pi-session", "gemini-session", "qwen-session")
"""These leave no sign of their driver, so a process in their working folder is taken for it."""


@pytest.fixture
def data(source):
    return STREAMS[source].read_bytes()


@pytest.fixture
def path(source, data, tmp_path):
    (path := tmp_path / STREAMS[source].name).write_bytes(data)
    return backdate(path)


def at_rest(feed):
    feed.observe(PROBE)
    while not feed.read(never):
        pass
    return judged(feed.recorded())


@pytest.mark.parametrize("check", ["match", "pieces", "cuts", "steps_alone", "wrong_types"])
def test_it_passes_the_checks_that_plug_ins_are_given(source, check):
    own = next(each for each in FORMATS if source.startswith(each.name))
    getattr(testing, f"check_{check}")(own, STREAMS[source])


def test_a_glance_gives_the_same_verdict(path, monkeypatch):
    monkeypatch.setattr(log_reader, "_WORTH_A_GLANCE", 0)
    monkeypatch.setattr(log_reader, "_START_READ", 1024)
    monkeypatch.setattr(log_reader, "_ENDS_READ", (path.stat().st_size - 1025,))
    assert list(map(decision, glance(path))) in ([], [decision(read(path)[0])])


def test_the_last_words_can_be_found_and_are_in_the_transcript(path):
    tree = read(path)
    spoke = [each for each in tree if each.steps and each.steps[-1].tail.text][-1]
    words = spoke.steps[-1].tail.text[:20]
    assert spoke.steps[-1].seq in steps_with(path, words.upper())
    if spoke is tree[0]:
        assert any(words in entry.text for entry in entries(path))


def reordered(line):
    return json.dumps(dict(reversed(json.loads(line).items()))).encode()


PASSED_AROUND = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
    "spaces and reordered keys": lambda data: b"".join(reordered(line) + b"\n" for line in data.splitlines()),
    "utf-16": lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
    "warning above": lambda data: b"(node:42) Warning: this is deprecated\n" + data,
    "bare carriage returns": lambda data: data.replace(b"\n", b"\r"),
    "one array": lambda data: json.dumps(list(map(json.loads, data.splitlines())), indent=2).encode(),
    "indented": lambda data: "\n".join(json.dumps(json.loads(line), indent=2) for line in data.splitlines()).encode(),
    ".gz": gzip.compress,
    "nul tail": lambda data: data + b"\0" * 5000,
}


def test_a_file_as_people_pass_it_around_reads_like_a_clean_one(path, data):
    def essence(tree):
        return [
            (decision(c), [(s.framing, s.tail.attempts, s.tail.tokens, s.tail.text) for s in c.steps]) for c in tree
        ]

    clean, said = essence(read(path)), [entry.text for entry in entries(path)]
    for name, change in PASSED_AROUND.items():
        path.unlink()
        (path := path.with_name("RUN.JSONL.gz" if name == ".gz" else "RUN.JSONL")).write_bytes(change(data))
        assert essence(read(backdate(path).parent)) == clean, name
        assert [entry.text for entry in entries(path)] == said, name


def chats_of(project):
    """Make a folder for sessions, with the note beside it from which Gemini CLI's learn their working folder."""
    (project / ".project_root").write_text(str(project))
    (project / "chats").mkdir()
    return project / "chats"


def test_live_and_then_killed(source, path, data, drivers, watch, tmp_path):
    """Each form has its own sign of life."""
    feeds, lines = [feed_of(path) for _ in data.splitlines()], data.splitlines(keepends=True)
    for cut, feed in zip(range(len(lines) - 1, 0, -1), feeds, strict=False):
        path.write_bytes(b"".join(lines[:cut]))
        top = at_rest(feed)[0]
        if is_unfinished(top.facts, top.steps[-1] if top.steps else None) and decision(top) == ("killed", "mid_call"):
            break
    driver = drivers()
    if source == "litany":
        driver.lock(tmp_path / "lock")
    elif source.startswith("claude-session"):
        (project := tmp_path / "projects" / "work").mkdir(parents=True)
        path = path.rename(project / path.name)
        started = str(PROBE.proc.start_ticks(driver.pid))
        (tmp_path / "sessions").mkdir()
        entry = {"pid": driver.pid, "sessionId": path.stem, "procStart": started, "status": "busy"}
        (tmp_path / "sessions" / f"{driver.pid}.json").write_text(json.dumps(entry))
    elif source == "copilot-session":
        driver.lock(tmp_path / f"inuse.{driver.pid}.hold")
    elif source in GUESSED:
        path = path.rename(chats_of(tmp_path) / path.name)
        path.write_bytes(path.read_bytes().replace(b"/home/op/work", os.fsencode(tmp_path)))
        driver.pose_as(source.removesuffix("-session"), tmp_path)
    else:
        driver.open(path)
    watching = watch(path)
    live = watching.until(lambda snapshot: snapshot.rows and snapshot.rows[0].verdict == "running").rows[0]
    assert live.state_certain == (source not in GUESSED)
    assert live.state == "in_flight" or not live.step_count
    assert "killed" not in {frame.rows[0].verdict for frame in watching.frames if frame.rows}
    driver.kill()
    watching.until(lambda snapshot: decision(snapshot.rows[0]) == ("killed", "mid_call"))
