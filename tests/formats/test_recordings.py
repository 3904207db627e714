"""What was done to each recorded run says how it must read."""

import pytest

from inspector.formats.registry import FORMATS
from inspector.kit.format import FileStart, Match
from inspector.model.vocabulary import EXIT_CODES
from inspector.system.records import first_records
from tests.support import recordings
from tests.support.recordings import like


def pick(document, case):
    return next(each for each in document["conversations"] if each["id"] == case.get("id", each["id"]))


@pytest.mark.parametrize("case", recordings.EXPECTED, ids=lambda case: f"{case['path'][:40]} {case['scenario'][:30]}")
def test_a_recording_reads_as_it_happened(case, program, drivers, tmp_path):
    path = recordings.ROOT / case["path"]
    if "hold" in case or not path.exists():
        path = recordings.copy(case["path"], tmp_path)
    if hold := case.get("hold"):
        (path / hold["lock"]).mkdir(parents=True)
        driver = drivers().lock(path / hold["lock"])
        if "write" in hold:
            driver.open(path / hold["write"])
    wanted = {"source": case["source"], **case.get("conversation", {})}
    wanted |= {"steps": case["steps"]} if "steps" in case else {}
    assert like(pick(program.json("steps", path), case), wanted) == wanted
    if verdict := case.get("verdict"):
        checked = program.json("check", path, *(("-c", case["id"]) if "id" in case else ()))
        assert like(pick(checked, case), verdict) == verdict
        assert checked["exit_code"] == case.get("exit_code", EXIT_CODES[verdict["verdict"]])
    if inner := case.get("inner_errors"):
        errors = [each for each in program.json("errors", path)["errors"] if each["type"] != "execution_error"]
        assert like(errors, inner) == inner


@pytest.mark.parametrize("source", [each.name for each in FORMATS])
def test_no_recording_is_claimed_by_another_format(source):
    """A file is recognised as soon as it has a line, so that holds for each of its starts too."""
    paths = [
        path for path in recordings.ROOT.glob(f"{source}*/**/*") if path.is_file() and "repo.git" not in path.parts
    ]
    assert paths
    for path in paths:
        lines = path.read_bytes().splitlines(keepends=True)
        for count in (1, 2, 3, len(lines)):
            data = b"".join(lines[:count])
            start = FileStart(str(path), data, first_records(data, 60))
            claims = {each.name for each in FORMATS if each.match(start) > Match.NAME_ONLY}
            assert claims <= {source}, f"{path}, in its first {count} lines"
