import json
import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from inspector import InspectError
from inspector.formats.opencode.database import OpencodeDatabase as Database
from inspector.queries.naming import find
from tests.support import recordings
from tests.support.reading import decision, entries, fingerprint, read

LIVE = "ses_live"


@pytest.fixture
def database(tmp_path):
    return recordings.copy(recordings.DATABASE, tmp_path)


@pytest.fixture
def writer(database, driver):
    """A real SQLite writer in the middle of a call, with all of that session still in the WAL."""

    def put(table, own, data, *parents):
        now = int(time.time() * 1000)
        values = (own, *parents, LIVE, now, now, json.dumps({"time": {"created": now}} | data))
        driver.do(f"db.execute('INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(values))})', {values})")

    driver.connect(database, "wal_autocheckpoint=0")
    columns = "id, project_id, slug, directory, title, version, time_created, time_updated"
    driver.do(f"db.execute(\"INSERT INTO session ({columns}) VALUES ('{LIVE}', 'p', 's', '/w', 'Live', '1', 1, 1)\")")
    put("message", "msg_1", {"role": "user"})
    put("message", "msg_2", {"role": "assistant", "modelID": "m"})
    put("part", "prt_1", {"type": "step-start"}, "msg_2")
    put("part", "prt_2", {"type": "text", "text": "So far"}, "msg_2")
    return put


def test_a_real_writer_live_and_then_killed(database, writer, driver, watch):
    watching = watch(database).choose(LIVE)
    assert not watching.until_ruled("running", "streaming").certain
    writer("part", "prt_2", {"type": "text", "text": "So far, so good"}, "msg_2")
    watching.until_text("So far, so good")
    driver.kill()
    assert watching.until_ruled("killed", "mid_call").id == LIVE


@pytest.mark.parametrize("side_files", ["live", "killed", "no shm", "none"])
def test_no_file_beside_the_database_is_created_or_changed(database, writer, driver, program, side_files):
    if side_files == "none":
        driver.do("db.close()")
    if side_files != "live":
        driver.kill()
    if side_files == "no shm":
        database.with_name("opencode.db-shm").unlink()
    before = fingerprint(database.parent)
    assert "So far" in program.process("show", database, "-c", LIVE).stdout
    assert fingerprint(database.parent) == before
    assert not list(program.temporary.iterdir())


def test_a_write_to_one_session_rereads_no_other(database, writer, watch):
    watching = watch(database).choose(LIVE)
    before = watching.until(lambda snapshot: snapshot.progress == 1 and snapshot.detail).rows
    writer("part", "prt_3", {"type": "text", "text": "More"}, "msg_2")
    after = {each.key: each for each in watching.until_text("More").rows}
    assert [each.id for each in before if each is not after[each.key]] == [LIVE]


def test_new_rows_change_the_revision_of_no_other_session(database, writer):
    store = Database(str(database))
    before = {session: store.revision(session) for session in store.sessions()}
    for number in range(3, 15):
        writer("part", f"prt_{number}", {"type": "text", "text": "More"}, "msg_2")
        assert [session for session in before if store.revision(session) != before[session]] == [LIVE]


def test_the_tables_that_hold_credentials_cannot_be_queried(database):
    store = Database(str(database))
    with store.reading(), pytest.raises(sqlite3.DatabaseError, match="prohibited"):
        store.query("SELECT value FROM credential")


def test_a_locked_database_gets_a_clear_message(database, driver):
    driver.connect(database, "journal_mode=DELETE").do("db.execute('BEGIN EXCLUSIVE')")
    with pytest.raises(InspectError, match=r"opencode\.db: cannot be read: SQLite says: database is locked"):
        read(database)


def test_a_corrupt_database_gets_a_clear_message(database):
    database.write_bytes(database.read_bytes()[:100] + b"\xff" * 8000)
    with pytest.raises(InspectError, match=r"opencode\.db: cannot be read: SQLite says: .*malformed"):
        read(database)


def test_an_unparseable_part_spoils_only_its_own_step(database, writer, driver):
    driver.do("db.execute(\"UPDATE part SET data = '{ oops' WHERE id = 'prt_2'\")").kill()
    damaged = [each.facts.id for each in read(database) for step in each.steps if step.damage]
    assert (damaged, decision(find(read(database), LIVE))) == ([LIVE], ("killed", "mid_call"))


def test_both_stores_give_a_transcript(database, tmp_path):
    tree = shutil.copytree(recordings.ROOT / "opencode-json/1.1.34/storage", tmp_path / "storage")
    for store in (database, tree):
        assert "3 notes.txt\n" in [entry.text for entry in entries(store)]


def test_a_linked_database_is_read_with_its_log(database, writer, tmp_path):
    (link := tmp_path / "data/opencode.db").parent.mkdir()
    link.symlink_to(database)
    assert LIVE in [each.facts.id for each in read(link.parent)]


def test_a_commit_is_seen_though_we_looked_between_its_log_and_its_index(database, writer):
    def publish(header):
        with index.open("r+b") as file:
            file.write(header)

    store, index = Database(str(database)), database.with_name("opencode.db-shm")
    old = index.read_bytes()[:96]
    writer("part", "prt_3", {"type": "text", "text": "More"}, "msg_2")
    new = index.read_bytes()[:96]
    publish(old)
    too_early = store.revision(LIVE)
    publish(new)
    assert store.revision(LIVE) != too_early


def test_a_deleted_message_leaves_the_live_view(database, writer, driver, watch):
    writer("message", "msg_2", {"role": "assistant", "finish": "stop"})
    writer("message", "msg_3", {"role": "assistant", "finish": "stop"})
    watching = watch(database)

    def steps(snapshot):
        return [each.step_count for each in snapshot.rows if each.id == LIVE]

    watching.until(lambda snapshot: steps(snapshot) == [2])
    driver.do("db.execute(\"DELETE FROM message WHERE id = 'msg_2'\")")
    watching.until(lambda snapshot: steps(snapshot) == [1])


def test_a_session_that_is_starting_is_not_empty(database, writer, driver):
    driver.do(f"db.execute(\"DELETE FROM message WHERE session_id = '{LIVE}'\")")
    driver.do(f"db.execute(\"UPDATE session SET time_updated = {int(time.time() * 1000)} WHERE id = '{LIVE}'\")")
    assert find(read(database), LIVE).verdict == "running"


def test_a_pipe_in_the_journals_place_is_refused(database):
    os.mkfifo(f"{database}-journal")
    with pytest.raises(InspectError, match="is a pipe"):
        read(database)


def test_a_table_of_a_newer_release_is_a_problem(database, program):
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("CREATE TABLE session_v3 (id)")
    assert "session_v3" in program("list", database).stderr
