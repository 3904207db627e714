"""`keep`: runs that outlast their files."""

import os
import shutil
import stat
import subprocess
import time
from pathlib import Path

import pytest

from inspector.system.packing import zstd
from tests.history.past import session
from tests.support import recordings
from tests.support.program import in_namespace
from tests.support.reading import backdate

SAME = ("id", "source", "parent", "verdict", "cause", "step_count", "tokens", "cost", "project", "goal", "models")


@pytest.fixture
def kept(program):
    return program.home / ".local/share/yog-inspect/kept"


def copies(folder):
    return {path.name: zstd().decompress(path.read_bytes()) for path in folder.rglob("*.zst")}


def rows(program, *words):
    return program.json("list", "--all", *words)["conversations"]


def test_a_copy_is_private_and_has_the_bytes_the_place_and_the_time(root, program, kept):
    path = session(root, "a", 1)
    assert program.json("keep")["added"] == 1
    copy = Path(f"{kept}{path}.zst")
    assert (copies(kept), copy.stat().st_mtime_ns) == ({"a.jsonl.zst": path.read_bytes()}, path.stat().st_mtime_ns)
    modes = {(each.is_dir(), stat.S_IMODE(each.stat().st_mode)) for each in (kept, *kept.rglob("*"))}
    assert modes == {(True, 0o700), (False, 0o600)}
    assert program.json("keep")["unchanged"] == 1


def test_no_other_command_keeps(root, program, kept):
    session(root, "a", 1)
    assert program("summary").returncode == 0 and not kept.parent.exists()


def test_a_run_in_both_places_counts_once_and_the_original_wins(root, program):
    path = session(root, "a", 1)
    program("keep")
    session(root, "a", 1, tools=("ls", "pwd"))
    assert [(each["kept"], each["step_count"]) for each in rows(program)] == [(False, 3)]
    assert program.json("summary")["conversations"] == 1
    path.unlink()
    assert [(each["kept"], each["step_count"], each["resume"]) for each in rows(program)] == [(True, 2, None)]
    assert "kept" in program("list").stdout and "Kept runs" in program("formats").stdout


@pytest.mark.parametrize(
    "folder", [*sorted(recordings.ROOT.glob("*/")), recordings.ROOT.with_name("cases")], ids=os.path.basename
)
def test_every_run_that_is_files_reads_the_same_once_they_are_gone(program, tmp_path, folder):
    def reading(*paths):
        listed = sorted(rows(program, *paths), key=lambda each: each["path"].removesuffix(".zst"))
        return [
            {key: each[key] for key in SAME}
            for each in listed
            if each["source"] != "litany" and (each["source"] != "opencode" or ".json" in each["path"])
        ]

    original = backdate(shutil.copytree(folder, tmp_path / "runs"), 3600)
    if not list(original.rglob("*.json*")) or not (before := reading(original)):
        assert program("keep", original).returncode in (0, 2)
        return
    program("keep", original)
    assert reading(original, program.home / ".local/share/yog-inspect/kept") == before
    shutil.rmtree(original)
    after = reading()
    assert [each for each in before if each not in after] == [each for each in after if each not in before] == []


def test_long_outputs_are_kept_and_found(program, tmp_path):
    original = shutil.copytree(recordings.ROOT.with_name("cases") / "claude-stored-output", tmp_path / "runs")
    last_line = next(original.rglob("*.txt")).read_text().splitlines()[-1]
    program("keep", original)
    shutil.rmtree(original)
    assert program("search", "--", last_line).returncode == 0


def test_a_copy_is_replaced_only_by_a_file_that_continues_it(root, program, kept):
    path = session(root, "a", 1, tools=("ls", "pwd"))
    whole = path.read_bytes()
    path.write_bytes(whole[:900])
    program("keep")
    path.write_bytes(whole)
    assert (program.json("keep")["continued"], copies(kept)) == (1, {"a.jsonl.zst": whole})
    path.write_bytes(short := b"".join(whole.splitlines(keepends=True)[:3]))
    assert program.json("keep")["diverged"] == 1
    assert copies(kept) == {"a.jsonl.zst": short, "a.jsonl.~1~.zst": whole}
    path.unlink()
    program("keep")
    assert [each["step_count"] for each in rows(program)] == [3] and len(copies(kept)) == 2


def test_two_at_once_and_a_kill_lose_nothing(root, program, kept):
    originals = {f"s{n}.jsonl.zst": session(root, f"s{n}", 1, tools="x" * 40).read_bytes() for n in range(150)}
    victim = program.start("keep")
    while victim.poll() is None and not list(kept.rglob("*.zst")):
        time.sleep(0.002)
    victim.kill()
    victim.wait()
    assert copies(kept).items() <= originals.items()
    assert [each.wait() for each in [program.start("keep") for _ in "12"]] == [0, 0]
    assert copies(kept) == originals


def test_a_full_disk_leaves_the_old_copy_whole(root, program, tmp_path):
    path, disk = session(root, "a", 1), tmp_path / "disk"
    disk.mkdir()
    (tmp_path / "noise").write_text(os.urandom(400_000).hex())
    script = f'"$0" keep && cat {tmp_path}/noise >> {path}; "$0" keep; echo "exit $?"; cp -r {disk} {tmp_path}/after'
    before = (*in_namespace(f"mount -t tmpfs -o size=128k none {disk}", "--mount"), "sh", "-c", script)
    whole = path.read_bytes()
    done = program(env={"XDG_DATA_HOME": disk}, before=before)
    assert "exit 2" in done.stdout and "No space left" in done.stderr
    assert copies(tmp_path / "after") == {"a.jsonl.zst": whole}


def test_version_1_opens(program, kept):
    """The folder was written by 0.3.0, and must never be changed."""
    shutil.copytree(Path(__file__).with_name("kept-v1"), kept)
    parent, child = rows(program)
    assert (parent["kept"], parent["verdict"], child["parent"]) == (True, "finished", parent["id"])
    assert child["name"] and parent["step_count"] > 1


def test_a_later_version_is_neither_read_nor_written(root, program, kept):
    session(root, "a", 1)
    kept.mkdir(parents=True)
    (kept / "yog-inspect-kept.json").write_text('{"version": 2}')
    for command in ("keep", "list"):
        done = program(command)
        assert (done.returncode, "newer yog-inspect" in done.stderr) == (2, True)
    assert not copies(kept)


@pytest.mark.skipif(not shutil.which("zstd"), reason="zstd is not installed")
def test_zstd_alone_gets_a_run_back(root, program, kept):
    path = session(root, "a", 1)
    program("keep")
    subprocess.run(("zstd", "-dqr", kept / path.parts[1]), check=True)
    assert Path(f"{kept}{path}").read_bytes() == path.read_bytes()
