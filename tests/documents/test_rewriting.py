"""A document that is written again and again, in place."""

import json
import time

import pytest

import inspector
from inspector.formats.atif.steps import StepsDecoder
from inspector.kit.documents import document_feed
from inspector.system.clock import never
from inspector.system.probe import Probe
from tests.documents.trials import DONE, WORKS, call, result, trajectory, write
from tests.support.reading import backdate, feed_of, only, until


def steps_now(feed):
    feed.observe(Probe())
    assert feed.read(never)
    return len(feed.recorded()[0].steps)


def test_a_torn_file_keeps_the_last_good_reading(tmp_path):
    feed = feed_of(path := write(tmp_path / "t.json", trajectory(WORKS, call())))
    before, longer = (steps_now(feed), feed.recorded()), json.dumps(trajectory(WORKS, WORKS, call()), indent=2)
    for size in range(0, len(longer), 37):
        path.write_text(longer[:size])
        assert (steps_now(feed), feed.recorded()[0].steps, feed.recorded()[0].facts.skipped) == (
            2,
            before[1][0].steps,
            (),
        )
        assert feed.open_step("s1", 2, True).read(never).blocks[0].text == "Working."
    path.write_text(longer)
    assert steps_now(feed) == 3


def test_a_command_waits_for_a_file_that_is_being_written(tmp_path, monkeypatch):
    monkeypatch.setattr(document_feed, "_STILL_WRITING", 600)
    whole, path = json.dumps(trajectory(WORKS, call())), tmp_path / "t.json"
    path.write_text(whole[:200])
    feed = feed_of(path)
    path.touch()
    feed.observe(Probe())
    assert not feed.read(never)
    path.write_text(whole)
    assert steps_now(feed) == 2


def test_a_file_whose_writer_was_killed_gives_its_whole_steps(tmp_path):
    (path := tmp_path / "t.json").write_text(json.dumps(trajectory(WORKS, WORKS, call()))[:-30])
    run = only(backdate(path))
    assert (run.verdict, run.certain, [each.framing for each in run.steps]) == (
        "killed",
        False,
        ["complete", "complete", "killed"],
    )


def test_following_decodes_each_step_only_a_few_times(tmp_path, monkeypatch):
    decoded, decode = [], StepsDecoder.decode
    monkeypatch.setattr(StepsDecoder, "decode", lambda self, step: decoded.append(1) or decode(self, step))
    feed = feed_of(path := write(tmp_path / "t.json", trajectory(WORKS)))
    for count in range(1, 200):
        write(path, {"final_metrics": {"total_steps": count}} | trajectory(*[WORKS] * count))
        assert steps_now(feed) == count + 1
    assert len(decoded) < 6 * 200


def test_the_screen_shows_no_alarm_while_a_trial_is_rewritten(tmp_path, watch, driver):
    driver.pose_as("harbor", tmp_path)
    (path := write(tmp_path / "job/notes__a1/agent/trajectory.json", trajectory(WORKS))).touch()
    watched = watch(tmp_path)
    watched.until(lambda snapshot: snapshot.rows and snapshot.rows[0].running)
    for count in range(2, 12):
        whole = json.dumps(trajectory(*[WORKS] * count), indent=2)
        for size in (0, 300, len(whole)):
            path.write_text(whole[:size])
            time.sleep(0.02)  # The writer is slow, so that the torn file is seen.
        until(lambda count=count: watched.reader.latest.rows[0].step_count == count + 1)
    write(path, trajectory(WORKS, DONE, DONE))
    write(path.parents[1] / "result.json", result("notes__a1", reward=1))
    watched.until(lambda snapshot: snapshot.rows and snapshot.rows[0].reward == 1)
    shown = [snapshot for snapshot in watched.frames if snapshot.rows]
    assert {row.verdict for each in shown for row in each.rows} == {"running", "finished"}
    assert not any(each.notices or len(each.rows) != 1 for each in shown)


def test_another_run_in_its_place_is_recognised_afresh(tmp_path, watch):
    watched = watch(path := write(tmp_path / "t.json", trajectory(WORKS, call())))
    watched.until(lambda snapshot: snapshot.rows)
    path.write_bytes(b'{"type":"thread.started","thread_id":"t1"}\n{"type":"turn.started"}\n')
    watched.until(lambda snapshot: [each.source for each in snapshot.rows] == ["codex"])


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: b"[warn] Exporting\n\n" + text.encode() + b"\nDone\n",
        lambda text: text.replace('"completion_tokens": 60', '"cost_usd": NaN').replace("Count", "\\ud83d").encode(),
    ],
)
def test_a_document_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (path := tmp_path / "t.json").write_bytes(saved(json.dumps(trajectory(WORKS, call()), indent=2)))
    (run,) = inspector.open_path(backdate(path))
    assert (run.verdict, run.certain, run.tokens.prompt) == ("finished", True, 1800)
